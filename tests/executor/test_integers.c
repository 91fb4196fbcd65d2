/* Exact ops on secrets, against the same ops on public values, and what they cost. */
#include <math.h>

#include "graph/number.h"
#include "tests/support/sim.h"

enum { EDGES = 9, COUNT = EDGES * EDGES + 42, MANY = 2500 };

static const cv_dtype integers[] = {CV_I8, CV_U8, CV_I16, CV_U16, CV_I32, CV_U32, CV_I64, CV_U64};
static const cv_visibility mixes[][2] = {
    {CV_SECRET, CV_SECRET}, {CV_SECRET, CV_PUBLIC}, {CV_PUBLIC, CV_SECRET}, {0, 2}, {CV_SECRET, 1}};
static uint64_t operands[2][MANY];
static size_t count;

#define T "tensor<#x$>"
#define R "tensor<#x?>"

/* Every pair of edges, then numbers of every size and either sign. */
static void choose_integers(cv_dtype dtype, size_t how_many) {
    uint64_t bits = cv_dtype_bits(dtype), top = UINT64_C(1) << (bits - 1), values[MANY];
    const uint64_t edges[EDGES] = {0, 1, 2, UINT64_MAX, top - 1, top, top + 1, bits - 1, bits};
    count = how_many;
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < count; i++) {
            uint64_t size = cv_test_random() >> (63 - cv_test_random() % bits);
            values[i] = i / EDGES < EDGES ? edges[k == 0 ? i % EDGES : i / EDGES]
                        : i % 3 == k      ? -size
                                          : size;
        }
        cv_integers_store(operands[k], dtype, values, count);
    }
}

static void fill_second(cv_dtype dtype, uint64_t value) {
    for (size_t i = 0; i < count; i++)
        cv_integers_store((uint8_t *)operands[1] + i * cv_dtype_size(dtype), dtype, &value, 1);
}

/* In `body`, # is the count, $ the operands' element type and ? the result's. It makes %r from %a
 * and %b. The text lasts until the next call. */
static const char *program_of(const char *body, cv_dtype from, cv_dtype to) {
    static cv_bytes text;
    const char *parts[] = {"func.func @main(%a: " T ", %b: " T ") -> " R " {\n", body,
                           "\nreturn %r : " R "\n}"};
    cv_bytes_free(&text);
    for (size_t i = 0; i < CV_COUNT(parts); i++)
        for (const char *at = parts[i]; *at != 0; at++)
            assert_ok(*at == '#'   ? cv_bytes_printf(&text, "%zu", count)
                      : *at == '$' ? cv_bytes_printf(&text, "%s", cv_dtype_name(from))
                      : *at == '?' ? cv_bytes_printf(&text, "%s", cv_dtype_name(to))
                                   : cv_bytes_printf(&text, "%c", *at));
    return (const char *)text.data;
}

static cv_status run(cv_sim *sim, const char *program, cv_visibility a, cv_visibility b) {
    return cv_sim_run(sim, program, (cv_sim_input[]){{a, operands[0]}, {b, operands[1]}});
}

/* Floats are compared as numbers, since fixed point has no −0. */
static void assert_same(cv_dtype dtype, const uint8_t *got, const uint8_t *want, const char *text) {
    size_t size = cv_dtype_size(dtype);
    for (size_t i = 0; i < count; i++, got += size, want += size) {
        double reals[2] = {0, 1};
        if (cv_dtype_kind(dtype) == CV_KIND_FLOAT) {
            cv_floats_load(&reals[0], got, dtype, 1);
            cv_floats_load(&reals[1], want, dtype, 1);
        }
        if (reals[0] != reals[1] && memcmp(got, want, size) != 0)
            cv_test_fail("[%zu] is wrong from\n%s", i, text);
    }
}

/* On both rings, and the mixes from `first` to `last`. */
static void check(const char *body, cv_dtype from, cv_dtype to, size_t first, size_t last) {
    const char *program = program_of(body, from, to);
    cv_sim clear = {0}, shared = {0};
    assert_ok(run(&clear, program, CV_PUBLIC, CV_PUBLIC));
    for (size_t i = 2 * first; i < 2 * last + 2; i++) {
        shared.options.ring_bits = i % 2 == 0 ? 64 : 128;
        assert_ok(run(&shared, program, mixes[i / 2][0], mixes[i / 2][1]));
        assert_same(to, shared.results[0], clear.results[0], program);
    }
    cv_sim_free(&clear);
    cv_sim_free(&shared);
}

/* The maximum would go wrong if the op left noise where it claims none, and the square gives its
 * operand noise. */
