/* Counted loops: those that go on while a public counter, which each turn raises by the same step,
 * is below a public bound. JAX's scan and fori_loop are such. */
#ifndef CV_EXECUTOR_TURNS_H
#define CV_EXECUTOR_TURNS_H

#include "executor/scope.h"

enum { CV_LOOP_CONDITION, CV_LOOP_BODY };

/* Whether the loop is counted, and then how many turns it has left. `carried` are its values, and
 * `around` is the scope that it runs in. If both are NULL it goes by the program's constants. */
bool cv_count_turns(const cv_op *loop, const cv_scope *around, cv_tensor *const *carried,
                    uint64_t *out);

/* Replaces each counter among `carried` by what it would be after so many more turns. */
cv_status cv_skip_turns(const cv_op *loop, const cv_scope *around, cv_tensor **carried,
                        uint64_t turns);

#endif
