/* The store on a full disk, in a process that is killed, and backed up while it is written. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/store/audit.h"
#include "daemon/store/backup.h"
#include "daemon/store/folder.h"
#include "tests/support/store.h"
#include "tests/support/test.h"

static cv_path folder, data;
static cv_test_store store;
static bool has_own_mounts;

static int set_up(void **state) {
    (void)state;
    folder = cv_folder_new();
    data = cv_path_in(&folder, "data");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    if (has_own_mounts)
        umount2(folder.text, MNT_DETACH);
    cv_folder_remove(&folder);
    return 0;
}

static void open_store(const cv_path *where) {
    cv_test_store_open(&store, where->text, &cv_test_storage_key);
}

static uint64_t number_of(cv_sql sql) {
    uint64_t number;
    assert_ok(cv_sql_number(store.database, sql, &number));
    return number;
}

/* ---- A full disk ---- */

static bool write_setting(const char *path, const char *text) {
    int file = open(path, O_WRONLY);
    bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    if (file >= 0)
        close(file);
    return is_written;
}

/* Before any thread starts. Nothing that is mounted afterwards shows outside this process. */
static bool take_own_mounts(void) {
    char user[64], group[64];
    (void)snprintf(user, sizeof user, "%u %u 1", geteuid(), geteuid());
    (void)snprintf(group, sizeof group, "%u %u 1", getegid(), getegid());
    bool is_alone = geteuid() == 0 ? unshare(CLONE_NEWNS) == 0
                                   : unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                                         write_setting("/proc/self/setgroups", "deny") &&
                                         write_setting("/proc/self/uid_map", user) &&
                                         write_setting("/proc/self/gid_map", group);
    return is_alone && mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static void mount_small_disk(void) {
    if (!has_own_mounts || mount("tmpfs", folder.text, "tmpfs", 0, "size=24m") != 0)
        skip();
}

static void fill_disk(void) {
    static const uint8_t zeros[4096];
    int file = open(cv_path_in(&folder, "filler").text, O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (write(file, zeros, sizeof zeros) > 0)
        continue;
    assert_int_equal(cv_file_room(file), 0);
    close(file);
}

static cv_status add_record(void *unused) {
    (void)unused;
    return cv_audit_add(store.database, &(cv_audit_event){.actor = "p0", .event = "failed"}, "why");
}

static void full_disk_leaves_the_catalogue_working(void **state) {
    (void)state;
    mount_small_disk();
    open_store(&data);
    cv_holding value = cv_test_store_put(&store, 1, 1000);
    cv_test_store_put(&store, 2, 1000);
    fill_disk();
    cv_id file;
    assert_fails(cv_test_seal(store.vault, "x", 1, &file), CV_ERR_LIMIT, "the disk is full");
    assert_fails(cv_database_transact(store.database, add_record, NULL), CV_ERR_LIMIT,
                 "disk is full");
    assert_false(cv_store_folder_has(data.text, CV_RESERVE_NAME));

    /* These write three times the reserve to the log, so they fit only if it starts over. */
    for (unsigned k = 0; k < 3000; k++)
        assert_ok(cv_database_transact(store.database, add_record, NULL));
    fill_disk();
    assert_ok(cv_holdings_remove(store.holdings, &value));
    cv_test_store_settle(&store);
    assert_int_equal(cv_test_count_sealed(&data), 1);

    assert_int_equal(unlink(cv_path_in(&folder, "filler").text), 0);
    cv_test_store_put(&store, 3, 1000);
    cv_test_store_settle(&store);
    assert_true(cv_store_folder_has(data.text, CV_RESERVE_NAME));
    cv_test_store_close(&store);

    fill_disk();
    open_store(&data);
    assert_ok(cv_test_store_check(&store, 2));
    assert_int_equal(number_of(CV_PLAIN_SQL("SELECT count(*) FROM audit")), 3000);
    cv_test_store_close(&store);
}

static void backup_to_a_full_disk_leaves_nothing(void **state) {
    (void)state;
    mount_small_disk();
    open_store(&data);
    cv_test_store_put(&store, 1, 1 << 20);
    fill_disk();
    cv_path filler = cv_path_in(&folder, "filler"), backup = cv_path_in(&folder, "backup");
    assert_int_equal(truncate(filler.text, cv_test_file_size(filler.text) - (512 << 10)), 0);
    cv_backup_report report;
    const cv_store_owner owner = {"p0", data.text, &cv_test_storage_key};
    assert_fails(cv_backup_make(&owner, backup.text, &report), CV_ERR_LIMIT, "the disk is full");
    assert_int_equal(rmdir(backup.text), 0);
    cv_test_store_close(&store);
}

static void limit_file_size(rlim_t size) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = CV_MIN(size, limit.rlim_max);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static cv_status add_much(void *unused) {
    CV_TRY(add_record(unused));
    return cv_database_script(store.database, "CREATE TABLE big AS SELECT randomblob(2000000)");
}

/* The limit is lifted before anything is asserted, since this program's output may be a file. */
static void write_that_finds_no_room_leaves_nothing(void **state) {
    (void)state;
    static const uint8_t bytes[2 << 20];
    open_store(&data);
    cv_sealer *sealer;
    cv_id file;
    assert_ok(cv_sealer_new(store.vault, sizeof bytes, &sealer));
    limit_file_size(1 << 20);
    cv_status statuses[4];
    statuses[0] = cv_sealer_write(sealer, bytes, sizeof bytes);
    statuses[1] = cv_test_seal(store.vault, bytes, sizeof bytes, &file);
    statuses[2] = cv_database_transact(store.database, add_much, NULL);
    limit_file_size(RLIM_INFINITY);
    statuses[3] = cv_sealer_write(sealer, bytes, sizeof bytes);
    cv_sealer_free(sealer);
    assert_int_equal(statuses[0], CV_ERR_LIMIT);
    assert_int_equal(statuses[1], CV_ERR_LIMIT);
    assert_int_equal(statuses[2], CV_ERR_LIMIT);
    assert_int_equal(statuses[3], CV_ERR_LIMIT);
    assert_int_equal(cv_test_count_sealed(&data) + cv_vault_usage(store.vault), 0);
    assert_int_equal(number_of(CV_PLAIN_SQL("SELECT count(*) FROM audit")), 0);
    assert_ok(cv_database_transact(store.database, add_much, NULL));
    cv_test_store_close(&store);
}

/* ---- A writer in another process ---- */

typedef struct writer {
    pid_t pid;
    int acknowledgements;
} writer;

/* Each version takes the place of the one before, and is counted in the audit log. The padding
 * makes checkpoints frequent. */
static cv_status write_version(void *argument) {
    uint64_t number = *(uint64_t *)argument;
    cv_holding old = cv_test_value(number - 1);
    cv_test_store_put(&store, number, 100000);
    CV_TRY(cv_holdings_remove(store.holdings, &old));
    CV_TRY(cv_database_script(store.database, "REPLACE INTO pad VALUES (1, randomblob(900000))"));
    return add_record(NULL);
}

static void write_for_ever(int acknowledgements) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    open_store(&data);
    assert_ok(cv_database_script(store.database,
                                 "CREATE TABLE IF NOT EXISTS pad (n INTEGER PRIMARY KEY, b)"));
    for (uint64_t number = number_of(CV_PLAIN_SQL("SELECT count(*) FROM audit")) + 1;; number++) {
        assert_ok(cv_database_transact(store.database, write_version, &number));
        cv_test_store_settle(&store);
        assert_int_equal(write(acknowledgements, &number, sizeof number), sizeof number);
    }
}

static writer start_writer(void) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    (void)fflush(NULL);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0)
        write_for_ever(ends[1]);
    close(ends[1]);
    return (writer){pid, ends[0]};
}

