/* The far end of a relay that cannot dial us: on a peer's request we dial the peer, and then treat
 * the connection as one that came in. See net/relay.h. For threads and callbacks see net/tls.h. */
#ifndef CV_NET_CALL_BACK_H
#define CV_NET_CALL_BACK_H

#include "net/handle.h"
#include "net/links.h"

typedef struct cv_call_backs cv_call_backs;

/* Takes over `socket`, even on failure. Nobody on it is authenticated yet. */
typedef cv_status cv_adopt(void *context, unsigned peer, cv_socket *socket);

cv_status cv_call_backs_new(cv_tls *tls, cv_links *links, cv_adopt *adopt, void *context,
                            cv_call_backs **out);

/* Before the links. No callback follows. Accepts NULL. */
void cv_call_backs_close(cv_call_backs *all);

#endif
