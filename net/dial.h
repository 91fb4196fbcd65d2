/* Makes a TCP connection: resolves the host off the loop's thread, and tries each of its addresses
 * in turn. For threads and callbacks see net/tls.h. */
#ifndef CV_NET_DIAL_H
#define CV_NET_DIAL_H

#include "net/handle.h"

typedef struct cv_dial cv_dial;

/* Ends a dial. The callee owns `socket`; if that is NULL, the thread's message says why. */
typedef void cv_dialled(void *context, cv_socket *socket);

/* While nothing listens, tries again for `patience_ms`. */
cv_status cv_dial_start(uv_loop_t *loop, const cv_address *address, unsigned patience_ms,
                        cv_dialled *done, void *context, cv_dial **out);

/* Ends a dial without the callback. Accepts NULL. */
void cv_dial_cancel(cv_dial *dial);

#endif
