/* chlo.square(x) is multiply(x, x). */
#include "compiler/passes/passes.h"
#include "graph/build.h"

cv_status cv_expand_square(cv_lowering into, const cv_source_op *source, cv_values operands) {
    CV_REQUIRE_AT(operands.count == 1, &source->place, CV_ERR_INPUT, "square takes one operand");
    CV_TRY(cv_values_add(into.graph, &operands, operands.at[0]));
    return cv_lower_as(into, source, CV_OP_MULTIPLY, operands);
}
