/* `covey audit`, `approve` and `ls` on real daemons, one of whose folders is meddled with. */
#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/store/audit.h"
#include "proto/message.h"
#include "tests/support/consortium.h"

typedef struct head {
    char text[2 * CV_DIGEST_SIZE + 1];
} head;

static int set_up(void **state) {
    cv_consortium_set_up(state);
    CV_AS("op0", "put", "a", cv_here.small.text);
    cv_id_text job =
        CV_ID_FROM("analyst", "submit", cv_here.total.text, "@a", "--purpose", "a study");
    CV_AS("op0", "approve", job.text);
    CV_AS("analyst", "wait", job.text);
    return 0;
}

static head head_of_p1(void) {
    const char *output = CV_AS("op1", "audit").output;
    head last = {0};
    memcpy(last.text, output + strlen(output) - sizeof last.text, sizeof last.text - 1);
    return last;
}

static ProtobufCBinaryData blob_at(sqlite3_stmt *row, int column) {
    const void *data = sqlite3_column_blob(row, column);
    return cv_field_of(data, (size_t)sqlite3_column_bytes(row, column));
}

/* As anyone could who can write the file: gives every record the hash that it should have. */
static void mend_chain(sqlite3 *database) {
    sqlite3_stmt *row, *update;
    assert_int_equal(sqlite3_prepare_v2(database,
                                        "SELECT number, time, actor, event, text, ledger_position, "
                                        "ledger_hash FROM audit ORDER BY number",
                                        -1, &row, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database, "UPDATE audit SET hash = ? WHERE number = ?", -1,
                                        &update, NULL),
                     SQLITE_OK);
    for (cv_digest hash = {0}; sqlite3_step(row) == SQLITE_ROW; sqlite3_reset(update)) {
        Covey__V1__AuditRecord record = {
            .number = (uint64_t)sqlite3_column_int64(row, 0),
            .time = (uint64_t)sqlite3_column_int64(row, 1),
            .actor = (char *)sqlite3_column_text(row, 2),
            .event = (char *)sqlite3_column_text(row, 3),
            .text = (char *)sqlite3_column_text(row, 4),
            .ledger_position = (uint64_t)sqlite3_column_int64(row, 5),
            .ledger_hash = blob_at(row, 6),
        };
        hash = cv_audit_hash(&hash, &record);
        sqlite3_bind_blob(update, 1, hash.bytes, CV_DIGEST_SIZE, NULL);
        sqlite3_bind_int64(update, 2, (int64_t)record.number);
        assert_int_equal(sqlite3_step(update), SQLITE_DONE);
    }
    sqlite3_finalize(row);
    sqlite3_finalize(update);
}

static void meddle_with_p1(const char *sql, bool mends_chain) {
    assert_int_equal(cv_trial_stop(&cv_here.trial, 1, SIGTERM), 0);
    sqlite3 *database;
    assert_int_equal(
        sqlite3_open(cv_path_in(&cv_here.trial.folder, "p1.data/catalogue.db").text, &database),
        SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    assert_true(sqlite3_changes(database) > 0);
    if (mends_chain)
        mend_chain(database);
    assert_int_equal(sqlite3_close(database), SQLITE_OK);
    cv_consortium_rejoin(1);
}

static void each_party_records_who_asked_consented_and_received(void **state) {
    (void)state;
    static const char *const parties[] = {"p0", "p1", "p2"};
    for (size_t k = 0; k < CV_COUNT(parties); k++) {
        const char *log = CV_AS("analyst", "audit", "--party", parties[k]).output;
        cv_expect_part(log, "  analyst  submitted\n");
        cv_expect_part(log, "  op0  approved\n");
        cv_expect_part(log, "  analyst  released\n");
        cv_expect_part(log, "its chain of hashes is intact");
        cv_expect_part(log, "It agrees with the log of ");
    }
    head earlier = head_of_p1();
    CV_AS("op0", "put", "b", cv_here.small.text);
    assert_string_not_equal(head_of_p1().text, earlier.text);
    json_t *records =
        json_loads(CV_AS("op1", "audit", "--expect", earlier.text, "--json").output, 0, NULL);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(records, 2), "number")), 3);
    json_decref(records);
    CV_MISUSED("op1", "64 hexadecimal digits", "audit", "--expect", "abcd");
}

static void expect_finding(const char *part, const char *const *words) {
    cv_expect_part(cv_consortium_run("op1", 1, words).errors, part);
}

