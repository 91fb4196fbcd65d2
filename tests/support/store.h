/* A daemon's store in a test, on a loop of its own. Each function fails the running test if it
 * cannot do its work. */
#ifndef CV_TESTS_SUPPORT_STORE_H
#define CV_TESTS_SUPPORT_STORE_H

#include "daemon/store/holdings.h"
#include "tests/support/process.h"

extern const cv_digest cv_test_storage_key;

typedef struct cv_test_store {
    uv_loop_t loop;
    cv_database *database;
    cv_vault *vault;
    cv_holdings *holdings;
} cv_test_store;

/* In memory if `folder` is NULL. It has an audit log, and no limit. */
void cv_test_store_open(cv_test_store *store, const char *folder, const cv_digest *key);
void cv_test_store_close(cv_test_store *store);

/* Runs the loop until all that was committed is durable. */
void cv_test_store_settle(cv_test_store *store);

/* Value `number` is called "v" and is written by the job of that number. Its bytes follow from the
 * number too, and are checked as it is read. */
cv_holding cv_test_value(uint64_t number);
cv_holding cv_test_store_put(cv_test_store *store, uint64_t number, size_t size);
cv_status cv_test_store_check(cv_test_store *store, uint64_t number);

cv_status cv_test_seal(cv_vault *vault, const void *data, size_t size, cv_id *out_file);

/* Appends to `out` what it could read, which the caller frees. */
cv_status cv_test_unseal(cv_vault *vault, const cv_id *file, cv_bytes *out);

cv_path cv_test_sealed_path(const cv_path *folder, const cv_id *file);
size_t cv_test_count_sealed(const cv_path *folder);

/* -1 if there is no such file. */
off_t cv_test_file_size(const char *path);

/* Changes one bit of a file, or changes it back. */
void cv_test_flip(const char *path, size_t at);

#endif
