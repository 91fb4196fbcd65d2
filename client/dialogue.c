#include "client/dialogue.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "crypto/random.h"
#include "executor/options_message.h"

enum { CHUNK_SIZE = 256 << 10 };

static const char *party_name(const cv_dialogue *dialogue) {
    return dialogue->parcel->cluster->parties[dialogue->party].name;
}

/* The first place, from `at` on, that has bytes left. Its index is `count` if there is none. */
static cv_progress next_bytes(cv_progress at, const cv_pieces *pieces, size_t count,
                              unsigned party) {
    while (at.index < count && at.offset == pieces[at.index].size[party])
        at = (cv_progress){at.index + 1, 0};
    return at;
}

static cv_progress next_input(const cv_dialogue *dialogue) {
    const cv_parcel *parcel = dialogue->parcel;
    return next_bytes(dialogue->sent, parcel->inputs, parcel->program->argument_count,
                      dialogue->party);
}

static cv_progress next_result(const cv_dialogue *dialogue) {
    const cv_parcel *parcel = dialogue->parcel;
    return next_bytes(dialogue->received, parcel->results, parcel->program->result_count,
                      dialogue->party);
}

/* ---- Requests ---- */

bool cv_dialogue_has_offered(const cv_dialogue *dialogue) {
    return dialogue->graph_sent == dialogue->parcel->program->encoded.size;
}

bool cv_dialogue_has_delivered(const cv_dialogue *dialogue) {
    return cv_dialogue_has_offered(dialogue) &&
           next_input(dialogue).index == dialogue->parcel->program->argument_count;
}

static Covey__V1__Visibility visibility_message(const cv_cluster *cluster, cv_visibility who) {
    Covey__V1__Visibility message = COVEY__V1__VISIBILITY__INIT;
    message.kind = who == CV_PUBLIC   ? COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC
                   : who == CV_SECRET ? COVEY__V1__VISIBILITY__KIND__KIND_SECRET
                                      : COVEY__V1__VISIBILITY__KIND__KIND_PRIVATE;
    if (cv_is_private(who))
        message.party = cluster->parties[who].name;
    return message;
}

static cv_status list_inputs(cv_parcel *parcel, Covey__V1__RunHeader *header) {
    header->n_inputs = parcel->program->argument_count;
    header->inputs = cv_arena_alloc(&parcel->arena, header->n_inputs, sizeof(void *));
    CV_REQUIRE_MEMORY(header->inputs);
    for (size_t k = 0; k < header->n_inputs; k++) {
        Covey__V1__InputSpec *input = cv_arena_alloc(&parcel->arena, 1, sizeof *input);
        CV_REQUIRE_MEMORY(input);
        covey__v1__input_spec__init(input);
        input->visibility = cv_arena_alloc(&parcel->arena, 1, sizeof *input->visibility);
        CV_REQUIRE_MEMORY(input->visibility);
        *input->visibility = visibility_message(parcel->cluster, parcel->visibilities[k]);
        header->inputs[k] = input;
    }
    return CV_OK;
}

static cv_status say_header(cv_dialogue *dialogue, cv_request_sink *sink, void *context) {
    cv_parcel *parcel = dialogue->parcel;
    Covey__V1__JobOptions options = cv_job_options_message(&parcel->options);
    Covey__V1__RunHeader header = COVEY__V1__RUN_HEADER__INIT;
    header.job_id = (ProtobufCBinaryData){sizeof parcel->job_id, parcel->job_id};
    header.options = &options;
    header.graph_size = parcel->program->encoded.size;
    CV_TRY(list_inputs(parcel, &header));
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_HEADER;
    request.header = &header;
    dialogue->has_sent_header = true;
    return sink(context, &request);
}

/* The next chunk of `size` bytes at `data`, of which `*done` have gone. */
static ProtobufCBinaryData take_chunk(uint8_t *data, size_t size, size_t *done) {
    ProtobufCBinaryData chunk = {CV_MIN(size - *done, CHUNK_SIZE), data + *done};
    *done += chunk.len;
    return chunk;
}

static cv_status say_graph(cv_dialogue *dialogue, cv_request_sink *sink, void *context) {
    const cv_bytes *graph = &dialogue->parcel->program->encoded;
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_GRAPH_CHUNK;
    request.graph_chunk = take_chunk(graph->data, graph->size, &dialogue->graph_sent);
    return sink(context, &request);
}

