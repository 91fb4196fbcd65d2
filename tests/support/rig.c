#include "tests/support/rig.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "crypto/random.h"
#include "daemon/store/sqlite.h"
#include "tests/support/test.h"

enum { TICK_MS = 5 };

static void on_tick(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

void cv_rig_turn(cv_rig *rig, time_t start, const char *awaited) {
    uv_run(&rig->loop, UV_RUN_ONCE);
    if (time(NULL) - start < CV_PATIENCE_SECONDS)
        return;
    CV_EACH_PARTY(party) {
        if (rig->trial.daemons[party].errors.file > 0)
            (void)fputs(cv_process_errors(&rig->trial.daemons[party]), stderr);
    }
    cv_test_fail("gave up waiting for %s", awaited);
}

unsigned cv_rig_logged(cv_rig *rig, unsigned party, const char *text) {
    const char *at = cv_process_errors(&rig->trial.daemons[party]);
    unsigned count = 0;
    for (; (at = strstr(at, text)) != NULL; at++)
        count++;
    return count;
}

void cv_rig_await_log(cv_rig *rig, unsigned party, const char *text, unsigned times) {
    for (time_t start = time(NULL); cv_rig_logged(rig, party, text) < times;)
        cv_rig_turn(rig, start, text);
}

/* ---- Clients */

void cv_rig_disconnect(cv_rig *rig) {
    while (!LIST_EMPTY(&rig->calls))
        cv_rig_forget(LIST_FIRST(&rig->calls));
    for (size_t i = 0; i < CV_COUNT(rig->clients); i++) {
        CV_EACH_PARTY(party) {
            cv_channel_close(rig->clients[i].channels[party]);
            rig->clients[i].channels[party] = NULL;
        }
    }
}

void cv_rig_become(cv_rig *rig, const char *name) {
    cv_rig_client *client = rig->clients;
    while (client->tls != NULL && strcmp(client->name, name) != 0)
        assert_true(++client < rig->clients + CV_COUNT(rig->clients));
    rig->client = client;
    if (client->tls != NULL)
        return;
    char file[CV_NAME_SIZE + sizeof ".pem"];
    (void)snprintf(client->name, sizeof client->name, "%s", name);
    (void)snprintf(file, sizeof file, "%s.pem", name);
    assert_ok(cv_identity_load(cv_path_in(&rig->trial.folder, file).text, &client->identity));
    assert_ok(cv_tls_new(&rig->loop, &rig->cluster, &client->identity, &client->tls));
}

/* ---- Configs */

static cv_path path_of(const cv_rig *rig, unsigned party, const char *ending) {
    char name[64];
    (void)snprintf(name, sizeof name, "p%u.%s", party, ending);
    return cv_path_in(&rig->trial.folder, name);
}

static void write_config(cv_rig *rig, unsigned party) {
    const unsigned *seconds = rig->timeouts[party];
    FILE *file = fopen(path_of(rig, party, "yaml").text, "w");
    assert_non_null(file);
    assert_true(
        fprintf(file, "%stimeouts: {link: %u, request: %u, idle: %u, results: %u, drain: %u}\n",
                (const char *)rig->configs[party].data, seconds[CV_LINK], seconds[CV_REQUEST],
                seconds[CV_IDLE], seconds[CV_RESULTS], seconds[CV_DRAIN]) > 0);
    assert_int_equal(fclose(file), 0);
}

void cv_rig_configure(cv_rig *rig, unsigned party, const char *lines) {
    assert_ok(cv_bytes_printf(&rig->configs[party], "%s\n", lines));
    write_config(rig, party);
}

void cv_rig_set_timeout(cv_rig *rig, unsigned party, cv_rig_timeout timeout, unsigned seconds) {
    rig->timeouts[party][timeout] = seconds;
    write_config(rig, party);
}

int cv_rig_setup(void **state) {
    cv_rig *rig = *state = calloc(1, sizeof *rig);
    assert_non_null(rig);
    (void)signal(SIGPIPE, SIG_IGN);
    assert_ok(cv_crypto_init());
    cv_trial_init(&rig->trial);
    assert_ok(cv_cluster_load(rig->trial.cluster_file.text, &rig->cluster));
    CV_EACH_PARTY(party) {
        assert_ok(cv_file_read(path_of(rig, party, "yaml").text, 1 << 20, &rig->configs[party]));
        for (cv_rig_timeout timeout = CV_LINK; timeout < CV_DRAIN; timeout++)
            rig->timeouts[party][timeout] = CV_NEVER;
        write_config(rig, party);
    }
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    uv_timer_init(&rig->loop, &rig->tick);
    uv_timer_start(&rig->tick, on_tick, TICK_MS, TICK_MS);
    cv_rig_become(rig, "analyst");
    return 0;
}

int cv_rig_teardown(void **state) {
    cv_rig *rig = *state;
    uv_close((uv_handle_t *)&rig->tick, NULL);
    cv_rig_disconnect(rig);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < CV_COUNT(rig->clients); i++) {
        cv_tls_free(rig->clients[i].tls);
        cv_identity_free(&rig->clients[i].identity);
    }
    cv_trial_free(&rig->trial);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    cv_cluster_free(&rig->cluster);
    CV_EACH_PARTY(party) {
        cv_bytes_free(&rig->configs[party]);
    }
    cv_arena_free(&rig->arena);
    free(rig);
    return 0;
}

