/* What libcovey does without a daemon. */
#include <math.h>

#include "tests/support/public.h"

static void tensors_keep_their_type_and_elements_through_a_file(void **state) {
    static const size_t widths[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
    cv_path folder = cv_folder_new();
    for (covey_dtype dtype = COVEY_BOOL; dtype <= COVEY_FLOAT64; dtype++) {
        uint8_t elements[3 * 8] = {1, 0, 1};
        if (dtype == COVEY_BFLOAT16)
            continue;
        if (dtype != COVEY_BOOL)
            cv_test_fill(elements, sizeof elements);
        covey_tensor *tensor;
        cv_path path = cv_vector_file(&folder, "x.npy", dtype, 3, elements);
        assert_covey_ok(covey_tensor_load(path.text, &tensor));
        const covey_type *type = covey_tensor_type(tensor);
        assert_int_equal(covey_type_dtype(type), dtype);
        assert_int_equal(covey_type_rank(type), 1);
        assert_int_equal(covey_type_dims(type)[0], 3);
        assert_int_equal(covey_type_size(type), 3 * widths[dtype]);
        assert_memory_equal(covey_tensor_elements(tensor), elements, 3 * widths[dtype]);
        covey_tensor_free(tensor);
    }
    cv_folder_remove(&folder);
    (void)state;
}

static void bfloat16_is_saved_as_float32(void **state) {
    cv_path folder = cv_folder_new();
    cv_path path =
        cv_vector_file(&folder, "x.npy", COVEY_BFLOAT16, 2, (uint16_t[]){0x3fc0, 0xc000});
    covey_tensor *tensor;
    assert_covey_ok(covey_tensor_load(path.text, &tensor));
    assert_int_equal(covey_type_dtype(covey_tensor_type(tensor)), COVEY_FLOAT32);
    assert_memory_equal(covey_tensor_elements(tensor), ((float[]){1.5F, -2.0F}), 8);
    covey_tensor_free(tensor);
    cv_folder_remove(&folder);
    (void)state;
}

static void bad_tensors_are_refused(void **state) {
    covey_tensor *tensor = NULL;
    const int64_t dims[13] = {2, -1};
    assert_fails(covey_tensor_new((covey_dtype)99, 0, NULL, "", &tensor), COVEY_ERR_INPUT, "99");
    assert_fails(covey_tensor_new(COVEY_INT8, 2, dims, "", &tensor), COVEY_ERR_INPUT, "negative");
    assert_fails(covey_tensor_new(COVEY_INT8, 13, dims, "", &tensor), COVEY_ERR_UNSUPPORTED, "13");
    assert_fails(covey_tensor_new(COVEY_BOOL, 1, dims, "\1\2", &tensor), COVEY_ERR_INPUT,
                 "element 1");
    assert_fails(covey_tensor_load("absent.npy", &tensor), COVEY_ERR_INPUT, "absent.npy");
    assert_null(tensor);
    (void)state;
}

static void a_saved_program_keeps_its_digest_and_types(void **state) {
    cv_path folder = cv_folder_new();
    cv_path path = cv_path_in(&folder, "product.graph");
    covey_program *compiled = cv_product_program("2x5xui16");
    covey_program *other = cv_product_program("5x2xui16");
    covey_program *loaded;
    assert_covey_ok(covey_program_save(compiled, path.text));
    assert_covey_ok(covey_program_load(path.text, &loaded));
    assert_string_equal(covey_program_digest(loaded), covey_program_digest(compiled));
    assert_string_not_equal(covey_program_digest(other), covey_program_digest(compiled));
    assert_int_equal(covey_program_argument_count(loaded), 2);
    assert_int_equal(covey_program_result_count(loaded), 1);
    assert_int_equal(covey_type_dtype(covey_program_argument(loaded, 1)), COVEY_UINT16);
    assert_int_equal(covey_type_count(covey_program_result(loaded, 0)), 10);
    assert_null(covey_program_argument(loaded, 2));
    assert_null(covey_program_result(loaded, 1));
    covey_program_free(compiled);
    covey_program_free(other);
    covey_program_free(loaded);
    cv_folder_remove(&folder);
    (void)state;
}

/* A sound job on a cluster whose coveyd does not exist, so any other failure came before a start.
 */
typedef struct fixture {
    covey_program *program;
    covey_tensor *good, *other;
    covey_job *job;
    covey_cluster *cluster;
} fixture;

static int set_up(void **state) {
    static fixture f;
    f = (fixture){.program = cv_product_program("2xf32"),
                  .good = cv_vector(COVEY_FLOAT32, 2, (float[]){1, 2})};
    assert_covey_ok(covey_job_new(f.program, &f.job));
    assert_covey_ok(covey_job_set_input(f.job, 0, "secret", f.good));
    assert_covey_ok(covey_job_set_input(f.job, 1, "p1", f.good));
    assert_covey_ok(covey_cluster_throwaway("./absent-coveyd", &f.cluster));
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    assert_null(covey_job_result(f->job, 0));
    covey_job_free(f->job);
    covey_tensor_free(f->good);
    covey_tensor_free(f->other);
    covey_program_free(f->program);
    return covey_cluster_close(f->cluster);
}

static void a_sound_job_gets_as_far_as_starting_daemons(void **state) {
    fixture *f = *state;
    assert_int_equal(covey_cluster_party_count(f->cluster), 3);
    assert_string_equal(covey_cluster_party_name(f->cluster, 2), "p2");
    assert_null(covey_cluster_party_name(f->cluster, 3));
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_SYSTEM,
                 "cannot start ./absent-coveyd");
}

