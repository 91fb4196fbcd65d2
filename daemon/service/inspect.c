/* Inspect: a job's graph and public inputs, from this party's own copy of its upload. */
#include "daemon/service/download.h"
#include "daemon/service/draft.h"
#include "daemon/service/methods.h"

/* The graph is the first span, and the inputs follow. */
static cv_status send_chunk(cv_visit *visit, size_t span, ProtobufCBinaryData bytes) {
    Covey__V1__InspectResponse response = COVEY__V1__INSPECT_RESPONSE__INIT;
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    if (span == 0) {
        response.part_case = COVEY__V1__INSPECT_RESPONSE__PART_GRAPH_CHUNK;
        response.graph_chunk = bytes;
    } else {
        chunk.index = (uint32_t)(span - 1);
        chunk.data = bytes;
        response.part_case = COVEY__V1__INSPECT_RESPONSE__PART_INPUT_CHUNK;
        response.input_chunk = &chunk;
    }
    return cv_visit_send(visit, &response.base);
}

/* The layout comes from the manifest that this party made itself, so no entry in the ledger can
 * pass a secret piece off as public. */
static cv_status prepare(cv_download *self, const cv_job_record *job) {
    cv_visit *visit = &self->visit;
    const Covey__V1__InspectRequest *asked = visit->request;
    const Covey__V1__JobRequest *request = job->terms->manifest->request;
    cv_holding *upload;
    CV_TRY(cv_holdings_find(visit->site->holdings, CV_HOLDING_UPLOAD, &job->id,
                            cv_id_name(&job->upload).text, &visit->arena, &upload));
    CV_REQUIRE(upload != NULL && cv_field_equal(upload->details, job->encoded_manifest),
               CV_ERR_DAMAGED, "the upload of job %s is missing at this party",
               cv_id_short(&job->id).text);
    self->send = send_chunk;
    if (!upload->has_file)
        return CV_OK;
    cv_span *spans = cv_arena_alloc(&visit->arena, request->n_inputs + 1, sizeof *spans);
    CV_REQUIRE_MEMORY(spans);
    spans[0].is_chosen = asked->with_graph;
    self->holding = upload;
    self->spans = (cv_spans){spans, request->n_inputs + 1};
    self->is_upload = true;
    return cv_measure_inputs(visit->site->config, request, spans + 1);
}

static cv_status advance(cv_visit *visit) {
    cv_download *self = (cv_download *)visit;
    const Covey__V1__InspectRequest *request = visit->request;
    if (self->send != NULL)
        return cv_download_advance(self);
    cv_job_record *job;
    CV_TRY(cv_visit_find_job(visit, request->job_id, &job));
    if (job == NULL || !cv_visit_may_tell(visit, job))
        return CV_OK;
    CV_TRY(cv_visit_recognise(visit));
    CV_TRY(cv_ledger_may_inspect(visit->site->ledger, job, &visit->client));
    CV_REQUIRE(job->state != CV_JOB(DONE) && job->state != CV_JOB(FAILED), CV_ERR_INPUT,
               "job %s has ended, and its graph and inputs are no longer kept",
               cv_id_short(&job->id).text);
    CV_TRY(prepare(self, job));
    return cv_download_advance(self);
}

const cv_visit_kind cv_inspect_visit = {.name = "Inspect",
                                        .size = sizeof(cv_download),
                                        .request = &covey__v1__inspect_request__descriptor,
                                        .advance = advance,
                                        .release = cv_download_release};
