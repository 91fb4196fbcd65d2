/* Runs the ops of a block, each in a fork of its own. */
#ifndef CV_EXECUTOR_RUNNER_H
#define CV_EXECUTOR_RUNNER_H

#include "executor/scope.h"

/* Runs every op of an open scope, in order or in parallel as the job's options say. */
cv_status cv_run_block(cv_scope *scope);

/* Runs one op, whose operands and captures exist. For the block runners. */
cv_status cv_run_step(cv_scope *scope, size_t index);

#endif
