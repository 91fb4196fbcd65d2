/* Ops that are another op under a different name. */
#include "compiler/passes/passes.h"
#include "graph/list.h"

cv_status cv_lower_square(cv_lowering into, const cv_source_op *source, cv_values operands) {
    CV_REQUIRE_AT(operands.count == 1, &source->place, CV_ERR_INPUT, "square takes one operand");
    CV_TRY(cv_values_add(into.graph, &operands, operands.at[0]));
    return cv_lower_as(into, source, CV_OP_MULTIPLY, operands);
}

/* A case on the predicate as a number, so the false branch comes first. */
cv_status cv_lower_if(cv_lowering into, const cv_source_op *source, cv_values operands) {
    CV_REQUIRE_AT(operands.count == 1 && operands.at[0]->type.dtype == CV_I1 &&
                      source->region_count == 2,
                  &source->place, CV_ERR_INPUT, "if takes one i1 and has two branches");
    cv_source_op swapped = *source;
    swapped.regions = (cv_source_block *[]){source->regions[1], source->regions[0]};
    CV_TRY(cv_append_cast(cv_lower_site(into, source), CV_OP_CONVERT, CV_I32, &operands.at[0]));
    return cv_lower_as(into, &swapped, CV_OP_CASE, operands);
}

/* A dot_general of the last axis on the left with the first on the right. */
cv_status cv_lower_dot(cv_lowering into, const cv_source_op *source, cv_values operands) {
    CV_REQUIRE_AT(operands.count == 2, &source->place, CV_ERR_INPUT, "dot takes two operands");
    const int64_t axes[2] = {(int64_t)operands.at[0]->type.rank - 1, 0};
    cv_setting pairing[] = {{CV_ATTR_LHS_CONTRACTING, {&axes[0], 1}},
                            {CV_ATTR_RHS_CONTRACTING, {&axes[1], 1}}};
    cv_source_op general = *source;
    general.code = CV_OP_DOT_GENERAL;
    general.settings = (cv_settings){pairing, CV_COUNT(pairing)};
    return cv_promote_product(into, &general, operands);
}

static bool is_first_part(cv_type part, const cv_type *whole, int64_t axis) {
    if (axis < 0 || axis >= part.rank || part.dims[axis] > whole->dims[axis])
        return false;
    part.dims[axis] = whole->dims[axis];
    return cv_type_equal(&part, whole);
}

/* The exact answer, as JAX gives it on a CPU: the first elements of a sort. The reader has made the
 * comparator a region. The initial values that follow the inputs are not needed. */
cv_status cv_lower_approx_top_k(cv_lowering into, const cv_source_op *source, cv_values operands) {
    int64_t axis = cv_option_integer(source->options, "reduction_dim", -1);
    size_t count = source->results.count;
    CV_REQUIRE_AT(operands.count == 2 * count, &source->place, CV_ERR_INPUT,
                  "ApproxTopK needs an input and an initial value for each result");
    cv_source_op sort = *source;
    sort.settings = (cv_settings){&(cv_setting){CV_ATTR_DIMS, {&axis, 1}}, 1};
    sort.results = (cv_definitions){0};
    for (size_t i = 0; i < count; i++)
        CV_APPEND(&into.graph->arena, sort.results.at, sort.results.count,
                  (cv_source_value){.type = operands.at[i]->type});
    CV_TRY(cv_lower_as(into, &sort, CV_OP_SORT, (cv_values){operands.at, count}));
    for (size_t i = 0; i < count; i++) {
        cv_source_value *result = &source->results.at[i];
        result->lowered = sort.results.at[i].lowered;
        CV_REQUIRE_AT(is_first_part(result->type, &result->lowered->type, axis), &source->place,
                      CV_ERR_INPUT, "result %zu is no part of its input", i);
        CV_TRY(cv_append_slice(cv_lower_site(into, source), (unsigned)axis, 0,
                               result->type.dims[axis], &result->lowered));
    }
    return CV_OK;
}
