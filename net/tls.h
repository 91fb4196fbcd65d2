/* One end of a cluster's connections: TLS 1.3, with both ends pinned by the cluster file.
 *
 * All that is built on a cv_tls belongs to its loop's thread. No callback in net/ is ever made
 * from inside a call into net/, and each may call any function, those that close included. */
#ifndef CV_NET_TLS_H
#define CV_NET_TLS_H

#include <uv.h>

#include "net/cluster.h"

typedef struct cv_tls cv_tls;

/* Keeps its own reference to the key. Borrows `cluster` until it is freed. */
cv_status cv_tls_new(uv_loop_t *loop, const cv_cluster *cluster, const cv_identity *identity,
                     cv_tls **out);

/* Call once all that was built on it is closed and the loop has run dry. Accepts NULL. */
void cv_tls_free(cv_tls *tls);

#endif
