/* The analysis: which values a lane touches. */
#ifndef CV_GRAPH_LANES_MARKS_H
#define CV_GRAPH_LANES_MARKS_H

#include "graph/graph.h"

/* What a value of the source has become. It hangs from the value's scratch. */
typedef struct cv_mark {
    bool is_laned;
    cv_value *wide;   /* if it is laned: all its lanes */
    cv_value *single; /* if not: its copy. While an op is copied for one lane: that lane. */
} cv_mark;

static inline cv_mark *cv_mark_of(const cv_value *value) {
    return value->scratch;
}

static inline bool cv_is_laned(const cv_value *value) {
    return value->scratch != NULL && cv_mark_of(value)->is_laned;
}

bool cv_any_is_laned(cv_values values);

/* Whether the op, or one inside it, must run for each lane even if no lane touches it. */
bool cv_is_unshared(const cv_op *op);

/* Whether the op cannot run once for all lanes as it stands. */
bool cv_is_touched(const cv_op *op);

/* Marks every value in the block, given which arguments are laned: all, if `is_laned` is NULL. The
 * caller clears the scratch even on failure. */
cv_status cv_mark_block(cv_arena *arena, cv_block *block, const bool *is_laned);

#endif
