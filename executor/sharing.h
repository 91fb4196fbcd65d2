/* A private value is shared inside each op where it meets others' data. This pass shares it once
 * instead, wherever that sends less: ahead of several uses, of a broadcast, or of a loop. */
#ifndef CV_EXECUTOR_SHARING_H
#define CV_EXECUTOR_SHARING_H

#include "graph/graph.h"

/* Sets `*out` to a verified graph with the same inputs, results and visibilities, or to NULL if
 * there is nothing to gain. It borrows from `graph`, and the caller frees it. */
cv_status cv_share_once(const cv_graph *graph, cv_graph **out);

#endif
