#include "bench/floor/workloads.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define VECTOR_LENGTH 1000000
#define QUOTED(text) #text
#define VECTOR_OF(length, element) "tensor<" QUOTED(length) "x" element ">"
#define VECTOR(element) VECTOR_OF(VECTOR_LENGTH, element)

enum { CHAIN_STEPS = 1000, SEPARATE_OPS = 200 };

/* The step of the default fixed point. */
static const double unit = 0x1p-18;

static void begin_main(FILE *out, const char *argument, const char *result) {
    (void)fprintf(out, "module {\nfunc.func public @main(%%a: %s, %%b: %s) -> %s {\n", argument,
                  argument, result);
}

static void end_main(FILE *out, const char *result) {
    (void)fprintf(out, "return %%result : %s\n}\n}\n", result);
}

static void write_products(FILE *out, const char *type) {
    begin_main(out, type, type);
    (void)fprintf(out, "%%result = stablehlo.multiply %%a, %%b : %s\n", type);
    end_main(out, type);
}

static void write_integer_products(FILE *out) {
    write_products(out, VECTOR("i64"));
}

static void write_fixed_products(FILE *out) {
    write_products(out, VECTOR("f32"));
}

static void write_comparisons(FILE *out) {
    begin_main(out, VECTOR("f32"), VECTOR("i1"));
    (void)fprintf(out, "%%result = stablehlo.compare LT, %%a, %%b, FLOAT : (%s, %s) -> %s\n",
                  VECTOR("f32"), VECTOR("f32"), VECTOR("i1"));
    end_main(out, VECTOR("i1"));
}

static void write_matrix_product(FILE *out) {
    char type[32];
    (void)snprintf(type, sizeof type, "tensor<%dx%dxf32>", CV_MATRIX_SIDE, CV_MATRIX_SIDE);
    begin_main(out, type, type);
    (void)fprintf(out,
                  "%%result = stablehlo.dot_general %%a, %%b, contracting_dims = [1] x [0] : "
                  "(%s, %s) -> %s\n",
                  type, type, type);
    end_main(out, type);
}

static void write_chain(FILE *out) {
    char z[16] = "a", next[16];
    begin_main(out, "tensor<i64>", "tensor<i64>");
    for (int step = 1; step <= CHAIN_STEPS; step++) {
        (void)snprintf(next, sizeof next, step < CHAIN_STEPS ? "z%d" : "result", step);
        (void)fprintf(out, "%%sum%d = stablehlo.add %%%s, %%b : tensor<i64>\n", step, z);
        (void)fprintf(out, "%%%s = stablehlo.multiply %%%s, %%sum%d : tensor<i64>\n", next, z,
                      step);
        memcpy(z, next, sizeof z);
    }
    end_main(out, "tensor<i64>");
}

static void write_separate_products(FILE *out) {
    char type[32];
    (void)snprintf(type, sizeof type, "tensor<%dxf32>", SEPARATE_OPS);
    begin_main(out, type, type);
    for (int i = 0; i < SEPARATE_OPS; i++) {
        for (const char *x = "ab"; *x != '\0'; x++)
            (void)fprintf(out, "%%%c%d = stablehlo.slice %%%c [%d:%d] : (%s) -> tensor<1xf32>\n",
                          *x, i, *x, i, i + 1, type);
        (void)fprintf(out, "%%p%d = stablehlo.multiply %%a%d, %%b%d : tensor<1xf32>\n", i, i, i);
    }
    (void)fputs("%result = stablehlo.concatenate ", out);
    for (int i = 0; i < SEPARATE_OPS; i++)
        (void)fprintf(out, "%%p%d, ", i);
    (void)fputs("dim = 0 : (tensor<1xf32>", out);
    for (int i = 1; i < SEPARATE_OPS; i++)
        (void)fputs(", tensor<1xf32>", out);
    (void)fprintf(out, ") -> %s\n", type);
    end_main(out, type);
}

/* With an even b, the chain could sink to 0 and stay there, which would check nothing. */
static void make_odd(void *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)words)[i] |= 1;
}

/* Multiples of the unit in [-8, 8), which f32 and fixed point both hold exactly. */
static void make_fixed(void *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (uint8_t *)words + i * sizeof word, sizeof word);
        float value = (float)((word >> 10) * unit - 8);
        memcpy((uint8_t *)words + i * sizeof value, &value, sizeof value);
    }
}

static cv_status expect_equal(size_t index, uint64_t got, uint64_t exact) {
    CV_REQUIRE(got == exact, CV_ERR_INTERNAL, "element %zu is %llu, not %llu", index,
               (unsigned long long)got, (unsigned long long)exact);
    return CV_OK;
}

