/* sort and top_k, by every way that they have, against an insertion sort. */
#include <math.h>
#include <stdio.h>

#include "graph/number.h"
#include "mpc/semi3/semi3.h"
#include "tests/support/sim.h"

/* Takes the place of the library's list, to add semi3 without one override or the other. */
static cv_protocol generic, wide;
const cv_protocol *const cv_protocols[] = {&cv_semi3, &generic, &wide, NULL};

enum { MOST = 9000, OPERANDS = 3 };

/* Operands of shape outer × length × inner, sorted along the middle. */
typedef struct problem {
    cv_dtype dtypes[OPERANDS];
    size_t outer, length, inner;
    const char *comparator; /* from %a0, %b0, ... to %r, with @i for operand i's scalar type */
    bool (*before)(size_t a, size_t b);
} problem;

static problem now;
static uint64_t operands[OPERANDS][MOST];
static long double numbers[OPERANDS][MOST]; /* the same, exactly */
static cv_sim sim;

static const cv_visibility mixes[][OPERANDS] = {
    {CV_SECRET, CV_SECRET, CV_SECRET}, {CV_PUBLIC, CV_PUBLIC, CV_PUBLIC}, {1, CV_PUBLIC, 1},
    {CV_PUBLIC, CV_SECRET, 2},         {0, CV_SECRET, CV_PUBLIC},         {2, 2, 1},
};

static size_t total(void) {
    return now.outer * now.length * now.inner;
}

static void set_float(size_t operand, size_t index, double value) {
    cv_dtype dtype = now.dtypes[operand];
    cv_floats_store((uint8_t *)operands[operand] + index * cv_dtype_size(dtype), dtype, &value, 1);
    numbers[operand][index] = value;
}

/* Half of the values are extremes, and so tie. Every float type holds the floats exactly. */
static void choose_element(size_t operand, size_t index) {
    cv_dtype dtype = now.dtypes[operand];
    uint64_t top = UINT64_C(1) << (cv_dtype_bits(dtype) - 1), value = cv_test_random();
    const uint64_t extremes[] = {0, 1, UINT64_MAX, top - 1, top};
    value = value % 2 == 0 ? extremes[value / 2 % CV_COUNT(extremes)] : cv_test_random();
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT) {
        set_float(operand, index, ldexp((int8_t)value, dtype == CV_F16 ? -4 : (int)(value >> 59)));
        return;
    }
    uint8_t *element = (uint8_t *)operands[operand] + index * cv_dtype_size(dtype);
    value &= dtype == CV_I1 ? 1 : UINT64_MAX;
    cv_integers_store(element, dtype, &value, 1);
    cv_integers_load(&value, element, dtype, 1);
    numbers[operand][index] =
        cv_dtype_kind(dtype) == CV_KIND_SIGNED ? (long double)(int64_t)value : (long double)value;
}

static void pose(problem posed) {
    now = posed;
    for (size_t operand = 0; operand < OPERANDS; operand++)
        for (size_t i = 0; i < total(); i++)
            choose_element(operand, i);
}

/* Fills in @0, @1 and @2 with the operands' scalar types, and $0, $1 and $2 with their own. */
static const char *expand(const char *text) {
    static char out[8192];
    char *end = out;
    for (; *text != 0; text++) {
        if ((*text != '@' && *text != '$') || text[1] < '0' || text[1] > '2') {
            *end++ = *text;
            continue;
        }
        cv_type type = {now.dtypes[text[1] - '0'],
                        *text == '$' ? 3 : 0,
                        {(int64_t)now.outer, (int64_t)now.length, (int64_t)now.inner}};
        end = stpcpy(end, cv_type_name(&type).text);
        text++;
    }
    *end = 0;
    return out;
}

/* The elements' indices in one slice, in order. */
static const size_t *sorted_slice(size_t slice) {
    static size_t order[MOST];
    for (size_t i = 0; i < now.length; i++) {
        size_t index = (slice / now.inner * now.length + i) * now.inner + slice % now.inner, at = i;
        for (; at > 0 && now.before(index, order[at - 1]); at--)
            order[at] = order[at - 1];
        order[at] = index;
    }
    return order;
}

static void assert_element(size_t operand, size_t got, size_t want) {
    size_t size = cv_dtype_size(now.dtypes[operand]);
    assert_memory_equal((uint8_t *)sim.results[operand] + got * size,
                        (uint8_t *)operands[operand] + want * size, size);
}

