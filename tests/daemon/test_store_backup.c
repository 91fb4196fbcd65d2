/* Backup and restore, in this process and through the command. */
#include <stdio.h>
#include <unistd.h>

#include "daemon/config.h"
#include "daemon/store/audit.h"
#include "daemon/store/backup.h"
#include "daemon/store/folder.h"
#include "tests/support/store.h"
#include "tests/support/test.h"

static cv_path folder, data, backup;
static cv_store_owner owner;
static cv_test_store store;
static cv_holding first;
static cv_backup_report report;

static void open_store(const char *where) {
    cv_test_store_open(&store, where, owner.key);
}

/* The backup has values 1 and 2, and the closed store 2 and 3. */
static int set_up(void **state) {
    (void)state;
    folder = cv_folder_new();
    data = cv_path_in(&folder, "data");
    backup = cv_path_in(&folder, "backups/monday");
    owner = (cv_store_owner){"p0", data.text, &cv_test_storage_key};
    open_store(data.text);
    first = cv_test_store_put(&store, 1, 100000);
    cv_test_store_put(&store, 2, 0);
    cv_id stray;
    assert_ok(cv_test_seal(store.vault, "no row", 6, &stray));
    assert_ok(cv_backup_make(&owner, backup.text, &report));
    assert_ok(cv_holdings_remove(store.holdings, &first));
    cv_test_store_put(&store, 3, 9);
    cv_test_store_close(&store);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    cv_folder_remove(&folder);
    return 0;
}

static void expect_values(const char *where, uint64_t has, uint64_t lacks) {
    open_store(where);
    assert_ok(cv_test_store_check(&store, 2));
    assert_ok(cv_test_store_check(&store, has));
    assert_fails(cv_test_store_check(&store, lacks), CV_ERR_INPUT, "no such value");
    cv_test_store_close(&store);
}

static cv_status restore(void) {
    return cv_backup_restore(&owner, backup.text, &report);
}

static void restore_goes_back_and_keeps_what_was_there(void **state) {
    (void)state;
    assert_true(report.files == 2 && report.bytes == 100000 && report.lacking == 0);
    assert_int_equal(cv_test_count_sealed(&backup), 2);
    assert_ok(restore());
    assert_false(cv_store_folder_has(data.text, "incoming"));
    expect_values(data.text, 1, 3);
    expect_values(report.aside, 3, 1);

    open_store(data.text);
    cv_arena arena = {0};
    Covey__V1__ReadAuditResponse page = COVEY__V1__READ_AUDIT_RESPONSE__INIT;
    assert_ok(cv_audit_read(store.database, 0, &arena, &page));
    assert_int_equal(page.n_records, 1);
    assert_string_equal(page.records[0]->event, "restored");
    cv_arena_free(&arena);
    cv_test_store_close(&store);

    cv_folder_remove(&data);
    assert_ok(restore());
    assert_string_equal(report.aside, "");
    expect_values(data.text, 1, 3);
}

static void restore_refuses_the_wrong_time_party_or_key(void **state) {
    (void)state;
    open_store(data.text);
    assert_fails(restore(), CV_ERR_INPUT, "in use by a running coveyd");
    cv_test_store_close(&store);
    cv_store_owner other = {"p1", data.text, owner.key};
    assert_fails(cv_backup_restore(&other, backup.text, &report), CV_ERR_INPUT, "party 'p0'");
    other = (cv_store_owner){"p0", data.text, &(cv_digest){{1}}};
    assert_fails(cv_backup_restore(&other, backup.text, &report), CV_ERR_INPUT, "another storage");
    assert_fails(cv_backup_make(&other, cv_path_in(&folder, "b").text, &report), CV_ERR_INPUT,
                 "another storage key");
    assert_fails(cv_backup_restore(&owner, data.text, &report), CV_ERR_INPUT, "not a whole backup");
    expect_values(data.text, 3, 1);
}

static void altered_backup_changes_nothing(void **state) {
    (void)state;
    cv_path label = cv_path_in(&backup, CV_BACKUP_NAME);
    for (size_t at = 0; at < (size_t)cv_test_file_size(label.text); at++) {
        cv_test_flip(label.text, at);
        assert_int_not_equal(restore(), CV_OK);
        cv_test_flip(label.text, at);
    }
    cv_path files[] = {cv_path_in(&backup, CV_CATALOGUE_NAME),
                       cv_test_sealed_path(&backup, &first.file)};
    for (size_t k = 0; k < CV_COUNT(files); k++) {
        size_t last = (size_t)cv_test_file_size(files[k].text) - 1;
        cv_test_flip(files[k].text, last);
        assert_fails(restore(), CV_ERR_DAMAGED, files[k].text);
        cv_test_flip(files[k].text, last);
    }
    assert_int_equal(unlink(files[1].text), 0);
    assert_fails(restore(), CV_ERR_DAMAGED, "is missing");
    cv_folder_write(&backup, CV_BACKUP_NAME, "covey-backup 2\n");
    assert_fails(restore(), CV_ERR_UNSUPPORTED, "format 2");
    assert_false(cv_store_folder_has(data.text, "incoming"));
    expect_values(data.text, 3, 1);
}