/* Allows for one truncation, and for the rounding of the result to f32. */
static cv_status expect_close(size_t index, float got, double exact) {
    CV_REQUIRE(fabs(got - exact) <= 2 * unit + fabs(exact) * FLT_EPSILON, CV_ERR_INTERNAL,
               "element %zu is %.9g, not %.9g", index, got, exact);
    return CV_OK;
}

static cv_status check_integer_products(const void *a, const void *b, const void *result) {
    const uint64_t *x = a, *y = b, *got = result;
    for (size_t i = 0; i < VECTOR_LENGTH; i++)
        CV_TRY(expect_equal(i, got[i], x[i] * y[i]));
    return CV_OK;
}

static cv_status check_products(const float *x, const float *y, const float *got, size_t count) {
    for (size_t i = 0; i < count; i++)
        CV_TRY(expect_close(i, got[i], (double)x[i] * y[i]));
    return CV_OK;
}

static cv_status check_fixed_products(const void *a, const void *b, const void *result) {
    return check_products(a, b, result, VECTOR_LENGTH);
}

static cv_status check_separate_products(const void *a, const void *b, const void *result) {
    return check_products(a, b, result, SEPARATE_OPS);
}

static cv_status check_comparisons(const void *a, const void *b, const void *result) {
    const float *x = a, *y = b;
    for (size_t i = 0; i < VECTOR_LENGTH; i++)
        CV_TRY(expect_equal(i, ((const uint8_t *)result)[i], x[i] < y[i]));
    return CV_OK;
}

static cv_status check_matrix_product(const void *a, const void *b, const void *result) {
    const size_t side = CV_MATRIX_SIDE;
    const float *x = a, *y = b, *got = result;
    for (size_t row = 0; row < side; row++) {
        double sums[CV_MATRIX_SIDE] = {0};
        for (size_t k = 0; k < side; k++)
            for (size_t column = 0; column < side; column++)
                sums[column] += (double)x[row * side + k] * y[k * side + column];
        for (size_t column = 0; column < side; column++)
            CV_TRY(expect_close(row * side + column, got[row * side + column], sums[column]));
    }
    return CV_OK;
}

static cv_status check_chain(const void *a, const void *b, const void *result) {
    uint64_t z = *(const uint64_t *)a;
    for (int step = 0; step < CHAIN_STEPS; step++)
        z *= z + *(const uint64_t *)b;
    return expect_equal(0, *(const uint64_t *)result, z);
}

const cv_workload cv_workloads[CV_WORKLOAD_COUNT] = {
    {.name = "integer",
     .title = "10^6 int64 products",
     .elements = VECTOR_LENGTH,
     .floor = CV_FLOOR_PRODUCTS,
     .max_rounds = 2,
     .max_bytes_each = 25,
     .max_ratio = 3,
     .write_program = write_integer_products,
     .check = check_integer_products},
    {.name = "fixed",
     .title = "10^6 fixed-point products",
     .elements = VECTOR_LENGTH,
     .floor = CV_FLOOR_PRODUCTS,
     .max_rounds = 3,
     .max_bytes_each = 33,
     .max_ratio = 3,
     .write_program = write_fixed_products,
     .shape_input = make_fixed,
     .check = check_fixed_products},
    {.name = "compare",
     .title = "10^6 fixed-point comparisons",
     .elements = VECTOR_LENGTH,
     .floor = CV_FLOOR_BYTES_ONLY,
     .max_rounds = 7,
     .max_bytes_each = 52,
     .max_ratio = 4,
     .write_program = write_comparisons,
     .shape_input = make_fixed,
     .check = check_comparisons},
    {.name = "matrix",
     .title = "512x512x512 fixed-point matrix product",
     .elements = (size_t)CV_MATRIX_SIDE * CV_MATRIX_SIDE,
     .floor = CV_FLOOR_MATRIX,
     .max_rounds = 3,
     .max_bytes_each = 33,
     .max_ratio = 3,
     .write_program = write_matrix_product,
     .shape_input = make_fixed,
     .check = check_matrix_product},
    {.name = "chain",
     .title = "1,000 dependent integer products, z = z*(z + b)",
     .elements = CHAIN_STEPS,
     .floor = CV_FLOOR_ROUND_TRIPS,
     .max_rounds = 1002,
     .max_ratio = 3,
     .write_program = write_chain,
     .shape_input = make_odd,
     .check = check_chain},
    {.name = "separate",
     .title = "200 independent fixed-point products, as 200 ops",
     .elements = SEPARATE_OPS,
     .floor = CV_FLOOR_PRODUCTS,
     .max_rounds = 3,
     .write_program = write_separate_products,
     .shape_input = make_fixed,
     .check = check_separate_products},
};
