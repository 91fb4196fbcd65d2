#include <signal.h>
#include <stdatomic.h>

#include "runtime/parallel.h"
#include "tests/runtime/loop.h"

enum { MOST_ITEMS = 1000 };

typedef struct coverage {
    size_t count, grain;
    uint8_t visits[MOST_ITEMS];
    atomic_bool has_bad_range;
    atomic_size_t ranges_on_loop_thread;
} coverage;

static pthread_t loop_thread;

static void visit(void *argument, size_t begin, size_t end) {
    coverage *seen = argument;
    if (begin % seen->grain != 0 || begin >= end || end - begin > seen->grain || end > seen->count)
        seen->has_bad_range = true;
    seen->ranges_on_loop_thread += pthread_equal(pthread_self(), loop_thread) != 0;
    for (size_t i = begin; i < end; i++)
        seen->visits[i]++;
}

static void cover(void *argument) {
    coverage *seen = argument;
    cv_parallel_for(seen->count, seen->grain, visit, seen);
}

static void assert_covered(const coverage *seen, bool has_workers) {
    assert_false(seen->has_bad_range);
    for (size_t i = 0; i < MOST_ITEMS; i++)
        assert_int_equal(seen->visits[i], i < seen->count);
    size_t ranges = seen->count / seen->grain + (seen->count % seen->grain != 0);
    assert_int_equal(seen->ranges_on_loop_thread, has_workers && ranges > 1 ? 0 : ranges);
}

static void many_fibers_cover_their_ranges_once(void **state) {
    (void)state;
    for (unsigned workers = 0; workers < 4; workers++) {
        coverage seen[40] = {{.count = 0, .grain = 5},
                             {.count = 7, .grain = 7},
                             {.count = 8, .grain = 7},
                             {.count = 9, .grain = SIZE_MAX}};
        test_loop test;
        open_loop(&test, workers);
        for (size_t i = 0; i < CV_COUNT(seen); i++) {
            if (seen[i].grain == 0) {
                seen[i].count = cv_test_random() % MOST_ITEMS;
                seen[i].grain = cv_test_random() % 50 + 1;
            }
            assert_ok(cv_fiber_spawn(test.scheduler, cover, &seen[i]));
        }
        finish_loop(&test);
        for (size_t i = 0; i < CV_COUNT(seen); i++)
            assert_covered(&seen[i], workers > 0);
    }
}

static void outside_a_fiber_the_caller_does_the_work(void **state) {
    (void)state;
    coverage seen = {.count = 100, .grain = 7};
    cover(&seen);
    assert_covered(&seen, false);
}

typedef struct contest {
    uv_sem_t are_both_queued;
    cv_fiber *first_fiber;
    size_t long_ranges, long_ranges_before_short_ended;
    bool has_long_returned;
} contest;

static void long_range(void *argument, size_t begin, size_t end) {
    contest *race = argument;
    if (begin == 0)
        uv_sem_wait(&race->are_both_queued);
    race->long_ranges += end - begin;
}

static void short_range(void *argument, size_t begin, size_t end) {
    (void)begin, (void)end;
    contest *race = argument;
    race->long_ranges_before_short_ended = race->long_ranges;
}

static void run_long(void *argument) {
    contest *race = argument;
    race->first_fiber = cv_fiber_self();
    cv_parallel_for(1000, 1, long_range, race);
    race->has_long_returned = true;
}

static void run_short(void *race) {
    cv_parallel_for(3, 1, short_range, race);
}

static void open_the_gate(void *argument) {
    contest *race = argument;
    assert_false(race->has_long_returned);
    uv_sem_post(&race->are_both_queued);
}

static void wake_too_early(void *argument) {
    contest *race = argument;
    cv_fiber_wake(race->first_fiber);
    assert_ok(cv_fiber_spawn(cv_fiber_scheduler(cv_fiber_self()), open_the_gate, race));
}

static void a_short_task_does_not_wait_for_a_long_one(void **state) {
    (void)state;
    contest race = {0};
    test_loop test;
    uv_sem_init(&race.are_both_queued, 0);
    open_loop(&test, 1);
    assert_ok(cv_fiber_spawn(test.scheduler, run_long, &race));
    assert_ok(cv_fiber_spawn(test.scheduler, run_short, &race));
    assert_ok(cv_fiber_spawn(test.scheduler, wake_too_early, &race));
    finish_loop(&test);
    uv_sem_destroy(&race.are_both_queued);
    assert_int_equal(race.long_ranges, 1000);
    assert_in_range(race.long_ranges_before_short_ended, 1, 4);
}

static cv_status fail_with_place(void *unused) {
    (void)unused;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return CV_FAIL(CV_ERR_RANGE, "%s thread, SIGTERM %s",
                   pthread_equal(pthread_self(), loop_thread) ? "loop" : "worker",
                   sigismember(&blocked, SIGTERM) ? "blocked" : "open");
}

static cv_status set_flag(void *flag) {
    *(bool *)flag = true;
    return CV_OK;
}

static void offload_both(void *flag) {
    assert_fails(cv_offload(fail_with_place, NULL), CV_ERR_RANGE, "worker thread, SIGTERM blocked");
    assert_ok(cv_offload(set_flag, flag));
}

static void offloaded_work_brings_its_message_back(void **state) {
    (void)state;
    bool has_run = false;
    run_in_fiber(2, offload_both, &has_run);
    assert_true(has_run);
    assert_fails(cv_offload(fail_with_place, NULL), CV_ERR_RANGE, "loop thread, SIGTERM open");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_fibers_cover_their_ranges_once),
        cmocka_unit_test(outside_a_fiber_the_caller_does_the_work),
        cmocka_unit_test(a_short_task_does_not_wait_for_a_long_one),
        cmocka_unit_test(offloaded_work_brings_its_message_back),
    };
    loop_thread = pthread_self();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