static void a_changed_record_breaks_the_chain(void **state) {
    (void)state;
    meddle_with_p1("UPDATE audit SET actor = 'op2' WHERE number = 3", false);
    cv_said said = cv_consortium_run("op1", 1, CV_WORDS("audit"));
    cv_expect_part(said.errors, "the audit log of p1: the chain is broken at record 3,");
    cv_expect_part(said.output, "BROKEN HERE ====\n3  ");
    cv_expect_part(CV_AS("op0", "audit").errors, "the log of p1 is broken at record 3,");
}

static void a_rewritten_or_shortened_log_loses_its_old_head(void **state) {
    (void)state;
    head before = head_of_p1();
    meddle_with_p1("UPDATE audit SET actor = 'op2' WHERE event = 'approved'", true);
    expect_finding("rewritten or shortened", CV_WORDS("audit", "--expect", before.text));
    before = head_of_p1();
    meddle_with_p1("DELETE FROM audit WHERE number > 3", false);
    expect_finding("rewritten or shortened", CV_WORDS("audit", "--expect", before.text));
}

static void a_log_of_another_ledger_disagrees_with_the_others(void **state) {
    (void)state;
    meddle_with_p1("UPDATE audit SET ledger_hash = zeroblob(32) WHERE event = 'approved'", true);
    expect_finding("the audit logs of p1 and p0: they disagree about entry", CV_WORDS("audit"));
}

static void a_long_log_is_read_to_its_end(void **state) {
    (void)state;
    meddle_with_p1(
        "WITH RECURSIVE more (n) AS (SELECT max(number) + 1 FROM audit UNION ALL "
        "SELECT n + 1 FROM more WHERE n < 3000) "
        "INSERT INTO audit SELECT n, 0, 'p1', 'filled', 'the line ' || n, 0, x'', x'' FROM more",
        true);
    const char *log = CV_AS("op1", "audit").output;
    cv_expect_part(log, "| the line 3000\n");
    cv_expect_part(log, "its chain of hashes is intact");
}

static void nothing_is_signed_while_the_parties_show_different_terms(void **state) {
    (void)state;
    cv_id_text job =
        CV_ID_FROM("analyst", "submit", cv_here.total.text, "@a", "--purpose", "for sale");
    meddle_with_p1(
        "UPDATE terms SET message = CAST(replace(message, 'for sale', 'for good') AS BLOB)", false);
    cv_expect_part(CV_AS("op0", "show", job.text, "--party", "p1").output, "| for good\n");
    CV_REFUSED("op0", "do not have the same terms", "approve", job.text, "--party", "p1");
    CV_REFUSED("op0", "p0 and p1 do not have the same terms", "approve", job.text);
    cv_expect_awaiting(job, "p0");
}

static void ls_names_the_party_that_lost_a_share(void **state) {
    (void)state;
    assert_int_equal(cv_trial_stop(&cv_here.trial, 2, SIGTERM), 0);
    glob_t files;
    assert_int_equal(glob(cv_path_in(&cv_here.trial.folder, "p2.data/*/*").text, 0, NULL, &files),
                     0);
    for (size_t k = 0; k < files.gl_pathc; k++)
        assert_int_equal(unlink(files.gl_pathv[k]), 0);
    globfree(&files);
    cv_consortium_rejoin(2);
    cv_expect_part(CV_AS("analyst", "ls").errors, "WARNING: p2 cannot use @a:\n");
    cv_expect_part(CV_AS("analyst", "show", "@a").errors, "WARNING: p2 cannot use @a:\n");
    cv_expect_part(CV_AS("analyst", "ls", "--json").output, "\"trouble\": \"p2: ");
    cv_expect_part(CV_AS("analyst", "show", "@a", "--json").output, "\"trouble\": \"p2: ");
}

/* For a test that needs an untouched log, and spoils it. */
#define ALONE(function) cmocka_unit_test_setup_teardown(function, set_up, cv_consortium_tear_down)

int main(void) {
    const struct CMUnitTest together[] = {
        cmocka_unit_test(each_party_records_who_asked_consented_and_received),
        cmocka_unit_test(nothing_is_signed_while_the_parties_show_different_terms),
        cmocka_unit_test(ls_names_the_party_that_lost_a_share),
        cmocka_unit_test(a_long_log_is_read_to_its_end),
        cmocka_unit_test(a_changed_record_breaks_the_chain),
    };
    const struct CMUnitTest alone[] = {
        ALONE(a_rewritten_or_shortened_log_loses_its_old_head),
        ALONE(a_log_of_another_ledger_disagrees_with_the_others),
    };
    int failures = cmocka_run_group_tests(together, set_up, cv_consortium_tear_down);
    return failures + cmocka_run_group_tests(alone, NULL, NULL);
}
