/* Runs a scalar body with shape ops or regions on whole tensors, by making each element a lane. */
#ifndef CV_EXECUTOR_LIFT_H
#define CV_EXECUTOR_LIFT_H

#include "executor/scope.h"

/* In place of cv_run_block, for the open scope of a body whose plan `needs_graph`, given the
 * arguments that it was opened with. Leaves only what the body returns in the scope. */
cv_status cv_run_lifted(cv_scope *body, cv_tensor *const *arguments);

#endif
