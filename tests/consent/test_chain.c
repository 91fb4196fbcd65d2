/* The checking of audit logs. */
#include "client/consent/chain.h"
#include "daemon/store/audit.h"
#include "proto/message.h"
#include "tests/support/test.h"

enum { LENGTH = 5 };

typedef struct audit_log {
    Covey__V1__AuditRecord records[LENGTH];
    cv_digest hashes[LENGTH], entries[LENGTH];
} audit_log;

static void seal(audit_log *log) {
    for (size_t k = 0; k < LENGTH; k++) {
        log->hashes[k] =
            cv_audit_hash(k > 0 ? &log->hashes[k - 1] : &(cv_digest){0}, &log->records[k]);
        log->records[k].hash = cv_field_of(log->hashes[k].bytes, CV_DIGEST_SIZE);
    }
}

static void make_log(audit_log *log) {
    static const uint64_t positions[LENGTH] = {1, 0, 3, 2, 3};
    for (size_t k = 0; k < LENGTH; k++) {
        Covey__V1__AuditRecord *record = &log->records[k];
        covey__v1__audit_record__init(record);
        record->number = k + 1;
        record->event = "approved";
        record->ledger_position = positions[k];
        log->entries[k] = (cv_digest){{(uint8_t)positions[k]}};
        record->ledger_hash = cv_field_of(log->entries[k].bytes, CV_DIGEST_SIZE);
    }
    seal(log);
}

/* Reads the records whose bits are set in `kept`. */
static cv_chain chain_of(const audit_log *log, unsigned kept, const cv_digest *expected) {
    cv_chain chain = {.expected = expected};
    for (size_t k = 0; k < LENGTH; k++)
        if (kept >> k & 1)
            assert_ok(cv_chain_add(&chain, &log->records[k]));
    return chain;
}

static cv_status verify(const audit_log *log, unsigned kept, const cv_digest *expected) {
    cv_chain chain = chain_of(log, kept, expected);
    cv_status status = cv_chain_verify(&chain);
    cv_chain_free(&chain);
    return status;
}

static void a_changed_or_missing_record_is_named(void **state) {
    (void)state;
    audit_log log;
    make_log(&log);
    assert_ok(verify(&log, 0x1f, NULL));
    assert_fails(verify(&log, 0x1e, NULL), CV_ERR_DAMAGED, "at record 1,");
    assert_fails(verify(&log, 0x17, NULL), CV_ERR_DAMAGED, "at record 4,");
    log.records[2].event = "denied";
    assert_fails(verify(&log, 0x1f, NULL), CV_ERR_DAMAGED, "at record 3,");
    log.records[1].hash.len = 0;
    assert_fails(verify(&log, 0x1f, NULL), CV_ERR_DAMAGED, "at record 2,");
}

static void an_earlier_head_exposes_a_rewritten_or_shortened_log(void **state) {
    (void)state;
    audit_log log;
    make_log(&log);
    cv_digest head = log.hashes[3];
    assert_ok(verify(&log, 0x1f, &head));
    assert_ok(verify(&log, 0x07, NULL));
    assert_fails(verify(&log, 0x07, &head), CV_ERR_DAMAGED, "rewritten or shortened");
    log.records[0].event = "denied";
    seal(&log);
    assert_ok(verify(&log, 0x1f, NULL));
    assert_fails(verify(&log, 0x1f, &head), CV_ERR_DAMAGED, "rewritten or shortened");
}

static void logs_must_tell_of_the_same_ledger(void **state) {
    (void)state;
    audit_log log, forked;
    make_log(&log);
    make_log(&forked);
    forked.entries[3].bytes[9] = 1;
    seal(&forked);
    cv_chain whole = chain_of(&log, 0x1f, NULL), behind = chain_of(&log, 0x07, NULL);
    cv_chain other = chain_of(&forked, 0x1f, NULL);
    uint64_t common;
    assert_ok(cv_chain_compare(&whole, &whole, &common));
    assert_int_equal(common, 3);
    assert_ok(cv_chain_compare(&whole, &behind, &common));
    assert_int_equal(common, 2);
    assert_fails(cv_chain_compare(&whole, &other, &common), CV_ERR_DAMAGED, "entry 2 ");
    cv_chain_free(&whole);
    cv_chain_free(&behind);
    cv_chain_free(&other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_or_missing_record_is_named),
        cmocka_unit_test(an_earlier_head_exposes_a_rewritten_or_shortened_log),
        cmocka_unit_test(logs_must_tell_of_the_same_ledger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
