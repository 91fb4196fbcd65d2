#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/stack.h"
#include "tests/runtime/loop.h"

static test_loop test;
static char trace[64];
static cv_fiber *parked[3];
static size_t parked_count;
static bool has_timer_fired;

static int set_up(void **state) {
    (void)state;
    memset(trace, 0, sizeof trace);
    parked_count = 0;
    has_timer_fired = false;
    open_loop(&test, 0);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    finish_loop(&test);
    return 0;
}

static void note(void *letter) {
    trace[strlen(trace)] = *(const char *)letter;
}

static void spawn(void (*body)(void *), void *argument) {
    assert_ok(cv_fiber_spawn(test.scheduler, body, argument));
}

static void note_and_spawn(void *letters) {
    assert_ptr_equal(cv_fiber_scheduler(cv_fiber_self()), test.scheduler);
    spawn(note, (char *)letters + 1);
    note(letters);
}

static void fibers_run_in_the_order_they_became_runnable(void **state) {
    (void)state;
    spawn(note_and_spawn, "ac");
    spawn(note_and_spawn, "bd");
    assert_string_equal(trace, "");
    run_loop(&test);
    assert_string_equal(trace, "abcd");
    assert_null(cv_fiber_self());
}

static void park_once(void *unused) {
    (void)unused;
    parked[parked_count++] = cv_fiber_self();
    cv_fiber_park();
}

static void park_twice(void *letter) {
    cv_fiber_wake(cv_fiber_self());
    park_once(NULL);
    note(letter);
    cv_fiber_park();
    note(letter);
}

static void only_a_parked_fiber_is_woken(void **state) {
    (void)state;
    spawn(park_twice, "a");
    run_loop(&test);
    assert_string_equal(trace, "");
    cv_fiber_wake(parked[0]);
    cv_fiber_wake(parked[0]);
    run_loop(&test);
    assert_string_equal(trace, "a");
    cv_fiber_wake(parked[0]);
    run_loop(&test);
    assert_string_equal(trace, "aa");
}

/* Holds enough live values across `step` to fill the registers that a switch must keep. */
static double churn(uint64_t seed, void (*step)(void)) {
    uint64_t a = seed, b = seed + 1, c = seed + 2, d = seed + 3, e = seed + 4, f = seed + 5;
    double x = (double)(seed % 100), y = 1;
    for (int round = 0; round < 50; round++) {
        a += b * 3, b ^= c + 1, c += d >> 1, d ^= e * 5, e += f, f ^= a;
        x = x / 2 + y, y += (double)(a % 7);
        step();
    }
    return x + y + (double)((a ^ b ^ c ^ d ^ e ^ f) >> 16);
}

static void churn_and_park(void *value) {
    parked[parked_count++] = cv_fiber_self();
    *(double *)value = churn((uint64_t)(*(double *)value), cv_fiber_park);
}

static void a_switch_keeps_local_values(void **state) {
    (void)state;
    double values[] = {11, 222, 3333};
    for (size_t i = 0; i < CV_COUNT(values); i++)
        spawn(churn_and_park, &values[i]);
    run_loop(&test);
    for (int round = 0; round < 50; round++) {
        for (size_t i = 0; i < parked_count; i++)
            cv_fiber_wake(parked[i]);
        run_loop(&test);
    }
    assert_true(values[0] == churn(11, cv_fiber_pause));
    assert_true(values[1] == churn(222, cv_fiber_pause));
    assert_true(values[2] == churn(3333, cv_fiber_pause));
}

static void note_flush(cv_deferred *self) {
    (void)self;
    assert_null(cv_fiber_self());
    note("F");
}

static void note_other(cv_deferred *self) {
    (void)self;
    note("O");
}

static void note_and_defer(void *deferred) {
    cv_scheduler_defer(test.scheduler, deferred);
    note("s");
}

static void deferred_work_runs_once_after_the_fibers(void **state) {
    (void)state;
    cv_deferred flush = {.run = note_flush};
    for (int i = 0; i < 3; i++)
        spawn(note_and_defer, &flush);
    run_loop(&test);
    assert_string_equal(trace, "sssF");
}

static void deferred_work_can_be_withdrawn(void **state) {
    (void)state;
    for (size_t kept = 0; kept < 3; kept++) {
        cv_deferred queue[] = {{.run = note_other}, {.run = note_other}, {.run = note_other}};
        cv_deferred last = {.run = note_flush};
        for (size_t i = 0; i < 3; i++)
            cv_scheduler_defer(test.scheduler, &queue[i]);
        cv_scheduler_undefer(test.scheduler, &queue[(kept + 1) % 3]);
        cv_scheduler_undefer(test.scheduler, &queue[(kept + 2) % 3]);
        cv_scheduler_undefer(test.scheduler, &last);
        cv_scheduler_defer(test.scheduler, &last);
        run_loop(&test);
    }
    assert_string_equal(trace, "OFOFOF");
}

