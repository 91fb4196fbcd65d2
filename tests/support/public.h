/* For tests that go through include/covey.h or the covey command. */
#ifndef CV_TESTS_SUPPORT_PUBLIC_H
#define CV_TESTS_SUPPORT_PUBLIC_H

#include "base/id.h"
#include "covey.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define assert_covey_ok(call) assert_ok((int)(call))

#define CV_RICHEST_PROGRAM "examples/richest/richest.mlir"

/* Words for `covey run`, and what it then prints. */
#define CV_RICHEST_INPUTS \
    "p0:examples/richest/alice.npy", "p1:examples/richest/bob.npy", "p2:examples/richest/carol.npy"
#define CV_RICHEST_OUTPUT "result 0: tensor<i32>\n1\n"

/* The text of a program that multiplies two arguments of a type, such as "3xf32", element by
 * element. It lasts until the next call. */
const char *cv_product_text(const char *type);

/* The caller frees both. */
covey_program *cv_product_program(const char *type);
covey_tensor *cv_vector(covey_dtype dtype, int64_t count, const void *elements);

/* Writes a .npy file of rank 1. */
cv_path cv_vector_file(const cv_path *folder, const char *name, covey_dtype dtype, int64_t count,
                       const void *elements);

/* Runs a program to its end. It gives `status`, and its standard error holds `part`. */
void cv_expect_exit(int status, const char *part, const char *const *words);

/* Runs a program to its end. It succeeds, prints exactly `output`, and reports nothing. */
void cv_expect_output(const char *output, const char *const *words);

/* Runs a program to its end. It succeeds, and its standard output holds `part`. */
void cv_expect_printed(const char *part, const char *const *words);

/* Runs a command such as `covey submit`. It succeeds, and prints only a job's whole id. */
cv_id_text cv_expect_job_id(const char *const *words);

#endif
