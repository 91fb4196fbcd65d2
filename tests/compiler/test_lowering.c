/* What the compiler makes of attributes, and of ops and formulas that a graph does not have. */
#include "tests/support/graphs.h"
#include "tests/support/sim.h"

#define S "tensor<f32>"
#define V "tensor<3xf32>"
#define K "tensor<i32>"
#define MAIN(type, body) \
    "func.func @main(%x: " V ", %p: tensor<i1>) -> " type " {\n" body "\nreturn %y : " type " }\n"
#define SAME(type, body, other) assert_true(cv_same_program(MAIN(type, body), MAIN(type, other)))
#define UNARY " : (" V ") -> " V

#define expect_ints(op, attribute, ...)                                                         \
    do {                                                                                        \
        const int64_t expected[] = {__VA_ARGS__};                                               \
        assert_int_equal(cv_op_ints(op, CV_ATTR_##attribute).count, CV_COUNT(expected));        \
        assert_memory_equal(cv_op_ints(op, CV_ATTR_##attribute).at, expected, sizeof expected); \
    } while (0)

/* The expected values come from `structured` in fixtures/make.py. */
static void test_convolution_attributes(void **state) {
    (void)state;
    cv_graph *graph = cv_fixture_graph("structured");
    const cv_op *op = cv_first_op(graph->main, CV_OP_CONVOLUTION);
    expect_ints(op, INPUT_LAYOUT, 0, 3, 1, 2);
    expect_ints(op, KERNEL_LAYOUT, 3, 2, 0, 1);
    expect_ints(op, OUTPUT_LAYOUT, 0, 1, 2, 3);
    expect_ints(op, STRIDES, 2, 1);
    expect_ints(op, PAD_LOW, 1, 2);
    expect_ints(op, PAD_HIGH, 0, -1);
    expect_ints(op, BASE_DILATIONS, 1, 2);
    expect_ints(op, WINDOW_DILATIONS, 2, 1);
    expect_ints(op, WINDOW_REVERSAL, 0, 0);
    expect_ints(op, FEATURE_GROUPS, 2);
    cv_graph_free(graph);
}

static void test_other_attributes(void **state) {
    (void)state;
    cv_graph *graph = cv_fixture_graph("structured");
    const cv_block *main = graph->main;
    expect_ints(cv_first_op(main, CV_OP_REDUCE_WINDOW), PAD_HIGH, 0, 1, 1, 0);
    expect_ints(cv_first_op(main, CV_OP_SELECT_AND_SCATTER), PAD_LOW, 0, 0, 0, 0);
    expect_ints(main->results.at[3]->op, PAD_INTERIOR, 2, 0);
    expect_ints(cv_first_op(main, CV_OP_DYNAMIC_SLICE), SLICE_SIZES, 2, 3);
    expect_ints(cv_first_op(main, CV_OP_REDUCE_PRECISION), EXPONENT_BITS, 5);
    expect_ints(cv_first_op(main, CV_OP_REDUCE_PRECISION), MANTISSA_BITS, 10);
    expect_ints(cv_first_op(main, CV_OP_GATHER), OPERAND_BATCHING, 0);
    expect_ints(cv_first_op(main, CV_OP_GATHER), INDEX_MAP, 1);
    expect_ints(cv_first_op(main, CV_OP_SCATTER), UNIQUE_INDICES, 1);
    expect_ints(cv_first_op(main, CV_OP_TOP_K)->operands.at[0]->op, DIMS, 0);
    assert_int_equal(cv_first_op(main, CV_OP_CASE)->region_count, 3);
    cv_graph_free(graph);
}

static void test_the_generic_form_gives_the_same_graph(void **state) {
    (void)state;
    cv_bytes brief = cv_fixture_text("structured");
    cv_bytes generic = cv_fixture_text("structured_generic");
    assert_true(cv_same_program((const char *)brief.data, (const char *)generic.data));
    cv_bytes_free(&brief);
    cv_bytes_free(&generic);
}

static void test_exported_formulas_become_ops(void **state) {
    (void)state;
    static const cv_opcode codes[] = {CV_OP_ERFC,  CV_OP_ERFC,  CV_OP_CONVERT,
                                      CV_OP_ATAN,  CV_OP_ASINH, CV_OP_POWER,
                                      CV_OP_POWER, CV_OP_POWER, CV_OP_TOP_K};
    cv_graph *graph = cv_fixture_graph("functions");
    cv_value **results = graph->main->results.at;
    for (size_t i = 0; i < CV_COUNT(codes); i++)
        assert_int_equal(results[i]->op->code, codes[i]);
    for (size_t i = 0; i < 2; i++)
        assert_ptr_equal(results[i]->op->operands.at[0], graph->main->arguments.at[i]);
    for (int i = 0; i < 3; i++)
        assert_true(*(const float *)results[5 + i]->op->operands.at[1]->op->literal ==
                    (float)(-2 - i));
    assert_null(cv_first_op(graph->main, CV_OP_SELECT));
    const cv_op *cubic =
        cv_first_op(graph->main, CV_OP_TANH)->operands.at[0]->op->operands.at[1]->op;
    assert_int_equal(cubic->operands.at[0]->op->code, CV_OP_CLAMP);
    cv_graph_free(graph);
}

static void test_a_changed_coefficient_is_another_function(void **state) {
    (void)state;
    cv_bytes text = cv_fixture_text("functions");
    char *coefficient = strstr((char *)text.data, "354.93777");
    assert_non_null(coefficient);
    coefficient[8] = '8';
    cv_graph *graph = cv_graph_of((const char *)text.data);
    assert_int_equal(graph->main->results.at[0]->op->code, CV_OP_ERFC);
    assert_int_equal(graph->main->results.at[1]->op->code, CV_OP_SELECT);
    cv_graph_free(graph);
    cv_bytes_free(&text);
}

static void test_ops_that_do_nothing(void **state) {
    (void)state;
    static const char *const programs[] = {
        MAIN(V, "%y = stablehlo.real %x : " V),
        MAIN(V, "stablehlo.optimization_barrier()\n%q, %y = stablehlo.optimization_barrier %p, %x "
                ": tensor<i1>, " V),
        MAIN(V, "%y = sdy.sharding_constraint %x <@mesh, [{\"a\"}]> : " V),
        MAIN(V,
             "%y = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = \"{replicated}\"}" UNARY),
    };
    for (size_t i = 0; i < CV_COUNT(programs); i++) {
        cv_graph *graph = cv_graph_of(programs[i]);
        assert_ptr_equal(graph->main->results.at[0], graph->main->arguments.at[0]);
        cv_graph_free(graph);
    }
    cv_expect_refusal(MAIN(S, "%y = stablehlo.real %x : (" V ") -> " S), CV_ERR_INPUT, "result 0");
}

#define BRANCHES(first, second) \
    "({stablehlo.return " first " : " V "}, {stablehlo.return " second " : " V "})"
#define MINUS "%m = stablehlo.negate %x : " V "\n"

static void test_synonyms(void **state) {
    (void)state;
    SAME(V, "%y = stablehlo.imag %x : " V, "%y = stablehlo.constant dense<0.0> : " V);
    SAME(K, "%y = stablehlo.get_dimension_size %x, dim = 0 : (" V ") -> " K,
         "%y = stablehlo.constant dense<3> : " K);
    SAME(V, "%y = chlo.tan %x : " V " -> " V, "%y = stablehlo.tan %x : " V);
    SAME(V, "%y = \"stablehlo.custom_call\"(%x) <{call_target_name = \"mhlo.erf\"}>" UNARY,
         "%y = chlo.erf %x" UNARY);
    SAME(S, "%y = stablehlo.dot %x, %x, precision = [DEFAULT, DEFAULT] : (" V ", " V ") -> " S,
         "%y = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (" V ", " V ") -> " S);
    SAME(V, MINUS "%y = \"stablehlo.if\"(%p) " BRANCHES("%x", "%m") " : (tensor<i1>) -> " V,
         MINUS "%i = stablehlo.convert %p : (tensor<i1>) -> " K
               "\n%y = \"stablehlo.case\"(%i) " BRANCHES("%m", "%x") " : (" K ") -> " V);
}

#define COMPOSITE(name)                                                                     \
    MAIN(V, "%y = stablehlo.composite \"" name                                              \
            "\" %x {composite_attributes = {decomposition = 1}, decomposition = @f}" UNARY) \
    "func.func @f(%x: " V ") -> " V " {" MINUS "return %m : " V "}"

static void test_composites(void **state) {
    (void)state;
    assert_true(cv_same_program(COMPOSITE("my.erf"), MAIN(V, "%y = stablehlo.negate %x : " V)));
    assert_true(cv_same_program(COMPOSITE("chlo.erf"), MAIN(V, "%y = chlo.erf %x : " V)));
}

/* Runs a program on one input, in the clear and on shares. */
static void expect_result(const char *program, const void *input, const void *expected,
                          size_t size) {
    static const cv_visibility visibilities[] = {CV_PUBLIC, CV_SECRET};
    cv_sim sim = {0};
    for (size_t i = 0; i < CV_COUNT(visibilities); i++) {
        assert_ok(cv_sim_run(&sim, program, &(cv_sim_input){visibilities[i], input}));
        assert_memory_equal(sim.results[0], expected, size);
    }
    cv_sim_free(&sim);
}

#define OF(from, to, body)                                                                        \
    "func.func @main(%x: tensor<" from ">) -> tensor<" to "> {\n" body "\nreturn %y : tensor<" to \
    "> }\n"
#define BITCAST(from, to) \
    OF(from, to, "%y = stablehlo.bitcast_convert %x : (tensor<" from ">) -> tensor<" to ">")

static void test_a_bitcast_keeps_the_bytes(void **state) {
    (void)state;
    static const uint8_t bytes[16] = {1, 0x82, 3,    0xf4, 0xff, 0,  0x77, 0x88,
                                      9, 10,   0xbb, 12,   0xdd, 14, 0x80, 16};
    static const char *const programs[] = {BITCAST("2xi64", "2x8xi8"), BITCAST("2x8xi8", "2xi64"),
                                           BITCAST("4xi32", "4x2xui16"),
                                           BITCAST("2x2xi32", "2xui64")};
    static const uint8_t bits[8] = {0, 1, 0, 0, 0, 0, 0, 1};
    for (size_t i = 0; i < CV_COUNT(programs); i++)
        expect_result(programs[i], bytes, bytes, sizeof bytes);
    expect_result(BITCAST("i8", "8xi1"), &bytes[1], bits, sizeof bits);
    expect_result(BITCAST("8xi1", "i8"), bits, &bytes[1], 1);
}

#define GREATER \
    "%c = stablehlo.compare GT, %a, %b : (" K ", " K ") -> tensor<i1>\nreturn %c : tensor<i1> }"

static void test_approximate_top_k_is_exact(void **state) {
    (void)state;
    static const char program[] =
        OF("5xi32", "2xi32",
           "%z = stablehlo.constant dense<0> : " K "\n"
           "%y = stablehlo.custom_call @ApproxTopK(%x, %z) {called_computations = [@greater], "
           "mhlo.backend_config = {recall_target = 0.95 : f32, reduction_dim = 0 : i64}}"
           " : (tensor<5xi32>, " K ") -> tensor<2xi32>") "func.func @greater(%a: " K ", %b: " K
                                                         ") -> tensor<i1> {" GREATER;
    expect_result(program, (int32_t[]){3, -8, 7, 1, 5}, (int32_t[]){7, 5}, 2 * sizeof(int32_t));
}

static void test_select_and_scatter_may_sum_in_a_wider_type(void **state) {
    (void)state;
    static const char program[] =
        OF("3xi32", "3xi64",
           "%z = stablehlo.constant dense<0> : " K
           "\n%s = stablehlo.constant dense<2147483647> : tensor<2xi32>\n"
           "%y = \"stablehlo.select_and_scatter\"(%x, %s, %z) <{window_dimensions = array<i64: "
           "2>}> ({^bb0(%a: " K ", %b: " K "):" GREATER
           ", {^bb0(%a: tensor<i64>, %b: tensor<i64>): %c = stablehlo.add %a, %b : "
           "tensor<i64>\nreturn %c : tensor<i64> })"
           " : (tensor<3xi32>, tensor<2xi32>, " K ") -> tensor<3xi64>");
    expect_result(program, (int32_t[]){-3, 8, 7}, (int64_t[]){0, 4294967294, 0},
                  3 * sizeof(int64_t));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_convolution_attributes),
        cmocka_unit_test(test_other_attributes),
        cmocka_unit_test(test_the_generic_form_gives_the_same_graph),
        cmocka_unit_test(test_exported_formulas_become_ops),
        cmocka_unit_test(test_a_changed_coefficient_is_another_function),
        cmocka_unit_test(test_ops_that_do_nothing),
        cmocka_unit_test(test_synonyms),
        cmocka_unit_test(test_composites),
        cmocka_unit_test(test_a_bitcast_keeps_the_bytes),
        cmocka_unit_test(test_approximate_top_k_is_exact),
        cmocka_unit_test(test_select_and_scatter_may_sum_in_a_wider_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
