#include <stdio.h>

#include "tests/support/graphs.h"

#define S "tensor<f32>"
#define LIBRARY "\"/env/site-packages/jax/lax.py\":90:1"

/* @main calls @f, whose only op has the location `of_op`. */
static const char *program(const char *of_op, const char *of_call) {
    static char text[1024];
    (void)snprintf(text, sizeof text,
                   "#before = loc(\"before.py\":1:2)\n"
                   "func.func @f(%%x: " S ") -> " S " {\n"
                   "  %%0 = stablehlo.abs %%x : " S " loc(%s)\n"
                   "  return %%0 : " S " }\n"
                   "func.func @main(%%x: " S ") -> " S " {\n"
                   "  %%0 = call @f(%%x) : (" S ") -> " S " loc(%s)\n"
                   "  return %%0 : " S " }\n"
                   "#after = loc(\"name\"(#last))\n"
                   "#last = loc(\"last.py\":3:4)\n",
                   of_op, of_call);
    return text;
}

static void expect_place(const cv_op *op, const char *expected) {
    char place[128];
    (void)snprintf(place, sizeof place, "%s:%u:%u", op->location.file, op->location.line,
                   op->location.column);
    assert_string_equal(place, expected);
}

static void test_the_users_innermost_frame_is_kept(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"\"a.py\":5:6", "#before", "a.py:5:6"},
        {"\"a.py\":5", "unknown", "a.py:5:0"},
        {"\"a.py\":5:6 to :9", "unknown", "a.py:5:6"},
        {"\"a.py\":5:6 to 7:1", "unknown", "a.py:5:6"},
        {"\"caf\\C3\\A9\\\\\\\"\\0A.py\":5:6", "unknown", "caf\xc3\xa9\\\"?.py:5:6"},
        {"#before", "unknown", "before.py:1:2"},
        {"#after", "unknown", "last.py:3:4"},
        {"callsite(#before at #after)", "unknown", "before.py:1:2"},
        {"callsite(\"abs\"(" LIBRARY ") at callsite(#after at #before))", "unknown", "last.py:3:4"},
        {"fused<\"tag\">[\"name\", " LIBRARY ", #before, #after]", "unknown", "before.py:1:2"},
        {LIBRARY, "#after", "last.py:3:4"},
        {"unknown", "#before", "before.py:1:2"},
        {LIBRARY, "fused[]", "test.mlir:3:8"},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++) {
        cv_graph *graph = cv_graph_of(program(rows[i][0], rows[i][1]));
        expect_place(graph->main->ops[0], rows[i][2]);
        cv_graph_free(graph);
    }
}

static void test_lines_from_jax(void **state) {
    (void)state;
    static const char *const names[] = {"located", "inline_locations", "exported"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_graph *graph = cv_fixture_graph(names[i]);
        expect_place(cv_first_op(graph->main, CV_OP_LOGISTIC), "make.py:18:13");
        expect_place(cv_first_op(graph->main, CV_OP_WHILE), "make.py:23:14");
        cv_graph_free(graph);
    }
}

static void test_a_type_error_names_both_lines(void **state) {
    (void)state;
    cv_expect_refusal("func.func @main(%x: " S ") {\n"
                      "%0 = stablehlo.not %x : " S " loc(\"a.py\":5:6)\nreturn }",
                      CV_ERR_INPUT,
                      "test.mlir:2:6: stablehlo.not: cannot give elements of type f32 "
                      "(from a.py:5:6)");
}

static void test_bad_locations(void **state) {
    (void)state;
    cv_expect_refusal(program("#none", "unknown"), CV_ERR_INPUT, "#none is not defined");
    cv_expect_refusal(program("here", "unknown"), CV_ERR_INPUT, "expected a location");
    cv_expect_refusal(program("\"a.py\":-1:2", "unknown"), CV_ERR_INPUT, "expected a line");
    cv_expect_refusal(program("callsite(#before)", "unknown"), CV_ERR_INPUT, "expected 'at'");
    cv_expect_refusal("#a = loc(#b)\n#b = loc(fused[#a])", CV_ERR_LIMIT, "refers to itself");
}

/* Each alias names the one before it twice, so following them afresh would never end. */
static void test_a_long_chain_of_aliases(void **state) {
    (void)state;
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "%s#l0 = loc(#last)\n", program("#l5000", "unknown")));
    for (int i = 0; i < 5000; i++)
        assert_ok(cv_bytes_printf(&text, "#l%d = loc(callsite(#l%d at #l%d))\n", i + 1, i, i));
    cv_graph *graph = cv_graph_of((const char *)text.data);
    expect_place(graph->main->ops[0], "last.py:3:4");
    cv_graph_free(graph);
    cv_bytes_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_users_innermost_frame_is_kept),
        cmocka_unit_test(test_lines_from_jax),
        cmocka_unit_test(test_a_type_error_names_both_lines),
        cmocka_unit_test(test_bad_locations),
        cmocka_unit_test(test_a_long_chain_of_aliases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
