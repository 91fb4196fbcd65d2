/* reduce_window and select_and_scatter of random geometry against loops, and what they cost. */
#include <inttypes.h>
#include <math.h>

#include "tests/support/mixes.h"

enum { MOST_AXES = 3 };

typedef struct geometry {
    cv_type operand, window, windows;
    int64_t stride[MOST_AXES], low[MOST_AXES], high[MOST_AXES];
    int64_t base_dilation[MOST_AXES], dilation[MOST_AXES];
} geometry;

#define S "tensor<i32>"
#define ARGUMENTS "^bb0(%x: " S ", %y: " S "):\n"
#define RETURN "\nstablehlo.return %z : " S
#define ZERO "%zero = stablehlo.constant dense<0> : " S "\n"
#define COMPARE(how, a, b) \
    "%p = stablehlo.compare " how ", " a ", " b " : (" S ", " S ") -> tensor<i1>\n"

typedef struct body {
    const char *text;
    int64_t (*apply)(int64_t x, int64_t y);
    int64_t identity;
} body;

static int64_t add(int64_t x, int64_t y) {
    return x + y;
}

static int64_t larger(int64_t x, int64_t y) {
    return x > y ? x : y;
}

static int64_t last_not_zero(int64_t x, int64_t y) {
    return y != 0 ? y : x;
}

static const body bodies[] = {
    {ARGUMENTS "%z = stablehlo.add %x, %y : " S RETURN, add, 0},
    {ARGUMENTS "%z = stablehlo.maximum %x, %y : " S RETURN, larger, INT32_MIN},
    {ARGUMENTS ZERO COMPARE("NE", "%y",
                            "%zero") "%z = stablehlo.select %p, %y, %x : tensor<i1>, " S RETURN,
     last_not_zero, 0},
};

static cv_sample operand, second, want;

static void count_windows(geometry *g) {
    g->windows = g->operand;
    for (unsigned i = 0; i < g->operand.rank; i++) {
        int64_t length = g->operand.dims[i];
        int64_t slack = g->low[i] + g->high[i] - (g->window.dims[i] - 1) * g->dilation[i] +
                        (length == 0 ? -1 : (length - 1) * g->base_dilation[i]);
        g->windows.dims[i] = slack < 0 ? 0 : slack / g->stride[i] + 1;
    }
}

static void make_cumulative(geometry *g, unsigned i, bool is_reversed) {
    g->window.dims[i] = CV_MAX(g->operand.dims[i], 1);
    g->stride[i] = g->base_dilation[i] = g->dilation[i] = 1;
    g->low[i] = is_reversed ? 0 : g->window.dims[i] - 1;
    g->high[i] = g->window.dims[i] - 1 - g->low[i];
}

static geometry choose_geometry(int64_t most_dilation) {
    static const int64_t longest[] = {0, 40, 12, 5};
    geometry g = {.operand = {.dtype = CV_I32, .rank = (unsigned)cv_test_between(0, MOST_AXES)}};
    g.window = g.operand;
    for (unsigned i = 0; i < g.operand.rank; i++) {
        g.operand.dims[i] = cv_test_between(0, longest[g.operand.rank]);
        g.window.dims[i] = cv_test_between(1, g.operand.dims[i] / 2 + 2);
        g.stride[i] = cv_test_random() % 2 ? 1 : cv_test_between(2, 3);
        g.low[i] = cv_test_between(-1, 3);
        g.high[i] = cv_test_between(-1, 3);
        g.base_dilation[i] = cv_test_between(1, most_dilation);
        g.dilation[i] = cv_test_between(1, most_dilation);
        if (cv_test_random() % 5 == 0)
            make_cumulative(&g, i, cv_test_random() % 2);
    }
    count_windows(&g);
    return g;
}

/* The position in the operand of a place in a window, or −1 for padding. */
static int64_t covered(const geometry *g, size_t window, size_t place) {
    int64_t start[CV_MAX_RANK], item[CV_MAX_RANK], index[CV_MAX_RANK];
    cv_index_at(&g->windows, window, start);
    cv_index_at(&g->window, place, item);
    for (unsigned i = 0; i < g->operand.rank; i++) {
        int64_t at = start[i] * g->stride[i] + item[i] * g->dilation[i] - g->low[i];
        index[i] = at / g->base_dilation[i];
        if (at < 0 || at % g->base_dilation[i] != 0 || index[i] >= g->operand.dims[i])
            return -1;
    }
    return (int64_t)cv_position_of(&g->operand, index);
}

static void print_list(cv_bytes *text, const char *name, const int64_t *items, unsigned count) {
    assert_ok(cv_bytes_printf(text, "%s = array<i64", name));
    for (unsigned i = 0; i < count; i++)
        assert_ok(cv_bytes_printf(text, "%s %" PRId64, i == 0 ? ":" : ",", items[i]));
    assert_ok(cv_bytes_printf(text, ">, "));
}

