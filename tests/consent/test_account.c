/* What an owner is shown and signs, whatever a daemon says. */
#include "client/consent/account.h"
#include "client/consent/decision.h"
#include "client/consent/grant.h"
#include "client/consent/json.h"
#include "client/consent/phrases.h"
#include "crypto/signature.h"
#include "graph/codec.h"
#include "graph/type_message.h"
#include "tests/support/graphs.h"

#define NEW(name, pointer) \
    assert_ok(cv_message_new(&covey__v1__##name##__descriptor, &arena, &(pointer)))

static const char program[] =
    "func.func @main(%x: tensor<9xi32>, %k: tensor<2xi32>) -> (tensor<9xi32>, tensor<9xi32>) {\n"
    "%c = stablehlo.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 424242]> : tensor<9xi32>\n"
    "%s = stablehlo.add %x, %c : tensor<9xi32> loc(\"a.py  return 1\":1:2)\n"
    "return %x, %s : tensor<9xi32>, tensor<9xi32>\n}";
static const int32_t factors[] = {7, -3};
static const cv_id ledger = {{9}};

static cv_arena arena;
static cv_page page;
static cv_graph *graph;
static cv_bytes encoded;

/* A job of the analyst's that runs the program on p0's @ward and on `factors`. */
typedef struct sample {
    cv_id id;
    cv_digest graph_digest, input_digest;
    Covey__V1__JobInfo *info;
    Covey__V1__Terms *terms;
    Covey__V1__JobRequest *request;
    Covey__V1__InputSpec *inputs[2];
    Covey__V1__GraphType *results[2];
    Covey__V1__Version *version;
    cv_proposal job;
} sample;

static void make_inputs(sample *s) {
    static char *owners[] = {"p0"};
    for (size_t k = 0; k < 2; k++) {
        NEW(input_spec, s->inputs[k]);
        assert_ok(
            cv_type_message(&graph->main->arguments.at[k]->type, &arena, &s->inputs[k]->type));
        s->results[k] = s->inputs[0]->type;
    }
    s->inputs[0]->stored = "ward";
    NEW(visibility, s->inputs[1]->visibility);
    s->inputs[1]->visibility->kind = COVEY__V1__VISIBILITY__KIND__KIND_PUBLIC;
    s->input_digest = cv_sha256(factors, sizeof factors);
    s->inputs[1]->digest = cv_field_of(s->input_digest.bytes, CV_DIGEST_SIZE);
    NEW(version, s->version);
    s->version->name = "ward";
    s->version->job_id = cv_id_field(&ledger);
    s->version->type = s->inputs[0]->type;
    s->version->owners = s->info->awaits = owners;
    s->version->n_owners = s->info->n_awaits = 1;
}

static cv_status read_sample(sample *s) {
    assert_ok(cv_message_pack(&s->terms->base, &arena, &s->info->terms));
    return cv_proposal_read(s->info, &arena, &s->job);
}

static void make_sample(sample *s, uint8_t id, const sample *before) {
    static char *stores[] = {"", "model"};
    *s = (sample){.id = {{id}}, .graph_digest = cv_graph_digest(graph)};
    NEW(job_info, s->info);
    NEW(terms, s->terms);
    NEW(manifest, s->terms->manifest);
    NEW(job_request, s->request);
    make_inputs(s);
    s->info->job_id = s->request->job_id = cv_id_field(&s->id);
    s->info->state = COVEY__V1__JOB_STATE__JOB_STATE_PENDING;
    s->request->inputs = s->inputs;
    s->request->stores = stores;
    if (before != NULL)
        s->request->after = cv_id_field(&before->id);
    Covey__V1__Manifest *manifest = s->terms->manifest;
    manifest->request = s->request;
    manifest->submitter = manifest->organisation = "analyst";
    manifest->graph_digest = cv_field_of(s->graph_digest.bytes, CV_DIGEST_SIZE);
    manifest->results = s->results;
    manifest->n_results = s->request->n_stores = s->request->n_inputs = 2;
    s->terms->ledger_id = cv_id_field(&ledger);
    s->terms->reads = &s->version;
    s->terms->n_reads = 1;
    assert_ok(read_sample(s));
}

static cv_status hand_over(cv_exhibit *exhibit, uint32_t index, const void *data, size_t size) {
    Covey__V1__InspectResponse part = COVEY__V1__INSPECT_RESPONSE__INIT;
    part.part_case = COVEY__V1__INSPECT_RESPONSE__PART_GRAPH_CHUNK;
    part.graph_chunk = cv_field_of(encoded.data, encoded.size);
    CV_TRY(cv_exhibit_take(exhibit, &part));
    Covey__V1__TensorChunk chunk = COVEY__V1__TENSOR_CHUNK__INIT;
    chunk.index = index;
    chunk.data = cv_field_of(data, size);
    part.part_case = COVEY__V1__INSPECT_RESPONSE__PART_INPUT_CHUNK;
    part.input_chunk = &chunk;
    CV_TRY(cv_exhibit_take(exhibit, &part));
    return cv_exhibit_check(exhibit);
}

static cv_status inspect(const sample *s, uint32_t index, const void *data, size_t size) {
    cv_exhibit exhibit = {.job = &s->job};
    cv_status status = hand_over(&exhibit, index, data, size);
    cv_exhibit_free(&exhibit);
    return status;
}

static const char *page_text(void) {
    const char *text;
    assert_ok(cv_page_read(&page, &text));
    return text;
}

static void the_account_hides_nothing(void **state) {
    (void)state;
    sample s;
    make_sample(&s, 1, NULL);
    s.request->purpose = "a study\nConsent:\x1b[8m";
    assert_ok(read_sample(&s));
    cv_exhibit exhibit = {.job = &s.job};
    assert_ok(hand_over(&exhibit, 1, factors, sizeof factors));
    cv_add_account(&page, &exhibit, 1, "p0");
    assert_contains(page_text(), "\n  | a study\\x0aConsent:\\x1b[8m\n");
    assert_contains(page_text(), "@ward, version 090000000000, owned by p0\n");
    assert_contains(page_text(), "It is:\n      7 -3\n");
    assert_contains(page_text(), "is revealed to analyst\n    WARNING: this is @ward itself.");
    assert_contains(page_text(), "stays stored as @model, owned by p0\n");
    assert_contains(page_text(), "2 steps, 9 numbers built in");
    assert_contains(page_text(), "p0 has not consented\n");
    assert_null(strstr(page_text(), "424242"));
    assert_ok(cv_add_program(&page, &exhibit));
    assert_contains(page_text(), " 8 424242\n");
    assert_contains(page_text(), "// a.py\\x20\\x20return\\x201:1:2\n");
    cv_exhibit_free(&exhibit);
}

static void only_what_the_terms_name_is_shown(void **state) {
    (void)state;
    sample s;
    make_sample(&s, 1, NULL);
    assert_fails(inspect(&s, 1, (int32_t[]){7, 3}, 8), CV_ERR_PEER, "public input 1");
    assert_fails(inspect(&s, 1, factors, 4), CV_ERR_PEER, "public input 1");
    assert_fails(inspect(&s, 1, (int32_t[3]){0}, 12), CV_ERR_PEER, "more than");
    assert_fails(inspect(&s, 0, factors, 8), CV_ERR_PEER, "does not have");
    assert_fails(inspect(&s, 2, factors, 8), CV_ERR_PEER, "does not have");
    s.results[0] = s.inputs[1]->type;
    assert_ok(read_sample(&s));
    assert_fails(inspect(&s, 1, factors, 8), CV_ERR_PEER, "not the one in the terms");
    make_sample(&s, 1, NULL);
    s.graph_digest.bytes[0] ^= 1;
    assert_ok(read_sample(&s));
    assert_fails(inspect(&s, 1, factors, 8), CV_ERR_PEER, "not the one in the terms");
}

static void terms_that_could_mislead_are_refused(void **state) {
    (void)state;
    sample s;
    make_sample(&s, 1, NULL);
    s.info->job_id = cv_id_field(&ledger);
    assert_fails(read_sample(&s), CV_ERR_PEER, "another job");
    make_sample(&s, 1, NULL);
    s.version->name = "other";
    assert_fails(read_sample(&s), CV_ERR_PEER, "no version for input 0");
    s.terms->manifest = NULL;
    assert_fails(read_sample(&s), CV_ERR_PEER, "no request");

    make_sample(&s, 1, NULL);
    s.request->purpose = "shown#hidden";
    assert_ok(read_sample(&s));
    *(char *)memmem(s.info->terms.data, s.info->terms.len, "#hidden", 7) = 0;
    assert_fails(cv_proposal_read(s.info, &arena, &s.job), CV_ERR_PEER, "cannot be trusted");
}

static void an_approval_signs_the_shown_bytes_of_the_awaiting_jobs(void **state) {
    (void)state;
    sample s[3];
    for (uint8_t k = 0; k < 3; k++)
        make_sample(&s[k], k + 1, k > 0 ? &s[k - 1] : NULL);
    s[1].info->n_awaits = 0;
    cv_proposals bundle = {(cv_proposal[]){s[0].job, s[1].job, s[2].job}, 3};
    Covey__V1__Approval *approval;
    assert_ok(cv_approval_make(bundle, "p0", cv_id_field(&ledger), &arena, &approval));
    assert_int_equal(approval->n_jobs, 2);
    cv_digest digest = cv_sha256(s[2].info->terms.data, s[2].info->terms.len);
    assert_memory_equal(approval->jobs[1]->job_id.data, &s[2].id, CV_ID_SIZE);
    assert_memory_equal(approval->jobs[1]->terms_digest.data, digest.bytes, CV_DIGEST_SIZE);
    assert_fails(cv_approval_make(bundle, "p0", cv_id_field(&s[0].id), &arena, &approval),
                 CV_ERR_PEER, "another cluster");
}

static void each_branch_of_a_bundle_is_one_item(void **state) {
    (void)state;
    sample s[4];
    make_sample(&s[0], 1, NULL);
    make_sample(&s[1], 2, &s[0]);
    make_sample(&s[2], 3, &s[0]);
    make_sample(&s[3], 4, &s[3]);
    s[1].info->n_awaits = s[3].info->n_awaits = 0;
    cv_proposals pending = {(cv_proposal[]){s[0].job, s[1].job, s[2].job, s[3].job}, 4};
    cv_agenda agenda;
    assert_ok(cv_agenda_make(pending, "p0", NULL, &arena, &agenda));
    assert_int_equal(agenda.count, 2);
    cv_add_agenda(&page, agenda);
    assert_contains(page_text(), "\n020000000000  analyst    2 jobs  @ward  p0 ");
    assert_contains(page_text(), "\n030000000000  analyst    2 jobs  @ward  p0 ");
    assert_ok(cv_agenda_make(pending, "p1", NULL, &arena, &agenda));
    assert_int_equal(agenda.count, 0);
    assert_ok(cv_agenda_make(pending, NULL, "analyst", &arena, &agenda));
    assert_int_equal(agenda.count, 3);
}

static void render_everything(cv_proposal *job) {
    cv_exhibit bundle[] = {{.job = job}, {.job = job}};
    cv_add_account(&page, bundle, 2, "p0");
    cv_add_jobs(&page, (cv_proposals){job, 1});
    cv_add_job_drawing(&page, (cv_proposals){job, 1});
    cv_add_agenda(&page, (cv_agenda){&(cv_proposals){job, 1}, 1});
    cv_add_json(&page, &job->info->base);
    cv_offer offer;
    Covey__V1__GrantInfo info = COVEY__V1__GRANT_INFO__INIT;
    if (cv_offer_like(bundle, &arena, &offer) != CV_OK)
        return;
    info.grant = offer.grant;
    cv_add_grant(&page, &info, &offer);
    cv_add_grants(&page, (cv_grant_list){(Covey__V1__GrantInfo *[]){&info}, 1});
}

static void mutated_answers_neither_crash_nor_steer(void **state) {
    (void)state;
    size_t rendered = 0;
    for (int round = 0; round < 5000; round++) {
        sample s;
        make_sample(&s, 1, NULL);
        s.request->kind = (Covey__V1__JobRequest__Kind)(cv_test_random() % 5);
        s.request->n_inputs = s.request->kind == 0 ? 2 : 1;
        s.request->purpose = "a purpose that is long enough to be hit";
        s.info->state = (Covey__V1__JobState)(cv_test_random() % 8);
        s.terms->n_reads = cv_test_random() % 4 > 0;
        assert_ok(cv_message_pack(&s.terms->base, &arena, &s.info->terms));
        cv_mutate(s.info->terms.data, s.info->terms.len);
        if (cv_proposal_read(s.info, &arena, &s.job) == CV_OK) {
            render_everything(&s.job);
            rendered++;
        }
        for (const char *at = page_text(); *at != 0; at++)
            assert_true(*at == '\n' || (uint8_t)*at >= ' ');
        cv_page_free(&page);
        cv_arena_free(&arena);
    }
    assert_true(rendered > 100);
}

static int set_up(void **state) {
    (void)state;
    graph = cv_graph_of(program);
    return cv_graph_encode(graph, &encoded) != CV_OK;
}

static int tear_down(void **state) {
    (void)state;
    cv_graph_free(graph);
    cv_bytes_free(&encoded);
    cv_page_free(&page);
    cv_arena_free(&arena);
    return 0;
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_account_hides_nothing),
        TEST(only_what_the_terms_name_is_shown),
        TEST(terms_that_could_mislead_are_refused),
        TEST(an_approval_signs_the_shown_bytes_of_the_awaiting_jobs),
        TEST(each_branch_of_a_bundle_is_one_item),
        TEST(mutated_answers_neither_crash_nor_steer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
