/* Flax models as JAX lowers them, against JAX's own results. models/make.py writes the files. */
#include <math.h>

#include "base/file.h"
#include "client/npy.h"
#include "graph/number.h"
#include "tests/support/sim.h"

enum { PROGRAM, WEIGHTS, DATA, EXPECTED, FILES };

static void assert_close(const void *got, const cv_npy *expected, double tolerance) {
    for (size_t i = 0; i < cv_type_count(&expected->type); i++) {
        double value = ((const float *)got)[i], want;
        cv_floats_load(&want, expected->data + i * sizeof(float), CV_F32, 1);
        if (!(fabs(value - want) <= tolerance))
            cv_test_fail("[%zu] is %.7g, not %.7g", i, value, want);
    }
}

static void check_audiences(const char *program, const cv_npy *arrays) {
    static const struct {
        cv_visibility weights, data;
        unsigned ring_bits;
        double tolerance;
    } runs[] = {
        {CV_PUBLIC, CV_PUBLIC, 64, 1e-5},
        {CV_SECRET, CV_SECRET, 64, 2e-3},
        {CV_PUBLIC, CV_SECRET, 64, 2e-3},
        {0, 1, 128, 1e-5},
    };
    cv_sim sim = {0};
    for (size_t turn = 0; turn < 2 * CV_COUNT(runs); turn++) {
        size_t i = turn / 2;
        sim.runs_passes = turn % 2 == 1;
        sim.options = (cv_job_options){.ring_bits = runs[i].ring_bits};
        assert_ok(cv_sim_run(&sim, program,
                             (cv_sim_input[]){{runs[i].weights, arrays[WEIGHTS].data},
                                              {runs[i].data, arrays[DATA].data}}));
        assert_close(sim.results[0], &arrays[EXPECTED], runs[i].tolerance);
    }
    cv_sim_free(&sim);
}

static void check_model(const char *name) {
    static const char *const endings[] = {".mlir", "_weights.npy", "_data.npy", "_expected.npy"};
    cv_bytes files[FILES] = {0};
    cv_npy arrays[FILES];
    for (size_t i = 0; i < FILES; i++) {
        const char *path = cv_sim_text("tests/executor/models/%s%s", name, endings[i]);
        assert_ok(cv_file_read(path, 1 << 20, &files[i]));
        if (i != PROGRAM)
            assert_ok(cv_npy_parse(files[i].data, files[i].size, &arrays[i]));
    }
    assert_ok(cv_bytes_append(&files[PROGRAM], "", 1));
    check_audiences((const char *)files[PROGRAM].data, arrays);
    for (size_t i = 0; i < FILES; i++)
        cv_bytes_free(&files[i]);
}

static void convolution_with_batch_norm_and_pooling(void **state) {
    (void)state;
    check_model("convolutional");
}

static void embedding_and_masked_attention(void **state) {
    (void)state;
    check_model("attention");
}

static void training_step_of_an_lstm(void **state) {
    (void)state;
    check_model("recurrent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolution_with_batch_norm_and_pooling),
        cmocka_unit_test(embedding_and_masked_attention),
        cmocka_unit_test(training_step_of_an_lstm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