static void check_sort(const cv_visibility *mix) {
    const char *program = expand(cv_sim_text(
        "func.func @main(%%x: $0, %%y: $1, %%z: $2) -> ($0, $1, $2) {\n"
        "%%s:3 = \"stablehlo.sort\"(%%x, %%y, %%z) <{dimension = 1 : i64, is_stable = true}> ({\n"
        "^bb0(%%a0: @0, %%b0: @0, %%a1: @1, %%b1: @1, %%a2: @2, %%b2: @2):\n%s"
        "stablehlo.return %%r : tensor<i1> }) : ($0, $1, $2) -> ($0, $1, $2)\n"
        "return %%s#0, %%s#1, %%s#2 : $0, $1, $2\n}",
        now.comparator));
    assert_ok(cv_sim_run(
        &sim, program,
        (cv_sim_input[]){{mix[0], operands[0]}, {mix[1], operands[1]}, {mix[2], operands[2]}}));
    for (size_t slice = 0; slice < now.outer * now.inner; slice++) {
        const size_t *order = sorted_slice(slice);
        size_t first = slice / now.inner * now.length * now.inner + slice % now.inner;
        for (size_t i = 0; i < now.length * OPERANDS; i++)
            assert_element(i % OPERANDS, first + i / OPERANDS * now.inner, order[i / OPERANDS]);
    }
}

static void check_every_mix(void) {
    for (size_t i = 0; i < CV_COUNT(mixes); i++)
        check_sort(mixes[i]);
}

#define COMPARE(name, direction, i)                                                    \
    "%" name " = stablehlo.compare " direction ", %a" #i ", %b" #i " : (@" #i ", @" #i \
    ") -> tensor<i1>\n"

#define CANONICAL(x)                                                                   \
    "%z" x " = stablehlo.compare EQ, %" x ", %zero, FLOAT : (@0, @0) -> tensor<i1>\n"  \
    "%s" x " = stablehlo.select %z" x ", %zero, %" x " : tensor<i1>, @0\n"             \
    "%n" x " = stablehlo.compare NE, %" x ", %" x ", FLOAT : (@0, @0) -> tensor<i1>\n" \
    "%c" x " = stablehlo.select %n" x ", %nan, %s" x " : tensor<i1>, @0\n"

static const char as_jax_sorts_floats[] =
    "%zero = stablehlo.constant dense<0.0> : @0\n"
    "%nan = stablehlo.constant dense<0x7FC00000> : @0\n" CANONICAL("a0") CANONICAL(
        "b0") "%r = stablehlo.compare LT, %ca0, %cb0, TOTALORDER : (@0, @0) -> tensor<i1>\n";

static bool is_less(size_t a, size_t b) {
    return numbers[0][a] < numbers[0][b] || (!isnan(numbers[0][a]) && isnan(numbers[0][b]));
}

static bool is_greater(size_t a, size_t b) {
    return numbers[0][a] > numbers[0][b];
}

static bool by_two_keys(size_t a, size_t b) {
    return numbers[1][a] == numbers[1][b] ? is_less(a, b) : numbers[1][a] > numbers[1][b];
}

static bool by_size(size_t a, size_t b) {
    return fabsl(numbers[0][a]) < fabsl(numbers[0][b]);
}

static void keys_of_every_type_sort_stably(void **state) {
    (void)state;
    for (cv_dtype dtype = 0; dtype < CV_DTYPE_COUNT; dtype++) {
        sim.options.ring_bits = dtype % 3 == 1 ? 128 : 64;
        pose((problem){{dtype, CV_I1, CV_I16}, 2, 11, 3, COMPARE("r", "LT", 0), is_less});
        check_every_mix();
        pose((problem){{dtype, CV_F32, CV_I1}, 1, 300, 2, COMPARE("r", "GT", 0), is_greater});
        check_sort(mixes[0]);
    }
}

static void every_length_sorts(void **state) {
    (void)state;
    for (size_t length = 0; length <= 18; length++) {
        pose((problem){{CV_I8, CV_U8, CV_I1}, 20, length, 1, COMPARE("r", "LT", 0), is_less});
        check_sort(mixes[0]);
        check_sort(mixes[4]);
    }
}

