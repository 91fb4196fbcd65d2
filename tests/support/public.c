#include "tests/support/public.h"

#include <stdio.h>

const char *cv_product_text(const char *type) {
    static char text[1024];
    (void)snprintf(text, sizeof text,
                   "module {\n"
                   "  func.func public @main(%%x: tensor<%s>, %%y: tensor<%s>) -> tensor<%s> {\n"
                   "    %%0 = stablehlo.multiply %%x, %%y : tensor<%s>\n"
                   "    return %%0 : tensor<%s>\n"
                   "  }\n"
                   "}\n",
                   type, type, type, type, type);
    return text;
}

covey_program *cv_product_program(const char *type) {
    const char *text = cv_product_text(type);
    covey_program *program;
    assert_covey_ok(covey_program_compile("product.mlir", text, strlen(text), &program));
    return program;
}

covey_tensor *cv_vector(covey_dtype dtype, int64_t count, const void *elements) {
    covey_tensor *tensor;
    assert_covey_ok(covey_tensor_new(dtype, 1, &count, elements, &tensor));
    return tensor;
}

cv_path cv_vector_file(const cv_path *folder, const char *name, covey_dtype dtype, int64_t count,
                       const void *elements) {
    cv_path path = cv_path_in(folder, name);
    covey_tensor *tensor = cv_vector(dtype, count, elements);
    assert_covey_ok(covey_tensor_save(tensor, path.text));
    covey_tensor_free(tensor);
    return path;
}

static void run_expecting(cv_process *process, int status, const char *const *words) {
    if (cv_process_run(process, words) != status)
        cv_test_fail("status %d, expected %d:\n%s", process->status, status,
                     cv_process_errors(process));
}

void cv_expect_exit(int status, const char *part, const char *const *words) {
    cv_process process = {0};
    run_expecting(&process, status, words);
    assert_contains(cv_process_errors(&process), part);
    cv_process_free(&process);
}

void cv_expect_output(const char *output, const char *const *words) {
    cv_process process = {0};
    run_expecting(&process, 0, words);
    assert_string_equal(cv_process_errors(&process), "");
    assert_string_equal(cv_process_output(&process), output);
    cv_process_free(&process);
}

void cv_expect_printed(const char *part, const char *const *words) {
    cv_process process = {0};
    run_expecting(&process, 0, words);
    assert_contains(cv_process_output(&process), part);
    cv_process_free(&process);
}

cv_id_text cv_expect_job_id(const char *const *words) {
    cv_process process = {0};
    cv_id_text id = {0};
    size_t digits = sizeof id.text - 1;
    run_expecting(&process, 0, words);
    const char *output = cv_process_output(&process);
    assert_int_equal(strspn(output, "0123456789abcdef"), digits);
    assert_string_equal(output + digits, "\n");
    memcpy(id.text, output, digits);
    cv_process_free(&process);
    return id;
}
