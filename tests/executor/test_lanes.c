/* A job with lanes gives in each lane what a job on that lane's inputs alone gives. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "graph/number.h"
#include "tests/support/graphs.h"
#include "tests/support/random_program.h"

typedef struct trial {
    const char *text;
    cv_type types[CV_SIM_VALUES];
    size_t count;
    uint32_t laned[CV_SIM_VALUES];
    cv_sim_input inputs[CV_SIM_VALUES]; /* with room for every lane; the first serves if unlaned */
    double tolerances[CV_SIM_VALUES];
    cv_graph *graph;
    cv_sim wide, single;
} trial;

static size_t bytes_of(const cv_type *type) {
    return cv_type_count(type) * cv_dtype_size(type->dtype);
}

static void *lane_of(const void *elements, const cv_type *type, size_t lane) {
    return (uint8_t *)elements + lane * bytes_of(type);
}

/* Every input is secret, and has lanes if its bit in `mask` is set. */
static void prepare(trial *run, const char *text, uint32_t lanes, unsigned mask) {
    *run = (trial){text, .graph = cv_graph_of(text),
                   .wide.lanes = {.count = lanes, .arguments = run->laned}};
    run->count = run->graph->main->arguments.count;
    for (uint32_t i = 0; i < run->count; i++) {
        run->types[i] = run->graph->main->arguments.at[i]->type;
        run->inputs[i] = (cv_sim_input){CV_SECRET, calloc(lanes, bytes_of(&run->types[i]) + 1)};
        if (mask >> i & 1)
            run->laned[run->wide.lanes.argument_count++] = i;
    }
}

/* From −2 to 5, so as to be indices in and out of range, with exact products. */
static void fill_small(trial *run) {
    for (size_t i = 0; i < run->count; i++) {
        cv_type one = {.dtype = run->types[i].dtype};
        for (size_t k = 0; k < cv_type_count(&run->types[i]) * run->wide.lanes.count; k++) {
            int64_t number = (int64_t)cv_random_below(8) - 2;
            void *element = lane_of(run->inputs[i].elements, &one, k);
            if (cv_dtype_kind(one.dtype) == CV_KIND_FLOAT)
                cv_floats_store(element, one.dtype, &(double){(double)number}, 1);
            else
                cv_integers_store(element, one.dtype, &(uint64_t){(uint64_t)number}, 1);
        }
    }
}

static void finish(trial *run) {
    for (size_t i = 0; i < run->count; i++)
        free((void *)run->inputs[i].elements);
    cv_graph_free(run->graph);
    cv_sim_free(&run->wide);
    cv_sim_free(&run->single);
}

static void fail_trial(const trial *run, const char *why) {
    (void)fprintf(stderr, "%s\n", run->text);
    for (size_t i = 0; i < run->count; i++)
        (void)fprintf(stderr, "input %zu: visibility %d%s\n", i, run->inputs[i].visibility,
                      cv_lanes_have(run->wide.lanes, i) ? ", laned" : "");
    cv_test_fail("%s", why);
}

static bool agree(const cv_type *type, const void *got, const void *want, double tolerance) {
    cv_type one = {.dtype = type->dtype};
    if (cv_dtype_kind(one.dtype) != CV_KIND_FLOAT)
        return memcmp(got, want, bytes_of(type)) == 0;
    for (size_t k = 0; k < cv_type_count(type); k++) {
        double a, b;
        cv_floats_load(&a, lane_of(got, &one, k), one.dtype, 1);
        cv_floats_load(&b, lane_of(want, &one, k), one.dtype, 1);
        if (a != b && !(fabs(a - b) <= tolerance))
            return false;
    }
    return true;
}

static void run_alone(trial *run, size_t lane, bool is_public) {
    cv_sim_input inputs[CV_SIM_VALUES];
    for (size_t i = 0; i < run->count; i++)
        inputs[i] = (cv_sim_input){is_public ? CV_PUBLIC : run->inputs[i].visibility,
                                   lane_of(run->inputs[i].elements, &run->types[i],
                                           cv_lanes_have(run->wide.lanes, i) ? lane : 0)};
    assert_ok(cv_sim_run(&run->single, run->text, inputs));
}

