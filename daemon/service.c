#include "daemon/service.h"

#include <string.h>

#include "base/version.h"

typedef struct peer_state {
    Covey__V1__PeerState message;
    char reason[CV_MESSAGE_SIZE];
} peer_state;

static Covey__V1__PeerState *describe_peer(const cv_site *site, unsigned peer, peer_state *out) {
    const char *trouble = cv_links_trouble(site->links, peer);
    cv_copy_printable(out->reason, trouble != NULL ? trouble : "");
    covey__v1__peer_state__init(&out->message);
    out->message.party = (char *)cv_party_name(site->config, peer);
    out->message.linked = trouble == NULL;
    out->message.reason = out->reason;
    return &out->message;
}

static cv_status answer_describe(const cv_site *site, cv_bytes *reply) {
    const cv_config *config = site->config;
    cv_digest digest = cv_cluster_digest(&config->cluster);
    peer_state states[CV_MAX_PARTIES];
    Covey__V1__PeerState *peers[CV_MAX_PARTIES];
    Covey__V1__DescribeResponse response = COVEY__V1__DESCRIBE_RESPONSE__INIT;
    response.party = (char *)cv_party_name(config, config->party);
    response.version = (char *)CV_VERSION;
    response.cluster_digest = (ProtobufCBinaryData){sizeof digest.bytes, digest.bytes};
    response.peers = peers;
    for (unsigned party = 0; party < config->cluster.party_count; party++)
        if (party != config->party)
            peers[response.n_peers++] = describe_peer(site, party, &states[party]);
    uint8_t *out;
    CV_TRY(cv_bytes_extend(reply, covey__v1__describe_response__get_packed_size(&response), &out));
    covey__v1__describe_response__pack(&response, out);
    return CV_OK;
}

static cv_status describe(void *site, const char *client, const uint8_t *data, size_t size,
                          cv_bytes *reply) {
    (void)client;
    Covey__V1__DescribeRequest *request = covey__v1__describe_request__unpack(NULL, size, data);
    CV_REQUIRE(request != NULL, CV_ERR_INPUT, "the message is not a DescribeRequest");
    covey__v1__describe_request__free_unpacked(request, NULL);
    return answer_describe(site, reply);
}

static cv_status require_stage(const cv_run *run, cv_stage stage, const char *part) {
    static const char *const expectations[] = {
        [CV_STAGE_HEADER] = "before the header",
        [CV_STAGE_GRAPH] = "where a graph chunk was due",
        [CV_STAGE_CHECK] = "before the daemon's Accepted",
        [CV_STAGE_LINKS] = "before the daemon's Accepted",
        [CV_STAGE_INPUTS] = "where an input chunk was due",
    };
    CV_REQUIRE(run->stage == stage, CV_ERR_INPUT, "%s came %s", part,
               run->stage <= CV_STAGE_INPUTS ? expectations[run->stage] : "after the whole job");
    return CV_OK;
}

static cv_status take_header(cv_run *run, const Covey__V1__RunHeader *header) {
    const cv_config *config = run->site->config;
    cv_job_id id;
    CV_REQUIRE(header->job_id.len == sizeof id.bytes, CV_ERR_INPUT,
               "the job id has %zu bytes; choose %zu random ones", header->job_id.len,
               sizeof id.bytes);
    memcpy(id.bytes, header->job_id.data, sizeof id.bytes);
    CV_TRY(cv_run_admit(run, &id));
    CV_TRY(cv_request_read_header(&run->request, header));
    cv_run_enter(run, CV_STAGE_GRAPH);
    for (unsigned party = 0; party < config->cluster.party_count; party++)
        if (party != config->party)
            cv_run_introduce(run, party);
    return CV_OK;
}

static cv_status take_part(cv_run *run, const Covey__V1__RunRequest *message) {
    switch (message->part_case) {
    case COVEY__V1__RUN_REQUEST__PART_HEADER:
        CV_TRY(require_stage(run, CV_STAGE_HEADER, "a header"));
        return take_header(run, message->header);
    case COVEY__V1__RUN_REQUEST__PART_GRAPH_CHUNK:
        CV_TRY(require_stage(run, CV_STAGE_GRAPH, "a graph chunk"));
        return cv_request_add_graph(&run->request, message->graph_chunk);
    case COVEY__V1__RUN_REQUEST__PART_INPUT_CHUNK:
        CV_TRY(require_stage(run, CV_STAGE_INPUTS, "an input chunk"));
        return cv_request_add_input(&run->request, run->job, message->input_chunk);
    default:
        return CV_FAIL(CV_ERR_UNSUPPORTED, "a RunRequest holds no part that this daemon knows");
    }
}

static cv_status take_message(cv_run *run, const uint8_t *data, size_t size) {
    Covey__V1__RunRequest *message = covey__v1__run_request__unpack(NULL, size, data);
    CV_REQUIRE(message != NULL, CV_ERR_INPUT, "a message is not a RunRequest");
    cv_status status = take_part(run, message);
    covey__v1__run_request__free_unpacked(message, NULL);
    return status;
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    cv_run *run = context;
    cv_run_enter(run, run->stage);
    cv_run_proceed(run, take_message(run, data, size));
}

static void on_half_closed(void *context) {
    cv_run *run = context;
    run->client_has_finished = true;
    cv_run_proceed(run, CV_OK);
}

static void on_writable(void *context) {
    cv_run *run = context;
    if (run->stage != CV_STAGE_RESULTS)
        return;
    cv_run_enter(run, CV_STAGE_RESULTS);
    cv_run_proceed(run, CV_OK);
}

static void on_closed(void *context, cv_status status, const char *text) {
    cv_run *run = context;
    (void)status;
    run->reply.call = NULL;
    cv_run_proceed(run, CV_FAIL(CV_ERR_CANCELLED, "the client left: %s", text));
}

static cv_status open_run(void *context, const char *client, cv_call *call, void **out_context) {
    cv_site *site = context;
    const cv_cluster *cluster = &site->config->cluster;
    const cv_member *member = cluster->clients, *end = member + cluster->client_count;
    while (member < end && strcmp(member->name, client) != 0)
        member++;
    CV_REQUIRE(member < end, CV_ERR_DENIED, "%s is not a client of this cluster", client);
    cv_run *run;
    CV_TRY(cv_run_new(site, member, call, &run));
    *out_context = run;
    return CV_OK;
}

cv_status cv_service_start(cv_tls *tls, cv_site *site, cv_server **out) {
    static const cv_method methods[] = {
        {.path = "/covey.v1.Daemon/Describe", .unary = describe},
        {.path = "/covey.v1.Daemon/Run",
         .open = open_run,
         .events = {.message = on_message,
                    .half_closed = on_half_closed,
                    .writable = on_writable,
                    .closed = on_closed}},
    };
    return cv_server_new(tls, methods, CV_COUNT(methods), site, out);
}
