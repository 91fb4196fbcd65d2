#include <math.h>
#include <stdio.h>

#include "graph/number.h"
#include "tests/support/graphs.h"

static const char *program(const char *value, const char *type) {
    static char text[1024];
    (void)snprintf(
        text, sizeof text,
        "func.func @main() -> tensor<%s> {\n"
        "%%0 = stablehlo.constant %s : tensor<%s>\nreturn %%0 : tensor<%s> }\n"
        "{-# external_resources: { tool: { a: true } }, dialect_resources: { builtin: {\n"
        "pair: \"0x040000000000803F000000C0\", \"two flags\": \"0x010000000102\" } } #-}",
        type, value, type, type);
    return text;
}

static void expect_bytes(const char *value, const char *type, const void *bytes, size_t size) {
    cv_graph *graph = cv_graph_of(program(value, type));
    const cv_op *op = graph->main->ops[0];
    assert_int_equal(cv_op_literal_size(op), size);
    assert_memory_equal(op->literal, bytes, size);
    assert_int_equal((uintptr_t)op->literal % 16, 0);
    cv_graph_free(graph);
}

#define assert_literal(value, type, element, ...) \
    expect_bytes(value, type, (element[]){__VA_ARGS__}, sizeof((element[]){__VA_ARGS__}))

static void test_integers(void **state) {
    (void)state;
    assert_literal("dense<7>", "1000x1000xi32", int32_t, 7);
    assert_literal("dense<[7, 7]>", "2xi32", int32_t, 7);
    assert_literal("dense<[[1, -2], [3, 0x10]]>", "2x2xi16", int16_t, 1, -2, 3, 16);
    assert_literal("dense<[-128, 127, 255]>", "3xi8", int8_t, -128, 127, -1);
    assert_literal("dense<-9223372036854775808>", "i64", int64_t, INT64_MIN);
    assert_literal("dense<18446744073709551615>", "ui64", uint64_t, UINT64_MAX);
    assert_literal("dense<[true, false, 1, 0]>", "4xi1", uint8_t, 1, 0, 1, 0);
}

static void test_floats(void **state) {
    (void)state;
    assert_literal("dense<[1.5, -2.500000e-01, 1.0E+3, 2., 3]>", "5xf32", float, 1.5F, -.25F, 1e3F,
                   2, 3);
    assert_literal("dense<[0.1, -0.0, 4.9406564584124654E-324]>", "3xf64", double, .1, -0.,
                   0x1p-1074);
    assert_literal("dense<[0xFF800000, 1.0]>", "2xf32", float, -INFINITY, 1);
    assert_literal("dense<0x7FF8000000000001>", "f64", uint64_t, 0x7ff8000000000001);
    assert_literal("dense<[1.0, 6.550400e+04, 0x7C00]>", "3xf16", uint16_t, 0x3c00, 0x7bff, 0x7c00);
    assert_literal("dense<[1.0, -3.140630e+00]>", "2xbf16", uint16_t, 0x3f80, 0xc049);
}

static void test_blobs_and_resources(void **state) {
    (void)state;
    assert_literal("dense<\"0x0100feFF\">", "2xi16", int16_t, 1, -2);
    assert_literal("dense<\"0x0000803F\">", "5xf32", float, 1);
    assert_literal("dense<\"0x0502\">", "10xi1", uint8_t, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1);
    assert_literal("dense<\"0x01FF00\">", "3xi1", uint8_t, 1, 1, 0);
    assert_literal("dense<\"0xFF\">", "100xi1", uint8_t, 1);
    assert_literal("dense_resource<pair>", "2xf32", float, 1, -2);
    assert_literal("dense_resource<\"two flags\">", "2xi8", int8_t, 1, 2);
}

static void test_empty_tensors(void **state) {
    (void)state;
    static const char *const values[] = {"dense<>", "dense<[[], []]>", "dense<1.0>",
                                         "dense<\"0x\">"};
    for (size_t i = 0; i < CV_COUNT(values); i++)
        expect_bytes(values[i], "2x0xf32", "", 0);
}

/* The expected values come from `constants` in fixtures/make.py. */
static void test_blobs_from_jax(void **state) {
    (void)state;
    cv_graph *graph = cv_fixture_graph("constants");
    cv_op **ops = graph->main->ops;
    for (int i = 0; i < 120; i++) {
        assert_int_equal(((const uint8_t *)ops[0]->literal)[i], i % 3 == 0);
        assert_int_equal(((const int16_t *)ops[1]->literal)[i], i - 60);
    }
    for (size_t k = 2; k < 5; k++) {
        double reals[120];
        assert_int_equal(ops[k]->literal_count, CV_COUNT(reals));
        cv_floats_load(reals, ops[k]->literal, ops[k]->results.at[0]->type.dtype, CV_COUNT(reals));
        for (int i = 0; i < 120; i++)
            assert_true(reals[i] == i / 8.0);
    }
    cv_graph_free(graph);
}

static void test_bad_literals(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"dense<256>", "i8", "does not fit in i8"},
        {"dense<-129>", "i8", "does not fit in i8"},
        {"dense<-1>", "ui32", "does not fit in ui32"},
        {"dense<2>", "i1", "does not fit in i1"},
        {"dense<0x10000>", "f16", "does not fit in f16"},
        {"dense<1.5>", "i32", "expected an integer"},
        {"dense<true>", "i32", "expected an integer"},
        {"dense<inf>", "f32", "expected a number"},
        {"dense<1.0e>", "f32", "expected a number"},
        {"dense<1, 2>", "2xi32", "expected '>'"},
        {"dense<[1]>", "i32", "expected an integer"},
        {"dense<[1]>", "2xi32", "must have 2 items"},
        {"dense<[1, 2, 3]>", "2xi32", "must have 2 items"},
        {"dense<[1, 2]>", "2x1xi32", "expected '['"},
        {"dense<[[1], [2]]>", "2xi32", "expected an integer"},
        {"dense<>", "1xi32", "too few elements"},
        {"dense<[1]>", "4294967296xi64", "too few elements"},
        {"dense<\"0x010203\">", "2xi16", "3 bytes do not fit"},
        {"dense<\"0x012\">", "i8", "two hexadecimal digits"},
        {"dense<\"0xZZ\">", "i8", "two hexadecimal digits"},
        {"dense<\"text\">", "i8", "after 0x"},
        {"dense_resource<pair>", "3xf32", "8 bytes do not fit"},
        {"dense_resource<\"two flags\">", "2xi1", "other than 0 or 1"},
        {"dense_resource<__elided__>", "3xf32", "elided"},
        {"sparse<[[0]], [1]>", "3xi32", "expected 'dense'"},
    };
    for (size_t i = 0; i < CV_COUNT(rows); i++) {
        cv_expect_refusal(program(rows[i][0], rows[i][1]), CV_ERR_INPUT, rows[i][2]);
        assert_contains(cv_message(), "test.mlir:2:");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_integers),
        cmocka_unit_test(test_floats),
        cmocka_unit_test(test_blobs_and_resources),
        cmocka_unit_test(test_empty_tensors),
        cmocka_unit_test(test_blobs_from_jax),
        cmocka_unit_test(test_bad_literals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
