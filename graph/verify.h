/* Holds a graph to the constraints of the StableHLO specification. Kernels trust what passes.
 *
 * It is stricter than the specification in one way: no op promotes. The operands and result of a
 * dot_general have one element type, and so have a reduce's k-th input, initial value, body
 * arguments and result. */
#ifndef CV_GRAPH_VERIFY_H
#define CV_GRAPH_VERIFY_H

#include "graph/graph.h"

/* Whether an op's results may have elements of this kind. */
bool cv_opcode_gives(cv_opcode code, cv_kind kind);

/* Checks one op and the signatures of its regions, but not the ops inside them. The message names
 * neither the op nor its place. */
cv_status cv_op_verify(const cv_op *op);

/* Checks every op, and that each value is defined before its uses, in a block that encloses them.
 * The graph comes from the builder, with its slots numbered. */
cv_status cv_graph_verify(const cv_graph *graph);

#endif