/* Lanes must neither reveal a result nor hide one that was in the clear. */
static void compare_visibilities(const trial *run) {
    cv_visibility who[CV_SIM_VALUES];
    cv_graph *wide = cv_graph_of(run->text);
    for (size_t i = 0; i < run->count; i++)
        who[i] = run->inputs[i].visibility;
    assert_ok(cv_graph_widen(run->graph, (cv_lanes){0}, who));
    assert_ok(cv_graph_widen(wide, run->wide.lanes, who));
    for (size_t i = 0; i < wide->main->results.count; i++)
        if (wide->main->results.at[i]->visibility != run->graph->main->results.at[i]->visibility)
            fail_trial(run, cv_sim_text("result %zu has another visibility", i));
    cv_graph_free(wide);
}

static void compare(trial *run) {
    cv_values results = run->graph->main->results;
    if (cv_sim_run(&run->wide, run->text, run->inputs) != CV_OK)
        fail_trial(run, cv_message());
    compare_visibilities(run);
    for (size_t lane = 0; lane < run->wide.lanes.count; lane++) {
        run_alone(run, lane, true);
        for (size_t i = 0; i < results.count; i++) {
            const cv_type *type = &results.at[i]->type;
            if (!agree(type, lane_of(run->wide.results[i], type, lane), run->single.results[i],
                       run->tolerances[i]))
                fail_trial(run, cv_sim_text("result %zu differs in lane %zu", i, lane));
        }
    }
}

static void mix_visibilities(trial *run, size_t public_count) {
    static const cv_visibility any[] = {CV_SECRET, CV_SECRET, CV_PUBLIC, 0, 1};
    for (size_t i = 0; i < run->count; i++)
        run->inputs[i].visibility = i < public_count ? CV_PUBLIC : CV_RANDOM_ONE_OF(any);
}

/* ---- Random programs ---- */

/* A float stays on its grid and within its bound. */
static void draw_element(const cv_random_value *input, const void *given, void *out) {
    cv_type one = {.dtype = input->type.dtype};
    cv_bounds bounds = input->bounds;
    double steps = round(ldexp(cv_test_uniform(-bounds.size, bounds.size), bounds.grid));
    if (bounds.size > 0)
        cv_floats_store(out, one.dtype, &(double){ldexp(steps, -bounds.grid)}, 1);
    else if (cv_random_below(2) == 0)
        cv_integers_store(out, one.dtype, &(uint64_t){cv_random_below(7) - 1}, 1);
    else
        memcpy(out, lane_of(given, &one, cv_random_below(cv_type_count(&input->type))),
               bytes_of(&one));
}

static void try_random_program(const cv_random_program *program) {
    trial run;
    uint32_t lanes = 1 + (uint32_t)cv_random_below(4);
    unsigned mask = (unsigned)cv_test_random() | 1U << cv_random_below(program->input_count);
    prepare(&run, (const char *)program->body.data, lanes, mask);
    for (size_t i = 0; i < run.count; i++)
        for (size_t k = 0; k < cv_type_count(&run.types[i]) * lanes; k++)
            draw_element(
                program->inputs[i], program->elements[i],
                lane_of(run.inputs[i].elements, &(cv_type){.dtype = run.types[i].dtype}, k));
    for (size_t i = 0; i < program->result_count; i++)
        run.tolerances[i] = cv_random_tolerance(program->results[i]);
    mix_visibilities(&run, 0);
    compare(&run);
    finish(&run);
}

/* Set COVEY_TEST_PROGRAMS to run more of them. */
static void random_programs_agree_with_separate_runs(void **state) {
    (void)state;
    const char *setting = getenv("COVEY_TEST_PROGRAMS");
    for (long left = setting != NULL ? strtol(setting, NULL, 10) : 80; left > 0; left--) {
        cv_random_program *program = cv_random_program_new(18);
        if (program->input_count > 0)
            try_random_program(program);
        cv_random_program_free(program);
    }
}

