/* Copies bytes both ways between two sockets, reading one only as fast as the other takes them.
 * For threads and callbacks see net/tls.h. */
#ifndef CV_NET_SPLICE_H
#define CV_NET_SPLICE_H

#include "net/handle.h"

typedef struct cv_splice cv_splice;

/* Takes over both sockets, even on failure. The end of one's bytes is passed on to the other.
 * `ended` is called once both have ended, or one has and then nothing moves for 5 seconds; the
 * callee closes the splice. */
cv_status cv_splice_start(uv_loop_t *loop, cv_socket *one, cv_socket *other,
                          void (*ended)(void *context), void *context, cv_splice **out);

/* No callback follows. Accepts NULL. */
void cv_splice_close(cv_splice *splice);

#endif