static void later_keys_break_ties(void **state) {
    (void)state;
    static const char comparator[] = COMPARE("second", "LT", 0) COMPARE("first", "GT", 1)
        COMPARE("tie", "EQ", 1) "%then = stablehlo.and %tie, %second : tensor<i1>\n"
                                "%r = stablehlo.or %first, %then : tensor<i1>\n";
    for (size_t length = 7; length < 1000; length *= 60) {
        pose((problem){{CV_I16, CV_U8, CV_I64}, 1, length, 2, comparator, by_two_keys});
        check_every_mix();
    }
    assert_true(sim.rounds < 10); /* one party has both keys */
}

static void any_comparator_sorts_stably(void **state) {
    (void)state;
    pose((problem){{CV_F32, CV_I32, CV_I1},
                   2,
                   21,
                   2,
                   "%p = stablehlo.abs %a0 : @0\n%q = stablehlo.abs %b0 : @0\n"
                   "%r = stablehlo.compare LT, %p, %q : (@0, @0) -> tensor<i1>\n",
                   by_size});
    check_every_mix();
}

/* The tie is of another operand than the key before it, so this is not an order on two keys. */
static void a_near_miss_is_not_taken_for_keys(void **state) {
    (void)state;
    static const char comparator[] = COMPARE("first", "LT", 0) COMPARE("second", "LT", 1)
        COMPARE("tie", "EQ", 1) "%then = stablehlo.and %tie, %second : tensor<i1>\n"
                                "%r = stablehlo.or %first, %then : tensor<i1>\n";
    pose((problem){{CV_I8, CV_I8, CV_I8}, 1, 40, 1, comparator, is_less});
    check_sort(mixes[0]);
    check_sort(mixes[1]);
}

static void zeros_tie_and_nan_is_last_as_jax_has_it(void **state) {
    (void)state;
    const double specials[] = {NAN, 0.0, INFINITY, -0.0, -INFINITY, NAN, 0.0, -0.0};
    pose((problem){{CV_F32, CV_I32, CV_U8}, 1, 500, 1, as_jax_sorts_floats, is_less});
    check_sort(mixes[0]);
    assert_in_range(sim.rounds, 100, 175); /* the network would take 45 layers */
    for (size_t i = 0; i < CV_COUNT(specials); i++)
        set_float(0, 3 * i, specials[i]);
    check_sort(mixes[1]);
}

/* Sorts 0, 1, ... by −(x + mask), for a secret x and a public mask. */
static void a_negated_nan_among_secrets_is_last_too(void **state) {
    (void)state;
    const float mask[] = {0, NAN, INFINITY, 0, -INFINITY, NAN}, x[] = {1, 2, 3, 4, 5, 6};
    now = (problem){{CV_F32, CV_I32}, 1, CV_COUNT(x), .inner = 1};
    const char *program = expand(cv_sim_text(
        "func.func @main(%%x: $0, %%mask: $0) -> $1 {\n"
        "%%y = stablehlo.add %%x, %%mask : $0\n%%k = stablehlo.negate %%y : $0\n"
        "%%i = stablehlo.iota dim = 1 : $1\n"
        "%%s:2 = \"stablehlo.sort\"(%%k, %%i) <{dimension = 1 : i64}> ({\n"
        "^bb0(%%a0: @0, %%b0: @0, %%a1: @1, %%b1: @1):\n%s"
        "stablehlo.return %%r : tensor<i1> }) : ($0, $1) -> ($0, $1)\nreturn %%s#1 : $1\n}",
        as_jax_sorts_floats));
    assert_ok(cv_sim_run(&sim, program, (cv_sim_input[]){{CV_SECRET, x}, {CV_PUBLIC, mask}}));
    assert_memory_equal(sim.results[0], ((int32_t[]){2, 3, 0, 4, 1, 5}), sizeof x);
}

static void the_radix_sort_agrees_with_the_network_and_costs_less(void **state) {
    (void)state;
    pose((problem){{CV_I32, CV_I1, CV_I1}, 1, 1000, 1, COMPARE("r", "LT", 0), is_less});
    check_sort(mixes[0]);
    assert_in_range(sim.rounds, 60, 95);
    assert_in_range(sim.bytes / total(), 400, 800);
    sim.options.protocol = wide.name;
    check_sort(mixes[0]);
    assert_in_range(sim.bytes / total(), 2000, 2500);
    sim.options.protocol = generic.name;
    check_sort(mixes[0]);
    assert_in_range(sim.rounds, 55 * 5, 55 * 7);
    check_sort(mixes[4]);
}

