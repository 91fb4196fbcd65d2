/* Lanes: one block, run on many sets of arguments at once.
 *
 * A value that a lane touches gains a leading axis, and all else is computed once. The same serves
 * a job with lanes, and a scalar body, whose lanes are the elements that it runs on. These calls
 * use the scratch of the graph's values, so nothing else may work on the graph during one. */
#ifndef CV_GRAPH_LANES_H
#define CV_GRAPH_LANES_H

#include "graph/graph.h"

enum { CV_MAX_LANES = 1 << 20 };

/* A zeroed one stands for a job without lanes. */
typedef struct cv_lanes {
    uint32_t count;
    const uint32_t *arguments; /* those that carry the lane axis, ascending */
    size_t argument_count;
} cv_lanes;

/* Refuses lanes that do not suit a program with so many arguments. The others trust it. */
cv_status cv_lanes_check(cv_lanes lanes, size_t argument_count);

bool cv_lanes_have(cv_lanes lanes, size_t argument);

/* From the `type` of a program's argument or result to the one that it has in the job. */
cv_status cv_lanes_argument(cv_lanes lanes, size_t index, const cv_type *type, cv_type *out);
cv_status cv_lanes_result(cv_lanes lanes, size_t index, const cv_type *type, cv_type *out);

/* Infers the visibilities of a verified graph from `inputs`, widens it if there are lanes, and
 * infers them again. After a failure the graph can only be freed. */
cv_status cv_graph_widen(cv_graph *graph, cv_lanes lanes, const cv_visibility *inputs);

/* Sets `is_laned[slot]` for each value of a scalar body that differs by element. Sets
 * `out_needs_graph` unless only element-wise ops on scalars make those, so that the body means the
 * same on tensors as it stands. */
cv_status cv_body_find_lanes(const cv_block *body, bool *is_laned, bool *out_needs_graph);

/* A graph, with its visibilities, that runs a scalar body on `count` elements. It takes the body's
 * arguments as vectors and then the captures of the body's op, and gives vectors. It borrows from
 * the body's graph. The caller frees it even on failure. */
cv_status cv_body_widen(const cv_block *body, uint32_t count, cv_graph **out);

#endif
