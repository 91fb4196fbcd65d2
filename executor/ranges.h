/* Interval analysis of integers. It rests on types and the program's constants alone, so all
 * parties find the same, and no claim of a client goes into it. */
#ifndef CV_EXECUTOR_RANGES_H
#define CV_EXECUTOR_RANGES_H

#include "graph/graph.h"
#include "kernels/range.h"

typedef struct cv_ranges {
    const cv_block *block;
    const struct cv_ranges *outer; /* of the block around it, or NULL */
    cv_range *at;                  /* by slot; that of a float means nothing */
} cv_ranges;

/* For the values of `block`, but not of its regions. They live in `arena`. */
cv_status cv_ranges_find(cv_arena *arena, const cv_block *block, const cv_ranges *outer,
                         cv_ranges *out);

/* Of a value of this block or of one around it. */
cv_range cv_range_of(const cv_ranges *ranges, const cv_value *value);

#endif
