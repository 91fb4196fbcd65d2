/* The passes, in the order in which they run. */
#ifndef CV_COMPILER_PASSES_PASSES_H
#define CV_COMPILER_PASSES_PASSES_H

#include "compiler/lower.h"

/* inline.c: refuses a call that does not fit its function, recursion, and a program that would be
 * past a limit once inlined. Lowering relies on all three. */
cv_status cv_check_calls(cv_function *main);

/* These lower one op, which is not yet verified. `operands` are lowered, and theirs to change. */
typedef cv_status cv_op_pass(cv_lowering into, const cv_source_op *source, cv_values operands);
cv_op_pass cv_inline_call;
cv_op_pass cv_expand_square;
cv_op_pass cv_promote_dot_general;
cv_op_pass cv_promote_reduce;

/* These change a graph whose ops are verified, and leave it to be sealed. */
typedef cv_status cv_graph_pass(cv_graph *graph);
cv_graph_pass cv_recognise_logistic;
cv_graph_pass cv_remove_dead_code;

#endif
