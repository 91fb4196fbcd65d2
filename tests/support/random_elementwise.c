/* Element-wise ops of a random program. */
#include <math.h>

#include "tests/support/random_ops.h"

static term unary(draft *program, const char *name, term x, cv_bounds bounds) {
    return cv_define(program, x->type, bounds, "\"?\"(@) : ($) -> ^", name, x, x);
}

static term binary(draft *program, const char *name, term x, term y, cv_bounds bounds) {
    return cv_define(program, x->type, bounds, "\"?\"(@, @) : ($, $) -> ^", name, x, y, x, y);
}

static term on_bits(draft *program, term x) {
    static const char *const unaries[] = {"stablehlo.not",    "stablehlo.negate",
                                          "stablehlo.popcnt", "stablehlo.count_leading_zeros",
                                          "stablehlo.abs",    "stablehlo.sign"};
    static const char *const binaries[] = {"stablehlo.and",
                                           "stablehlo.or",
                                           "stablehlo.xor",
                                           "stablehlo.add",
                                           "stablehlo.multiply",
                                           "stablehlo.maximum",
                                           "stablehlo.minimum",
                                           "stablehlo.subtract",
                                           "stablehlo.divide",
                                           "stablehlo.remainder",
                                           "stablehlo.power",
                                           "stablehlo.shift_left",
                                           "stablehlo.shift_right_logical",
                                           "stablehlo.shift_right_arithmetic",
                                           "chlo.mulhi"};
    /* How many of each list a kind takes. */
    static const size_t allowed[][2] = {
        [CV_KIND_BOOL] = {1, 7}, [CV_KIND_UNSIGNED] = {4, 15}, [CV_KIND_SIGNED] = {6, 15}};
    const size_t *counts = allowed[cv_dtype_kind(x->type.dtype)];
    if (cv_random_below(4) == 0)
        return unary(program, unaries[cv_random_below(counts[0])], x, x->bounds);
    term y = cv_operand(program, x->type, true);
    bool swaps = cv_random_below(3) == 0;
    return binary(program, binaries[cv_random_below(counts[1])], swaps ? y : x, swaps ? x : y,
                  x->bounds);
}

static term arithmetic(draft *program, term x) {
    static const char *const names[] = {"stablehlo.multiply", "stablehlo.add", "stablehlo.subtract",
                                        "stablehlo.maximum", "stablehlo.minimum"};
    term y = cv_operand(program, x->type, false);
    size_t choice = cv_random_below(CV_COUNT(names));
    cv_bounds bounds = cv_bounds_either(x->bounds, y->bounds);
    if (choice < 3) {
        bounds = choice == 0 ? cv_bounds_product(x->bounds, y->bounds) : cv_bounds_sum(bounds, 2);
        bounds = cv_bounds_rounded(program, x->type.dtype, bounds, 1);
    }
    return binary(program, names[choice], x, y, bounds);
}

/* All but the first two jump. */
static term whole_or_sign(draft *program, term x) {
    static const char *const names[] = {"stablehlo.negate",
                                        "stablehlo.abs",
                                        "stablehlo.sign",
                                        "stablehlo.floor",
                                        "stablehlo.ceil",
                                        "stablehlo.round_nearest_afz",
                                        "stablehlo.round_nearest_even"};
    size_t choice = cv_random_below(x->bounds.error == 0 ? CV_COUNT(names) : 2);
    cv_bounds whole = {fmax(ceil(x->bounds.size), 1), 0, 0};
    return unary(program, names[choice], x, choice < 2 ? x->bounds : whole);
}

static term clamp(draft *program, term least, term x, term greatest, cv_bounds bounds) {
    return cv_define(program, x->type, bounds, "stablehlo.clamp @, @, @ : ($, $, $) -> ^", least, x,
                     greatest, least, x, greatest);
}

static term confine(draft *program, term x, double low, double high) {
    cv_type scalar = {.dtype = x->type.dtype};
    term least = cv_splat(program, scalar, low), greatest = cv_splat(program, scalar, high);
    cv_bounds bounds = {fmax(-low, high), x->bounds.error, CV_MAX(x->bounds.grid, 2)};
    return clamp(program, least, x, greatest, bounds);
}

/* On [low, high] in each operand, it is at most `size` and its slopes at most `slope`. */
typedef struct function {
    const char *name;
    size_t operands;
    double low, high, size, slope;
} function;

static const function functions[] = {
    {"stablehlo.exponential", 1, -20, 2, 7.4, 7.4},
    {"stablehlo.exponential_minus_one", 1, -20, 2, 6.4, 7.4},
    {"stablehlo.log", 1, 0.25, 32, 3.5, 4},
    {"stablehlo.log_plus_one", 1, -0.75, 32, 3.5, 4},
    {"stablehlo.sqrt", 1, 0.25, 32, 5.7, 1},
    {"stablehlo.rsqrt", 1, 0.25, 32, 2, 4},
    {"stablehlo.cbrt", 1, 0.25, 32, 3.2, 1},
    {"stablehlo.logistic", 1, -32, 32, 1, 0.25},
    {"stablehlo.tanh", 1, -32, 32, 1, 1},
    {"stablehlo.sine", 1, -32, 32, 1, 1},
    {"stablehlo.cosine", 1, -32, 32, 1, 1},
    {"stablehlo.tan", 1, -1, 1, 1.6, 3.5},
    {"chlo.erf", 1, -32, 32, 1, 1.2},
    {"chlo.erfc", 1, -32, 32, 2, 1.2},
    {"chlo.atan", 1, -32, 32, 1.6, 1},
    {"chlo.asin", 1, -0.75, 0.75, 1, 1.6},
    {"chlo.asinh", 1, -32, 32, 4.2, 1},
    {"chlo.cosh", 1, -2, 2, 3.8, 3.7},
    {"stablehlo.divide", 2, 0.5, 4, 8, 16},
    {"stablehlo.power", 2, 0.5, 2, 4, 4},
    {"stablehlo.atan2", 2, 0.5, 8, 1.6, 1},
};

