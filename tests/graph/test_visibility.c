#include "graph/visibility.h"
#include "tests/support/graphs.h"

#define S "tensor<f32>"
#define V "tensor<3xf32>"
#define LESS(a, b) "%less = stablehlo.compare LT, " a ", " b " : (" S ", " S ") -> tensor<i1>\n"

enum { PUBLIC = CV_PUBLIC, SECRET = CV_SECRET };
#define LIST(...) ((const cv_visibility[]){__VA_ARGS__})

static void expect_results(cv_graph *graph, const cv_visibility *inputs,
                           const cv_visibility *expected) {
    assert_ok(cv_graph_infer_visibility(graph, inputs));
    for (size_t i = 0; i < graph->main->results.count; i++)
        assert_int_equal(graph->main->results.at[i]->visibility, expected[i]);
}

static void test_a_result_joins_its_operands(void **state) {
    (void)state;
    cv_graph *graph = cv_graph_of("func.func @main(%x: " S ", %y: " S ") -> (" S ", " S ") {\n"
                                  "%0 = stablehlo.add %x, %y : " S "\n"
                                  "%1 = stablehlo.constant dense<1.0> : " S "\n"
                                  "return %0, %1 : " S ", " S " }");
    static const cv_visibility rows[][3] = {
        {SECRET, PUBLIC, SECRET},
        {PUBLIC, PUBLIC, PUBLIC},
        {0, PUBLIC, 0},
        {PUBLIC, 2, 2},
        {1, 1, 1},
        {0, 1, SECRET},
        {2, SECRET, SECRET},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++) {
        expect_results(graph, rows[i], LIST(rows[i][2], PUBLIC));
        assert_int_equal(graph->main->ops[0]->visibility, rows[i][2]);
    }
    cv_graph_free(graph);
}

static void test_a_reduce_joins_its_captures(void **state) {
    (void)state;
    cv_graph *graph = cv_graph_of(
        "func.func @main(%v: " V ", %zero: " S ", %bias: " S ") -> " S " {\n"
        "%0 = stablehlo.reduce(%v init: %zero) across dimensions = [0] : (" V ", " S ") -> " S "\n"
        "reducer(%a: " S ", %b: " S ") { %1 = stablehlo.add %a, %bias : " S "\n"
        "return %1 : " S " }\n"
        "return %0 : " S " }");
    expect_results(graph, LIST(1, PUBLIC, 1), LIST(1));
    expect_results(graph, LIST(1, PUBLIC, 2), LIST(SECRET));
    expect_results(graph, LIST(PUBLIC, PUBLIC, 2), LIST(2));
    assert_int_equal(graph->main->ops[0]->regions[0]->arguments.at[1]->visibility, 2);
    cv_graph_free(graph);
}

static void test_a_case_follows_its_index(void **state) {
    (void)state;
    cv_graph *graph =
        cv_graph_of("func.func @main(%i: tensor<i32>, %a: " S ", %b: " S ") -> (" S ", " S ") {\n"
                    "%0:2 = \"stablehlo.case\"(%i) ({ return %a, %a : " S ", " S
                    " }, { return %a, %b : " S ", " S " })"
                    " : (tensor<i32>) -> (" S ", " S ")\nreturn %0#0, %0#1 : " S ", " S " }");
    static const struct {
        cv_visibility inputs[3], results[2], op;
    } rows[] = {
        {{PUBLIC, PUBLIC, SECRET}, {PUBLIC, SECRET}, PUBLIC},
        {{PUBLIC, 0, 1}, {0, SECRET}, PUBLIC},
        {{1, PUBLIC, 1}, {1, 1}, 1},
        {{1, PUBLIC, 2}, {SECRET, SECRET}, SECRET},
        {{1, PUBLIC, SECRET}, {SECRET, SECRET}, SECRET},
        {{SECRET, PUBLIC, PUBLIC}, {SECRET, SECRET}, SECRET},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++) {
        expect_results(graph, rows[i].inputs, rows[i].results);
        assert_int_equal(graph->main->ops[0]->visibility, rows[i].op);
    }
    cv_graph_free(graph);
}

/* Counts %i up to %limit, moves %b to %a, and adds %outside to %b. */
static const char loop[] =
    "func.func @main(%i0: " S ", %a0: " S ", %b0: " S ", %limit: " S ", %outside: " S ")\n"
    "    -> (" S ", " S ", " S ") {\n"
    "%0:3 = stablehlo.while(%i = %i0, %a = %a0, %b = %b0) : " S ", " S ", " S "\n"
    "cond { " LESS("%i", "%limit") "return %less : tensor<i1> } do {\n"
                                   "%1 = stablehlo.add %i, %i : " S "\n"
                                   "%2 = stablehlo.add %b, %outside : " S "\n"
                                   "return %1, %b, %2 : " S ", " S ", " S " }\n"
                                   "return %0#0, %0#1, %0#2 : " S ", " S ", " S " }";

