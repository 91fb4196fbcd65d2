/* The constraints that are particular to an op: the last column of the op table. */
#ifndef CV_GRAPH_CONSTRAINTS_H
#define CV_GRAPH_CONSTRAINTS_H

#include "graph/graph.h"

/* The op must already agree with the other columns of its row. */
cv_status cv_op_check_constraints(const cv_op *op);

#endif
