#include "tests/support/plant.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "crypto/random.h"
#include "grpc/health/v1/health.pb-c.h"
#include "proto/message.h"

static const char square_text[] = "func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {\n"
                                  "  %0 = stablehlo.multiply %x, %x : tensor<1xi32>\n"
                                  "  return %0 : tensor<1xi32>\n"
                                  "}\n";

static const char endless_text[] = "func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {\n"
                                   "  %0 = stablehlo.while(%z = %x) : tensor<1xi32>\n"
                                   "  cond {\n"
                                   "    %yes = stablehlo.constant dense<true> : tensor<i1>\n"
                                   "    stablehlo.return %yes : tensor<i1>\n"
                                   "  } do {\n"
                                   "    %square = stablehlo.multiply %z, %z : tensor<1xi32>\n"
                                   "    stablehlo.return %square : tensor<1xi32>\n"
                                   "  }\n"
                                   "  return %0 : tensor<1xi32>\n"
                                   "}\n";

static bool keep_waiting(time_t start) {
    usleep(2000);
    return time(NULL) - start < CV_PATIENCE_SECONDS;
}

int cv_plant_set_up(void **state) {
    cv_plant *plant = *state = calloc(1, sizeof *plant);
    assert_non_null(plant);
    assert_ok(cv_crypto_init());
    cv_trial_init(&plant->trial);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        char line[sizeof(cv_address) + 16];
        assert_ok(cv_address_reserve(&plant->metrics[party], &plant->reservations[party]));
        (void)snprintf(line, sizeof line, "metrics: %s\n", plant->metrics[party].text);
        cv_plant_edit(plant, party, NULL, line);
    }
    const cv_path *folder = &plant->trial.folder;
    plant->three = cv_vector_file(folder, "three.npy", COVEY_INT32, 1, (int32_t[]){3});
    plant->square = cv_folder_write(folder, "square.mlir", square_text);
    plant->endless = cv_folder_write(folder, "endless.mlir", endless_text);
    return 0;
}

int cv_plant_tear_down(void **state) {
    cv_plant *plant = *state;
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        if (plant->trial.daemons[party].pid != 0)
            assert_int_equal(cv_trial_stop(&plant->trial, party, SIGINT), 0);
        close(plant->reservations[party]);
    }
    cv_trial_free(&plant->trial);
    cv_process_free(&plant->command);
    cv_bytes_free(&plant->answer);
    free(plant);
    return 0;
}

cv_path cv_plant_config(const cv_plant *plant, unsigned party) {
    char name[32];
    (void)snprintf(name, sizeof name, "p%u.yaml", party);
    return cv_path_in(&plant->trial.folder, name);
}

void cv_plant_edit(const cv_plant *plant, unsigned party, const char *old, const char *text) {
    cv_path path = cv_plant_config(plant, party);
    cv_bytes before = {0}, after = {0};
    assert_ok(cv_file_read(path.text, 1 << 16, &before));
    const char *start = (const char *)before.data;
    const char *at = old != NULL ? strstr(start, old) : start + before.size;
    if (at == NULL)
        cv_test_fail("%s lacks \"%s\"", path.text, old);
    assert_ok(cv_bytes_printf(&after, "%.*s%s%s", (int)(at - start), start, text,
                              at + (old != NULL ? strlen(old) : 0)));
    assert_ok(cv_file_write(path.text, after.data, after.size, 0600));
    cv_bytes_free(&before);
    cv_bytes_free(&after);
}

void cv_plant_start(cv_plant *plant) {
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        if (plant->trial.daemons[party].pid == 0)
            cv_process_start(&plant->trial.daemons[party],
                             CV_WORDS(CV_COVEYD, "--config", cv_plant_config(plant, party).text));
    time_t start = time(NULL);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        while (strstr(cv_plant_get(plant, party, "/healthz"), " 200 OK") == NULL)
            if (!keep_waiting(start))
                cv_test_fail("p%u is not serving:\n%s", party,
                             cv_process_errors(&plant->trial.daemons[party]));
}

static cv_path identity_of(const cv_plant *plant, const char *client) {
    char name[CV_NAME_SIZE + 8];
    (void)snprintf(name, sizeof name, "%s.pem", client);
    return cv_path_in(&plant->trial.folder, name);
}

void cv_plant_launch(cv_plant *plant, cv_process *process, const char *client,
                     const char *const *words) {
    cv_path identity = identity_of(plant, client);
    const char *all[32] = {CV_COVEY,     words[0],     "--cluster", plant->trial.cluster_file.text,
                           "--identity", identity.text};
    for (size_t i = 1; words[i] != NULL; i++) {
        assert_true(i + 6 < CV_COUNT(all));
        all[i + 5] = words[i];
    }
    cv_process_start(process, all);
}

int cv_plant_covey(cv_plant *plant, const char *client, const char *const *words) {
    cv_plant_launch(plant, &plant->command, client, words);
    return cv_process_wait(&plant->command);
}

void cv_plant_expect(cv_plant *plant, const char *client, int status, const char *part,
                     const char *const *words) {
    if (cv_plant_covey(plant, client, words) != status)
        cv_test_fail("covey %s ended with %d:\n%s", words[0], plant->command.status,
                     cv_process_errors(&plant->command));
    const char *said =
        status == 0 ? cv_process_output(&plant->command) : cv_process_errors(&plant->command);
    assert_contains(said, part);
}

