#include "kernels/clear/lanes.h"

#include <math.h>
#include <sleef.h>

#include "graph/number.h"

#define SIGN_BIT ((uint64_t)1 << 63)

/* Sets each lane of `x`, as `member`, to an expression of its number `i`. */
#define EACH(member, expression)       \
    for (size_t i = 0; i < count; i++) \
    x->member[i] = (expression)

void cv_lanes_load(cv_lanes *out, cv_dtype dtype, const cv_tensor *x, size_t start, size_t count) {
    cv_lanes gathered;
    const void *elements = cv_tensor_run(x, 0, start, count);
    if (elements == NULL) {
        cv_tensor_gather(x, 0, start, count, &gathered);
        elements = &gathered;
    }
    if (cv_is_float(dtype))
        cv_floats_load(out->real, elements, dtype, count);
    else
        cv_integers_load(out->word, elements, dtype, count);
}

void cv_lanes_store(const cv_lanes *lanes, cv_dtype dtype, cv_tensor *out, size_t start,
                    size_t count) {
    uint8_t *elements = out->plane[0] + start * out->layout.element_size;
    if (cv_is_float(dtype))
        cv_floats_store(elements, dtype, lanes->real, count);
    else
        cv_integers_store(elements, dtype, lanes->word, count);
}

/* Flipping this bit in two words makes their unsigned order the order of `dtype`. */
static uint64_t order_bias(cv_dtype dtype) {
    return cv_dtype_kind(dtype) == CV_KIND_SIGNED ? SIGN_BIT : 0;
}

static uint64_t magnitude_of(uint64_t word, uint64_t bias) {
    return word & bias ? -word : word;
}

/* SLEEF's "cinz" functions give the same bits on every CPU. */
static double exponential(double x) {
    return Sleef_cinz_expd1_u10purec(x);
}

