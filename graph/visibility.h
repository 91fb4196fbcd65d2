/* Works out who may see each value of a verified graph. */
#ifndef CV_GRAPH_VISIBILITY_H
#define CV_GRAPH_VISIBILITY_H

#include "graph/graph.h"

/* `inputs` has an entry for each argument of the main block. May be called again with others.
 *
 * A result is the join of its op's operands. All results and body arguments of a reduce are the
 * join of all its operands and captures. A while's k-th result and the k-th argument of both its
 * regions are the join of the k-th operand, of the body's k-th result and of the condition.
 *
 * Refuses a while whose condition is secret, or is private while the loop touches others' data. */
cv_status cv_graph_infer_visibility(cv_graph *graph, const cv_visibility *inputs);

#endif
