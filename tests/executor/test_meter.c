/* How far a job has come, as its meter tells it after each op. */
#include "client/troupe.h"
#include "compiler/compile.h"
#include "crypto/random.h"
#include "graph/visibility.h"
#include "tests/support/test.h"

#define T "tensor<64xi32>"
#define I "tensor<i32>"
#define LOOP(name, i, from, test, step, body)                                                 \
    "%" name ":2 = stablehlo.while(%" i " = %zero, %v" i " = %" from ") : " I ", " T "\n"     \
    "cond {\n%go = stablehlo.compare " test " : (" I ", " I ") -> tensor<i1>\n"               \
    "stablehlo.return %go : tensor<i1>\n} do {\n" body "%next = stablehlo.add %" i ", %" step \
    " : " I "\nstablehlo.return %next, %w" i " : " I ", " T "\n}\n"
#define PROGRAM(loop)                                \
    "func.func @main(%x: " T ") -> " T " {\n"        \
    "%zero = stablehlo.constant dense<0> : " I "\n"  \
    "%one = stablehlo.constant dense<1> : " I "\n"   \
    "%three = stablehlo.constant dense<3> : " I "\n" \
    "%bound = stablehlo.constant dense<60> : " I "\n" loop "return %r#1 : " T "\n}\n"

static double fractions[4096];
static size_t products;

static void on_op(void *owner, const char *line) {
    const cv_player *player = owner;
    if (player->party == 1 && strstr(line, ": multiply:") != NULL && products < CV_COUNT(fractions))
        fractions[products++] = cv_meter_fraction(cv_job_meter(player->job));
}

static cv_job_stats run(const char *program, bool abridges) {
    static const char *const names[] = {"p0", "p1", "p2"};
    cv_graph *graph;
    assert_ok(cv_crypto_init());
    assert_ok(cv_compile("test.mlir", program, strlen(program), &graph));
    assert_ok(cv_graph_infer_visibility(graph, (cv_visibility[]){CV_SECRET}));
    cv_troupe troupe = {.setup = {.graph = graph,
                                  .options = {.log_ops = true},
                                  .parties = 3,
                                  .party_names = names,
                                  .abridges = abridges,
                                  .log = on_op}};
    assert_ok(cv_job_options_settle(&troupe.setup.options, 3));
    assert_ok(cv_troupe_open(&troupe));
    for (unsigned k = 0; k < 3; k++)
        memset(cv_job_input(troupe.players[k].job, 0), 0, 2 * sizeof(uint64_t[64]));
    products = 0;
    assert_ok(cv_troupe_run(&troupe));
    cv_job_stats stats = {0};
    for (unsigned k = 0; k < 3; k++)
        cv_job_stats_add(&stats, cv_job_measure(troupe.players[k].job));
    assert_true(cv_meter_fraction(cv_job_meter(troupe.players[1].job)) > 0.999);
    cv_troupe_close(&troupe);
    cv_graph_free(graph);
    return stats;
}

static void expect_counted(const char *program, size_t count) {
    cv_job_stats whole = run(program, false);
    assert_int_equal(products, count);
    for (size_t i = 0; i < count; i++)
        assert_float_equal(fractions[i], (double)i / (double)count, 0.01);
    cv_job_stats abridged = run(program, true);
    assert_true(products < count / 2);
    assert_int_equal(abridged.rounds, whole.rounds);
    assert_int_equal(abridged.bytes, whole.bytes);
}

#define SQUARE(i) "%w" i " = stablehlo.multiply %v" i ", %v" i " : " T "\n"

static void counted_loops_advance_evenly_and_can_be_abridged(void **state) {
    expect_counted(PROGRAM(LOOP("r", "i", "x", "LT, %i, %bound", "one", SQUARE("i"))), 60);
    expect_counted(PROGRAM(LOOP("r", "i", "x", "GE, %bound, %i", "three", SQUARE("i"))), 21);
    expect_counted(PROGRAM(LOOP("r", "i", "x", "LT, %i, %bound", "three",
                                LOOP("s", "k", "vi", "LE, %k, %bound", "one",
                                     SQUARE("k")) "%wi = stablehlo.negate %s#1 : " T "\n")),
                   (size_t)20 * 61);
    (void)state;
}

static void another_loop_counts_once_it_has_ended(void **state) {
    run(PROGRAM(LOOP("r", "i", "x", "NE, %i, %bound", "one", SQUARE("i"))), true);
    assert_int_equal(products, 60);
    assert_true(fractions[59] < 0.01);
    (void)state;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counted_loops_advance_evenly_and_can_be_abridged),
        cmocka_unit_test(another_loop_counts_once_it_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
