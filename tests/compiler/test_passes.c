#include "tests/support/graphs.h"

#define S "tensor<f32>"
#define V "tensor<3xf32>"
#define FUNCTION(name, body) \
    "func.func @" name "(%x: " V ") -> " V " {\n" body "return %y : " V " }\n"
#define MAIN(body) FUNCTION("main", body)
#define OP(result, op) result " = stablehlo." op " : " V "\n"
#define CALL(result, call) result " = call @" call " : (" V ") -> " V "\n"

static void test_calls_are_inlined(void **state) {
    (void)state;
    assert_true(cv_same_program(
        FUNCTION("f", OP("%y", "abs %x")) MAIN(CALL("%0", "f(%x)") CALL("%y", "g(%0)"))
            FUNCTION("g", CALL("%0", "same(%x)") CALL("%1", "f(%0)")
                              OP("%y", "add %1, %x")) "func.func @same(%x: " V ") -> " V
                                                      " { return %x : " V " }",
        MAIN(OP("%0", "abs %x") OP("%1", "abs %0") OP("%y", "add %1, %0"))));
}

static void test_bad_calls(void **state) {
    (void)state;
    cv_expect_refusal(MAIN(CALL("%y", "main(%x)")), CV_ERR_UNSUPPORTED, "@main is recursive");
    cv_expect_refusal(MAIN(CALL("%y", "f(%x)")) FUNCTION("f", CALL("%y", "g(%x)"))
                          FUNCTION("g", CALL("%y", "f(%x)")),
                      CV_ERR_UNSUPPORTED, "@f is recursive");
    cv_expect_refusal(MAIN(CALL("%y", "f(%x)")) "func.func @f() { return }", CV_ERR_INPUT,
                      "differ in their number of arguments");
    cv_expect_refusal(MAIN(CALL("%y", "f(%x)")) "func.func @f(%x: " V ") { return }", CV_ERR_INPUT,
                      "differ in their number of results");
    cv_expect_refusal(MAIN(CALL("%y", "f(%x)")) "func.func @f(%x: " S ") { return }", CV_ERR_INPUT,
                      "differ in argument 0");
}

/* Each of `depth` functions holds `body`, in which "@next" names the one below it. */
static void expect_tower_refused(int depth, const char *body, const char *part) {
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "func.func @main() { call @f0() : () -> ()\nreturn }\n"));
    for (int i = 0; i < depth; i++) {
        assert_ok(cv_bytes_printf(&text, "func.func @f%d() {\n", i));
        const char *rest = body;
        for (const char *call; (call = strstr(rest, "@next")) != NULL; rest = call + 5)
            assert_ok(cv_bytes_printf(&text, "%.*scall @f%d() : () -> ()\n", (int)(call - rest),
                                      rest, i + 1));
        assert_ok(cv_bytes_printf(&text, "%sreturn }\n", rest));
    }
    assert_ok(cv_bytes_printf(&text, "func.func @f%d() { return }", depth));
    cv_expect_refusal((const char *)text.data, CV_ERR_LIMIT, part);
    cv_bytes_free(&text);
}

static void test_inlining_is_bounded(void **state) {
    (void)state;
    expect_tower_refused(80, "@next@next", "with its calls inlined");
    expect_tower_refused(5000, "@next", "calls and regions nest deeper");
    expect_tower_refused(CV_MAX_NESTING + 1,
                         "%p = stablehlo.constant dense<false> : tensor<i1>\n"
                         "stablehlo.while() cond { return %p : tensor<i1> } do { @next return }\n",
                         "regions nest deeper than the limit of 32");
}

static void test_square(void **state) {
    (void)state;
    assert_true(cv_same_program(MAIN("%y = chlo.square %x : " V " -> " V "\n"),
                                MAIN(OP("%y", "multiply %x, %x"))));
    cv_expect_refusal(MAIN("%y = chlo.square %x, %x : " V "\n"), CV_ERR_INPUT, "one operand");
}

#define WIDE(operands, type)                                                      \
    "func.func @main(%a: tensor<3xi8>, %b: tensor<" type ">) -> tensor<i32> {\n"  \
    "%0 = stablehlo.convert %a : (tensor<3xi8>) -> tensor<3xi32>\n" operands "\n" \
    "return %y : tensor<i32> }"
#define DOT(a, type)                                                                       \
    "%y = stablehlo.dot_general " a ", %b, contracting_dims = [0] x [0] : (tensor<3x" type \
    ">, tensor<3xi32>) -> tensor<i32>"
#define SUM(a, type)                                                                         \
    "%y = stablehlo.reduce(" a " init: %b) applies stablehlo.add across dimensions = [0] : " \
    "(tensor<3x" type ">, tensor<i32>) -> tensor<i32>"

