#include "tests/support/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/audit.h"
#include "daemon/store/folder.h"
#include "tests/support/test.h"

const cv_digest cv_test_storage_key = {"a storage key for tests, no more"};

void cv_test_store_open(cv_test_store *store, const char *folder, const cv_digest *key) {
    assert_int_equal(uv_loop_init(&store->loop), 0);
    assert_ok(cv_database_open(&store->loop, folder, &store->database));
    assert_ok(cv_audit_prepare(store->database));
    assert_ok(cv_vault_open(folder, key, SIZE_MAX, &store->vault));
    assert_ok(cv_holdings_open(store->database, store->vault, &store->holdings));
}

void cv_test_store_close(cv_test_store *store) {
    cv_holdings_close(store->holdings);
    cv_vault_close(store->vault);
    cv_database_close(store->database);
    uv_run(&store->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&store->loop), 0);
}

static void do_nothing(cv_durable *waiter) {
    (void)waiter;
}

void cv_test_store_settle(cv_test_store *store) {
    cv_durable waiter = {.run = do_nothing};
    cv_database_when_durable(store->database, &waiter);
    uv_run(&store->loop, UV_RUN_DEFAULT);
    assert_false(waiter.is_waiting);
}

cv_holding cv_test_value(uint64_t number) {
    cv_holding value = {.kind = CV_HOLDING_VALUE, .name = "v", .attempt = 1};
    memcpy(value.job.bytes, &number, sizeof number);
    return value;
}

static uint8_t byte_of(uint64_t number, size_t at) {
    return (uint8_t)(number + at + at / 251);
}

cv_holding cv_test_store_put(cv_test_store *store, uint64_t number, size_t size) {
    uint8_t *data = malloc(size + 1);
    if (data == NULL)
        cv_test_fail("out of memory");
    for (size_t at = 0; at < size; at++)
        data[at] = byte_of(number, at);
    cv_holding value = cv_test_value(number);
    value.has_file = true;
    value.size = size;
    assert_ok(cv_test_seal(store->vault, data, size, &value.file));
    free(data);
    assert_ok(cv_holdings_add(store->holdings, &value));
    return value;
}

static cv_status check_value(cv_test_store *store, uint64_t number, cv_arena *arena,
                             cv_bytes *data) {
    cv_holding key = cv_test_value(number), *value;
    assert_ok(cv_holdings_find(store->holdings, key.kind, &key.job, key.name, arena, &value));
    CV_REQUIRE(value != NULL, CV_ERR_INPUT, "no such value");
    CV_REQUIRE(value->trouble[0] == 0, CV_ERR_DAMAGED, "trouble: %s", value->trouble);
    CV_TRY(cv_test_unseal(store->vault, &value->file, data));
    assert_int_equal(data->size, value->size);
    for (size_t at = 0; at < data->size; at++)
        if (data->data[at] != byte_of(number, at))
            cv_test_fail("byte %zu of a value is wrong", at);
    return CV_OK;
}

cv_status cv_test_store_check(cv_test_store *store, uint64_t number) {
    cv_arena arena = {0};
    cv_bytes data = {0};
    cv_status status = check_value(store, number, &arena, &data);
    cv_bytes_free(&data);
    cv_arena_free(&arena);
    return status;
}

/* Both go in steps that fit no chunk. */
enum { STEP = 50001 };

cv_status cv_test_seal(cv_vault *vault, const void *data, size_t size, cv_id *out_file) {
    cv_sealer *sealer;
    CV_TRY(cv_sealer_new(vault, size, &sealer));
    cv_status status = CV_OK;
    for (size_t at = 0; at < size && status == CV_OK; at += STEP)
        status = cv_sealer_write(sealer, (const uint8_t *)data + at, CV_MIN(size - at, STEP));
    if (status == CV_OK)
        status = cv_sealer_finish(sealer, out_file);
    cv_sealer_free(sealer);
    return status;
}

cv_status cv_test_unseal(cv_vault *vault, const cv_id *file, cv_bytes *out) {
    cv_unsealer *unsealer;
    CV_TRY(cv_unsealer_new(vault, file, false, &unsealer));
    cv_status status = CV_OK;
    while (status == CV_OK && cv_unsealer_left(unsealer) > 0) {
        uint8_t piece[STEP];
        size_t size = CV_MIN(cv_unsealer_left(unsealer), STEP);
        status = cv_unsealer_read(unsealer, piece, size);
        if (status == CV_OK)
            assert_ok(cv_bytes_append(out, piece, size));
    }
    cv_unsealer_free(unsealer);
    return status;
}

cv_path cv_test_sealed_path(const cv_path *folder, const cv_id *file) {
    cv_path sealed = cv_path_in(folder, CV_SEALED_NAME);
    return cv_path_in(&sealed, cv_id_name(file).text);
}

size_t cv_test_count_sealed(const cv_path *folder) {
    cv_bytes list = {0};
    assert_ok(cv_store_folder_list(cv_path_in(folder, CV_SEALED_NAME).text, &list));
    size_t count = list.size / sizeof(cv_id);
    cv_bytes_free(&list);
    return count;
}

off_t cv_test_file_size(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 ? found.st_size : -1;
}

void cv_test_flip(const char *path, size_t at) {
    int file = open(path, O_RDWR);
    uint8_t byte = 0;
    assert_int_equal(pread(file, &byte, 1, (off_t)at), 1);
    byte ^= (uint8_t)(1 << at % 7);
    assert_int_equal(pwrite(file, &byte, 1, (off_t)at), 1);
    close(file);
}
