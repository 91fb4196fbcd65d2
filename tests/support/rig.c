#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "crypto/random.h"
#include "tests/support/test.h"

enum { TICK_MS = 5, PATIENCE_MS = 1000 * CV_PATIENCE_SECONDS };

static void on_tick(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

/* Runs the loop for a moment, and says whether a wait that began at `start` may go on. */
static bool turn(cv_rig *rig, time_t start) {
    uv_run(&rig->loop, UV_RUN_ONCE);
    return time(NULL) - start < CV_PATIENCE_SECONDS;
}

static void print_logs(cv_rig *rig) {
    CV_EACH_PARTY(party) {
        if (rig->trial.daemons[party].errors.file > 0)
            (void)fputs(cv_process_errors(&rig->trial.daemons[party]), stderr);
    }
}

void cv_rig_await(cv_rig *rig, const bool *flag) {
    for (time_t start = time(NULL); !*flag;) {
        if (!turn(rig, start)) {
            print_logs(rig);
            cv_test_fail("what the test waits for did not come");
        }
    }
}

void cv_rig_pause(cv_rig *rig, unsigned milliseconds) {
    for (uint64_t end = uv_hrtime() + milliseconds * 1000000ull; uv_hrtime() < end;)
        uv_run(&rig->loop, UV_RUN_ONCE);
}

void cv_rig_await_log(cv_rig *rig, unsigned party, const char *text, unsigned times) {
    for (time_t start = time(NULL); turn(rig, start);) {
        const char *at = cv_process_errors(&rig->trial.daemons[party]);
        unsigned count = 0;
        for (; (at = strstr(at, text)) != NULL; at++)
            count++;
        if (count >= times)
            return;
    }
    print_logs(rig);
    cv_test_fail("p%u never logged \"%s\"", party, text);
}

static void disconnect(cv_rig *rig) {
    CV_EACH_PARTY(party) {
        cv_channel_close(rig->channels[party]);
    }
    uv_timer_stop(&rig->tick);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    cv_tls_free(rig->tls);
}

void cv_rig_become(cv_rig *rig, const char *identity_file) {
    disconnect(rig);
    cv_identity identity;
    assert_ok(cv_identity_load(identity_file, &identity));
    assert_ok(cv_tls_new(&rig->loop, &rig->cluster, &identity, &rig->tls));
    cv_identity_free(&identity);
    CV_EACH_PARTY(party) {
        assert_ok(cv_channel_new(rig->tls, party, 1000, &rig->channels[party]));
    }
    uv_timer_start(&rig->tick, on_tick, TICK_MS, TICK_MS);
}

int cv_rig_setup(void **state) {
    cv_rig *rig = *state = calloc(1, sizeof *rig);
    assert_non_null(rig);
    (void)signal(SIGPIPE, SIG_IGN);
    assert_ok(cv_crypto_init());
    cv_trial_init(&rig->trial);
    assert_ok(cv_cluster_load(rig->trial.cluster_file.text, &rig->cluster));
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    uv_timer_init(&rig->loop, &rig->tick);
    cv_rig_become(rig, rig->trial.identity_file.text);
    return 0;
}

int cv_rig_teardown(void **state) {
    cv_rig *rig = *state;
    uv_close((uv_handle_t *)&rig->tick, NULL);
    disconnect(rig);
    cv_trial_free(&rig->trial);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    cv_cluster_free(&rig->cluster);
    free(rig);
    return 0;
}

void cv_rig_configure(cv_rig *rig, unsigned party, const char *lines) {
    char name[32];
    (void)snprintf(name, sizeof name, "p%u.yaml", party);
    FILE *file = fopen(cv_path_in(&rig->trial.folder, name).text, "a");
    assert_non_null(file);
    assert_true(fprintf(file, "%s\n", lines) > 0);
    assert_int_equal(fclose(file), 0);
}

typedef struct description {
    Covey__V1__DescribeResponse *response;
    cv_error verdict;
    bool is_closed;
} description;

static void on_description(void *context, const uint8_t *data, size_t size) {
    description *got = context;
    got->response = covey__v1__describe_response__unpack(NULL, size, data);
    assert_non_null(got->response);
}

static void on_described(void *context, cv_status status, const char *text) {
    description *got = context;
    cv_error_keep(&got->verdict, CV_FAIL(status, "%s", text));
    got->is_closed = true;
}

cv_status cv_rig_describe(cv_rig *rig, unsigned party, Covey__V1__DescribeResponse **out) {
    description got = {0};
    cv_call *call;
    assert_ok(cv_channel_call(rig->channels[party], "/covey.v1.Daemon/Describe", PATIENCE_MS,
                              &(cv_call_events){.message = on_description, .closed = on_described},
                              &got, &call));
    assert_ok(cv_call_send(call, "", 0));
    cv_call_half_close(call);
    cv_rig_await(rig, &got.is_closed);
    *out = got.response;
    return cv_error_raise(&got.verdict);
}

static bool is_linked(cv_rig *rig, unsigned party) {
    Covey__V1__DescribeResponse *response;
    if (cv_rig_describe(rig, party, &response) != CV_OK)
        return false;
    bool has_both = response->peers[0]->linked && response->peers[1]->linked;
    covey__v1__describe_response__free_unpacked(response, NULL);
    return has_both;
}

void cv_rig_await_links(cv_rig *rig, unsigned party) {
    for (time_t start = time(NULL); !is_linked(rig, party); cv_rig_pause(rig, TICK_MS)) {
        if (!turn(rig, start)) {
            print_logs(rig);
            cv_test_fail("the links of p%u did not come up", party);
        }
    }
}

void cv_rig_stop(cv_rig *rig, int signal_number) {
    cv_rig_become(rig, rig->trial.identity_file.text);
    CV_EACH_PARTY(party) {
        assert_int_equal(cv_trial_stop(&rig->trial, party, signal_number), 0);
        assert_null(strstr(cv_process_errors(&rig->trial.daemons[party]), " error: "));
    }
}

void cv_rig_start(cv_rig *rig) {
    cv_trial_start_all(&rig->trial);
    CV_EACH_PARTY(party) {
        cv_rig_await_links(rig, party);
    }
}
