#include "compiler/compile.h"
#include "graph/codec.h"
#include "tests/support/graphs.h"

#define S "tensor<f32>"
#define M "tensor<2x3xf32>"
#define N "tensor<3x2xf32>"
#define MAIN(body) "func.func @main(%x: " S ") -> " S " {\n" body "\n}"
#define TAKES(type) "func.func @main(%x: " type ") { return }"

static void test_jax_spellings_give_one_graph(void **state) {
    (void)state;
    static const char *const names[] = {"generic", "located", "inline_locations"};
    cv_bytes expected = cv_fixture_text("short");
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_bytes text = cv_fixture_text(names[i]);
        assert_true(cv_same_program((const char *)expected.data, (const char *)text.data));
        cv_bytes_free(&text);
    }
    cv_bytes_free(&expected);
}

static void expect_ints(const cv_op *op, cv_attribute attribute, int64_t first, int64_t second) {
    assert_int_equal(cv_op_ints(op, attribute).count, 2);
    assert_int_equal(cv_op_ints(op, attribute).at[0], first);
    assert_int_equal(cv_op_ints(op, attribute).at[1], second);
}

/* The expected values come from `model` in fixtures/make.py. */
static void expect_model(const cv_block *main) {
    assert_int_equal(main->arguments.count, 3);
    assert_int_equal(main->results.count, 6);
    assert_non_null(cv_first_op(main->results.at[0]->op->regions[1], CV_OP_LOGISTIC));
    assert_null(cv_first_op(main, CV_OP_EXPONENTIAL));
    expect_ints(cv_first_op(main, CV_OP_SLICE), CV_ATTR_STARTS, 0, 1);
    expect_ints(cv_first_op(main, CV_OP_SLICE), CV_ATTR_LIMITS, 4, 3);
    expect_ints(cv_first_op(main, CV_OP_SLICE), CV_ATTR_STRIDES, 2, 1);
    expect_ints(cv_first_op(main, CV_OP_TRANSPOSE), CV_ATTR_DIMS, 1, 0);
    const cv_op *batched = main->results.at[1]->op;
    assert_int_equal(cv_op_ints(batched, CV_ATTR_RHS_BATCHING).count, 1);
    assert_int_equal(cv_op_int(batched, CV_ATTR_LHS_CONTRACTING), 2);
    assert_int_equal(cv_op_int(batched, CV_ATTR_RHS_CONTRACTING), 1);
    const cv_block *argmax = main->results.at[4]->op->regions[0];
    assert_int_equal(cv_op_int(argmax->ops[0], CV_ATTR_DIRECTION), CV_GT);
    assert_ptr_equal(argmax->ops[0]->operands.at[1], argmax->arguments.at[2]);
}

static void test_the_model_is_read_as_written(void **state) {
    (void)state;
    static const char *const names[] = {"short", "exported"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_graph *graph = cv_fixture_graph(names[i]);
        expect_model(graph->main);
        cv_graph_free(graph);
    }
}

static void test_other_spellings(void **state) {
    (void)state;
    static const char plain[] = "func.func @main(%x: " M ") -> " N " {\n"
                                "%0 = stablehlo.exponential %x : " M "\n"
                                "%1 = stablehlo.transpose %0, dims = [1, 0] : (" M ") -> " N "\n"
                                "return %1 : " N " }";
    static const char *const texts[] = {
        "// a comment\r\n#map = affine_map<(d0) -> (d0)>\n"
        "module @\"a name\" attributes {a.b = 1 : i32} {\n"
        "sdy.mesh @mesh = <[\"x\"=2]> loc(unknown)\n"
        "func.func public @\"main\"(%arg-0: " M
        " {sdy.sharding = #sdy.sharding<@mesh, [{\"x\"}, {}]>}"
        " loc(\"x\")) -> (" N " {jax.result_info = \"}>\\\"\"}) attributes {unit} {\n"
        "%0 = stablehlo.exponential %arg-0 {mhlo.sharding = \"{replicated}\", unit, "
        "result_accuracy ="
        " #stablehlo.result_accuracy<ulps = 1, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>}"
        " : " M " // another\n"
        "%1:1 = stablehlo.transpose %0, dims = [1, 0], hint = <a = 1> : (" M ") -> " N "\n"
        "func.return %1#0 : " N " } }",

        "\"builtin.module\"() ({ \"func.func\"() ({ ^bb0(%x: " M "):\n"
        "%0 = \"stablehlo.exponential\"(%x) : (" M ") -> " M "\n"
        "%1 = \"stablehlo.transpose\"(%0) {permutation = dense<[1, 0]> : tensor<2xi64>} : (" M
        ") -> " N "\n\"func.return\"(%1) : (" N ") -> ()\n"
        "}) {function_type = (" M ") -> " N ", sym_name = \"main\"} : () -> () }) : () -> ()",
    };
    for (size_t i = 0; i < CV_COUNT(texts); i++)
        assert_true(cv_same_program(plain, texts[i]));
}

