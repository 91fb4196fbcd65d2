/* Makes a TCP connection: resolves the host off the loop's thread, and tries each of its addresses
 * in turn; or does so for a proxy, and asks it for a tunnel.
 * For threads and callbacks see net/tls.h. */
#ifndef CV_NET_DIAL_H
#define CV_NET_DIAL_H

#include "net/handle.h"
#include "net/proxy.h"

/* In the message of a dial that nothing answered, as against one that was refused. */
#define CV_DIAL_FILTERED "the port is filtered or the host is down"

typedef struct cv_dial cv_dial;

/* Ends a dial. The callee owns `socket`; if that is NULL, the thread's message says why. */
typedef void cv_dialled(void *context, cv_socket *socket);

/* While nothing listens, tries again for `patience_ms`. Copies `address`, and `proxy`, which may be
 * NULL. */
cv_status cv_dial_start(uv_loop_t *loop, const cv_address *address, const cv_proxy *proxy,
                        unsigned patience_ms, cv_dialled *done, void *context, cv_dial **out);

/* Ends a dial without the callback. Accepts NULL. */
void cv_dial_cancel(cv_dial *dial);

#endif
