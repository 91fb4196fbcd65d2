/* How each op gains a lane axis: the last column of the op table. */
#ifndef CV_GRAPH_LANES_RULES_H
#define CV_GRAPH_LANES_RULES_H

#include "graph/lanes/emit.h"

/* Writes what stands for an op that a lane touches, and sets the marks of its results. Unless the
 * op is a while or a case, no lane enters its regions and all its types have room for another axis.
 */
typedef cv_status cv_lane_rule(cv_widening *w, const cv_op *op);

/* each.c */
cv_lane_rule cv_widen_each, cv_widen_unshared;

/* shapes.c */
cv_lane_rule cv_widen_elementwise, cv_widen_alike, cv_widen_along, cv_widen_arrange, cv_widen_slice,
    cv_widen_pad, cv_widen_reduce, cv_widen_window;

/* products.c */
cv_lane_rule cv_widen_dot_general, cv_widen_convolution;

/* indexing.c */
cv_lane_rule cv_widen_dynamic_slice, cv_widen_dynamic_update, cv_widen_gather, cv_widen_scatter;

/* control.c */
cv_lane_rule cv_widen_case, cv_widen_while;

/* The rest is in widen.c. */

cv_lane_rule *cv_lane_rule_of(cv_opcode code);

/* Writes the block's ops, but neither its arguments nor its results. */
cv_status cv_widen_ops(cv_widening *w, const cv_block *source);

/* A value of the source as it is: wide if it is laned, and single if not. */
cv_value *cv_widened(const cv_value *source);

/* The values of the source, the first `wide_count` with the lane axis and the rest as they are. */
cv_status cv_widen_values(cv_widening *w, cv_values sources, size_t wide_count, cv_values *out);

/* The op on other operands, with the lane axis before those of each result. The caller mends the
 * attributes of `*out`. */
cv_status cv_widen_with(cv_widening *w, const cv_op *op, cv_values operands, cv_op **out);

/* The same on its own operands, as cv_widen_values gives them. */
cv_status cv_widen_first(cv_widening *w, const cv_op *op, size_t wide_count, cv_op **out);

#endif