/* ---- Daemons */

static bool is_in_step(cv_rig *rig, unsigned party) {
    Covey__V1__DescribeResponse *response;
    return cv_rig_describe(rig, party, &response) == CV_OK && response->peers[0]->linked &&
           response->peers[1]->linked && response->ledger->id.len > 0 &&
           response->ledger->trouble[0] == 0;
}

void cv_rig_await_links(cv_rig *rig, unsigned party) {
    for (time_t start = time(NULL); !is_in_step(rig, party); usleep(TICK_MS * 1000))
        cv_rig_turn(rig, start, "a party's links");
}

static void await_all(cv_rig *rig) {
    CV_EACH_PARTY(party) {
        cv_rig_await_links(rig, party);
    }
}

void cv_rig_start(cv_rig *rig) {
    cv_trial_start_all(&rig->trial);
    await_all(rig);
}

static void stop_party(cv_rig *rig, unsigned party, int signal_number) {
    cv_rig_disconnect(rig);
    uv_run(&rig->loop, UV_RUN_ONCE);
    assert_int_equal(cv_trial_stop(&rig->trial, party, signal_number), 0);
}

void cv_rig_stop(cv_rig *rig, int signal_number) {
    CV_EACH_PARTY(party) {
        stop_party(rig, party, signal_number);
        assert_int_equal(cv_rig_logged(rig, party, " error: "), 0);
    }
}

void cv_rig_restart(cv_rig *rig, unsigned party) {
    stop_party(rig, party, SIGTERM);
    cv_trial_start(&rig->trial, party);
    cv_rig_await_links(rig, party);
    await_all(rig);
}

static void change_last_bit(int folder, const char *name) {
    int file = openat(folder, name, O_RDWR | O_CLOEXEC);
    assert_true(file >= 0);
    off_t last = lseek(file, 0, SEEK_END) - 1;
    uint8_t byte = 0;
    assert_int_equal(pread(file, &byte, 1, last), 1);
    byte ^= 1;
    assert_int_equal(pwrite(file, &byte, 1, last), 1);
    close(file);
}

static unsigned count_slips(cv_rig *rig, unsigned party, bool damages) {
    cv_sqlite catalogue;
    uint64_t count;
    assert_ok(cv_sqlite_open(&catalogue, path_of(rig, party, "data").text,
                             damages ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY));
    assert_ok(cv_sqlite_ask(&catalogue, CV_PLAIN_SQL("SELECT count(slip) FROM holdings"),
                            (cv_sql_answer){.number = &count}));
    if (damages)
        assert_ok(cv_sqlite_script(&catalogue, "UPDATE holdings SET slip = CAST(substr(slip, 1,"
                                               " length(slip) - 8) || zeroblob(8) AS BLOB)"));
    cv_sqlite_close(&catalogue);
    return (unsigned)count;
}

unsigned cv_rig_sealed_files(cv_rig *rig, unsigned party, bool damages) {
    DIR *folder = opendir(path_of(rig, party, "data/sealed").text);
    if (folder == NULL)
        cv_test_fail("p%u has no folder of sealed files", party);
    unsigned count = count_slips(rig, party, damages);
    for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        count++;
        if (damages)
            change_last_bit(dirfd(folder), entry->d_name);
    }
    closedir(folder);
    return count;
}
