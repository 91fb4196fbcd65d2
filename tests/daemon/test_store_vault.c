/* Sealed files, and the holdings that name them. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "crypto/seal.h"
#include "daemon/store/folder.h"
#include "proto/message.h"
#include "tests/support/store.h"
#include "tests/support/test.h"

enum {
    HEADER = sizeof(cv_seal_header),
    CHUNK = CV_SEAL_CHUNK_SIZE,
    STRIDE = CHUNK + CV_SEAL_TAG_SIZE,
    MIB = 1 << 20,
};

static cv_path folder;
static const char *where; /* that, or NULL in memory */
static cv_test_store store;
static cv_arena arena;

/* A test with a state runs in memory. */
static int set_up(void **state) {
    folder = cv_folder_new();
    where = *state != NULL ? NULL : folder.text;
    cv_test_store_open(&store, where, &cv_test_storage_key);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    cv_test_store_close(&store);
    cv_arena_free(&arena);
    cv_folder_remove(&folder);
    return 0;
}

static void reopen(void) {
    cv_test_store_close(&store);
    cv_test_store_open(&store, where, &cv_test_storage_key);
}

static void every_size_comes_back(void **state) {
    (void)state;
    const size_t sizes[] = {0, 1, CHUNK - 1, CHUNK, CHUNK + 1, (size_t)2 * CHUNK, MIB, 2 * MIB + 1};
    for (size_t k = 0; k < CV_COUNT(sizes); k++) {
        cv_holding value = cv_test_store_put(&store, k, sizes[k]);
        assert_ok(cv_test_store_check(&store, k));
        assert_int_equal(cv_vault_usage(store.vault), where ? cv_sealed_size(sizes[k]) : sizes[k]);
        cv_vault_erase(store.vault, &value.file);
        cv_vault_erase(store.vault, &value.file);
        assert_int_equal(cv_vault_usage(store.vault), 0);
        assert_fails(cv_test_store_check(&store, k), CV_ERR_DAMAGED, "missing");
    }
}

static void reader_outlives_erasure_and_stops_at_the_end(void **state) {
    (void)state;
    static uint8_t data[3 * MIB], got[sizeof data];
    cv_test_fill(data, sizeof data);
    cv_id file;
    assert_ok(cv_test_seal(store.vault, data, sizeof data, &file));
    cv_unsealer *early, *last;
    assert_ok(cv_unsealer_new(store.vault, &file, false, &early));
    assert_ok(cv_unsealer_new(store.vault, &file, true, &last));
    cv_vault_erase(store.vault, &file);
    assert_ok(cv_unsealer_read(last, got, sizeof data));
    assert_true(memcmp(got, data, sizeof data) == 0);
    cv_unsealer_free(last);
    assert_ok(cv_unsealer_read(early, NULL, 7));
    assert_ok(cv_unsealer_read(early, got, sizeof data - 7));
    assert_true(memcmp(got, data + 7, sizeof data - 7) == 0);
    assert_fails(cv_unsealer_read(early, got, 1), CV_ERR_DAMAGED, "fewer");
    cv_unsealer_free(early);
}

static size_t resident_bytes(void) {
    cv_bytes text = {0};
    assert_ok(cv_file_read("/proc/self/statm", 4096, &text));
    size_t pages = strtoull(strchr((char *)text.data, ' '), NULL, 10);
    cv_bytes_free(&text);
    return pages * (size_t)getpagesize();
}

static void last_use_gives_memory_back_as_it_reads(void **state) {
    (void)state;
    cv_holding value = cv_test_store_put(&store, 1, (size_t)32 * MIB);
    cv_unsealer *unsealer;
    assert_ok(cv_unsealer_new(store.vault, &value.file, true, &unsealer));
    size_t before = resident_bytes();
    assert_ok(cv_unsealer_read(unsealer, NULL, (size_t)24 * MIB));
    assert_true(resident_bytes() + (size_t)16 * MIB < before);
    cv_unsealer_free(unsealer);
    assert_fails(cv_test_store_check(&store, 1), CV_ERR_DAMAGED, "missing");
}