static void test_an_error_shows_its_line_and_a_caret(void **state) {
    (void)state;
    cv_expect_refusal(MAIN("  %0 = stablehlo.add %x, %y : " S), CV_ERR_INPUT, "");
    assert_string_equal(cv_message(), "test.mlir:2:26: %y is not defined here\n"
                                      "  %0 = stablehlo.add %x, %y : " S "\n"
                                      "                         ^");
}

static void test_malformed_programs(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"", "test.mlir has no function @main"},
        {"import jax", "1:1: expected StableHLO"},
        {"ML\xefR\x01", "is not text"},
        {"module {", "expected '}', but the text ends"},
        {"module attributes {a = [", "never closed"},
        {"module @\"a\n", "the string does not end"},
        {TAKES(S) TAKES(S), "@main is defined twice"},
        {TAKES("tensor<3f32>"), "expected 'x'"},
        {TAKES("f32"), "expected 'tensor'"},
        {MAIN(""), "3:1: the block ends without a return"},
        {MAIN("return"), "the number of values is 0, but the number of types declared is 1"},
        {MAIN("return %x : " M), "value 0 is " S ", but is declared here as " M},
        {MAIN("return %x#1 : " S), "%x has no result #1"},
        {MAIN("return %x : " S "\nreturn %x : " S), "3:1: expected '}'"},
        {MAIN("%x = stablehlo.abs %x : " S), "2:1: %x is defined twice"},
        {MAIN("%0 = stablehlo.abs %0 : " S), "%0 is not defined"},
        {MAIN("%0:2 = stablehlo.abs %x : " S), "the number named is 2"},
        {MAIN("%0:0 = stablehlo.abs %x : " S), "must be from 1"},
        {MAIN("%0 = stablehlo.abs %x : " M), "declared here as " M},
        {MAIN("%0 = stablehlo.abs %x : " S ", " S), "number of types declared is 2"},
        {MAIN("%0 = stablehlo.compare LESS, %x, %x"), "expected EQ, NE"},
        {MAIN("%0 = stablehlo.iota dim = 9223372036854775808 : " M), "too large"},
        {MAIN("%0 = stablehlo.iota dim = 18446744073709551616 : " M), "64 bits"},
        {MAIN("%0 = call @f(%x) : (" S ") -> " S "\nreturn %0 : " S), "2:6: @f is not defined"},
        {MAIN("\"func.call\"() : () -> ()\nreturn %x : " S), "names no function"},
        {MAIN("%0 = \"stablehlo.abs\"(%x) ({ ^bb0(%a: " S "): return }) : (" S ") -> " S "\n"
              "return %a : " S),
         "%a is not defined"},
        {TAKES(S) "func.func @f() -> " S " { return %x : " S " }", "%x is not defined"},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++)
        cv_expect_refusal(rows[i][0], CV_ERR_INPUT, rows[i][1]);
    cv_graph *graph;
    assert_fails(cv_compile("a.npy", "a\0b", 3, &graph), CV_ERR_INPUT, "a.npy is not text");
}