static void test_promotion_becomes_a_convert(void **state) {
    (void)state;
    assert_true(cv_same_program(WIDE(DOT("%a", "i8"), "3xi32"), WIDE(DOT("%0", "i32"), "3xi32")));
    assert_true(cv_same_program(WIDE(SUM("%a", "i8"), "i32"), WIDE(SUM("%0", "i32"), "i32")));
}

#define ONE OP("%one", "constant dense<1.0>")
#define POWER OP("%minus", "negate %x") OP("%power", "exponential %minus")
#define SIGMOID POWER OP("%sum", "add %one, %power") OP("%y", "divide %one, %sum")
#define LOOP(body)                                                            \
    "%go = stablehlo.constant dense<false> : tensor<i1>\n"                    \
    "%r = stablehlo.while(%a = %x) : " V " cond { return %go : tensor<i1> } " \
    "do {\n" body "return %y : " V " }\n" OP("%y", "abs %r")

static void test_sigmoid_becomes_logistic(void **state) {
    (void)state;
    static const char *const spellings[] = {
        MAIN(ONE SIGMOID),
        MAIN(OP("%one", "constant dense<[1.0, 1.0, 1.0]>") SIGMOID),
        MAIN(ONE POWER OP("%sum", "add %power, %one") OP("%y", "divide %one, %sum")),
        MAIN("%0 = stablehlo.constant dense<1> : tensor<i32>\n"
             "%1 = stablehlo.convert %0 : (tensor<i32>) -> " S "\n"
             "%one = stablehlo.broadcast_in_dim %1, dims = [] : (" S ") -> " V "\n" SIGMOID),
    };
    for (size_t i = 0; i < CV_COUNT(spellings); i++)
        assert_true(cv_same_program(spellings[i], MAIN(OP("%y", "logistic %x"))));
    assert_true(cv_same_program(MAIN(ONE LOOP(SIGMOID)), MAIN(LOOP(OP("%y", "logistic %x")))));
    assert_true(cv_same_program(MAIN(ONE OP("%power", "exponential %x") OP(
                                    "%sum", "add %one, %power") OP("%y", "divide %one, %sum")),
                                MAIN(OP("%0", "negate %x") OP("%y", "logistic %0"))));
}

static void test_other_quotients_stay(void **state) {
    (void)state;
    static const char *const others[] = {
        MAIN(OP("%one", "constant dense<2.0>") SIGMOID),
        MAIN(OP("%one", "constant dense<[1.0, 1.0, 2.0]>") SIGMOID),
        MAIN(OP("%0", "constant dense<1.0>") OP("%one", "negate %0") SIGMOID),
        MAIN(ONE POWER OP("%sum", "add %x, %power") OP("%y", "divide %one, %sum")),
        MAIN(ONE POWER OP("%sum", "add %one, %power") OP("%y", "divide %x, %sum")),
        MAIN(ONE POWER OP("%sum", "add %one, %power") OP("%y", "divide %sum, %one")),
        MAIN(ONE POWER OP("%sum", "subtract %one, %power") OP("%y", "divide %one, %sum")),
    };
    for (size_t i = 0; i < CV_COUNT(others); i++) {
        cv_graph *graph = cv_graph_of(others[i]);
        assert_null(cv_first_op(graph->main, CV_OP_LOGISTIC));
        assert_non_null(cv_first_op(graph->main, CV_OP_DIVIDE));
        cv_graph_free(graph);
    }
}

static void test_dead_code_goes(void **state) {
    (void)state;
    assert_true(cv_same_program(
        MAIN(OP("%kept", "abs %x") OP("%0", "negate %x")
                 LOOP(OP("%1", "add %0, %a") OP("%2", "abs %1") OP("%y", "add %kept, %a"))),
        MAIN(OP("%kept", "abs %x") LOOP(OP("%y", "add %kept, %a")))));
    cv_graph *graph = cv_graph_of("func.func @main(%x: " V ") {\n" ONE LOOP(SIGMOID) "return }");
    assert_int_equal(graph->main->op_count, 0);
    assert_int_equal(graph->main->arguments.count, 1);
    cv_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calls_are_inlined),
        cmocka_unit_test(test_bad_calls),
        cmocka_unit_test(test_inlining_is_bounded),
        cmocka_unit_test(test_square),
        cmocka_unit_test(test_promotion_becomes_a_convert),
        cmocka_unit_test(test_sigmoid_becomes_logistic),
        cmocka_unit_test(test_other_quotients_stay),
        cmocka_unit_test(test_dead_code_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