static void long_and_many_slices_go_in_tiles(void **state) {
    (void)state;
    sim.wire.workers = 2;
    sim.wire.limits[1] = (cv_job_limits){.window = 1000, .tiles = 1};
    const size_t shapes[][2] = {{1, MOST}, {MOST / 500, 500}, {MOST / 3, 3}};
    for (size_t i = 0; i < CV_COUNT(shapes); i++) {
        pose((problem){{CV_U8, CV_I32, CV_I1},
                       shapes[i][0],
                       shapes[i][1],
                       1,
                       COMPARE("r", "GT", 0),
                       is_greater});
        check_sort(mixes[0]);
        check_sort(mixes[5]);
    }
}

static void check_top_k(size_t k, cv_visibility visibility) {
    char values[64], indices[64];
    const char *dtype = cv_dtype_name(now.dtypes[0]);
    (void)snprintf(values, sizeof values, "tensor<%zux%zux%s>", now.outer, k, dtype);
    (void)snprintf(indices, sizeof indices, "tensor<%zux%zuxi32>", now.outer, k);
    const char *program =
        cv_sim_text("func.func @main(%%x: tensor<%zux%zux%s>) -> (%s, %s) {\n"
                    "%%v, %%i = chlo.top_k(%%x, k = %zu) : tensor<%zux%zux%s> -> (%s, %s)\n"
                    "return %%v, %%i : %s, %s\n}",
                    now.outer, now.length, dtype, values, indices, k, now.outer, now.length, dtype,
                    values, indices, values, indices);
    assert_ok(cv_sim_run(&sim, program, (cv_sim_input[]){{visibility, operands[0]}}));
    for (size_t slice = 0; slice < now.outer; slice++) {
        const size_t *order = sorted_slice(slice);
        for (size_t i = 0; i < k; i++) {
            assert_element(0, slice * k + i, order[i]);
            assert_int_equal(((int32_t *)sim.results[1])[slice * k + i], order[i] % now.length);
        }
    }
}

static void top_k_prefers_the_lower_index(void **state) {
    (void)state;
    const cv_dtype dtypes[] = {CV_I1, CV_I16, CV_U64, CV_F32};
    for (size_t k = 0; k <= 13; k++) {
        pose((problem){{dtypes[k % CV_COUNT(dtypes)]}, 5, 13 + k % 3 * 12, 1, NULL, is_greater});
        check_top_k(k, CV_SECRET);
        check_top_k(k, k % 2 == 0 ? CV_PUBLIC : 2);
    }
}

static void top_k_is_a_tournament_where_k_is_small(void **state) {
    (void)state;
    pose((problem){{CV_F32}, 4, 512, 1, NULL, is_greater});
    check_top_k(1, CV_SECRET);
    assert_in_range(sim.rounds, 9 * 5, 9 * 7 + 5);
    assert_in_range(sim.bytes / total(), 100, 220);
    check_top_k(400, CV_SECRET);
}

static int reset(void **state) {
    (void)state;
    cv_sim_free(&sim);
    sim = (cv_sim){0};
    return 0;
}

int main(void) {
    generic = wide = cv_semi3;
    wide.name = "wide";
    wide.bit_to_low_bits = NULL;
    generic.name = "generic";
    generic.permute = NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(keys_of_every_type_sort_stably, reset),
        cmocka_unit_test_teardown(every_length_sorts, reset),
        cmocka_unit_test_teardown(later_keys_break_ties, reset),
        cmocka_unit_test_teardown(any_comparator_sorts_stably, reset),
        cmocka_unit_test_teardown(a_near_miss_is_not_taken_for_keys, reset),
        cmocka_unit_test_teardown(zeros_tie_and_nan_is_last_as_jax_has_it, reset),
        cmocka_unit_test_teardown(a_negated_nan_among_secrets_is_last_too, reset),
        cmocka_unit_test_teardown(the_radix_sort_agrees_with_the_network_and_costs_less, reset),
        cmocka_unit_test_teardown(long_and_many_slices_go_in_tiles, reset),
        cmocka_unit_test_teardown(top_k_prefers_the_lower_index, reset),
        cmocka_unit_test_teardown(top_k_is_a_tournament_where_k_is_small, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