static void test_types_are_refused_by_name(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {TAKES("tensor<2xcomplex<f32>>"), "complex numbers"},
        {TAKES("tensor<2x!quant.uniform<i8:f32, 0.5:3>>"), "quantized"},
        {TAKES("tensor<2x?xf32>"), "dynamic shapes"},
        {TAKES("tensor<*xf32>"), "dynamic shapes"},
        {TAKES("!stablehlo.token"), "tokens"},
        {TAKES("tuple<" S ">"), "tuple"},
        {TAKES("tensor<f8E4M3FN>"), "element type f8E4M3FN"},
        {TAKES("tensor<1x1x1x1x1x1x1x1x1x1x1x1x1xf32>"), "12 dimensions"},
        {TAKES("tensor<65536x65537xf32>"), "4294967296 elements"},
        {TAKES("tensor<99999999999999999999999xf32>"), "4294967296 elements"},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++)
        cv_expect_refusal(rows[i][0], CV_ERR_UNSUPPORTED, rows[i][1]);
}

static void test_one_run_names_every_unsupported_op(void **state) {
    (void)state;
    static const char text[] =
        MAIN("%0 = stablehlo.fft %x, type = FFT : (" S ") -> tensor<complex<f32>> loc(#at)\n"
             "%1:2 = stablehlo.custom_call @callback(%0) {a = [\n1]} : (" S ") -> (" S ", " S ")\n"
             "%2 = stablehlo.add %1#1, %x : " S "\n"
             "%3 = \"stablehlo.all_reduce\"(%2) <{a = 1}> ({ ^bb0(%a: " S "):\n"
             "  %4 = stablehlo.fft %a : " S "\n"
             "  %5 = other.add %a, %4 : " S "\n"
             "  stablehlo.return %5 : " S " }) : (" S ") -> " S "\n"
             "%6 = stablehlo.reduce(%3 init: %x) applies stablehlo.complex across dimensions = []"
             " : (" S ", " S ") -> " S "\n"
             "return %6 : " S) "\n#at = loc(\"/home/user/wave.py\":4:9)";
    cv_expect_refusal(text, CV_ERR_UNSUPPORTED,
                      "test.mlir:2:6: the op stablehlo.fft (wave.py:4) is not supported");
    assert_contains(cv_message(), "  stablehlo.fft: line 2 (wave.py:4), 7\n"
                                  "  stablehlo.custom_call @callback: line 3\n"
                                  "  stablehlo.all_reduce: line 6\n"
                                  "  other.add: line 8\n"
                                  "  stablehlo.complex: line 10");
}

static void test_reading_goes_on_past_a_type(void **state) {
    (void)state;
    static const char text[] =
        "func.func @main(%x: tensor<?xf32>, %t: !stablehlo.token) {\n"
        "%0 = stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>> loc(\"wave.py\":7:1)\n"
        "%1 = stablehlo.convert %x : (tensor<?xf32>) -> tensor<2xf8E5M2>\n"
        "%2 = stablehlo.fft %0 : tensor<complex<f32>>\nreturn }";
    cv_expect_refusal(text, CV_ERR_UNSUPPORTED,
                      "  dynamic shapes: line 1, 3\n"
                      "  tokens: line 1\n"
                      "  complex numbers: line 2 (wave.py:7)\n"
                      "  f8E5M2: line 3\n"
                      "  stablehlo.fft: line 4");
}

/* `start`, then the line `count` times with its number for each '$', then `end`. */
static cv_bytes repeated(const char *start, const char *line, int count, const char *end) {
    cv_bytes text = {0};
    assert_ok(cv_bytes_printf(&text, "%s", start));
    for (int i = 0; i < count; i++)
        for (const char *at = line; *at != '\0'; at++)
            assert_ok(*at == '$' ? cv_bytes_printf(&text, "%d", i) : cv_bytes_append(&text, at, 1));
    assert_ok(cv_bytes_printf(&text, "%s", end));
    return text;
}