static cv_status say_input(cv_dialogue *dialogue, cv_request_sink *sink, void *context) {
    dialogue->sent = next_input(dialogue);
    const cv_pieces *pieces = &dialogue->parcel->inputs[dialogue->sent.index];
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = (uint32_t)dialogue->sent.index;
    chunk.data = take_chunk(pieces->data[dialogue->party], pieces->size[dialogue->party],
                            &dialogue->sent.offset);
    Covey__V1__RunRequest request = COVEY__V1__RUN_REQUEST__INIT;
    request.part_case = COVEY__V1__RUN_REQUEST__PART_INPUT_CHUNK;
    request.input_chunk = &chunk;
    return sink(context, &request);
}

cv_status cv_dialogue_say(cv_dialogue *dialogue, cv_request_sink *sink, void *context) {
    if (!dialogue->has_sent_header)
        return say_header(dialogue, sink, context);
    if (!cv_dialogue_has_offered(dialogue))
        return say_graph(dialogue, sink, context);
    return say_input(dialogue, sink, context);
}

/* ---- Replies ---- */

/* Text from a daemon goes to a terminal, so it keeps to printable ASCII and UTF-8 that is not a
 * control character. Changes `text`, which protobuf-c shares only if it is empty. */
static const char *printable(char *text) {
    for (unsigned char *c = (unsigned char *)text; *c != 0; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            c[0] = c[1] = '?';
        else if (*c < ' ' || *c == 0x7f)
            *c = *c == '\n' ? ' ' : '?';
    }
    return text;
}

static cv_status broken(const cv_dialogue *dialogue, const char *what) {
    return CV_FAIL(CV_ERR_PEER, "%s broke the protocol: it sent %s", party_name(dialogue), what);
}

static bool pieces_agree(Covey__V1__Piece *const *theirs, size_t their_count, const cv_pieces *ours,
                         size_t our_count, unsigned party) {
    bool agree = their_count == our_count;
    for (size_t k = 0; agree && k < our_count; k++)
        agree = theirs[k]->size == ours[k].size[party];
    return agree;
}

static cv_status hear_accepted(cv_dialogue *dialogue, const Covey__V1__Accepted *accepted) {
    const cv_parcel *parcel = dialogue->parcel;
    if (dialogue->is_accepted || !cv_dialogue_has_offered(dialogue))
        return broken(dialogue, "an acceptance out of turn");
    CV_REQUIRE(pieces_agree(accepted->inputs, accepted->n_inputs, parcel->inputs,
                            parcel->program->argument_count, dialogue->party) &&
                   pieces_agree(accepted->results, accepted->n_results, parcel->results,
                                parcel->program->result_count, dialogue->party),
               CV_ERR_PEER,
               "%s expects inputs or results of other sizes; check that it runs this version of "
               "covey, with the parties in the same order",
               party_name(dialogue));
    dialogue->is_accepted = true;
    return CV_OK;
}

static cv_status hear_log(const cv_dialogue *dialogue, const Covey__V1__LogLine *line) {
    const cv_parcel *parcel = dialogue->parcel;
    if (parcel->log != NULL)
        parcel->log(parcel->log_context, party_name(dialogue), printable(line->text));
    return CV_OK;
}

static bool is_running(const cv_dialogue *dialogue) {
    return dialogue->is_accepted && cv_dialogue_has_delivered(dialogue) && !dialogue->is_complete;
}

static cv_status hear_result(cv_dialogue *dialogue, const Covey__V1__TensorChunk *chunk) {
    const cv_parcel *parcel = dialogue->parcel;
    cv_progress at = next_result(dialogue);
    if (!is_running(dialogue) || at.index == parcel->program->result_count ||
        chunk->index != at.index)
        return broken(dialogue, "a result out of turn");
    const cv_pieces *pieces = &parcel->results[at.index];
    if (chunk->data.len == 0 || chunk->data.len > pieces->size[dialogue->party] - at.offset)
        return broken(dialogue, "a result of the wrong size");
    memcpy(pieces->data[dialogue->party] + at.offset, chunk->data.data, chunk->data.len);
    cv_wipe(chunk->data.data, chunk->data.len);
    dialogue->received = (cv_progress){at.index, at.offset + chunk->data.len};
    return CV_OK;
}