static void check_op(const char *name, const char *rest, cv_dtype dtype, size_t first,
                     size_t last) {
    check(cv_sim_text("%%x = \"%s\"(%%a%s -> " T "\n%%r = stablehlo.maximum %%x, %%b : " T, name,
                      rest),
          dtype, dtype, first, CV_MIN(last, 1));
    check(cv_sim_text("%%r = \"%s\"(%%a%s -> " T, name, rest), dtype, dtype, first, last);
    check(cv_sim_text("%%n = stablehlo.multiply %%a, %%a : " T "\n%%r = \"%s\"(%%n%s -> " T, name,
                      rest),
          dtype, dtype, first, CV_MIN(last, 1));
}

#define UNARY ") : (" T ")"
#define BINARY ", %b) : (" T ", " T ")"

static void check_binary(const char *name) {
    for (const cv_dtype *t = integers; t < integers + CV_COUNT(integers); t++) {
        choose_integers(*t, COUNT);
        check_op(name, BINARY, *t, 0, CV_COUNT(mixes) - 1);
    }
}

/* By one public value for all elements. */
static void check_by(const char *name, const int64_t *values, size_t value_count) {
    for (const cv_dtype *t = integers; t < integers + CV_COUNT(integers); t++) {
        for (size_t i = 0; i < value_count; i++) {
            choose_integers(*t, COUNT);
            fill_second(*t, (uint64_t)values[i]);
            check_op(name, BINARY, *t, 1, 1);
        }
    }
}

static void logic(void **state) {
    (void)state;
    const char *names[] = {"stablehlo.and", "stablehlo.or", "stablehlo.xor"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        check_binary(names[i]);
        check_by(names[i], (int64_t[]){0, -1, 1, 0x50, ~0x14}, 5);
    }
}

static void counts_and_signs(void **state) {
    (void)state;
    for (const cv_dtype *t = integers; t < integers + CV_COUNT(integers); t++) {
        choose_integers(*t, COUNT);
        check_op("stablehlo.popcnt", UNARY, *t, 0, 0);
        check_op("stablehlo.count_leading_zeros", UNARY, *t, 0, 0);
        if (cv_dtype_kind(*t) == CV_KIND_SIGNED)
            check_op("stablehlo.sign", UNARY, *t, 0, 0);
    }
}

static void shifts(void **state) {
    (void)state;
    const char *names[] = {"stablehlo.shift_left", "stablehlo.shift_right_logical",
                           "stablehlo.shift_right_arithmetic"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        check_binary(names[i]);
        check_by(names[i], (int64_t[]){0, 1, 6, 7, 31, 62, 63, -1}, 8);
    }
}

/* Divisors of 59 bits are the largest that ring 64 scales by. */
static void division(void **state) {
    (void)state;
    const int64_t largest = (INT64_C(1) << 59) - 1;
    const char *names[] = {"stablehlo.divide", "stablehlo.remainder"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        check_binary(names[i]);
        check_by(names[i], (int64_t[]){0, 1, -1, 3, -10, 64, largest, largest + 2}, 8);
    }
}

static void powers_and_upper_halves(void **state) {
    (void)state;
    check_binary("stablehlo.power");
    check_by("stablehlo.power", (int64_t[]){0, 1, 5}, 3);
    check_binary("chlo.mulhi");
}

static void several_tiles(void **state) {
    (void)state;
    choose_integers(CV_I64, MANY);
    check("%q = stablehlo.divide %a, %b : " T "\n%s = stablehlo.shift_right_logical %a, %b : " T
          "\n%r = stablehlo.xor %q, %s : " T,
          CV_I64, CV_I64, 0, 1);
}

static void order_with_noise(void **state) {
    (void)state;
    for (const cv_dtype *t = integers; t < integers + CV_COUNT(integers); t++) {
        choose_integers(*t, COUNT);
        check("%n = stablehlo.not %a : " T "\n%m = stablehlo.multiply %a, %a : " T
              "\n%r = stablehlo.clamp %n, %b, %m : " T,
              *t, *t, 0, 4);
        for (int pass = 0; pass < 2; pass++, fill_second(*t, 0)) {
            check("%n = stablehlo.add %a, %a : " T "\n%r = stablehlo.compare LT, %n, %b : (" T
                  ", " T ") -> " R,
                  *t, CV_I1, 1, 1);
            check("%n = stablehlo.add %a, %a : " T "\n%r = stablehlo.compare GT, %n, %b : (" T
                  ", " T ") -> " R,
                  *t, CV_I1, 1, 1);
        }
    }
}

/* Whole numbers, halves and powers of two, and one unit to either side. */
static void choose_floats(void) {
    double values[MANY];
    count = 4 * (size_t)COUNT;
    for (size_t i = 0; i < count; i++) {
        double near = i % 2 == 0 ? ldexp(1, (int)(i / 6 % 34)) : floor(cv_test_uniform(0, 12)) / 2;
        values[i] = copysign(near + (double)(i % 3) * 0x1p-18 - 0x1p-18, cv_test_uniform(-1, 1));
    }
    for (size_t k = 0; k < 2; k++)
        cv_floats_store(operands[k], CV_F64, values, count);
}