static void print_window(cv_bytes *text, const geometry *g) {
    unsigned rank = g->operand.rank;
    print_list(text, "window_dimensions", g->window.dims, rank);
    print_list(text, "window_strides", g->stride, rank);
    assert_ok(cv_bytes_printf(text, "padding = dense<"));
    for (unsigned i = 0; i < rank; i++)
        assert_ok(cv_bytes_printf(text, "%s[%" PRId64 ", %" PRId64 "]%s", i == 0 ? "[" : ", ",
                                  g->low[i], g->high[i], i + 1 == rank ? "]" : ""));
    assert_ok(cv_bytes_printf(text, "> : tensor<%ux2xi64>", rank));
}

/* Fills in the operands and the answer too. The second operand is the initial value. */
static const char *reduce_window(const geometry *g, const body *how, int64_t initial) {
    operand.type = g->operand;
    second = (cv_sample){{.dtype = CV_I32}, {initial}};
    want.type = g->windows;
    cv_sample_fill(&operand, -9, 9);
    cv_sample_fill(&want, initial, initial);
    for (size_t i = 0; i < cv_type_count(&g->windows); i++)
        for (size_t place = 0; place < cv_type_count(&g->window); place++) {
            int64_t at = covered(g, i, place);
            want.at[i] = how->apply(want.at[i], at < 0 ? initial : operand.at[at]);
        }
    cv_bytes text = {0};
    print_list(&text, "base_dilations", g->base_dilation, g->operand.rank);
    print_list(&text, "window_dilations", g->dilation, g->operand.rank);
    print_window(&text, g);
    cv_type_text a = cv_type_name(&g->operand), r = cv_type_name(&g->windows);
    const char *program =
        cv_sim_text("func.func @main(%%a: %s, %%b: " S ") -> %s {\n"
                    "%%r = \"stablehlo.reduce_window\"(%%a, %%b) <{%s}> ({\n%s\n}) : (%s, " S
                    ") -> %s\nreturn %%r : %s\n}",
                    a.text, r.text, (const char *)text.data, how->text, a.text, r.text, r.text);
    cv_bytes_free(&text);
    return program;
}

static void windows_of_random_geometry_are_reduced_in_order(void **state) {
    (void)state;
    for (size_t i = 0; i < 180; i++) {
        geometry g = choose_geometry(2);
        const body *how = &bodies[i % CV_COUNT(bodies)];
        cv_check_mixes(reduce_window(&g, how, i % 2 ? how->identity : 3), &operand, &second, &want);
    }
}

static cv_sim cost_of(geometry *g, const body *how) {
    static int32_t elements[CV_SAMPLE_SIZE];
    count_windows(g);
    const char *program = reduce_window(g, how, how->identity);
    cv_check_mixes(program, &operand, &second, &want);
    cv_sim sim = {0};
    assert_ok(cv_sim_run(
        &sim, program,
        (cv_sim_input[]){{CV_SECRET, elements}, {CV_PUBLIC, &(int32_t){(int32_t)how->identity}}}));
    cv_sim cost = {.rounds = sim.rounds, .bytes = sim.bytes};
    cv_sim_free(&sim);
    return cost;
}

static void long_windows_take_log_depth_and_near_linear_work(void **state) {
    (void)state;
    geometry g = {{CV_I32, 2, {1003, 3}},
                  {CV_I32, 2, {2, 1}},
                  .stride = {1, 1},
                  .base_dilation = {1, 1},
                  .dilation = {1, 1}};
    cv_sim pairs = cost_of(&g, &bodies[1]);
    g.window.dims[0] = 500;
    cv_sim sliding = cost_of(&g, &bodies[1]);
    assert_in_range(sliding.rounds, pairs.rounds, 14 * pairs.rounds);
    assert_in_range(sliding.bytes, pairs.bytes, 12 * pairs.bytes);
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        make_cumulative(&g, 0, is_reversed);
        cv_sim scan = cost_of(&g, &bodies[1]);
        assert_in_range(scan.rounds, pairs.rounds, 14 * pairs.rounds);
        assert_in_range(scan.bytes, pairs.bytes, 5 * pairs.bytes);
        assert_int_equal(cost_of(&g, &bodies[0]).bytes, 0);
    }
}

static void several_inputs_move_together(void **state) {
    (void)state;
    operand = (cv_sample){{CV_I32, 1, {7}}, {1, 5, 5, 2, 0, 9, 3}};
    second = (cv_sample){{CV_I32, 1, {7}}, {10, 11, 12, 13, 14, 15, 16}};
    want = (cv_sample){{CV_I32, 1, {5}}, {11, 11, 12, 15, 15}};
    cv_check_mixes("func.func @main(%a: tensor<7xi32>, %b: tensor<7xi32>) -> tensor<5xi32> {\n" ZERO
                   "%r:2 = \"stablehlo.reduce_window\"(%a, %b, %zero, %zero) "
                   "<{window_dimensions = array<i64: 3>}> ({\n"
                   "^bb0(%x: " S ", %i: " S ", %y: " S ", %j: " S "):\n" COMPARE(
                       "GE", "%x", "%y") "%z = stablehlo.select %p, %x, %y : tensor<i1>, " S "\n"
                                         "%k = stablehlo.select %p, %i, %j : tensor<i1>, " S "\n"
                                         "stablehlo.return %z, %k : " S ", " S "\n"
                                         "}) : (tensor<7xi32>, tensor<7xi32>, " S ", " S
                                         ") -> (tensor<5xi32>, tensor<5xi32>)\n"
                                         "return %r#1 : tensor<5xi32>\n}",
                   &operand, &second, &want);
}

