/* Gets a socket that leads to a party: directly, or through another party's relay. For threads and
 * callbacks see net/tls.h.
 *
 * With CV_ROUTE_ANY the ways are tried in order: directly, through our own organisation's party,
 * then through the others. Each starts when the one before has failed or has had 250 ms, and the
 * first to arrive wins, so a firewall that drops packets costs no time-out. */
#ifndef CV_NET_ROUTE_H
#define CV_NET_ROUTE_H

#include "net/stream.h"

typedef struct cv_route cv_route;

/* Ends the route. With CV_OK the callee owns `socket`; otherwise the thread's message says why. */
typedef void cv_routed(void *context, cv_status status, cv_socket *socket);

cv_status cv_route_start(cv_tls *tls, const cv_destination *to, cv_routed *done, void *context,
                         cv_route **out);

/* Ends a route without the callback. Accepts NULL. */
void cv_route_cancel(cv_route *route);

#endif
