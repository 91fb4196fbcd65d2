/* Each general pass on a small text: what it must do, and what it must leave. */
#include "compiler/compile.h"
#include "graph/codec.h"
#include "tests/support/graphs.h"

#define S "tensor<f32>"
#define V "tensor<3xf32>"
#define I "tensor<i32>"
#define MAIN(body) \
    "func.func @main(%x: " V ", %s: " S ", %n: " I ") -> " V " {\n" body "return %y : " V " }\n"
#define OP(result, op) result " = stablehlo." op " : " V "\n"
#define SCALAR(result, op) result " = stablehlo." op " : " S "\n"
#define SPREAD(result, x) \
    result " = stablehlo.broadcast_in_dim " x ", dims = [] : (" S ") -> " V "\n"

static cv_graph *optimised(const char *text) {
    cv_graph *graph = cv_graph_of(text);
    assert_ok(cv_optimize(graph));
    return graph;
}

/* Whether the passes make of the text what `wanted` is without them. */
static bool becomes(const char *text, const char *wanted) {
    cv_graph *graphs[] = {optimised(text), cv_graph_of(wanted)};
    cv_digest digests[] = {cv_graph_digest(graphs[0]), cv_graph_digest(graphs[1])};
    cv_graph_free(graphs[0]);
    cv_graph_free(graphs[1]);
    return cv_digest_equal(&digests[0], &digests[1]);
}

static bool stays(const char *text) {
    return becomes(text, text);
}

static void constants_fold(void **state) {
    (void)state;
    assert_true(becomes(MAIN(SCALAR("%a", "constant dense<9.0>") SCALAR("%b", "sqrt %a")
                                 SPREAD("%c", "%b") OP("%y", "add %x, %c")),
                        MAIN(OP("%c", "constant dense<3.0>") OP("%y", "add %x, %c"))));
}

#define WITH(number, op) MAIN(OP("%c", "constant dense<" number ">") OP("%y", op))

static void identities_hold_for_every_float(void **state) {
    (void)state;
    const char *same =
        "func.func @main(%x: " V ", %s: " S ", %n: " I ") -> " V " { return %x : " V " }";
    assert_true(becomes(WITH("1.0", "multiply %c, %x"), same));
    assert_true(becomes(WITH("0.0", "subtract %x, %c"), same));
    assert_true(becomes(WITH("0xFF800000", "maximum %c, %x"), same));
    assert_true(becomes(MAIN(OP("%a", "negate %x") OP("%y", "negate %a")), same));
    assert_true(stays(WITH("1.0", "divide %c, %x")));
    assert_true(stays(WITH("0.0", "multiply %x, %c")));
    assert_true(stays(WITH("0.0", "add %x, %c")));
}

#define FOLD(result, op)                                            \
    result " = stablehlo.reduce(%x init: %s) applies stablehlo." op \
           " across dimensions = [0] : (" V ", " S ") -> " S "\n"
#define JOIN(a, b) SCALAR("%c", "power " a ", " b) SPREAD("%y", "%c")

static void common_ops_merge(void **state) {
    (void)state;
    assert_true(becomes(MAIN(FOLD("%a", "add") FOLD("%b", "add") JOIN("%a", "%b")),
                        MAIN(FOLD("%a", "add") JOIN("%a", "%a"))));
    assert_true(stays(MAIN(FOLD("%a", "add") FOLD("%b", "multiply") JOIN("%a", "%b"))));
    assert_true(stays(MAIN("%y = \"stablehlo.case\"(%n) ({\n" OP(
        "%a", "abs %x") "stablehlo.return %a : " V
                        "}, {\n" OP("%b", "abs %x") "stablehlo.return %b : " V "}) : (" I ") -> " V
                                                    "\n")));
}

static void work_goes_before_a_broadcast(void **state) {
    (void)state;
    cv_graph *graph =
        optimised(MAIN(SPREAD("%a", "%s") OP("%b", "tanh %a") OP("%y", "add %b, %x")));
    assert_int_equal(cv_type_count(&cv_first_op(graph->main, CV_OP_TANH)->results.at[0]->type), 1);
    cv_graph_free(graph);
}

/* It carries a counter, a sum, x unchanged, and a value that nothing needs. */
#define LOOP(limit)                                                                                \
    MAIN("%zero = stablehlo.constant dense<0> : " I "\n%one = stablehlo.constant dense<1> : " I    \
         "\n%r:4 = stablehlo.while(%i = %zero, %sum = %x, %same = %x, %idle = %x) : " I ", " V     \
         ", " V ", " V " cond {\n%go = stablehlo.compare LT, %i, " limit " : (" I ", " I           \
         ") -> tensor<i1>\nstablehlo.return %go : tensor<i1> } do {\n"                             \
         "%j = stablehlo.add %i, %one : " I "\n" OP("%t", "tanh %same") OP("%u", "add %sum, %t")   \
             OP("%v", "sine %idle") "stablehlo.return %j, %u, %same, %v : " I ", " V ", " V ", " V \
                                    " }\n" OP("%y", "add %r#1, %r#2"))

static void expect_loop(const char *text, unsigned depth_of_invariant) {
    cv_graph *graph = optimised(text);
    assert_int_equal(cv_first_op(graph->main, CV_OP_WHILE)->results.count, 2);
    assert_null(cv_first_op(graph->main, CV_OP_SINE));
    assert_int_equal(cv_first_op(graph->main, CV_OP_TANH)->results.at[0]->block->depth,
                     depth_of_invariant);
    cv_graph_free(graph);
}

static void invariants_leave_only_a_loop_that_turns(void **state) {
    (void)state;
    expect_loop(LOOP("%one"), 0);
    expect_loop(LOOP("%zero"), 1);
    expect_loop(LOOP("%n"), 1);
}

static void a_large_invariant_of_small_operands_stays_inside(void **state) {
    (void)state;
#define WIDE "tensor<3x100000xi32>"
    cv_graph *graph = optimised(
        "func.func @main(%x: " WIDE ") -> " WIDE " {\n%zero = stablehlo.constant dense<0> : " I
        "\n%one = stablehlo.constant dense<1> : " I
        "\n%r:2 = stablehlo.while(%i = %zero, %a = %x) : " I ", " WIDE
        " cond {\n%go = stablehlo.compare LT, %i, %one : (" I ", " I ") -> tensor<i1>\n"
        "stablehlo.return %go : tensor<i1> } do {\n%j = stablehlo.add %i, %one : " I
        "\n%t = stablehlo.iota dim = 1 : " WIDE "\n%b = stablehlo.add %a, %t : " WIDE
        "\nstablehlo.return %j, %b : " I ", " WIDE " }\nreturn %r#1 : " WIDE " }");
    assert_int_equal(cv_first_op(graph->main, CV_OP_IOTA)->results.at[0]->block->depth, 1);
    cv_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold),
        cmocka_unit_test(identities_hold_for_every_float),
        cmocka_unit_test(common_ops_merge),
        cmocka_unit_test(work_goes_before_a_broadcast),
        cmocka_unit_test(invariants_leave_only_a_loop_that_turns),
        cmocka_unit_test(a_large_invariant_of_small_operands_stays_inside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