static void a_wrong_shape_or_index_is_refused(void **state) {
    fixture *f = *state;
    f->other = cv_vector(COVEY_FLOAT32, 1, (float[]){1});
    assert_fails(covey_job_set_input(f->job, 1, "secret", f->other), COVEY_ERR_INPUT,
                 "argument 1: the shape is wrong: the program takes tensor<2xf32>, and this is "
                 "tensor<1xf32>");
    assert_fails(covey_job_set_input(f->job, 2, "secret", f->good), COVEY_ERR_INPUT, "argument 2");
}

static void a_missing_input_is_refused(void **state) {
    fixture *f = *state;
    covey_job_free(f->job);
    assert_covey_ok(covey_job_new(f->program, &f->job));
    assert_covey_ok(covey_job_set_input(f->job, 0, "secret", f->good));
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "argument 1 has no input");
}

static void an_unknown_party_is_refused(void **state) {
    fixture *f = *state;
    assert_covey_ok(covey_job_set_input(f->job, 0, "p3", f->good));
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "p3");
    char long_name[200] = {0};
    memset(long_name, 'p', sizeof long_name - 1);
    assert_fails(covey_job_set_input(f->job, 0, long_name, f->good), COVEY_ERR_INPUT, "party");
    assert_fails(covey_job_set_protocol(f->job, long_name), COVEY_ERR_INPUT, "protocol");
}

static void bad_options_are_refused(void **state) {
    fixture *f = *state;
    covey_job_set_ring_bits(f->job, 96);
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "96");
    covey_job_set_ring_bits(f->job, 0);
    covey_job_set_fraction_bits(f->job, 70);
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "70");
}

static void a_secret_out_of_range_is_refused(void **state) {
    fixture *f = *state;
    const float bad[] = {NAN, -INFINITY, 1e30F};
    for (size_t k = 0; k < CV_COUNT(bad); k++) {
        covey_tensor_free(f->other);
        f->other = cv_vector(COVEY_FLOAT32, 2, (float[]){0, bad[k]});
        assert_covey_ok(covey_job_set_input(f->job, 0, "secret", f->other));
        assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "argument 0: ");
    }
}

static void plain_has_no_stored_values_and_no_queue(void **state) {
    fixture *f = *state;
    assert_covey_ok(covey_job_set_protocol(f->job, "plain"));
    assert_fails(covey_job_submit(f->job, f->cluster), COVEY_ERR_INPUT, "cannot be submitted");
    assert_covey_ok(covey_job_set_store(f->job, 0, "kept"));
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "no stored values");
    assert_covey_ok(covey_job_set_store(f->job, 0, NULL));
    assert_covey_ok(covey_job_set_stored_input(f->job, 0, "kept"));
    assert_fails(covey_job_run(f->job, f->cluster), COVEY_ERR_INPUT, "no stored values");
}

static void a_job_is_followed_only_once_it_is_submitted(void **state) {
    fixture *f = *state;
    assert_null(covey_job_id(f->job));
    assert_fails(covey_job_wait(f->job, f->cluster, 0), COVEY_ERR_INPUT, "not been submitted");
    assert_fails(covey_job_cancel(f->job, f->cluster), COVEY_ERR_INPUT, "not been submitted");
    assert_fails(covey_job_discard(f->job, f->cluster), COVEY_ERR_INPUT, "not been submitted");
}

static void bad_names_and_places_are_refused(void **state) {
    fixture *f = *state;
    covey_job *other = NULL;
    assert_fails(covey_job_set_store(f->job, 1, "kept"), COVEY_ERR_INPUT, "result 1");
    assert_fails(covey_job_set_stored_input(f->job, 0, ""), COVEY_ERR_INPUT, "empty");
    assert_fails(covey_job_new_put("", "secret", f->good, &other), COVEY_ERR_INPUT, "empty");
    assert_fails(covey_job_find(f->cluster, "latest", &other), COVEY_ERR_INPUT, "hexadecimal");
    assert_null(other);
    assert_covey_ok(covey_job_new_get("kept", &other));
    assert_fails(covey_job_set_input(other, 0, "secret", f->good), COVEY_ERR_INPUT, "a program");
    covey_job_free(other);
}

#define job_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_keep_their_type_and_elements_through_a_file),
        cmocka_unit_test(bfloat16_is_saved_as_float32),
        cmocka_unit_test(bad_tensors_are_refused),
        cmocka_unit_test(a_saved_program_keeps_its_digest_and_types),
        job_test(a_sound_job_gets_as_far_as_starting_daemons),
        job_test(a_wrong_shape_or_index_is_refused),
        job_test(a_missing_input_is_refused),
        job_test(an_unknown_party_is_refused),
        job_test(bad_options_are_refused),
        job_test(a_secret_out_of_range_is_refused),
        job_test(plain_has_no_stored_values_and_no_queue),
        job_test(a_job_is_followed_only_once_it_is_submitted),
        job_test(bad_names_and_places_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
