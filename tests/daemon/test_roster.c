#include "daemon/roster.h"
#include "tests/support/test.h"

/* The roster never looks inside a run. */
static char places[2];
static cv_run *const first = (cv_run *)&places[0], *const second = (cv_run *)&places[1];

static const cv_job_id *id(uint32_t number) {
    static cv_job_id out;
    memcpy(out.bytes + CV_JOB_ID_SIZE - sizeof number, &number, sizeof number);
    return &out;
}

static int setup(void **state) {
    assert_ok(cv_roster_new(2, (cv_roster **)state));
    return 0;
}

static int teardown(void **state) {
    cv_roster_free(*state);
    return 0;
}

static void jobs_are_found_until_they_are_released(void **state) {
    uint32_t tags[3];
    assert_false(cv_roster_knows(*state, id(0)));
    assert_ok(cv_roster_admit(*state, id(0), first, &tags[0]));
    assert_ok(cv_roster_admit(*state, id(1), second, &tags[1]));
    assert_fails(cv_roster_admit(*state, id(2), first, &tags[2]), CV_ERR_LIMIT, "limits.jobs");
    assert_ptr_equal(cv_roster_find(*state, id(1)), second);
    assert_ptr_equal(cv_roster_find_tag(*state, tags[0]), first);
    assert_null(cv_roster_find(*state, id(2)));
    cv_roster_release(*state, tags[0]);
    assert_null(cv_roster_find(*state, id(0)));
    assert_null(cv_roster_find_tag(*state, tags[0]));
    assert_ptr_equal(cv_roster_find_tag(*state, tags[1]), second);
}

static void a_reused_slot_has_a_new_tag_even_as_tags_wrap(void **state) {
    uint32_t old = 0, tag;
    for (uint32_t use = 0; use < UINT32_MAX / CV_MAX_JOBS + 10; use++) {
        assert_ok(cv_roster_admit(*state, id(use), first, &tag));
        if (tag == 0 || cv_roster_find_tag(*state, tag) != first || cv_roster_find_tag(*state, old))
            cv_test_fail("use %u has tag %u after %u", use, tag, old);
        cv_roster_release(*state, tag);
        old = tag;
    }
}

static void the_last_verdicts_are_told_once_to_each_peer(void **state) {
    cv_failure verdict = {2, {CV_ERR_LIMIT, "too large"}}, told;
    for (uint32_t number = 0; number <= CV_REMEMBERED_JOBS; number++)
        cv_roster_remember(*state, id(number), &verdict);
    assert_false(cv_roster_knows(*state, id(0)));
    assert_false(cv_roster_take_verdict(*state, id(0), 1, &told));
    assert_true(cv_roster_knows(*state, id(CV_REMEMBERED_JOBS)));
    assert_true(cv_roster_take_verdict(*state, id(1), 1, &told));
    assert_int_equal(told.party, 2);
    assert_fails(cv_error_raise(&told.error), CV_ERR_LIMIT, "too large");
    assert_false(cv_roster_take_verdict(*state, id(1), 1, &told));
    assert_true(cv_roster_take_verdict(*state, id(1), 2, &told));
}

#define ROSTER_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        ROSTER_TEST(jobs_are_found_until_they_are_released),
        ROSTER_TEST(a_reused_slot_has_a_new_tag_even_as_tags_wrap),
        ROSTER_TEST(the_last_verdicts_are_told_once_to_each_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
