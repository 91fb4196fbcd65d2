/* Element-wise ops on every integer type, against arithmetic in 128 bits. */
#include <stdio.h>

#include "tests/support/clear_op.h"

typedef __int128 wide;

enum { EDGES = 8, COUNT = 300 };

static wide wrapped(wide value, cv_dtype dtype) {
    wide modulus = (wide)1 << cv_dtype_bits(dtype), low = value & (modulus - 1);
    return cv_dtype_kind(dtype) == CV_KIND_SIGNED && low >= modulus / 2 ? low - modulus : low;
}

static wide at(const cv_tensor *x, size_t index) {
    uint64_t word = 0;
    memcpy(&word, cv_test_element(x, 0, index), x->layout.element_size);
    return x->type.dtype == CV_I1 ? word : wrapped(word, x->type.dtype);
}

/* Sides 0 and 1 together begin with every pair of edge values. */
static cv_tensor *operand(cv_dtype dtype, int side) {
    wide half = (wide)1 << (cv_dtype_bits(dtype) - 1);
    const wide edges[EDGES] = {0, 1, -1, 2, -7, half, half - 1, half + 1};
    uint8_t elements[COUNT * 8];
    for (size_t i = 0; i < COUNT; i++) {
        wide value = i / EDGES < EDGES ? edges[side ? i / EDGES : i % EDGES] : cv_test_random();
        uint64_t word = (uint64_t)wrapped(value, dtype);
        memcpy(elements + i * cv_dtype_size(dtype), &word, cv_dtype_size(dtype));
    }
    return cv_test_tensor(SHAPE(dtype, COUNT), elements);
}

enum { ADD, MULTIPLY, MAXIMUM, MINIMUM, AND, OR, XOR, SUBTRACT, DIVIDE, BINARY_OPS };

static void binary_ops_wrap(void **state) {
    (void)state;
    static const char *const names[] = {"add", "multiply", "maximum",  "minimum", "and",
                                        "or",  "xor",      "subtract", "divide"};
    for (cv_dtype dtype = CV_I1; dtype <= CV_U64; dtype++)
        for (int op = 0; op < (dtype == CV_I1 ? SUBTRACT : BINARY_OPS); op++) {
            char text[64];
            (void)snprintf(text, sizeof text, "\"stablehlo.%s\"(%%a, %%b)", names[op]);
            cv_tensor *a = operand(dtype, 0), *b = operand(dtype, 1);
            cv_tensor *got = clear_op(text, a->type, a, b);
            for (size_t i = 0; i < COUNT; i++) {
                wide x = at(a, i), y = at(b, i), product = (uint64_t)x * (wide)(int64_t)y;
                wide exact[] = {dtype == CV_I1 ? x || y : x + y,
                                product,
                                CV_MAX(x, y),
                                CV_MIN(x, y),
                                (x & y),
                                x | y,
                                x ^ y,
                                x - y,
                                y == 0 ? -1 : x / y};
                if (at(got, i) != wrapped(exact[op], dtype))
                    cv_test_fail("%s of %s, element %zu", names[op], cv_dtype_name(dtype), i);
            }
        }
}

static void unary_ops_wrap(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_I1; dtype <= CV_U64; dtype++) {
        cv_tensor *a = operand(dtype, 0), *got = clear_op("\"stablehlo.not\"(%a)", a->type, a);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(at(got, i) == wrapped(-at(a, i) - 1, dtype));
        if (dtype == CV_I1)
            continue;
        got = clear_op("\"stablehlo.negate\"(%a)", a->type, a);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(at(got, i) == wrapped(-at(a, i), dtype));
        if (cv_dtype_kind(dtype) == CV_KIND_UNSIGNED)
            continue;
        got = clear_op("\"stablehlo.abs\"(%a)", a->type, a);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(at(got, i) == wrapped(CV_MAX(at(a, i), -at(a, i)), dtype));
    }
}

static void comparisons_follow_the_sign_of_the_type(void **state) {
    (void)state;
    static const char *const directions[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
    for (cv_dtype dtype = CV_I1; dtype <= CV_U64; dtype++)
        for (size_t direction = 0; direction < CV_COUNT(directions); direction++) {
            char text[64];
            (void)snprintf(text, sizeof text, "stablehlo.compare %s, %%a, %%b",
                           directions[direction]);
            cv_tensor *a = operand(dtype, 0), *b = operand(dtype, 1);
            cv_tensor *got = clear_op(text, SHAPE(CV_I1, COUNT), a, b);
            for (size_t i = 0; i < COUNT; i++) {
                wide x = at(a, i), y = at(b, i);
                bool holds[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y};
                assert_true(at(got, i) == holds[direction]);
            }
        }
}

static void conversions_wrap_or_test_for_zero(void **state) {
    (void)state;
    for (cv_dtype from = CV_I1; from <= CV_U64; from++)
        for (cv_dtype to = CV_I1; to <= CV_U64; to++) {
            if (to == from)
                continue;
            cv_tensor *a = operand(from, 0);
            cv_tensor *got = clear_op("stablehlo.convert %a", SHAPE(to, COUNT), a);
            for (size_t i = 0; i < COUNT; i++)
                assert_true(at(got, i) == (to == CV_I1 ? at(a, i) != 0 : wrapped(at(a, i), to)));
        }
}

static void conversions_to_floats_match_the_compiler(void **state) {
    (void)state;
    for (cv_dtype from = CV_I1; from <= CV_U64; from++) {
        cv_tensor *a = operand(from, 0);
        cv_tensor *singles = clear_op("stablehlo.convert %a", SHAPE(CV_F32, COUNT), a);
        cv_tensor *doubles = clear_op("stablehlo.convert %a", SHAPE(CV_F64, COUNT), a);
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(cv_test_number(singles, i) == (float)at(a, i));
            assert_true(cv_test_number(doubles, i) == (double)at(a, i));
        }
    }
}