static uint64_t next_acknowledged(writer child) {
    uint64_t number = 0;
    assert_int_equal(read(child.acknowledgements, &number, sizeof number), sizeof number);
    return number;
}

/* Returns the last version that was acknowledged. */
static uint64_t kill_writer(writer child, uint64_t acknowledged) {
    int status;
    assert_int_equal(kill(child.pid, SIGKILL), 0);
    assert_int_equal(waitpid(child.pid, &status, 0), child.pid);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    while (read(child.acknowledgements, &acknowledged, sizeof acknowledged) > 0)
        continue;
    close(child.acknowledgements);
    return acknowledged;
}

/* The one version that the open store has. */
static uint64_t stored_version(void) {
    assert_int_equal(
        number_of(CV_PLAIN_SQL("SELECT integrity_check = 'ok' FROM pragma_integrity_check")), 1);
    assert_int_equal(number_of(CV_PLAIN_SQL("SELECT count(*) FROM holdings")), 1);
    return number_of(CV_PLAIN_SQL("SELECT count(*) FROM audit WHERE event = 'failed'"));
}

static void killed_writer_loses_nothing_acknowledged(void **state) {
    (void)state;
    for (unsigned round = 0; round < 8; round++) {
        writer child = start_writer();
        uint64_t acknowledged = 0;
        for (unsigned k = 0; k <= 3 * round; k++)
            acknowledged = next_acknowledged(child);
        usleep((useconds_t)(cv_test_random() % 8000)); /* any moment will do */
        acknowledged = kill_writer(child, acknowledged);
        open_store(&data);
        uint64_t version = stored_version();
        assert_in_range(version, acknowledged, acknowledged + 1);
        assert_ok(cv_test_store_check(&store, version));
        assert_int_equal(cv_test_count_sealed(&data), 1);
        cv_test_store_close(&store);
    }
}

static void backup_beside_a_writer_is_consistent(void **state) {
    (void)state;
    writer child = start_writer();
    cv_path backup = cv_path_in(&folder, "backup"), copy = cv_path_in(&folder, "copy");
    for (unsigned round = 0; round < 4; round++) {
        uint64_t acknowledged = next_acknowledged(child);
        cv_backup_report made, restored;
        cv_store_owner owner = {"p0", data.text, &cv_test_storage_key};
        assert_ok(cv_backup_make(&owner, backup.text, &made));
        assert_true(made.damaged == 0 && made.files + made.lacking == 1);
        assert_int_equal(cv_test_count_sealed(&backup), made.files);
        owner.data = copy.text;
        assert_ok(cv_backup_restore(&owner, backup.text, &restored));
        open_store(&copy);
        uint64_t version = stored_version();
        assert_true(version >= acknowledged);
        if (made.files == 1)
            assert_ok(cv_test_store_check(&store, version));
        else
            assert_fails(cv_test_store_check(&store, version), CV_ERR_DAMAGED, "erased while");
        cv_test_store_close(&store);
        cv_folder_remove(&backup);
    }
    kill_writer(child, 0);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    has_own_mounts = take_own_mounts();
    (void)signal(SIGXFSZ, SIG_IGN);
    const struct CMUnitTest tests[] = {
        TEST(full_disk_leaves_the_catalogue_working),
        TEST(backup_to_a_full_disk_leaves_nothing),
        TEST(write_that_finds_no_room_leaves_nothing),
        TEST(killed_writer_loses_nothing_acknowledged),
        TEST(backup_beside_a_writer_is_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