static cv_status hear_stats(cv_dialogue *dialogue, const Covey__V1__JobStats *stats) {
    if (!is_running(dialogue) ||
        next_result(dialogue).index < dialogue->parcel->program->result_count)
        return broken(dialogue, "its statistics out of turn");
    if (!isfinite(stats->seconds) || stats->seconds < 0 ||
        stats->bytes > UINT64_MAX / CV_MAX_PARTIES)
        return broken(dialogue, "impossible statistics");
    dialogue->stats = (cv_job_stats){stats->seconds, stats->rounds, stats->bytes};
    dialogue->is_complete = true;
    return CV_OK;
}

static cv_status failure_status(Covey__V1__Failure__Code code) {
    switch (code) {
    case COVEY__V1__FAILURE__CODE__CODE_INPUT:
        return CV_ERR_INPUT;
    case COVEY__V1__FAILURE__CODE__CODE_UNSUPPORTED:
        return CV_ERR_UNSUPPORTED;
    default:
        return CV_ERR_PEER;
    }
}

static cv_weight failure_weight(Covey__V1__Failure__Code code, bool is_own) {
    switch (code) {
    case COVEY__V1__FAILURE__CODE__CODE_CANCELLED:
        return is_own ? CV_WEIGHT_CANCEL : CV_WEIGHT_RELAYED_CANCEL;
    case COVEY__V1__FAILURE__CODE__CODE_PEER:
        return is_own ? CV_WEIGHT_PEER : CV_WEIGHT_RELAYED_PEER;
    default:
        return is_own ? CV_WEIGHT_CAUSE : CV_WEIGHT_RELAYED_CAUSE;
    }
}

/* No party's word is passed off as another's. */
static cv_status hear_failure(const cv_dialogue *dialogue, const Covey__V1__Failure *failure,
                              cv_weight *out_weight) {
    const char *speaker = party_name(dialogue);
    const char *message = printable(failure->message);
    bool is_own = failure->party[0] == 0 || strcmp(failure->party, speaker) == 0;
    *out_weight = failure_weight(failure->code, is_own);
    if (is_own)
        return CV_FAIL(failure_status(failure->code), "%s: %s", speaker, message);
    return CV_FAIL(failure_status(failure->code), "%s reports: %.*s: %s", speaker, CV_NAME_SIZE,
                   printable(failure->party), message);
}

static cv_status hear(cv_dialogue *dialogue, const Covey__V1__RunResponse *response,
                      cv_weight *out_weight) {
    switch (response->part_case) {
    case COVEY__V1__RUN_RESPONSE__PART_ACCEPTED:
        return hear_accepted(dialogue, response->accepted);
    case COVEY__V1__RUN_RESPONSE__PART_LOG:
        return hear_log(dialogue, response->log);
    case COVEY__V1__RUN_RESPONSE__PART_RESULT_CHUNK:
        return hear_result(dialogue, response->result_chunk);
    case COVEY__V1__RUN_RESPONSE__PART_STATS:
        return hear_stats(dialogue, response->stats);
    case COVEY__V1__RUN_RESPONSE__PART_FAILURE:
        return hear_failure(dialogue, response->failure, out_weight);
    default:
        return CV_OK; /* a part that a later version added */
    }
}

cv_status cv_dialogue_hear(cv_dialogue *dialogue, const uint8_t *data, size_t size,
                           cv_weight *out_weight) {
    *out_weight = CV_WEIGHT_CAUSE;
    Covey__V1__RunResponse *response = covey__v1__run_response__unpack(NULL, size, data);
    if (response == NULL)
        return broken(dialogue, "a malformed message");
    cv_status status = hear(dialogue, response, out_weight);
    covey__v1__run_response__free_unpacked(response, NULL);
    return status;
}

cv_status cv_dialogue_end(const cv_dialogue *dialogue, cv_status status, const char *text,
                          cv_weight *out_weight) {
    *out_weight = status == CV_ERR_CANCELLED ? CV_WEIGHT_CANCEL : CV_WEIGHT_CAUSE;
    if (status == CV_OK)
        return dialogue->is_complete ? CV_OK : broken(dialogue, "the end of the call too early");
    char why[CV_MESSAGE_SIZE];
    (void)snprintf(why, sizeof why, "%s", text);
    printable(why);
    if (status == CV_ERR_DENIED)
        return CV_FAIL(CV_ERR_DENIED, "%s", why);
    if (status == CV_ERR_IO && dialogue->is_accepted)
        return CV_FAIL(CV_ERR_PEER, "lost %s; run the job again once it is back", why);
    if (status == CV_ERR_IO)
        return CV_FAIL(CV_ERR_PEER, "%s", why);
    return CV_FAIL(CV_ERR_PEER, "%s: %s", party_name(dialogue), why);
}
