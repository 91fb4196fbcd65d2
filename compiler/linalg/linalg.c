#include "compiler/linalg/linalg.h"

bool cv_linalg_knows(cv_span target) {
    (void)target;
    return false;
}

cv_status cv_linalg_lower(const cv_linalg_call *call, cv_value **out_results) {
    (void)out_results;
    return CV_FAIL(CV_ERR_UNSUPPORTED, "%.*s is not supported", CV_SPAN(call->target));
}