static void test_each_carried_value_has_its_own(void **state) {
    (void)state;
    cv_graph *graph = cv_graph_of(loop);
    const cv_op *op = graph->main->ops[0];
    expect_results(graph, LIST(PUBLIC, SECRET, PUBLIC, PUBLIC, PUBLIC),
                   LIST(PUBLIC, SECRET, PUBLIC));
    expect_results(graph, LIST(PUBLIC, 0, PUBLIC, PUBLIC, 1), LIST(PUBLIC, SECRET, 1));
    assert_int_equal(op->visibility, PUBLIC);
    for (size_t r = 0; r < 2; r++)
        for (size_t k = 0; k < 3; k++)
            assert_int_equal(op->regions[r]->arguments.at[k]->visibility,
                             op->results.at[k]->visibility);
    cv_graph_free(graph);
}

static void test_a_private_condition_makes_the_loop_private(void **state) {
    (void)state;
    cv_graph *graph = cv_graph_of(loop);
    expect_results(graph, LIST(PUBLIC, PUBLIC, 2, 2, PUBLIC), LIST(2, 2, 2));
    assert_int_equal(graph->main->ops[0]->visibility, 2);
    cv_graph_free(graph);
}

static void test_a_hidden_condition_is_refused(void **state) {
    (void)state;
    static const cv_visibility inputs[][5] = {
        {SECRET, PUBLIC, PUBLIC, PUBLIC, PUBLIC}, {PUBLIC, PUBLIC, PUBLIC, SECRET, PUBLIC},
        {0, PUBLIC, PUBLIC, 1, PUBLIC},           {PUBLIC, 1, PUBLIC, 0, PUBLIC},
        {PUBLIC, PUBLIC, PUBLIC, 0, SECRET},
    };
    cv_graph *graph = cv_graph_of(loop);
    for (size_t i = 0; i < CV_COUNT(inputs); i++) {
        assert_fails(cv_graph_infer_visibility(graph, inputs[i]), CV_ERR_UNSUPPORTED,
                     "test.mlir:3:8: while: ");
        assert_contains(cv_message(), "secret");
        assert_contains(cv_message(), "fixed number of times");
    }
    cv_graph_free(graph);
}

static void append_list(cv_bytes *text, const char *name, int first, int count) {
    for (int k = 0; k < count; k++) {
        assert_ok(cv_bytes_printf(text, "%s%s", k > 0 ? ", " : "", name));
        if (name[0] == '%')
            assert_ok(cv_bytes_printf(text, "%d", first + k));
    }
}

/* A loop that passes %r<depth - 1> along `width` carried values, one step in each iteration, around
 * loops of the same kind down to `depth`. Its first result is %r<depth>. */
static void append_loops(cv_bytes *text, int depth, int width) {
    int first = depth * width;
    assert_ok(cv_bytes_printf(text, "%%r%d:%d = stablehlo.while(", depth, width));
    for (int k = 0; k < width; k++)
        assert_ok(cv_bytes_printf(text, "%s%%c%d = %%zero", k > 0 ? ", " : "", first + k));
    assert_ok(cv_bytes_printf(text, ") : "));
    append_list(text, S, 0, width);
    assert_ok(cv_bytes_printf(text, " cond { return %%go : tensor<i1> } do {\n"));
    if (depth > 1)
        append_loops(text, depth - 1, width);
    assert_ok(cv_bytes_printf(text, "return "));
    append_list(text, "%c", first + 1, width - 1);
    assert_ok(cv_bytes_printf(text, ", %%r%d : ", depth - 1));
    append_list(text, S, 0, width);
    assert_ok(cv_bytes_printf(text, " }\n"));
}

static void expect_flow_through(int depth, int width) {
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "func.func @main(%%r0: " S ", %%zero: " S
                                     ", %%go: tensor<i1>) -> " S " {\n"));
    append_loops(&text, depth, width);
    assert_ok(cv_bytes_printf(&text, "return %%r%d : " S " }", depth));
    cv_graph *graph = cv_graph_of((const char *)text.data);
    expect_results(graph, LIST(1, PUBLIC, PUBLIC), LIST(1));
    cv_graph_free(graph);
    cv_bytes_free(&text);
}

/* Repeating each loop until nothing changes would take 8^32 and 30,000^2 steps. */
static void test_deep_and_wide_loops(void **state) {
    (void)state;
    expect_flow_through(CV_MAX_NESTING, 8);
    expect_flow_through(1, 30000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_result_joins_its_operands),
        cmocka_unit_test(test_a_reduce_joins_its_captures),
        cmocka_unit_test(test_a_case_follows_its_index),
        cmocka_unit_test(test_each_carried_value_has_its_own),
        cmocka_unit_test(test_a_private_condition_makes_the_loop_private),
        cmocka_unit_test(test_a_hidden_condition_is_refused),
        cmocka_unit_test(test_deep_and_wide_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
