/* The rules of ops with windows, indices or bodies. Each starts from a valid program, and spoils
 * it. */
#include "tests/support/graphs.h"

#define T(type) "tensor<" type ">"
#define S T("f32")
#define PAIR "^bb0(%p: " S ", %q: " S "):\n"
#define SUM "{" PAIR "%r = stablehlo.add %p, %q : " S "\nstablehlo.return %r : " S "}"
#define LESS                                                  \
    "{" PAIR "%c = stablehlo.compare LT, %p, %q : (" S ", " S \
    ") -> " T("i1") "\nstablehlo.return %c : " T("i1") "}"
#define ONE(a, op, result) \
    "func.func @main(%a: " T(a) ") {\n" op " : (" T(a) ") -> " result "\nreturn }"
#define TWO(a, b, op, result)                            \
    "func.func @main(%a: " T(a) ", %b: " T(b) ") {\n" op \
                                              " : (" T(a) ", " T(b) ") -> " T(result) "\nreturn }"
#define THREE(a, b, c, op, result)                                                         \
    "func.func @main(%a: " T(a) ", %b: " T(b) ", %d: " T(c) ") {\n" op " : (" T(a) ", " T( \
        b) ", " T(c) ") -> " T(result) "\nreturn }"

/* Each `from` becomes `to`. With no message the program must still be valid. */
typedef struct change {
    const char *from, *to, *message;
} change;

static void expect_changes(const char *program, const change *changes) {
    cv_graph_free(cv_graph_of(program));
    for (const change *at = changes; at->from != NULL; at++) {
        cv_bytes text = {0};
        const char *rest = program;
        assert_contains(program, at->from);
        for (const char *hit; (hit = strstr(rest, at->from)) != NULL; rest = hit + strlen(at->from))
            assert_ok(cv_bytes_printf(&text, "%.*s%s", (int)(hit - rest), rest, at->to));
        assert_ok(cv_bytes_printf(&text, "%s", rest));
        if (at->message == NULL) {
            cv_graph_free(cv_graph_of((const char *)text.data));
        } else {
            cv_status code =
                strstr(at->message, "limit") != NULL ? CV_ERR_UNSUPPORTED : CV_ERR_INPUT;
            cv_expect_refusal((const char *)text.data, code, at->message);
        }
        cv_bytes_free(&text);
    }
}

#define EXPECT(program, ...) expect_changes(program, (const change[]){__VA_ARGS__, {0}})

static void test_element_wise_ops(void **state) {
    (void)state;
    EXPECT(THREE("f32", "3xf32", "3xf32", "stablehlo.clamp %a, %b, %d", "3xf32"),
           {"<f32>", "<1xf32>", "operand 0 is"}, {"<f32>", "<f64>", "operand 0 is"});
    EXPECT(ONE("3xf32", "stablehlo.is_finite %a", T("3xi1")), {"f32", "i32", "cannot take"},
           {"3xi1", "2xi1", "result 0"});
    EXPECT(ONE("i8", "stablehlo.popcnt %a", T("i8")), {"i8", "i1", "cannot give"},
           {"i8", "f32", "cannot give"});
    EXPECT(ONE("f32", "stablehlo.reduce_precision %a, format = e5m10", S),
           {"e5", "e0", "'exponent_bits' holds 0"}, {"m10", "m0", NULL},
           {"m10", "", "such as e5m10"}, {"m10", "m9999999999", "'mantissa_bits'"});
    EXPECT(ONE("3xf32", "stablehlo.bitcast_convert %a", T("3x4xi8")),
           {"3x4xi8", "3xi8", "does not have the bits"},
           {"3x4xi8", "3x2xi8", "does not have the bits"}, {"3x4xi8", "4xi32", "must be"},
           {"3x4xi8", "3x2xf16", NULL});
}

static void test_pad(void **state) {
    (void)state;
    EXPECT(TWO("3xf32", "f32", "stablehlo.pad %a, %b, low = [1], high = [-2], interior = [2]",
               "6xf32"),
           {"[1]", "[2]", "must be tensor<7xf32>"}, {"[1]", "[1, 1]", "length of 'pad_low'"},
           {"[2]", "[-1]", "'pad_interior' holds -1"},
           {"[1]", "[9223372036854775807]", "'pad_low' holds"},
           {"[2]", "[1099511627776]", "past the limit"}, {"<f32>", "<1xf32>", "operand 1"});
}

