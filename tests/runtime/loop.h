/* An event loop with a scheduler, for one test. */
#ifndef CV_TESTS_RUNTIME_LOOP_H
#define CV_TESTS_RUNTIME_LOOP_H

#include "runtime/fiber.h"
#include "tests/support/test.h"

typedef struct test_loop {
    uv_loop_t loop;
    cv_scheduler *scheduler;
} test_loop;

static inline void open_loop(test_loop *test, unsigned workers) {
    assert_int_equal(uv_loop_init(&test->loop), 0);
    assert_ok(cv_scheduler_new(&test->loop, workers, &test->scheduler));
}

static inline void run_loop(test_loop *test) {
    assert_int_equal(uv_run(&test->loop, UV_RUN_DEFAULT), 0);
}

/* Runs the loop to its end, and checks that the scheduler leaves no handle behind. */
static inline void finish_loop(test_loop *test) {
    run_loop(test);
    cv_scheduler_close(test->scheduler);
    run_loop(test);
    assert_int_equal(uv_loop_close(&test->loop), 0);
}

static inline void run_in_fiber(unsigned workers, void (*body)(void *), void *argument) {
    test_loop test;
    open_loop(&test, workers);
    assert_ok(cv_fiber_spawn(test.scheduler, body, argument));
    finish_loop(&test);
}

#endif