static void rounding(void **state) {
    (void)state;
    const char *names[] = {"floor", "ceil", "round_nearest_afz", "round_nearest_even", "sign"};
    choose_floats();
    for (size_t i = 0; i < CV_COUNT(names); i++)
        check(cv_sim_text("%%r = stablehlo.%s %%a : " T, names[i]), CV_F64, CV_F64, 0, 0);
}

#define CONVERT "%r = stablehlo.convert %a : (" T ") -> " R

static void conversions_saturate(void **state) {
    (void)state;
    for (const cv_dtype *t = integers; t < integers + CV_COUNT(integers); t++) {
        choose_floats();
        check(CONVERT, CV_F64, *t, 0, 0);
        check("%x = stablehlo.convert %a : (" T ") -> " R "\n%k = stablehlo.constant dense<9> : " R
              "\n%r = stablehlo.minimum %x, %k : " R,
              CV_F64, *t, 0, 0);
        const double extremes[] = {INFINITY, -INFINITY, NAN, 1e30, -1e30};
        cv_floats_store(operands[1], CV_F64, extremes, CV_COUNT(extremes));
        check("%p = stablehlo.compare EQ, %a, %a : (" T ", " T ") -> tensor<#xi1>\n"
              "%m = stablehlo.select %p, %b, %a : tensor<#xi1>, " T
              "\n%r = stablehlo.convert %m : (" T ") -> " R,
              CV_F64, *t, 1, 1);
        choose_integers(*t, COUNT);
        check("%k = stablehlo.constant dense<21> : " T
              "\n%s = stablehlo.shift_right_logical %a, %k : " T "\n%n = stablehlo.add %s, %k : " T
              "\n%r = stablehlo.convert %n : (" T ") -> " R,
              *t, CV_F64, 0, 0);
    }
}

static void bits_of_floats_are_refused(void **state) {
    (void)state;
    cv_sim sim = {0};
    const char *bitcast = "%r = stablehlo.bitcast_convert %a : (" T ") -> " R;
    choose_integers(CV_I32, COUNT);
    check(bitcast, CV_I32, CV_U32, 0, 0);
    assert_fails(run(&sim, program_of(bitcast, CV_I32, CV_F32), CV_SECRET, CV_PUBLIC),
                 CV_ERR_UNSUPPORTED, "no fixed-point meaning");
    choose_floats();
    check("%r = stablehlo.reduce_precision %a, format = e11m52 : " T, CV_F64, CV_F64, 0, 0);
    const char *drops = "%r = stablehlo.reduce_precision %a, format = e11m51 : " T;
    assert_fails(run(&sim, program_of(drops, CV_F64, CV_F64), CV_SECRET, CV_PUBLIC),
                 CV_ERR_UNSUPPORTED, "no fixed-point meaning");
    cv_sim_free(&sim);
}

static void costs(void **state) {
    (void)state;
    static const struct {
        const char *name;
        cv_visibility second;
        uint64_t rounds, bytes; /* of one i32 at ring 64, at most */
    } table[] = {
        {"and", CV_SECRET, 9, 910},
        {"and", CV_PUBLIC, 4, 75},
        {"shift_left", CV_PUBLIC, 0, 0},
        {"shift_right_logical", CV_PUBLIC, 11, 105},
        {"shift_right_logical", CV_SECRET, 19, 1010},
        {"divide", CV_PUBLIC, 11, 185},
        {"divide", CV_SECRET, 89, 7750},
        {"power", CV_SECRET, 51, 1900},
    };
    cv_sim sim = {0};
    choose_integers(CV_I32, 1024);
    fill_second(CV_I32, 7);
    for (size_t i = 0; i < CV_COUNT(table); i++) {
        const char *body = cv_sim_text("%%r = stablehlo.%s %%a, %%b : " T, table[i].name);
        assert_ok(run(&sim, program_of(body, CV_I32, CV_I32), CV_SECRET, table[i].second));
        assert_in_range(sim.rounds, 0, table[i].rounds);
        assert_in_range(sim.bytes, 0, table[i].bytes * count);
    }
    cv_sim_free(&sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logic),
        cmocka_unit_test(counts_and_signs),
        cmocka_unit_test(shifts),
        cmocka_unit_test(division),
        cmocka_unit_test(powers_and_upper_halves),
        cmocka_unit_test(several_tiles),
        cmocka_unit_test(order_with_noise),
        cmocka_unit_test(rounding),
        cmocka_unit_test(conversions_saturate),
        cmocka_unit_test(bits_of_floats_are_refused),
        cmocka_unit_test(costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