static void fire(uv_timer_t *timer) {
    has_timer_fired = true;
    uv_close((uv_handle_t *)timer, NULL);
}

static uv_timer_t *start_timer(uint64_t milliseconds) {
    static uv_timer_t timer;
    has_timer_fired = false;
    uv_timer_init(&test.loop, &timer);
    uv_update_time(&test.loop);
    uv_timer_start(&timer, fire, milliseconds, 0);
    return &timer;
}

static void close_handle(void *handle) {
    uv_close(handle, NULL);
}

static void *handle_to_close;

static void spawn_closer(cv_deferred *self) {
    (void)self;
    spawn(close_handle, handle_to_close);
}

static void defer_and_stop(uv_prepare_t *prepare) {
    cv_scheduler_defer(test.scheduler, prepare->data);
    uv_prepare_stop(prepare);
}

/* A prepare callback is the last thing that runs before the loop blocks. */
static void work_queued_at_the_last_moment_is_not_slept_on(void **state) {
    (void)state;
    cv_deferred deferred = {.run = spawn_closer};
    uv_prepare_t prepare = {.data = &deferred};
    handle_to_close = start_timer(30000);
    uv_prepare_init(&test.loop, &prepare);
    uv_prepare_start(&prepare, defer_and_stop);
    run_loop(&test);
    close_handle(&prepare);
    run_loop(&test);
    assert_false(has_timer_fired);
}

static void respawn(void *unused) {
    if (!has_timer_fired)
        spawn(respawn, unused);
}

static void spin(void *unused) {
    (void)unused;
    while (!has_timer_fired)
        cv_fiber_pause();
}

static void requeue(cv_deferred *self) {
    if (!has_timer_fired)
        cv_scheduler_defer(test.scheduler, self);
}

static void endless_work_starves_neither_the_loop_nor_the_deferred(void **state) {
    (void)state;
    void (*const bodies[])(void *) = {respawn, spin};
    for (size_t i = 0; i < CV_COUNT(bodies); i++) {
        cv_deferred deferred = {.run = requeue};
        start_timer(10);
        spawn(bodies[i], NULL);
        cv_scheduler_defer(test.scheduler, &deferred);
        run_loop(&test);
        assert_true(has_timer_fired);
    }
}

static void spawn_on(void *scheduler) {
    assert_ok(cv_fiber_spawn(scheduler, note, "b"));
}

static void schedulers_can_share_a_loop(void **state) {
    (void)state;
    cv_scheduler *other;
    assert_ok(cv_scheduler_new(&test.loop, 1, &other));
    spawn(spawn_on, other);
    run_loop(&test);
    assert_string_equal(trace, "b");
    cv_scheduler_close(other);
}

static void the_number_of_fibers_is_bounded(void **state) {
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* its own mappings for so many stacks pass the kernel's limit */
#endif
    for (size_t i = 0; i < CV_MAX_STACKS; i++)
        spawn(note, "");
    assert_fails(cv_fiber_spawn(test.scheduler, note, "x"), CV_ERR_LIMIT, "--concurrency");
    run_loop(&test);
    spawn(note, "a");
    run_loop(&test);
    assert_string_equal(trace, "a");
}

static void stacks_are_reused_and_guarded(void **state) {
    (void)state;
    static cv_stack_pool pool;
    void *first, *again;
    assert_ok(cv_stack_take(&pool, &first));
    memset(first, 1, CV_STACK_SIZE);
    cv_stack_give_back(&pool, first);
    assert_ok(cv_stack_take(&pool, &again));
    assert_ptr_equal(again, first);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        ((volatile uint8_t *)first)[-1] = 1;
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    cv_stack_give_back(&pool, first);
    cv_stack_pool_empty(&pool);
}

#define ON_A_LOOP(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_LOOP(fibers_run_in_the_order_they_became_runnable),
        ON_A_LOOP(only_a_parked_fiber_is_woken),
        ON_A_LOOP(a_switch_keeps_local_values),
        ON_A_LOOP(deferred_work_runs_once_after_the_fibers),
        ON_A_LOOP(deferred_work_can_be_withdrawn),
        ON_A_LOOP(work_queued_at_the_last_moment_is_not_slept_on),
        ON_A_LOOP(endless_work_starves_neither_the_loop_nor_the_deferred),
        ON_A_LOOP(schedulers_can_share_a_loop),
        ON_A_LOOP(the_number_of_fibers_is_bounded),
        cmocka_unit_test(stacks_are_reused_and_guarded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