static double logistic(double x) {
    double small = exponential(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

void cv_lanes_unary(cv_opcode code, cv_dtype dtype, cv_lanes *x, size_t count) {
    uint64_t float_sign = (uint64_t)1 << (cv_dtype_bits(dtype) - 1), bias = order_bias(dtype);
    bool is_float = cv_is_float(dtype);
    switch (code) {
    case CV_OP_NEGATE:
        EACH(word, is_float ? x->word[i] ^ float_sign : -x->word[i]);
        break;
    case CV_OP_ABS:
        EACH(word, is_float ? x->word[i] & ~float_sign : magnitude_of(x->word[i], bias));
        break;
    case CV_OP_NOT:
        EACH(word, ~x->word[i]);
        break;
    case CV_OP_EXPONENTIAL:
        EACH(real, exponential(x->real[i]));
        break;
    case CV_OP_LOGISTIC:
        EACH(real, logistic(x->real[i]));
        break;
    default:
        break;
    }
}

/* IEEE 754's maximum: a NaN wins, and +0 is above -0. */
static double maximum(double a, double b) {
    return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
}

static void binary_reals(cv_opcode code, cv_lanes *x, const cv_lanes *y, size_t count) {
    switch (code) {
    case CV_OP_ADD:
        EACH(real, x->real[i] + y->real[i]);
        break;
    case CV_OP_SUBTRACT:
        EACH(real, x->real[i] - y->real[i]);
        break;
    case CV_OP_MULTIPLY:
        EACH(real, x->real[i] * y->real[i]);
        break;
    case CV_OP_DIVIDE:
        EACH(real, x->real[i] / y->real[i]);
        break;
    case CV_OP_MAXIMUM:
        EACH(real, maximum(x->real[i], y->real[i]));
        break;
    case CV_OP_MINIMUM:
        EACH(real, -maximum(-x->real[i], -y->real[i]));
        break;
    default:
        break;
    }
}

/* As in XLA, division by zero gives all ones, and the least integer over -1 wraps. */
static uint64_t quotient(uint64_t a, uint64_t b, uint64_t bias) {
    if (b == 0)
        return UINT64_MAX;
    uint64_t magnitude = magnitude_of(a, bias) / magnitude_of(b, bias);
    return (a ^ b) & bias ? -magnitude : magnitude;
}

static void binary_words(cv_opcode code, uint64_t bias, cv_lanes *x, const cv_lanes *y,
                         size_t count) {
    switch (code) {
    case CV_OP_ADD:
        EACH(word, x->word[i] + y->word[i]);
        break;
    case CV_OP_SUBTRACT:
        EACH(word, x->word[i] - y->word[i]);
        break;
    case CV_OP_MULTIPLY:
        EACH(word, x->word[i] * y->word[i]);
        break;
    case CV_OP_DIVIDE:
        EACH(word, quotient(x->word[i], y->word[i], bias));
        break;
    case CV_OP_MAXIMUM:
        EACH(word, CV_MAX(x->word[i] ^ bias, y->word[i] ^ bias) ^ bias);
        break;
    case CV_OP_MINIMUM:
        EACH(word, CV_MIN(x->word[i] ^ bias, y->word[i] ^ bias) ^ bias);
        break;
    case CV_OP_AND:
        EACH(word, x->word[i] & y->word[i]);
        break;
    case CV_OP_OR:
        EACH(word, x->word[i] | y->word[i]);
        break;
    case CV_OP_XOR:
        EACH(word, x->word[i] ^ y->word[i]);
        break;
    default:
        break;
    }
}

void cv_lanes_binary(cv_opcode code, cv_dtype dtype, cv_lanes *x, const cv_lanes *y, size_t count) {
    if (cv_is_float(dtype))
        binary_reals(code, x, y, count);
    else if (dtype == CV_I1 && code == CV_OP_ADD)
        binary_words(CV_OP_OR, 0, x, y, count);
    else
        binary_words(code, order_bias(dtype), x, y, count);
}

/* Two numbers stand in one of four relations, which this numbers as below. */
#define RELATION(a, b) (((a) <= (b)) + 2 * ((a) >= (b)))
enum { UNORDERED = 1 << 0, LESS = 1 << 1, GREATER = 1 << 2, EQUAL = 1 << 3 };

void cv_lanes_compare(cv_direction direction, cv_dtype dtype, cv_lanes *x, const cv_lanes *y,
                      size_t count) {
    static const unsigned relations[] = {
        [CV_EQ] = EQUAL,   [CV_NE] = LESS | GREATER | UNORDERED,
        [CV_LT] = LESS,    [CV_LE] = LESS | EQUAL,
        [CV_GT] = GREATER, [CV_GE] = GREATER | EQUAL,
    };
    uint64_t holds = relations[direction], bias = order_bias(dtype);
    if (cv_is_float(dtype))
        EACH(word, (holds >> RELATION(x->real[i], y->real[i])) & 1);
    else
        EACH(word, (holds >> RELATION(x->word[i] ^ bias, y->word[i] ^ bias)) & 1);
}

/* Rounds toward zero and saturates at `greatest`, or at the least value that goes with it. */
static uint64_t saturate(double value, uint64_t greatest, bool is_signed) {
    if (value >= (double)greatest)
        return greatest;
    if (value > 0)
        return (uint64_t)value;
    if (!is_signed || isnan(value))
        return 0;
    return value > (double)(int64_t)~greatest ? (uint64_t)(int64_t)value : ~greatest;
}

/* On the way to a narrower float, bits that a double would round away are folded into the lowest
 * one kept, so that only the store rounds. */
static double to_real(uint64_t word, uint64_t bias, cv_dtype to) {
    const uint64_t low = 0x7ff;
    uint64_t magnitude = magnitude_of(word, bias);
    if (to != CV_F64 && magnitude >> 53 != 0)
        magnitude = (magnitude | ((magnitude & low) + low)) & ~low;
    return word & bias ? -(double)magnitude : (double)magnitude;
}

void cv_lanes_convert(cv_dtype from, cv_dtype to, cv_lanes *x, size_t count) {
    bool from_float = cv_is_float(from), to_float = cv_is_float(to);
    bool to_signed = cv_dtype_kind(to) == CV_KIND_SIGNED;
    uint64_t greatest = UINT64_MAX >> (64 - cv_dtype_bits(to) + to_signed), bias = order_bias(from);
    if (to == CV_I1)
        EACH(word, from_float ? x->real[i] != 0 : x->word[i] != 0);
    else if (from_float && !to_float)
        EACH(word, saturate(x->real[i], greatest, to_signed));
    else if (to_float && !from_float)
        EACH(real, to_real(x->word[i], bias, to));
}