static void limit_counts_what_is_reserved(void **state) {
    (void)state;
    cv_vault *vault;
    cv_sealer *first, *second;
    cv_id file;
    assert_ok(cv_vault_open(where, &cv_test_storage_key, 1000, &vault));
    assert_ok(cv_sealer_new(vault, 600, &first));
    assert_fails(cv_sealer_new(vault, 600, &second), CV_ERR_LIMIT, "storage limit of 1000");
    assert_fails(cv_vault_check_room(vault, SIZE_MAX), CV_ERR_LIMIT, "storage limit");
    assert_fails(cv_sealer_write(first, folder.text, 601), CV_ERR_INTERNAL, "more");
    assert_fails(cv_sealer_finish(first, &file), CV_ERR_INTERNAL, "only 0");
    cv_sealer_free(first);
    assert_int_equal(cv_vault_usage(vault), 0);
    assert_ok(cv_test_seal(vault, folder.text, 600, &file));
    assert_true(where == NULL || cv_test_count_sealed(&folder) == 1);
    cv_vault_close(vault);
}

static void flip_and_expect_damage(const char *path, size_t at) {
    cv_test_flip(path, at);
    assert_fails(cv_test_store_check(&store, 1), CV_ERR_DAMAGED, path);
    cv_test_flip(path, at);
}

static void any_altered_byte_is_noticed(void **state) {
    (void)state;
    cv_holding value = cv_test_store_put(&store, 1, 2 * CHUNK + 5);
    cv_path path = cv_test_sealed_path(&folder, &value.file);
    for (size_t at = 0; at <= HEADER; at++)
        flip_and_expect_damage(path.text, at);
    for (size_t edge = HEADER + STRIDE; edge <= HEADER + 2 * STRIDE; edge += STRIDE)
        for (size_t at = edge - CV_SEAL_TAG_SIZE - 1; at < edge + 5 + CV_SEAL_TAG_SIZE; at++)
            flip_and_expect_damage(path.text, at);
    assert_ok(cv_test_store_check(&store, 1));
}

static void file_of_another_length_is_noticed(void **state) {
    (void)state;
    cv_holding value = cv_test_store_put(&store, 1, (size_t)2 * CHUNK);
    cv_path path = cv_test_sealed_path(&folder, &value.file);
    cv_unsealer *early;
    assert_ok(cv_unsealer_new(store.vault, &value.file, false, &early));
    assert_int_equal(truncate(path.text, HEADER + 2 * STRIDE + 1), 0);
    assert_fails(cv_test_store_check(&store, 1), CV_ERR_DAMAGED, "has grown");
    const off_t lengths[] = {HEADER + 2 * STRIDE - 1, HEADER + STRIDE, HEADER, 9, 0};
    for (size_t k = 0; k < CV_COUNT(lengths); k++) {
        assert_int_equal(truncate(path.text, lengths[k]), 0);
        assert_fails(cv_test_store_check(&store, 1), CV_ERR_DAMAGED, "cut short");
    }
    assert_fails(cv_unsealer_read(early, NULL, CHUNK + 1), CV_ERR_DAMAGED, "cut short");
    assert_fails(cv_unsealer_read(early, NULL, 0), CV_ERR_DAMAGED, "cut short");
    cv_unsealer_free(early);
}

static void swapped_file_is_noticed(void **state) {
    (void)state;
    cv_holding first = cv_test_store_put(&store, 1, 9), second = cv_test_store_put(&store, 2, 9);
    assert_int_equal(rename(cv_test_sealed_path(&folder, &second.file).text,
                            cv_test_sealed_path(&folder, &first.file).text),
                     0);
    assert_fails(cv_test_store_check(&store, 1), CV_ERR_DAMAGED, "another name");
}

static void other_key_is_refused(void **state) {
    (void)state;
    cv_vault *vault;
    const cv_digest other = {{1}};
    assert_fails(cv_vault_open(where, &other, 1, &vault), CV_ERR_INPUT, "another storage key");
    cv_test_store_put(&store, 1, 9);
    assert_int_equal(unlink(cv_path_in(&folder, CV_KEY_ID_NAME).text), 0);
    assert_fails(cv_vault_open(where, &other, 1, &vault), CV_ERR_INPUT, "opens no file");
    reopen();
    assert_ok(cv_test_store_check(&store, 1));
    assert_int_equal(cv_vault_usage(store.vault), cv_sealed_size(9));
}

