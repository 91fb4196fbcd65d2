/* Ops of a random program that sum over an axis, or that have regions. */
#include <stdio.h>

#include "tests/support/random_ops.h"

/* In any order, these give one result but for rounding. Floats take the first three. */
cv_fold cv_random_fold(const draft *program, term x, cv_bounds other, size_t count) {
    static const char *const names[] = {"add", "maximum", "minimum", "multiply",
                                        "and", "or",      "xor"};
    size_t choice = cv_random_below(cv_is_real(x) ? 3 : CV_COUNT(names));
    cv_fold fold = {.bounds = cv_bounds_either(x->bounds, other)};
    if (choice == 0)
        fold.bounds =
            cv_bounds_rounded(program, x->type.dtype, cv_bounds_sum(fold.bounds, count), count);
    const char *dtype = cv_dtype_name(x->type.dtype);
    (void)snprintf(fold.region, sizeof fold.region,
                   "{\n^bb0(%%a: tensor<%s>, %%b: tensor<%s>):\n%%c = stablehlo.%s %%a, %%b : "
                   "tensor<%s>\nstablehlo.return %%c : tensor<%s>\n}",
                   dtype, dtype, names[choice], dtype, dtype);
    return fold;
}

static cv_type without_axis(cv_type type, size_t axis) {
    type.rank--;
    for (size_t i = axis; i < type.rank; i++)
        type.dims[i] = type.dims[i + 1];
    return type;
}

static cv_bounds sum_of_products(const draft *program, term x, term y, int64_t count) {
    cv_bounds sum = cv_bounds_sum(cv_bounds_product(x->bounds, y->bounds), (size_t)count);
    return cv_bounds_rounded(program, x->type.dtype, sum, (size_t)count + 1);
}

static term dot(draft *program, term x) {
    size_t axis = cv_random_below(x->type.rank);
    cv_type matrix = {x->type.dtype, 2, {x->type.dims[axis], 1 + (int64_t)cv_random_below(3)}};
    cv_type type = without_axis(x->type, axis);
    type.dims[type.rank++] = matrix.dims[1];
    if (!cv_is_tame(matrix, x->bounds))
        return NULL;
    term y = cv_operand(program, matrix, false);
    return cv_define(program, type, sum_of_products(program, x, y, matrix.dims[0]),
                     "stablehlo.dot_general @, @, contracting_dims = [~] x [0] : ($, $) -> ^", x, y,
                     (int64_t)axis, x, y);
}

/* Along the middle one of three axes, padded so that two taps fit. */
static term convolution(draft *program, term x) {
    int64_t stride = 1 + (int64_t)cv_random_below(2), dilation = 1 + (int64_t)cv_random_below(2);
    cv_type taps = {x->type.dtype, 3, {2, x->type.dims[2], 1 + (int64_t)cv_random_below(2)}};
    cv_type type = x->type;
    type.dims[1] = (type.dims[1] + 1 - dilation) / stride + 1;
    type.dims[2] = taps.dims[2];
    if (!cv_is_tame(taps, x->bounds))
        return NULL;
    term y = cv_operand(program, taps, false);
    return cv_define(program, type, sum_of_products(program, x, y, 2 * taps.dims[1]),
                     "stablehlo.convolution(@, @) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], "
                     "window = {stride = [~], pad = [[1, 1]], rhs_dilate = [~]} {batch_group_count "
                     "= 1 : i64, feature_group_count = 1 : i64} : ($, $) -> ^",
                     x, y, stride, dilation, x, y);
}

term cv_write_contraction(draft *program, term x) {
    if (x->type.rank == 3 && cv_type_count(&x->type) > 0 && cv_random_below(2) == 0)
        return convolution(program, x);
    return x->type.rank > 0 ? dot(program, x) : NULL;
}

static term reduce(draft *program, term x, term initial, size_t axis) {
    cv_fold fold = cv_random_fold(program, x, initial->bounds, (size_t)x->type.dims[axis] + 1);
    return cv_define(program, without_axis(x->type, axis), fold.bounds,
                     "\"stablehlo.reduce\"(@, @) (?) {dimensions = array<i64: ~>} : ($, $) -> ^", x,
                     initial, fold.region, (int64_t)axis, x, initial);
}

static term reduce_window(draft *program, term x, term initial, size_t axis) {
    cv_type type = x->type;
    size_t rank = type.rank;
    int64_t sizes[] = {1, 1, 1, 1}, strides[] = {1, 1, 1, 1};
    sizes[axis] += (int64_t)cv_random_below((size_t)type.dims[axis]);
    strides[axis] += (int64_t)cv_random_below(2);
    type.dims[axis] = (type.dims[axis] - sizes[axis]) / strides[axis] + 1;
    cv_fold fold = cv_random_fold(program, x, initial->bounds, (size_t)sizes[axis] + 1);
    return cv_define(program, type, fold.bounds,
                     "\"stablehlo.reduce_window\"(@, @) (?) {window_dimensions = array<i64: *>, "
                     "window_strides = array<i64: *>} : ($, $) -> ^",
                     x, initial, fold.region, rank, sizes, rank, strides, x, initial);
}