#define F "tensor<f64>"
static void a_scan_may_start_from_an_infinity(void **state) {
    (void)state;
    double x[9], total = 0;
    for (size_t i = 0; i < CV_COUNT(x); i++)
        x[i] = cv_test_uniform(-5, 5);
    cv_sim sim = {0};
    assert_ok(
        cv_sim_run(&sim,
                   "func.func @main(%a: tensor<9xf64>) -> tensor<9xf64> {\n"
                   "%c = stablehlo.constant dense<0xFFF0000000000000> : " F "\n"
                   "%r = \"stablehlo.reduce_window\"(%a, %c) <{window_dimensions = array<i64: 9>, "
                   "padding = dense<[[8, 0]]> : tensor<1x2xi64>}> ({\n^bb0(%x: " F ", %y: " F "):\n"
                   "%m = stablehlo.maximum %x, %y : " F "\n%l = stablehlo.minimum %x, %y : " F "\n"
                   "%d = stablehlo.subtract %l, %m : " F "\n%e = stablehlo.exponential %d : " F "\n"
                   "%p = stablehlo.log_plus_one %e : " F "\n%z = stablehlo.add %m, %p : " F "\n"
                   "stablehlo.return %z : " F "\n}) : (tensor<9xf64>, " F ") -> tensor<9xf64>\n"
                   "return %r : tensor<9xf64>\n}",
                   &(cv_sim_input){CV_SECRET, x}));
    for (size_t i = 0; i < CV_COUNT(x); i++) {
        total += exp(x[i]);
        assert_true(fabs(((const double *)sim.results[0])[i] - log(total)) < 1e-3);
    }
    cv_sim_free(&sim);
}

/* The first largest element of a window, or else its last smallest. */
static int64_t selected(const geometry *g, size_t window, bool is_largest) {
    int64_t best = -1;
    for (size_t place = 0; place < cv_type_count(&g->window); place++) {
        int64_t at = covered(g, window, place);
        if (at >= 0 && (best < 0 || (operand.at[best] >= operand.at[at]) != is_largest))
            best = at;
    }
    return best;
}

static const char *select_and_scatter(const geometry *g, bool is_largest, const body *how) {
    operand.type = want.type = g->operand;
    second.type = g->windows;
    cv_sample_fill(&operand, -3, 3);
    cv_sample_fill(&second, -9, 9);
    cv_sample_fill(&want, 2, 2);
    for (size_t i = 0; i < cv_type_count(&g->windows); i++) {
        int64_t at = selected(g, i, is_largest);
        if (at >= 0)
            want.at[at] = how->apply(want.at[at], second.at[i]);
    }
    cv_bytes text = {0};
    print_window(&text, g);
    cv_type_text a = cv_type_name(&g->operand), b = cv_type_name(&g->windows);
    const char *program = cv_sim_text(
        "func.func @main(%%a: %s, %%b: %s) -> %s {\n%%c = stablehlo.constant dense<2> : " S "\n"
        "%%r = \"stablehlo.select_and_scatter\"(%%a, %%b, %%c) <{%s}> ({\n"
        "%sstablehlo.return %%p : tensor<i1>\n}, {\n%s\n}) : (%s, %s, " S ") -> %s\n"
        "return %%r : %s\n}",
        a.text, b.text, a.text, (const char *)text.data,
        is_largest ? ARGUMENTS COMPARE("GE", "%x", "%y") : ARGUMENTS COMPARE("LT", "%x", "%y"),
        how->text, a.text, b.text, a.text, a.text);
    cv_bytes_free(&text);
    return program;
}

static void sources_go_to_the_selected_elements_in_order(void **state) {
    (void)state;
    for (size_t i = 0; i < 120; i++) {
        geometry g = choose_geometry(1);
        cv_check_mixes(select_and_scatter(&g, i % 2, &bodies[i % CV_COUNT(bodies)]), &operand,
                       &second, &want);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_of_random_geometry_are_reduced_in_order),
        cmocka_unit_test(long_windows_take_log_depth_and_near_linear_work),
        cmocka_unit_test(a_scan_may_start_from_an_infinity),
        cmocka_unit_test(several_inputs_move_together),
        cmocka_unit_test(sources_go_to_the_selected_elements_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