cv_job_name cv_plant_ask_for(cv_plant *plant, const char *client, const char *const *words) {
    cv_job_name name;
    cv_plant_expect(plant, client, 0, "\n", words);
    assert_int_equal(sscanf(cv_process_output(&plant->command), "%63s", name.text), 1);
    return name;
}

cv_job_name cv_plant_submit(cv_plant *plant, const cv_path *program) {
    return cv_plant_ask_for(plant, "analyst", CV_WORDS("submit", program->text, plant->three.text));
}

int cv_plant_connect(const cv_plant *plant, unsigned party) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(plant->metrics[party].port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = CV_PATIENCE_SECONDS};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        cv_test_fail("cannot make a socket");
    assert_int_equal(setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience),
                     0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    close(connection);
    return -1;
}

const char *cv_plant_ask(cv_plant *plant, unsigned party, const char *request) {
    cv_bytes_free(&plant->answer);
    int connection = cv_plant_connect(plant, party);
    if (connection < 0)
        return "";
    char piece[4096];
    ssize_t size = send(connection, request, strlen(request), MSG_NOSIGNAL);
    while (size > 0 && (size = read(connection, piece, sizeof piece)) > 0)
        assert_ok(cv_bytes_append(&plant->answer, piece, (size_t)size));
    close(connection);
    return plant->answer.size > 0 ? (const char *)plant->answer.data : "";
}

const char *cv_plant_get(cv_plant *plant, unsigned party, const char *path) {
    char request[256];
    (void)snprintf(request, sizeof request, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path);
    return cv_plant_ask(plant, party, request);
}

double cv_plant_metric(cv_plant *plant, unsigned party, const char *sample) {
    char start[128];
    (void)snprintf(start, sizeof start, "\n%s ", sample);
    const char *page = cv_plant_get(plant, party, "/metrics"), *line = strstr(page, start);
    if (line == NULL)
        cv_test_fail("p%u has no %s:\n%s", party, sample, page);
    return strtod(line + strlen(start), NULL);
}

void cv_plant_await_metric(cv_plant *plant, unsigned party, const char *sample, double value) {
    for (time_t start = time(NULL); cv_plant_metric(plant, party, sample) != value;)
        if (!keep_waiting(start))
            cv_test_fail("%s at p%u is %g, and not %g", sample, party,
                         cv_plant_metric(plant, party, sample), value);
}

static void on_verdict(void *context, const uint8_t *data, size_t size) {
    cv_arena arena = {0};
    Grpc__Health__V1__HealthCheckResponse *response;
    assert_ok(cv_message_unpack(&grpc__health__v1__health_check_response__descriptor, data, size,
                                &arena, &response));
    ((cv_inquirer *)context)->verdict = (int)response->status;
    cv_arena_free(&arena);
}

static void on_over(void *context, cv_status status, const char *text) {
    cv_inquirer *self = context;
    self->is_over = true;
    cv_error_keep(&self->end, CV_FAIL(status, "%s", text));
}

void cv_inquirer_open(cv_inquirer *self, const cv_plant *plant, const char *client, unsigned party,
                      const char *method, const char *service) {
    Grpc__Health__V1__HealthCheckRequest request = GRPC__HEALTH__V1__HEALTH_CHECK_REQUEST__INIT;
    char path[64];
    cv_call *call;
    uint8_t *room;
    *self = (cv_inquirer){0};
    request.service = (char *)service;
    (void)snprintf(path, sizeof path, "/grpc.health.v1.Health/%s", method);
    assert_int_equal(uv_loop_init(&self->loop), 0);
    assert_ok(cv_cluster_load(plant->trial.cluster_file.text, &self->cluster));
    assert_ok(cv_identity_load(identity_of(plant, client).text, &self->identity));
    assert_ok(cv_tls_new(&self->loop, &self->cluster, &self->identity, &self->tls));
    assert_ok(cv_channel_new(self->tls, party, 0, &self->channel));
    assert_ok(cv_channel_call(self->channel, path, 0,
                              &(cv_call_events){.message = on_verdict, .closed = on_over}, self,
                              &call));
    assert_ok(cv_call_reserve(call, protobuf_c_message_get_packed_size(&request.base), &room));
    protobuf_c_message_pack(&request.base, room);
    cv_call_half_close(call);
}

/* Until the call ends, or gives `verdict`. */
static void pump(cv_inquirer *self, int verdict) {
    for (time_t start = time(NULL); !self->is_over && self->verdict != verdict;) {
        uv_run(&self->loop, UV_RUN_NOWAIT);
        if (!keep_waiting(start))
            cv_test_fail("the health service stays at %d", self->verdict);
    }
}

void cv_inquirer_await(cv_inquirer *self, int verdict) {
    pump(self, verdict);
    if (self->verdict != verdict)
        cv_test_fail("the call ended at %d, before %d: %s", self->verdict, verdict,
                     self->end.message);
}

cv_status cv_inquirer_end(cv_inquirer *self) {
    pump(self, -1);
    return cv_error_raise(&self->end);
}

void cv_inquirer_close(cv_inquirer *self) {
    cv_channel_close(self->channel);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    cv_tls_free(self->tls);
    assert_int_equal(uv_loop_close(&self->loop), 0);
    cv_identity_free(&self->identity);
    cv_cluster_free(&self->cluster);
}
