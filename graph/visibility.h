/* Works out who may see each value of a verified graph. */
#ifndef CV_GRAPH_VISIBILITY_H
#define CV_GRAPH_VISIBILITY_H

#include "graph/graph.h"

/* `inputs` has an entry for each argument of the main block. May be called again with others.
 *
 * The results of an op, and the arguments of its regions, are the join of all its operands and
 * captures. There are two exceptions. A while's k-th result and the k-th argument of both its
 * regions are the join of the k-th operand, of the body's k-th result and of the condition. A case
 * with a public index is public, and its k-th result is the join of its branches' k-th results.
 *
 * Refuses a while whose condition is secret, or is private while the loop touches others' data. */
cv_status cv_graph_infer_visibility(cv_graph *graph, const cv_visibility *inputs);

#endif