#define WINDOW                                                                                 \
    "window_dimensions = array<i64: 3>, window_strides = array<i64: 2>, padding = dense<[[1, " \
    "0]]> : tensor<1x2xi64>"

static void test_windows(void **state) {
    (void)state;
    EXPECT(TWO("7xf32", "f32",
               "\"stablehlo.reduce_window\"(%a, %b) <{" WINDOW
               ", base_dilations = array<i64: 1>}> (" SUM ")",
               "3xf32"),
           {"i64: 3", "i64: 0", "'window_sizes' holds 0"},
           {"i64: 2", "i64: 0", "'strides' holds 0"}, {"i64: 3", "i64: 9", "must be tensor<0xf32>"},
           {"i64: 1>", "i64: 2>", "must be tensor<6xf32>"},
           {"base_dilations = array<i64: 1", "window_dilations = array<i64: 2",
            "must be tensor<2xf32>"},
           {"i64: 1>", "i64: 1099511627776>", "past the limit"},
           {"[[1, 0]]", "[[1099511627776, -1099511627775]]", "past the limit"},
           {"i64: 3", "i64: 1099511627776", "past the limit"},
           {"[[1, 0]]", "[[1, -9]]", "must be tensor<0xf32>"}, {SUM, LESS, "body result 0"},
           {"7xf32", "7xf64", "operand 1"});
    EXPECT(THREE("7xf32", "3xf32", "f32",
                 "\"stablehlo.select_and_scatter\"(%a, %b, %d) <{" WINDOW "}> (" LESS ", " SUM ")",
                 "7xf32"),
           {"3xf32", "4xf32", "operand 1"}, {LESS, SUM, "select result 0"},
           {SUM, LESS, "body result 0"},
           {"window_strides", "base_dilations", "takes no attribute"});
}

static void test_convolution(void **state) {
    (void)state;
    EXPECT(TWO("2x9x4xf32", "3x2x6xf32",
               "stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0], window "
               "= {stride = [2], reverse = [1]} {batch_group_count = 1, feature_group_count = 2}",
               "2x6x4xf32"),
           {"count = 2", "count = 0", "'feature_groups' holds 0"},
           {"count = 2", "count = 4", "do not divide"}, {"count = 2", "count = 1", "must have 4"},
           {"count = 1", "count = 2", "both features and batches"},
           {"[b, 0, f]", "[b, 0, 0]", "named twice"},
           {"[b, 0, f]", "[b, 1, f]", "names dimension -1"},
           {"[b, 0, f]", "[b, 10, f]", "no such spatial"},
           {"[b, 0, f]", "[b, f]", "length of 'input_layout'"},
           {"[b, f, 0]", "[b, 0, f]", "must be tensor<2x4x6xf32>"},
           {"[1]", "[2]", "'window_reversal' holds 2"}, {"3x2x6", "3x2", "one rank"},
           {"3x2x6xf32", "3x2x6xf16", NULL});
}

static void test_dynamic_slices(void **state) {
    (void)state;
    EXPECT(THREE("4x5xf32", "i32", "i32", "stablehlo.dynamic_slice %a, %b, %d, sizes = [2, 5]",
                 "2x5xf32"),
           {"[2, 5]", "[2, 6]", "does not fit"}, {"[2, 5]", "[-1, 5]", "holds -1"},
           {"[2, 5]", "[1, 5]", "result 0"}, {"i32", "i1", "indices cannot"},
           {"i32", "1xi32", "operand 1"}, {"4x5", "20", "number of operands"});
    EXPECT(THREE("4xf32", "2xf32", "ui8", "stablehlo.dynamic_update_slice %a, %b, %d", "4xf32"),
           {"2xf32", "5xf32", "does not fit"}, {"2xf32", "2xf64", "does not fit"},
           {"2xf32", "0xf32", NULL}, {"ui8", "f32", "indices cannot"});
}

