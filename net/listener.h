/* A daemon's one port. It hands peers to the links and clients to the gRPC server, and logs each
 * connection that it refuses. For threads and callbacks see net/tls.h. */
#ifndef CV_NET_LISTENER_H
#define CV_NET_LISTENER_H

#include "net/grpc/server.h"
#include "net/links.h"

typedef struct cv_listener cv_listener;

/* Listens at once, and may block to resolve the host. Close it before `links` and `server`. */
cv_status cv_listener_open(cv_tls *tls, const cv_address *address, cv_links *links,
                           cv_server *server, cv_listener **out);

/* Drops unfinished handshakes. The memory is freed as the loop runs on. Accepts NULL. */
void cv_listener_close(cv_listener *listener);

#endif