static void select_takes_a_whole_or_a_scalar_condition(void **state) {
    (void)state;
    const char *text = "\"stablehlo.select\"(%a, %b, %c)";
    cv_tensor *each = operand(CV_I1, 0), *never = cv_test_numbers(SCALAR(CV_I1), (double[]){0});
    for (cv_dtype dtype = CV_I1; dtype <= CV_U64; dtype++) {
        cv_tensor *b = operand(dtype, 0), *c = operand(dtype, 1);
        cv_tensor *mixed = clear_op(text, b->type, each, b, c);
        cv_tensor *second = clear_op(text, b->type, never, b, c);
        for (size_t i = 0; i < COUNT; i++)
            assert_true(at(mixed, i) == at(at(each, i) ? b : c, i) && at(second, i) == at(c, i));
    }
}

static wide exact_power(wide x, wide y) {
    if (y < 0)
        return x != 1 && x != -1 ? 0 : y % 2 != 0 ? x : 1;
    if (y == 0)
        return 1;
    uint64_t half = (uint64_t)exact_power(x, y / 2);
    return half * half * (y % 2 != 0 ? (uint64_t)x : 1);
}

static void shifts_powers_and_remainders_follow_xla(void **state) {
    static const char *const ops[] = {"\"stablehlo.shift_left\"(%a, %b)",
                                      "\"stablehlo.shift_right_logical\"(%a, %b)",
                                      "\"stablehlo.shift_right_arithmetic\"(%a, %b)",
                                      "\"stablehlo.remainder\"(%a, %b)",
                                      "\"stablehlo.power\"(%a, %b)",
                                      "\"chlo.mulhi\"(%a, %b)"};
    for (cv_dtype dtype = CV_I8; dtype <= CV_U64; dtype++) {
        int bits = (int)cv_dtype_bits(dtype);
        wide modulus = (wide)1 << bits;
        cv_tensor *a = operand(dtype, 0), *b = operand(dtype, 1);
        for (size_t i = COUNT / 2; i < COUNT; i++)
            memcpy(b->plane[0] + i * (size_t)bits / 8, &(uint64_t){i % 70}, (size_t)bits / 8);
        for (size_t op = 0; op < CV_COUNT(ops); op++) {
            cv_tensor *got = clear_op(ops[op], a->type, a, b);
            for (size_t i = 0; i < COUNT; i++) {
                wide x = at(a, i), y = at(b, i), low = x & (modulus - 1);
                int amount = y < 0 || y > bits ? bits : (int)y;
                wide exact[] = {(wide)((unsigned __int128)low << amount),
                                low >> amount,
                                (low >= modulus / 2 ? low - modulus : low) >> amount,
                                y == 0 ? x : x % y,
                                exact_power(x, y),
                                (wide)((unsigned __int128)x * (unsigned __int128)y >> bits)};
                if (at(got, i) != wrapped(exact[op], dtype))
                    cv_test_fail("%s of %s, element %zu", ops[op], cv_dtype_name(dtype), i);
            }
        }
        cv_test_release_tensors(state);
    }
}

static void bits_are_counted_at_the_declared_width(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_I8; dtype <= CV_I64; dtype++) {
        double bits = cv_dtype_bits(dtype);
        cv_tensor *x = NUMBERS(dtype, 0, 1, 100, -1, -128);
        assert_numbers(clear_op("stablehlo.popcnt %a", x->type, x), 0, 1, 3, bits, bits - 7);
        assert_numbers(clear_op("stablehlo.count_leading_zeros %a", x->type, x), bits, bits - 1,
                       bits - 7, 0, 0);
        assert_numbers(clear_op("stablehlo.sign %a", x->type, x), 0, 1, 1, -1, -1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_ops_wrap),
        cmocka_unit_test(shifts_powers_and_remainders_follow_xla),
        cmocka_unit_test(bits_are_counted_at_the_declared_width),
        cmocka_unit_test(unary_ops_wrap),
        cmocka_unit_test(comparisons_follow_the_sign_of_the_type),
        cmocka_unit_test(conversions_wrap_or_test_for_zero),
        cmocka_unit_test(conversions_to_floats_match_the_compiler),
        cmocka_unit_test(select_takes_a_whole_or_a_scalar_condition),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
