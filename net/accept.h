/* How the listener passes on a stream whose other end it has authenticated. Each of these takes
 * over the stream, even on failure. */
#ifndef CV_NET_ACCEPT_H
#define CV_NET_ACCEPT_H

#include "net/listener.h"
#include "net/stream.h"

cv_status cv_links_accept(cv_links *links, cv_stream *stream);
cv_status cv_server_accept(cv_server *server, cv_stream *stream);

#endif
