/* A client that sends faster than a daemon's disk writes is made to wait.
 *
 * p0 is this program run again as a daemon. It takes the place of libc's writes, and holds up those
 * to sealed files until SIGUSR1 comes. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "crypto/random.h"
#include "daemon/daemon.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

/* ---- The daemon with a slow disk */

static const char stuck[] = "the disk is stuck\n";
static atomic_bool is_stuck;

static void free_disk(int number) {
    (void)number;
    is_stuck = false;
}

static void await_disk(int file) {
    char link[64], path[PATH_MAX] = "";
    if (!is_stuck)
        return;
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0 || strstr(path, "/sealed/") == NULL)
        return;
    syscall(SYS_write, STDERR_FILENO, stuck, strlen(stuck));
    while (is_stuck)
        usleep(1000);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
ssize_t write(int file, const void *data, size_t size) {
    await_disk(file);
    return syscall(SYS_write, file, data, size);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    await_disk(file);
    return syscall(SYS_writev, file, parts, count);
}

ssize_t pwrite64(int file, const void *data, size_t size, off64_t at) {
    await_disk(file);
    return syscall(SYS_pwrite64, file, data, size, at);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static cv_status serve(const char *path) {
    cv_config config;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = free_disk, .sa_flags = SA_RESTART}, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    CV_TRY(cv_crypto_init());
    CV_TRY(cv_config_load(path, &config));
    cv_log_configure(cv_party_name(&config, config.party), config.log_level);
    is_stuck = true;
    cv_status status = cv_daemon_serve(&config, -1);
    cv_config_free(&config);
    return status;
}

/* ---- The test */

/* A piece of twice the call's window, at 16 bytes a number. */
enum { COUNT = 2 * CV_CALL_WINDOW / 16, ROUND_TRIPS = 200 };

static void an_upload_pauses_while_the_disk_is_behind_and_then_arrives_whole(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_disconnect(rig);
    assert_int_equal(cv_trial_stop(&rig->trial, 0, SIGTERM), 0);
    cv_process_start(&rig->trial.daemons[0],
                     CV_WORDS("/proc/self/exe", cv_path_in(&rig->trial.folder, "p0.yaml").text));
    cv_rig_await_log(rig, 0, "linked to", 2);
    CV_EACH_PARTY(party) {
        cv_rig_await_links(rig, party);
    }

    cv_rig_job *put = cv_rig_put_new(rig, "x", COUNT);
    cv_rig_propose(put, 0);
    cv_rig_send_inputs(put, 0);
    cv_rig_await_log(rig, 0, stuck, 1);
    for (unsigned k = 0; k < ROUND_TRIPS; k++) { /* the connection's other calls go on */
        Covey__V1__DescribeResponse *response;
        assert_ok(cv_rig_describe(rig, 0, &response));
    }
    assert_false(put->calls[0].is_closed);
    assert_false(cv_call_is_writable(put->calls[0].call));

    cv_process_signal(&rig->trial.daemons[0], SIGUSR1);
    cv_rig_until(rig, put->calls[0].is_staged);
    cv_rig_submit(put);
    /* The put has each pair of parties compare the part that both should hold. */
    cv_rig_expect_state(put, CV_JOB(DONE));
    cv_rig_job_free(put);
}

int main(int count, char **words) {
    if (count == 2 && serve(words[1]) != CV_OK) {
        (void)fprintf(stderr, "%s\n", cv_message());
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(an_upload_pauses_while_the_disk_is_behind_and_then_arrives_whole),
    };
    return count == 2 ? EXIT_SUCCESS : cmocka_run_group_tests(tests, NULL, NULL);
}