static void holding_is_found_once(void **state) {
    (void)state;
    cv_holding upload = cv_test_value(1), *found;
    upload.kind = CV_HOLDING_UPLOAD;
    upload.details = cv_field_of("a\0b", 3);
    assert_ok(cv_holdings_add(store.holdings, &upload));
    assert_fails(cv_holdings_add(store.holdings, &upload), CV_ERR_INPUT, "already");
    assert_ok(cv_holdings_find(store.holdings, upload.kind, &upload.job, "v", &arena, &found));
    assert_true(cv_field_equal(found->details, upload.details) && !found->has_file);
    cv_test_store_put(&store, 1, 9);
    cv_holding_list list;
    assert_ok(cv_holdings_of_job(store.holdings, &upload.job, &arena, &list));
    assert_int_equal(list.count, 2);
    assert_ok(cv_holdings_older(store.holdings, upload.kind, found->time, &arena, &list));
    assert_int_equal(list.count, 0);
    assert_ok(cv_holdings_older(store.holdings, upload.kind, UINT64_MAX, &arena, &list));
    assert_true(list.count == 1 && list.at[0].details.len == 0);
}

static cv_status remove_and_fail(void *value) {
    CV_TRY(cv_holdings_remove(store.holdings, value));
    return CV_ERR_CANCELLED;
}

static void file_goes_only_after_its_removal_is_durable(void **state) {
    (void)state;
    cv_holding value = cv_test_store_put(&store, 1, 9);
    assert_int_equal(cv_database_transact(store.database, remove_and_fail, &value),
                     CV_ERR_CANCELLED);
    cv_test_store_settle(&store);
    assert_ok(cv_test_store_check(&store, 1));
    assert_int_equal(cv_database_transact(store.database, remove_and_fail, &value),
                     CV_ERR_CANCELLED);
    assert_ok(cv_holdings_remove(store.holdings, &value));
    assert_int_not_equal(cv_vault_usage(store.vault), 0);
    cv_test_store_settle(&store);
    assert_int_equal(cv_vault_usage(store.vault), 0);
}

static void outcome_stays_until_each_recipient_has_it(void **state) {
    (void)state;
    cv_holding outcome = {.kind = CV_HOLDING_OUTCOME, .name = "", .has_file = true}, *found;
    assert_ok(cv_test_seal(store.vault, "result", 6, &outcome.file));
    assert_ok(cv_holdings_add(store.holdings, &outcome));
    const char *const fetchers[] = {"alice", "alice", "bob", "bob"};
    for (size_t k = 0; k < CV_COUNT(fetchers); k++) {
        assert_ok(cv_holdings_note_fetched(store.holdings, &outcome.job, fetchers[k], 2));
        cv_test_store_settle(&store);
        assert_ok(cv_holdings_find(store.holdings, outcome.kind, &outcome.job, "", &arena, &found));
        assert_int_equal(found->has_file, k < 2);
        assert_int_equal(cv_test_count_sealed(&folder), k < 2);
    }
}

static void start_erases_strays_and_names_losses(void **state) {
    (void)state;
    cv_holding lost = cv_test_store_put(&store, 0, 9);
    for (uint64_t k = 1; k <= 8; k++) {
        cv_id stray;
        cv_test_store_put(&store, k, 9);
        assert_ok(cv_test_seal(store.vault, "stray", 5, &stray));
    }
    cv_path path = cv_test_sealed_path(&folder, &lost.file), away = cv_path_in(&folder, "away");
    assert_int_equal(rename(path.text, away.text), 0);
    reopen();
    assert_int_equal(cv_test_count_sealed(&folder), 8);
    assert_fails(cv_test_store_check(&store, 0), CV_ERR_DAMAGED, "trouble: ");
    assert_int_equal(rename(away.text, path.text), 0);
    reopen();
    for (uint64_t k = 0; k <= 8; k++)
        assert_ok(cv_test_store_check(&store, k));
}

#define ON_DISK(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
#define IN_MEMORY(test) cmocka_unit_test_prestate_setup_teardown(test, set_up, tear_down, &store)
#define IN_BOTH(test) ON_DISK(test), IN_MEMORY(test)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH(every_size_comes_back),
        IN_BOTH(reader_outlives_erasure_and_stops_at_the_end),
        IN_MEMORY(last_use_gives_memory_back_as_it_reads),
        IN_BOTH(limit_counts_what_is_reserved),
        ON_DISK(any_altered_byte_is_noticed),
        ON_DISK(file_of_another_length_is_noticed),
        ON_DISK(swapped_file_is_noticed),
        ON_DISK(other_key_is_refused),
        IN_MEMORY(holding_is_found_once),
        IN_BOTH(file_goes_only_after_its_removal_is_durable),
        ON_DISK(outcome_stays_until_each_recipient_has_it),
        ON_DISK(start_erases_strays_and_names_losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
