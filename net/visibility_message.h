/* Who sees a value, as job.proto spells it with a cluster's names. Any thread may call. */
#ifndef CV_NET_VISIBILITY_MESSAGE_H
#define CV_NET_VISIBILITY_MESSAGE_H

#include "base/arena.h"
#include "covey/v1/job.pb-c.h"
#include "graph/type.h"
#include "net/cluster.h"

/* The message lives in `arena`. */
cv_status cv_visibility_message(const cv_cluster *cluster, cv_visibility visibility,
                                cv_arena *arena, Covey__V1__Visibility **out);

/* Reads an untrusted message. Refuses NULL. */
cv_status cv_visibility_read(const cv_cluster *cluster, const Covey__V1__Visibility *in,
                             cv_visibility *out);

#endif
