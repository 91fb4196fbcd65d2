/* Products of a secret matrix and a vector, however the matrix lies in memory. */
#include "tests/support/sim.h"

enum { BATCHES = 2, DEPTH = 3 * 7, WIDTH = 5 * 2 };

#define MATRIX "tensor<2x3x7x5x2xi64>"
#define VECTOR "tensor<2x3x7xi64>"
#define TURNED "tensor<2x5x2x3x7xi64>"
#define RESULT "tensor<2x5x2xi64>"

static void check_product(const char *body, cv_visibility of_vector) {
    uint64_t matrix[BATCHES][DEPTH][WIDTH], vector[BATCHES][DEPTH], want[BATCHES][WIDTH] = {0};
    cv_test_fill(matrix, sizeof matrix);
    cv_test_fill(vector, sizeof vector);
    for (size_t batch = 0; batch < BATCHES; batch++)
        for (size_t k = 0; k < DEPTH; k++)
            for (size_t i = 0; i < WIDTH; i++)
                want[batch][i] += matrix[batch][k][i] * vector[batch][k];
    const char *program = cv_sim_text("func.func @main(%%m: " MATRIX ", %%v: " VECTOR ") -> " RESULT
                                      " {\n%s -> " RESULT "\nreturn %%r : " RESULT "\n}",
                                      body);
    cv_sim sim = {0};
    assert_ok(
        cv_sim_run(&sim, program, (cv_sim_input[]){{CV_SECRET, matrix}, {of_vector, vector}}));
    assert_memory_equal(sim.results[0], want, sizeof want);
    cv_sim_free(&sim);
}

static void check_each_visibility(const char *body) {
    check_product(body, CV_SECRET);
    check_product(body, CV_PUBLIC);
    check_product(body, 1);
}

static void a_transposed_matrix_before_a_vector(void **state) {
    (void)state;
    check_each_visibility("%r = stablehlo.dot_general %m, %v, batching_dims = [0] x [0], "
                          "contracting_dims = [1, 2] x [1, 2] : (" MATRIX ", " VECTOR ")");
}

/* The reshape makes the transpose a copy, and the reversals keep passes from undoing it. */
static void a_transposed_matrix_after_a_vector(void **state) {
    (void)state;
    check_each_visibility("%t = stablehlo.transpose %m, dims = [0, 3, 4, 1, 2] : (" MATRIX
                          ") -> " TURNED "\n"
                          "%f = stablehlo.reshape %t : (" TURNED ") -> tensor<420xi64>\n"
                          "%g = stablehlo.reverse %f, dims = [0] : tensor<420xi64>\n"
                          "%h = stablehlo.reshape %g : (tensor<420xi64>) -> " TURNED "\n"
                          "%d = stablehlo.reverse %h, dims = [0, 1, 2, 3, 4] : " TURNED "\n"
                          "%r = stablehlo.dot_general %v, %d, batching_dims = [0] x [0], "
                          "contracting_dims = [1, 2] x [3, 4] : (" VECTOR ", " TURNED ")");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transposed_matrix_before_a_vector),
        cmocka_unit_test(a_transposed_matrix_after_a_vector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
