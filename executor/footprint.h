/* What values and kernels take in memory at one party, by their shapes. Bytes are counted in
 * doubles, which no graph can overflow. For cv_job_memory. */
#ifndef CV_EXECUTOR_FOOTPRINT_H
#define CV_EXECUTOR_FOOTPRINT_H

#include "executor/options.h"

typedef struct cv_holder {
    cv_scheme scheme;
    unsigned party;
} cv_holder;

/* Of `value`, if it were dense and had `visibility`. */
double cv_value_bytes(const cv_holder *holder, const cv_value *value, cv_visibility visibility);

typedef struct cv_footprint {
    double whole;       /* bytes of working tensors, beside its operands, results and regions */
    double elements;    /* that it takes through tiles */
    double per_element; /* bytes of temporaries in a tile */
    double width;       /* on how many elements at once it runs a scalar body; else 1 */
} cv_footprint;

cv_footprint cv_footprint_of(const cv_holder *holder, const cv_op *op);

#endif
