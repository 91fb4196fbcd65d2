/* How the listener passes on a stream whose other end it has authenticated. Each of these takes
 * over the stream, even on failure. */
#ifndef CV_NET_ACCEPT_H
#define CV_NET_ACCEPT_H

#include "base/id.h"
#include "net/listener.h"
#include "net/stream.h"

cv_status cv_links_accept(cv_links *links, cv_stream *stream);
cv_status cv_server_accept(cv_server *server, cv_stream *stream);

/* What the relay needs of the links. */

/* Whether the link is up, and the peer dialled it. */
bool cv_links_was_dialled_by(const cv_links *links, unsigned peer);

/* Asks a peer to dial us and show `token`. */
void cv_links_ask_call_back(cv_links *links, unsigned peer, const cv_id *token);

/* Sets who hears such a request, or nobody with NULL. */
typedef void cv_call_back_asked(void *context, unsigned peer, const cv_id *token);
void cv_links_on_call_back(cv_links *links, cv_call_back_asked *asked, void *context);

#endif
