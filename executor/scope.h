/* One run of a block: its values, each released after its last use. */
#ifndef CV_EXECUTOR_SCOPE_H
#define CV_EXECUTOR_SCOPE_H

#include "executor/job.h"
#include "executor/plan.h"
#include "mpc/context.h"

typedef struct cv_slot {
    cv_tensor *tensor;
    size_t uses;             /* still to come */
    uint32_t clock;          /* of the context that made it */
    cv_extremes extremes;    /* that it may hold, unless it is public */
    bool has_number_in_rows; /* each row along its last axis has an element that is no extreme */
} cv_slot;

struct cv_scope {
    const cv_job_setup *job;
    const cv_plan *plan;
    cv_meter_block *rows;          /* NULL where its ops are not metered one by one */
    const struct cv_scope *parent; /* holds what the block captures */
    cv_family family;              /* of its ops' contexts, by their place in the block */
    cv_slot *slots;
    bool is_private; /* only this party runs it, so not even its length may be told */
};

/* Retains the arguments. The caller has set `job`, `plan`, `parent` and `is_private`. The slots are
 * a temporary of `ctx`. After success, close it. */
cv_status cv_scope_open(cv_scope *scope, cv_ctx *ctx, cv_tensor *const *arguments);

/* If `status` is CV_OK, gives new references to what the block returns. Releases all else, and
 * returns `status`. */
cv_status cv_scope_close(cv_scope *scope, cv_status status, cv_tensor **results);

/* Where a value of this block or of one around it is kept. */
cv_slot *cv_scope_find(const cv_scope *scope, const cv_value *value);

/* An operand that the op may overwrite, since it is the last to use it; or NULL. */
const cv_tensor *cv_scope_spent(const cv_scope *scope, const cv_op *op);

/* Keeps the results of an op that has run, and releases what it was the last to use. */
void cv_scope_advance(cv_scope *scope, const cv_op *op, cv_tensor *const *results,
                      const cv_extremes *extremes, uint32_t clock);

#endif