term cv_write_reduction(draft *program, term x) {
    if (x->type.rank == 0)
        return NULL;
    size_t axis = cv_random_below(x->type.rank);
    term initial = cv_operand(program, (cv_type){.dtype = x->type.dtype}, false);
    bool slides = x->type.dims[axis] > 0 && cv_random_below(3) == 0;
    return (slides ? reduce_window : reduce)(program, x, initial, axis);
}

/* Of integers: it puts −0 below 0, which fixed point cannot tell apart. */
static term top_k(draft *program, term x) {
    cv_type type = x->type;
    int64_t *k = &type.dims[type.rank - 1];
    *k = (int64_t)cv_random_below((size_t)*k + 1);
    term results[] = {cv_new_term(program, type, x->bounds),
                      cv_new_term(program, cv_retyped(type, CV_I32), x->bounds)};
    cv_write(program, "@, @ = chlo.top_k(@, k = ~) : $ -> ($, $)\n", results[0], results[1], x, *k,
             x, results[0], results[1]);
    return cv_reveal(program, CV_RANDOM_ONE_OF(results));
}

/* x is the key or the payload. */
static term sort(draft *program, term x) {
    term other = cv_operand(program, cv_retyped(x->type, cv_random_dtype()), true);
    bool is_key = x->bounds.error == 0 && cv_random_below(3) > 0;
    term key = is_key ? x : other, payload = is_key ? other : x;
    term results[] = {cv_new_term(program, key->type, key->bounds),
                      cv_new_term(program, payload->type, payload->bounds)};
    cv_write(program,
             "@, @ = \"stablehlo.sort\"(@, @) ({\n^bb0(%a: #, %b: #, %c: #, %d: #):\n"
             "%e = stablehlo.compare ?, %a, %b : (#, #) -> tensor<i1>\n"
             "stablehlo.return %e : tensor<i1>\n"
             "}) {dimension = ~ : i64, is_stable = true} : ($, $) -> ($, $)\n",
             results[0], results[1], key, payload, key, key, payload, payload,
             cv_random_below(2) == 0 ? "LT" : "GT", key, key,
             (int64_t)cv_random_below(x->type.rank), key, payload, key, payload);
    cv_reveal(program, results[0]);
    return cv_reveal(program, results[1]);
}

term cv_write_sort(draft *program, term x) {
    if (x->type.rank == 0)
        return NULL;
    return (!cv_is_real(x) && cv_random_below(3) == 0 ? top_k : sort)(program, x);
}

/* One or two ops on x, which later ops do not see. */
static term chain(draft *program, term x) {
    size_t visible_count = program->visible_count;
    for (size_t i = cv_random_below(2); i < 2; i++)
        x = cv_write_elementwise(program, x);
    program->visible_count = visible_count;
    return x;
}

static term branches(draft *program, term x) {
    bool is_if = cv_random_below(2) == 0;
    term index = cv_operand(program, (cv_type){.dtype = is_if ? CV_I1 : CV_I32}, true);
    size_t at = program->value_count, count = is_if ? 2 : 1 + cv_random_below(3);
    term result = cv_new_term(program, x->type, (cv_bounds){0});
    cv_write(program, "@ = \"stablehlo.?\"(@) (", result, is_if ? "if" : "case", index);
    for (size_t i = 0; i < count; i++) {
        cv_write(program, i > 0 ? ", {\n" : "{\n");
        term last = chain(program, x);
        cv_write(program, "stablehlo.return @ : $\n}", last, last);
        program->values[at].bounds = cv_bounds_either(result->bounds, last->bounds);
    }
    cv_write(program, ") : ($) -> $\n", index, result);
    return cv_reveal(program, result);
}

/* Bounds do not follow a loop, so floats only gain x each time. */
static term loop(draft *program, term x) {
    size_t times = cv_random_below(4);
    cv_bounds bounds = cv_bounds_sum(x->bounds, times + 1);
    bounds = cv_bounds_rounded(program, x->type.dtype, bounds, times + 1);
    if (!cv_is_tame(x->type, bounds))
        return NULL;
    cv_type counter = {.dtype = CV_I32};
    term zero = cv_splat(program, counter, 0), one = cv_splat(program, counter, 1);
    term end = cv_splat(program, counter, (double)times);
    term carried = cv_new_term(program, x->type, bounds);
    term result = cv_new_term(program, x->type, bounds);
    cv_write(program,
             "@_count, @ = stablehlo.while(%i = @, @ = @) : $, $\ncond {\n"
             "%more = stablehlo.compare LT, %i, @ : ($, $) -> tensor<i1>\n"
             "stablehlo.return %more : tensor<i1>\n} do {\n%next = stablehlo.add %i, @ : $\n",
             result, result, zero, carried, x, zero, x, end, end, end, one, one);
    term last = cv_is_real(x) ? cv_new_term(program, x->type, bounds) : chain(program, carried);
    if (cv_is_real(x))
        cv_write(program, "@ = stablehlo.add @, @ : $\n", last, carried, x, x);
    cv_write(program, "stablehlo.return %next, @ : $, $\n}\n", last, one, last);
    return cv_reveal(program, result);
}

term cv_write_control(draft *program, term x) {
    return (cv_random_below(2) == 0 ? branches : loop)(program, x);
}