/* ---- Each rule ---- */

/* With every choice of laned arguments. The first `public_count` must be public. */
static void try_every_choice(const char *text, size_t public_count) {
    for (unsigned mask = 1, end = 2; mask < end; mask++) {
        for (int turn = 0; turn < 2; turn++) {
            trial run;
            prepare(&run, text, 3, mask);
            end = 1U << run.count;
            fill_small(&run);
            mix_visibilities(&run, public_count);
            for (size_t i = public_count; turn == 0 && i < run.count; i++)
                run.inputs[i].visibility = CV_SECRET;
            compare(&run);
            finish(&run);
        }
    }
}

static void each_rule_agrees_with_separate_runs(void **state) {
    (void)state;
    static const char *const names[] = {"lanes/shapes",  "lanes/dot",    "lanes/convolution",
                                        "lanes/windows", "lanes/slices", "lanes/gather",
                                        "lanes/case",    "lanes/bodies"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_bytes text = cv_fixture_text(names[i]);
        try_every_choice((const char *)text.data, 0);
        cv_bytes_free(&text);
    }
}

static void loops_may_differ_in_their_trip_count(void **state) {
    (void)state;
    cv_bytes text = cv_fixture_text("lanes/loops");
    try_every_choice((const char *)text.data, 1);
    trial run;
    prepare(&run, (const char *)text.data, 600, 3); /* more than run side by side */
    fill_small(&run);
    run.inputs[0].visibility = CV_PUBLIC;
    compare(&run);
    for (size_t i = 0; i < run.count; i++)
        run.inputs[i].visibility = 1;
    run.wide.lanes.count = 4;
    compare(&run);
    assert_fails(cv_graph_widen(run.graph, run.wide.lanes, (cv_visibility[]){CV_SECRET, 1, 1}),
                 CV_ERR_UNSUPPORTED, "the condition is secret");
    finish(&run);
    cv_bytes_free(&text);
}

/* ---- Costs and limits ---- */

static void lanes_of_a_network_take_the_rounds_of_one(void **state) {
    (void)state;
    cv_bytes text = cv_fixture_text("lanes/network");
    trial run;
    prepare(&run, (const char *)text.data, 64, 1);
    fill_small(&run);
    run.inputs[1].visibility = run.inputs[2].visibility = 0;
    run.tolerances[0] = 0.01;
    compare(&run);
    run_alone(&run, 0, false);
    assert_true(run.single.rounds > 10);
    assert_int_equal(run.wide.rounds, run.single.rounds);

    /* The owner of the weights shares them once, and that is most of what one lane sends. */
    assert_true(run.wide.bytes < 32 * run.single.bytes);
    finish(&run);
    cv_bytes_free(&text);
}

static void what_no_lane_touches_is_computed_once(void **state) {
    (void)state;
    trial run;
    prepare(
        &run,
        "func.func @main(%x: tensor<i32>, %w: tensor<99xi32>) -> (tensor<i32>, tensor<99xi32>) {"
        "%y = stablehlo.multiply %w, %w : tensor<99xi32> "
        "return %x, %y : tensor<i32>, tensor<99xi32> }",
        50, 1);
    fill_small(&run);
    compare(&run);
    run_alone(&run, 0, false);
    assert_int_equal(run.wide.bytes, run.single.bytes);
    finish(&run);
}

static void the_graph_does_not_grow_with_the_lanes(void **state) {
    (void)state;
    cv_graph *graph = cv_fixture_graph("lanes/loops");
    assert_ok(cv_graph_widen(graph, (cv_lanes){CV_MAX_LANES - 1, (uint32_t[]){0}, 1},
                             (cv_visibility[]){CV_PUBLIC, CV_SECRET, CV_SECRET}));
    assert_in_range(graph->ops_made, 1, 1 << 16);
    cv_graph_free(graph);
}