static void test_gather(void **state) {
    (void)state;
    EXPECT(TWO("3x4x5xf32", "7x3x1xi32",
               "\"stablehlo.gather\"(%a, %b) <{dimension_numbers = #stablehlo.gather<offset_dims = "
               "[1], collapsed_slice_dims = [1], "
               "operand_batching_dims = [0], start_indices_batching_dims = [1], start_index_map = "
               "[1], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 2>}>",
               "7x2x3xf32"),
           {"7x3x1", "7x3", NULL}, {"7x3x1", "7x3x2", "length of 'index_map'"},
           {"7x3x1", "7x2x1", "differ in size"},
           {"dim = 2", "dim = 4", "'index_vector_dim' holds 4"},
           {"dim = 2", "dim = 1", "named twice"}, {"map = [1]", "map = [0]", "named twice"},
           {"map = [1]", "map = [3]", "names dimension 3"},
           {"slice_dims = [1]", "slice_dims = [0]", "named twice"},
           {"slice_dims = [1]", "slice_dims = [2, 1]", "must ascend"},
           {"1, 1, 2", "1, 2, 2", "must be 1 in dimension 1"},
           {"1, 1, 2", "1, 0, 2", "must be 1 in dimension 1"},
           {"1, 1, 2", "1, 1, 6", "does not fit"}, {"1, 1, 2", "1, 1, 3", "a window of the result"},
           {"offset_dims = [1]", "offset_dims = [2]", "one window for each index"},
           {"i32", "f32", "indices cannot"});
}

static void test_scatter(void **state) {
    (void)state;
    EXPECT(THREE("4x5xf32", "7x1xi32", "7x2xf32",
                 "\"stablehlo.scatter\"(%a, %b, %d) <{scatter_dimension_numbers = "
                 "#stablehlo.scatter<update_window_dims = [1], "
                 "inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim "
                 "= 1>}> (" SUM ")",
                 "4x5xf32"),
           {"7x2xf32", "7x6xf32", "does not fit"},
           {"7x2xf32", "8x2xf32", "one window for each index"}, {"7x2xf32", "7x2xi32", "update 0"},
           {"7x2xf32", "7x2xf16", NULL}, {"inserted_window_dims = [0], ", "", "does not fit"},
           {SUM, LESS, "body result 0"});
}

static void test_order_and_control(void **state) {
    (void)state;
    EXPECT(
        ONE("2x3xf32", "\"stablehlo.sort\"(%a) <{dimension = -2 : i64}> (" LESS ")", T("2x3xf32")),
        {"-2", "-3", "names dimension -1"}, {"-2", "2", "names dimension 2"},
        {LESS, SUM, "body result 0"}, {"2x3xf32", "2x3xi32", "body argument 0"});
    EXPECT(ONE("2x3xf32", "\"chlo.top_k\"(%a) <{k = 1 : i64}>",
               "(" T("2x1xf32") ", " T("2x1xi32") ")"),
           {"2x1", "2x4", "cannot take 4 of 3"}, {"2x1", "1x1", "result 0"},
           {"i32", "f32", "result 1"}, {"2x3x", "", "one rank"});
    EXPECT(TWO("3xf32", "3xf32",
               "\"stablehlo.map\"(%a, %b) <{dimensions = array<i64: 0>}> (" LESS ")", "3xi1"),
           {"i64: 0", "i64: 1", "all dimensions"}, {"3xi1", "3xf32", "body result 0"},
           {"3xi1", "2xi1", "result 0"});
    EXPECT(ONE("i32", "\"stablehlo.case\"(%a) ({stablehlo.return %a : tensor<i32>})", T("i32")),
           {"i32", "i64", "operand 0"},
           {"({stablehlo.return %a : tensor<i32>})", "", "at least one branch"},
           {"{stablehlo", "{" PAIR "stablehlo", "branch arguments"},
           {"-> tensor<i32>", "-> " S, "branch result 0"}, {".case", ".if", "one i1"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_element_wise_ops), cmocka_unit_test(test_pad),
        cmocka_unit_test(test_windows),          cmocka_unit_test(test_convolution),
        cmocka_unit_test(test_dynamic_slices),   cmocka_unit_test(test_gather),
        cmocka_unit_test(test_scatter),          cmocka_unit_test(test_order_and_control),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