/* A function on secrets is within 8 units, or 8 units for each 1 of its size. */
static term smooth(draft *program, term x) {
    const function *f = &CV_RANDOM_ONE_OF(functions);
    term a = confine(program, x, f->low, f->high), b = NULL;
    if (f->operands == 2)
        b = confine(program, cv_operand(program, x->type, false), f->low, f->high);
    double error = f->slope * (a->bounds.error + (b != NULL ? b->bounds.error : 0)) +
                   ldexp(8 * f->size, -(int)program->fraction_bits);
    cv_bounds bounds = cv_bounds_rounded(program, x->type.dtype, (cv_bounds){f->size, error, 0}, 1);
    return b != NULL ? binary(program, f->name, a, b, bounds) : unary(program, f->name, a, bounds);
}

static term choice_among(draft *program, term x) {
    cv_type scalar = {.dtype = x->type.dtype};
    term y = cv_operand(program, x->type, false);
    cv_type shape = cv_random_below(4) == 0 ? scalar : x->type;
    cv_bounds bounds = cv_bounds_either(x->bounds, y->bounds);
    if (cv_random_below(3) == 0) {
        term least = cv_operand(program, shape, false);
        return clamp(program, least, x, y, cv_bounds_either(bounds, least->bounds));
    }
    term condition = cv_operand(program, cv_retyped(shape, CV_I1), true);
    return cv_define(program, x->type, bounds, "stablehlo.select @, @, @ : $, ^", condition, x, y,
                     condition);
}

term cv_write_elementwise(draft *program, term x) {
    static cv_op_writer *const on_reals[] = {arithmetic, arithmetic, whole_or_sign, smooth};
    cv_op_writer *writer = cv_is_real(x) ? CV_RANDOM_ONE_OF(on_reals) : on_bits;
    term result = (cv_random_below(6) == 0 ? choice_among : writer)(program, x);
    return result != NULL ? result : choice_among(program, x);
}

/* Infinities of one sign enter by a mask, pass through ops that cannot make NaN of them, and are
 * clamped away. Meanwhile the bounds are those of the finite elements. */
term cv_write_masking(draft *program, term x) {
    static cv_op_writer *const writers[] = {cv_write_rearrangement, cv_write_indexing,
                                            cv_write_reduction, cv_write_sort};
    static const char *const infinities[][2] = {
        [CV_F16] = {"0x7C00", "0xFC00"},
        [CV_BF16] = {"0x7F80", "0xFF80"},
        [CV_F32] = {"0x7F800000", "0xFF800000"},
        [CV_F64] = {"0x7FF0000000000000", "0xFFF0000000000000"}};
    if (!cv_is_real(x))
        return NULL;
    term keeps = cv_operand(program, cv_retyped(x->type, CV_I1), true);
    size_t visible_count = program->visible_count;
    term mask = cv_define(program, x->type, (cv_bounds){0}, "stablehlo.constant dense<?> : ^",
                          CV_RANDOM_ONE_OF(infinities[x->type.dtype]));
    x = cv_define(program, x->type, x->bounds, "stablehlo.select @, @, @ : $, ^", keeps, x, mask,
                  keeps);
    for (size_t i = cv_random_below(3); i < 3; i++) {
        term next = CV_RANDOM_ONE_OF(writers)(program, x);
        x = next != NULL && next->type.dtype == x->type.dtype ? next : x;
    }
    x = confine(program, x, -16, 16);
    program->visible_count = visible_count;
    return cv_reveal(program, x);
}

term cv_write_comparison(draft *program, term x) {
    if (x->bounds.error > 0)
        return NULL;
    term y = cv_operand(program, x->type, true);
    return cv_define(program, cv_retyped(x->type, CV_I1), (cv_bounds){0},
                     "stablehlo.compare ?, @, @ : ($, $) -> ^",
                     cv_direction_name((cv_direction)cv_random_below(CV_GE + 1)), x, y, x, y);
}

static term convert(draft *program, term x, cv_dtype to, cv_bounds bounds) {
    return cv_define(program, cv_retyped(x->type, to), cv_bounds_rounded(program, to, bounds, 1),
                     "stablehlo.convert @ : ($) -> ^", x, x);
}

/* An integer passes through 8 bits on its way to a float, so that it is in range. */
term cv_write_conversion(draft *program, term x) {
    cv_dtype to = cv_random_dtype();
    bool to_real = cv_dtype_kind(to) == CV_KIND_FLOAT;
    if (cv_is_real(x))
        return to_real || x->bounds.error == 0 ? convert(program, x, to, x->bounds) : NULL;
    if (to_real) {
        cv_dtype narrow = cv_random_below(2) == 0 ? CV_I8 : CV_U8;
        term small = convert(program, convert(program, x, narrow, x->bounds),
                             cv_random_below(2) == 0 ? narrow : CV_I64, x->bounds);
        return convert(program, small, to, (cv_bounds){256, 0, 0});
    }
    if (cv_dtype_bits(to) != cv_dtype_bits(x->type.dtype))
        return convert(program, x, to, x->bounds);
    return cv_define(program, cv_retyped(x->type, to), x->bounds,
                     "stablehlo.bitcast_convert @ : ($) -> ^", x, x);
}