/* The body slices and sums a captured table, and branches. */
static void a_body_with_shape_ops_runs_on_whole_tensors(void **state) {
    (void)state;
    enum { COUNT = 8200 };
    static const int32_t table[] = {3, 5, 11};
    static int32_t x[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        x[k] = (int32_t)cv_random_below(3);
    cv_bytes text = cv_fixture_text("lanes/map");
    cv_sim sim = {.options.log_ops = true};
    assert_ok(cv_sim_run(&sim, (const char *)text.data,
                         (cv_sim_input[]){{CV_SECRET, x}, {CV_SECRET, table}}));
    for (size_t k = 0; k < COUNT; k++)
        assert_int_equal(((int32_t *)sim.results[0])[k], x[k] == 0 ? 3 : 19 * x[k]);
    assert_contains((const char *)sim.logs[0].data, "secret tensor<8192x3xi32>");
    assert_in_range(sim.logs[0].size, 1, COUNT);
    cv_sim_free(&sim);
    cv_bytes_free(&text);
}

static void expect_refusal(const char *type, const char *wider, cv_lanes lanes, cv_status code,
                           const char *part) {
    cv_graph *graph = cv_graph_of(cv_sim_text(
        "func.func @main(%%x: tensor<i8>, %%y: tensor<%si8>) -> tensor<i8> {"
        "%%b = stablehlo.broadcast_in_dim %%x, dims = [] : (tensor<i8>) -> tensor<%sxi8> "
        "%%s = stablehlo.reduce(%%b init: %%x) applies stablehlo.xor across dimensions = [0] : "
        "(tensor<%sxi8>, tensor<i8>) -> tensor<i8> return %%s : tensor<i8> }",
        type, wider, wider));
    assert_fails(cv_graph_widen(graph, lanes, (cv_visibility[]){CV_SECRET, CV_SECRET}), code, part);
    cv_graph_free(graph);
}

static void bad_lanes_are_refused(void **state) {
    (void)state;
    static const uint32_t first[] = {0}, second[] = {1}, third[] = {2}, twice[] = {1, 1};
    expect_refusal("", "2", (cv_lanes){0, first, 1}, CV_ERR_INPUT, "from 1 to 1048576 lanes");
    expect_refusal("", "2", (cv_lanes){CV_MAX_LANES + 1, first, 1}, CV_ERR_INPUT, "not 1048577");
    expect_refusal("", "2", (cv_lanes){2, NULL, 0}, CV_ERR_INPUT, "no argument carries");
    expect_refusal("", "2", (cv_lanes){2, third, 1}, CV_ERR_INPUT, "the program takes 2");
    expect_refusal("", "2", (cv_lanes){2, twice, 2}, CV_ERR_INPUT, "once each");
    expect_refusal("1x1x1x1x1x1x1x1x1x1x1x1x", "2", (cv_lanes){2, second, 1}, CV_ERR_UNSUPPORTED,
                   "argument 1: a tensor has at most 12 axes");
    expect_refusal("4294967296x", "2", (cv_lanes){2, second, 1}, CV_ERR_UNSUPPORTED,
                   "argument 1: with 2 lanes");
    expect_refusal("", "4294967296", (cv_lanes){2, first, 1}, CV_ERR_UNSUPPORTED,
                   "with 2 lanes: test.mlir:1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_agree_with_separate_runs),
        cmocka_unit_test(each_rule_agrees_with_separate_runs),
        cmocka_unit_test(loops_may_differ_in_their_trip_count),
        cmocka_unit_test(lanes_of_a_network_take_the_rounds_of_one),
        cmocka_unit_test(what_no_lane_touches_is_computed_once),
        cmocka_unit_test(the_graph_does_not_grow_with_the_lanes),
        cmocka_unit_test(a_body_with_shape_ops_runs_on_whole_tensors),
        cmocka_unit_test(bad_lanes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