static void expect_repeats_refused(const char *start, const char *line, cv_status code,
                                   const char *part) {
    cv_bytes text = repeated(start, line, 50000, "");
    cv_expect_refusal((const char *)text.data, code, part);
    cv_bytes_free(&text);
}

static void test_recursion_and_messages_are_bounded(void **state) {
    (void)state;
    expect_repeats_refused("func.func @main() {", "stablehlo.while() cond {", CV_ERR_LIMIT, "nest");
    expect_repeats_refused("func.func @main() {", "\"a.b\"() ({", CV_ERR_UNSUPPORTED, "a.b");
    expect_repeats_refused("module attributes ", "{a = [", CV_ERR_INPUT, "never closed");
    expect_repeats_refused("func.func @main() {", "a.op$\n", CV_ERR_UNSUPPORTED, "and more, from");
}

static void test_a_long_program_on_one_line(void **state) {
    (void)state;
    cv_bytes text =
        repeated("func.func @main(%x: " S ") -> " S " {", "%v$ = stablehlo.add %x, %x : " S " ",
                 100000, "return %v99999 : " S "}");
    cv_graph *graph = cv_graph_of((const char *)text.data);
    assert_int_equal(graph->main->op_count, 1);
    size_t column = graph->main->ops[0]->location.column;
    assert_memory_equal(text.data + column - 11, "%v99999 = stablehlo", 19);
    cv_graph_free(graph);
    cv_bytes_free(&text);
}

/* What compiles must also pass a daemon's checks. */
static cv_status try_compile(const uint8_t *text, size_t size) {
    cv_graph *graph;
    cv_bytes bytes = {0};
    CV_TRY(cv_compile("test.mlir", (const char *)text, size, &graph));
    assert_ok(cv_graph_encode(graph, &bytes));
    cv_graph_free(graph);
    assert_ok(cv_graph_decode(bytes.data, bytes.size, &graph));
    cv_graph_free(graph);
    cv_bytes_free(&bytes);
    return CV_OK;
}

static void test_truncations_are_refused(void **state) {
    (void)state;
    static const char *const names[] = {"short", "generic", "inline_locations"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_bytes text = cv_fixture_text(names[i]);
        size_t last_brace = (size_t)(strrchr((char *)text.data, '}') - (char *)text.data);
        for (size_t size = 0; size <= last_brace; size += 1 + cv_test_random() % 32) {
            assert_in_range(try_compile(text.data, size), CV_ERR_INPUT, CV_ERR_UNSUPPORTED);
            assert_contains(cv_message(), "test.mlir");
        }
        cv_bytes_free(&text);
    }
}

static void test_mutations_are_refused_or_valid(void **state) {
    (void)state;
    static const char *const names[] = {"short",     "generic",    "exported",
                                        "constants", "structured", "structured_generic",
                                        "functions"};
    static uint8_t mutant[1 << 16];
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_bytes text = cv_fixture_text(names[i]);
        assert_in_range(text.size, 1, sizeof mutant);
        for (int round = 0; round < 1000; round++) {
            memcpy(mutant, text.data, text.size);
            cv_mutate(mutant, text.size);
            assert_in_range(try_compile(mutant, text.size), CV_OK, CV_ERR_LIMIT);
        }
        cv_bytes_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_jax_spellings_give_one_graph),
        cmocka_unit_test(test_the_model_is_read_as_written),
        cmocka_unit_test(test_other_spellings),
        cmocka_unit_test(test_an_error_shows_its_line_and_a_caret),
        cmocka_unit_test(test_malformed_programs),
        cmocka_unit_test(test_types_are_refused_by_name),
        cmocka_unit_test(test_one_run_names_every_unsupported_op),
        cmocka_unit_test(test_reading_goes_on_past_a_type),
        cmocka_unit_test(test_recursion_and_messages_are_bounded),
        cmocka_unit_test(test_a_long_program_on_one_line),
        cmocka_unit_test(test_truncations_are_refused),
        cmocka_unit_test(test_mutations_are_refused_or_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