static void interrupted_work_is_not_taken_for_whole(void **state) {
    (void)state;
    cv_database *database;
    open_store(NULL);
    cv_folder_write(&data, CV_RESTORING_NAME, "");
    assert_fails(cv_database_open(&store.loop, data.text, &database), CV_ERR_INPUT, "interrupted");
    assert_fails(cv_database_open(&store.loop, backup.text, &database), CV_ERR_INPUT,
                 "is a backup");
    cv_test_store_close(&store);
    cv_path incoming = cv_path_in(&data, "incoming");
    assert_ok(cv_store_folder_make(incoming.text));
    cv_folder_write(&incoming, CV_CATALOGUE_NAME, "half");
    assert_ok(restore());
    expect_values(data.text, 1, 3);

    assert_fails(cv_backup_make(&owner, backup.text, &report), CV_ERR_INPUT, "not empty");
    assert_ok(restore());
    cv_folder_write(&backup, CV_UNFINISHED_NAME, "");
    assert_fails(restore(), CV_ERR_INPUT, "never finished");
}

static void damaged_file_is_named_and_the_rest_saved(void **state) {
    (void)state;
    open_store(data.text);
    cv_holding value = cv_test_store_put(&store, 4, 100);
    cv_test_store_close(&store);
    cv_path path = cv_test_sealed_path(&data, &value.file);
    cv_test_flip(path.text, 100);
    backup = cv_path_in(&folder, "tuesday");
    assert_ok(cv_backup_make(&owner, backup.text, &report));
    assert_true(report.files == 2 && report.damaged == 1);
    assert_contains(report.damage.message, path.text);
    assert_ok(restore());
    assert_int_equal(report.lacking, 1);
    open_store(data.text);
    assert_ok(cv_test_store_check(&store, 3));
    assert_fails(cv_test_store_check(&store, 4), CV_ERR_DAMAGED, "is damaged");
    cv_test_store_close(&store);
}

/* Label, catalogue and sealed files of format 1, under cv_test_storage_key. Never write them anew.
 */
static void first_format_still_opens(void **state) {
    (void)state;
    assert_ok(cv_backup_restore(&owner, "tests/daemon/fixtures/backup-1", &report));
    expect_values(data.text, 1, 3);
}

static void commands_back_up_and_restore(void **state) {
    (void)state;
    cv_process covey = {0};
    cv_path site = cv_path_in(&folder, "site"), copy = cv_path_in(&folder, "copy");
    cv_path p0 = cv_path_in(&site, "p0.yaml"), p1 = cv_path_in(&site, "p1.yaml");
    const char *const *backing_up = CV_WORDS(CV_COVEY, "backup", "--config", p0.text, copy.text);
    const char *const *restoring = CV_WORDS(CV_COVEY, "restore", "--config", p0.text, copy.text);
    assert_int_equal(cv_process_run(&covey, CV_WORDS(CV_COVEY, "init", site.text)), 0);
    assert_int_equal(cv_process_run(&covey, CV_WORDS(CV_COVEY, "backup", copy.text)), 2);
    assert_contains(cv_process_errors(&covey), "--config");
    assert_int_equal(cv_process_run(&covey, backing_up), 2);
    assert_contains(cv_process_errors(&covey), "found no store");

    cv_config config;
    assert_ok(cv_config_load(p0.text, &config));
    owner.key = &config.storage_key;
    open_store(config.data);
    cv_test_store_put(&store, 1, 9);
    cv_test_store_put(&store, 2, 9);
    assert_int_equal(cv_process_run(&covey, backing_up), 0);
    assert_contains(cv_process_output(&covey), "holds no key");
    cv_test_store_put(&store, 3, 9);
    assert_int_equal(cv_process_run(&covey, restoring), 2);
    assert_contains(cv_process_errors(&covey), "stop that first");
    cv_test_store_close(&store);

    assert_int_equal(
        cv_process_run(&covey, CV_WORDS(CV_COVEY, "restore", "--config", p1.text, copy.text)), 2);
    assert_int_equal(cv_process_run(&covey, restoring), 0);
    assert_contains(cv_process_output(&covey), "before-restore-");
    assert_contains(cv_process_output(&covey), "`covey ls`");
    expect_values(config.data, 1, 3);
    cv_config_free(&config);
    cv_process_free(&covey);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(restore_goes_back_and_keeps_what_was_there),
        TEST(restore_refuses_the_wrong_time_party_or_key),
        TEST(altered_backup_changes_nothing),
        TEST(interrupted_work_is_not_taken_for_whole),
        TEST(damaged_file_is_named_and_the_rest_saved),
        TEST(first_format_still_opens),
        TEST(commands_back_up_and_restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
