#include "tests/support/desk.h"

#include <stdio.h>

#include "base/clock.h"
#include "crypto/signature.h"
#include "daemon/store/audit.h"

cv_desk desk;

static const struct {
    const char *name, *organisation;
} people[] = {{"p0", NULL},  {"p1", NULL},    {"p2", NULL},     {"op0", "p0"},    {"op1", "p1"},
              {"op2", "p2"}, {"nurse", "p0"}, {"deputy", "p0"}, {"analyst", NULL}};
enum { PARTIES = 3 };
static cv_identity identities[CV_COUNT(people)];
static cv_cluster cluster;

int cv_desk_found(void **state) {
    (void)state;
    for (size_t i = 0; i < CV_COUNT(people); i++) {
        char address[32];
        cv_member member;
        (void)snprintf(address, sizeof address, "127.0.0.1:%zu", 7000 + i);
        assert_ok(cv_identity_generate(people[i].name, &identities[i]));
        assert_ok(cv_member_make(people[i].name, people[i].organisation,
                                 i < PARTIES ? address : NULL, &identities[i].certificate,
                                 &member));
        assert_ok(
            cv_cluster_add(&cluster, i < PARTIES ? CV_MEMBER_PARTY : CV_MEMBER_CLIENT, &member));
    }
    return 0;
}

int cv_desk_dissolve(void **state) {
    (void)state;
    for (size_t i = 0; i < CV_COUNT(people); i++)
        cv_identity_free(&identities[i]);
    cv_cluster_free(&cluster);
    return 0;
}

void *desk_allocate(size_t count, size_t size) {
    void *memory = cv_arena_alloc(&desk.arena, count, size);
    if (memory == NULL)
        cv_test_fail("out of memory");
    return memory;
}

static void *make(const ProtobufCMessageDescriptor *descriptor) {
    void *message;
    assert_ok(cv_message_new(descriptor, &desk.arena, (void *)&message));
    return message;
}
#define MAKE(name) make(&covey__v1__##name##__descriptor)

static ProtobufCBinaryData copy_of(const void *data, size_t size) {
    return cv_field_of(memcpy(desk_allocate(size, 1), data, size), size);
}

static ProtobufCBinaryData random_id(void) {
    cv_id id;
    cv_test_fill(&id, sizeof id);
    return copy_of(&id, sizeof id);
}

static ProtobufCBinaryData digest_of(uint8_t byte) {
    return cv_field_of(memset(desk_allocate(CV_DIGEST_SIZE, 1), byte, CV_DIGEST_SIZE),
                       CV_DIGEST_SIZE);
}

static cv_id id_of(ProtobufCBinaryData field) {
    cv_id id;
    assert_ok(cv_id_read(field, "id", &id));
    return id;
}

int cv_desk_open(void **state) {
    (void)state;
    desk = (cv_desk){.directory.cluster = &cluster, .now = cv_now()};
    for (unsigned party = 0; party < PARTIES; party++) {
        desk.directory.approvers[party].count = 1;
        (void)snprintf(desk.directory.approvers[party].names[0], CV_NAME_SIZE, "op%u", party);
    }
    assert_int_equal(uv_loop_init(&desk.loop), 0);
    assert_ok(cv_database_open(&desk.loop, NULL, &desk.database));
    assert_ok(cv_ledger_open(desk.database, &desk.directory, &desk.ledger));
    Covey__V1__LedgerOpening opening = COVEY__V1__LEDGER_OPENING__INIT;
    opening.ledger_id = random_id();
    assert_ok(desk_append(DESK_ENTRY(OPENING, opening, &opening)));
    return 0;
}

int cv_desk_close(void **state) {
    (void)state;
    cv_ledger_close(desk.ledger);
    cv_database_close(desk.database);
    uv_run(&desk.loop, UV_RUN_DEFAULT);
    cv_arena_free(&desk.arena);
    return uv_loop_close(&desk.loop);
}

char **desk_words(const char *text, size_t *out_count) {
    char **words = (char **)desk_allocate(text != NULL ? strlen(text) : 0, sizeof *words);
    *out_count = 0;
    while (text != NULL && *text != 0) {
        size_t length = strcspn(text, " ");
        words[(*out_count)++] = cv_arena_string(&desk.arena, text, *text == '-' ? 0 : length);
        text += length + (text[length] == ' ');
    }
    return words;
}

/* ---- Entries ---- */

cv_status desk_append(Covey__V1__LedgerEntry *entry) {
    return cv_ledger_append(desk.ledger, entry, desk.now);
}

cv_ledger_head desk_head(void) {
    cv_ledger_head head;
    assert_ok(cv_ledger_read_head(desk.ledger, &head));
    return head;
}

static cv_person person(const char *name) {
    cv_person found;
    assert_ok(cv_directory_find(&desk.directory, name, &found));
    return found;
}

static Covey__V1__GraphType *vector_type(void) {
    static int64_t four = 4;
    Covey__V1__GraphType *type = MAKE(graph_type);
    type->element = "f32";
    type->dims = &four;
    type->n_dims = 1;
    return type;
}

static Covey__V1__InputSpec *input_of(char *word, bool has_type, uint8_t public_value) {
    Covey__V1__InputSpec *input = MAKE(input_spec);
    input->type = has_type ? vector_type() : NULL;
    if (word[0] == '@') {
        input->stored = word + 1;
        return input;
    }
    input->visibility = MAKE(visibility);
    if (strcmp(word, "public") == 0) {
        input->visibility->kind = CV_VISIBLE(PUBLIC);
        input->digest = digest_of(public_value);
    } else if (strcmp(word, "secret") == 0) {
        input->visibility->kind = CV_VISIBLE(SECRET);
    } else {
        input->visibility->kind = CV_VISIBLE(PRIVATE);
        input->visibility->party = word;
    }
    return input;
}

static void add_results(Covey__V1__Manifest *manifest, desk_wish wish) {
    Covey__V1__JobRequest *request = manifest->request;
    request->options = MAKE(job_options);
    request->options->protocol = "semi3";
    request->options->ring_bits = wish.ring == 128 ? 128 : 64;
    request->options->fraction_bits = wish.ring == 128 ? 40 : 18;
    request->stores = desk_words(wish.stores != NULL ? wish.stores : "-", &request->n_stores);
    manifest->results = (Covey__V1__GraphType **)desk_allocate(request->n_stores, sizeof(void *));
    while (manifest->n_results < request->n_stores)
        manifest->results[manifest->n_results++] = vector_type();
}

Covey__V1__Manifest *desk_manifest(desk_wish wish) {
    Covey__V1__Manifest *manifest = MAKE(manifest);
    Covey__V1__JobRequest *request = manifest->request = MAKE(job_request);
    cv_person submitter = person(wish.by);
    bool writes = wish.kind == CV_KIND_OF_JOB(COMPUTE) || wish.kind == CV_KIND_OF_JOB(PUT);
    manifest->submitter = (char *)wish.by;
    const cv_member *member = cv_cluster_client_named(&cluster, wish.by);
    manifest->submitter_key = copy_of(&member->certificate.fingerprint, CV_DIGEST_SIZE);
    manifest->organisation = (char *)copy_of(submitter.organisation, CV_NAME_SIZE).data;
    request->job_id = random_id();
    request->kind = wish.kind;
    request->with_derived = wish.with_derived;
    request->seconds = wish.kind == CV_KIND_OF_JOB(HOLD) ? 60 : 0;
    request->recipients = desk_words(wish.to != NULL ? wish.to : wish.by, &request->n_recipients);
    char **words = desk_words(wish.inputs, &request->n_inputs);
    request->inputs = (Covey__V1__InputSpec **)desk_allocate(request->n_inputs, sizeof(void *));
    for (size_t i = 0; i < request->n_inputs; i++)
        request->inputs[i] = input_of(words[i], writes, wish.public_value);
    if (wish.after != NULL)
        request->after = copy_of(wish.after, CV_ID_SIZE);
    if (wish.kind == CV_KIND_OF_JOB(COMPUTE))
        manifest->graph_digest = digest_of(wish.graph);
    if (writes)
        add_results(manifest, wish);
    return manifest;
}

cv_status desk_enter(const Covey__V1__Manifest *manifest, bool by_approver, unsigned load) {
    Covey__V1__LedgerSubmission submission = COVEY__V1__LEDGER_SUBMISSION__INIT;
    assert_ok(cv_message_pack(&manifest->base, &desk.arena, &submission.manifest));
    submission.upload_id = random_id();
    submission.by_approver = by_approver;
    submission.expires = desk.now + CV_DESK_QUEUE_MS;
    submission.load = load;
    return desk_append(DESK_ENTRY(SUBMISSION, submission, &submission));
}

/* Holds every job to what was foreseen of it. */
cv_id desk_submit_manifest(const Covey__V1__Manifest *manifest, unsigned load) {
    bool by_approver = person(manifest->submitter).is_approver;
    cv_error foreseen = {0};
    cv_error_keep(&foreseen, cv_ledger_foresee(desk.ledger, manifest, by_approver));
    assert_ok(desk_enter(manifest, by_approver, load));
    cv_job_record *job = desk_record(id_of(manifest->request->job_id));
    assert_string_equal(job->failure != NULL ? job->failure->message : "", foreseen.message);
    return job->id;
}

cv_id desk_submit(desk_wish wish) {
    return desk_submit_manifest(desk_manifest(wish), wish.load);
}

static Covey__V1__LedgerAttempt *attempt_of(cv_id job, unsigned more, bool has_cause) {
    Covey__V1__LedgerAttempt *attempt = MAKE(ledger_attempt);
    attempt->job_id = copy_of(&job, sizeof job);
    attempt->attempt = desk_record(job)->attempt + more;
    if (has_cause) {
        attempt->failure = MAKE(failure);
        attempt->failure->code = CV_FAILURE_CODE(PEER);
        attempt->failure->party = "p1";
        attempt->failure->message = "the link broke";
    }
    return attempt;
}

cv_status desk_start(cv_id job) {
    return desk_append(DESK_ENTRY(START, start, attempt_of(job, 1, false)));
}

cv_status desk_commit(cv_id job) {
    return desk_append(DESK_ENTRY(COMMIT, commit, attempt_of(job, 0, false)));
}

cv_status desk_retry(cv_id job) {
    return desk_append(DESK_ENTRY(RETRY, retry, attempt_of(job, 0, true)));
}

cv_status desk_fail(cv_id job) {
    return desk_append(DESK_ENTRY(FAIL, fail, attempt_of(job, 0, true)));
}

cv_status desk_expire(cv_id job) {
    return desk_append(DESK_ENTRY(EXPIRY, expiry, attempt_of(job, 0, false)));
}

cv_id desk_run(cv_id job) {
    assert_ok(desk_start(job));
    assert_ok(desk_gate(job));
    assert_ok(desk_commit(job));
    return job;
}

/* ---- Statements ---- */

static Covey__V1__Statement *statement_by(const char *by, Covey__V1__Statement__KindCase kind) {
    Covey__V1__Statement *statement = MAKE(statement);
    cv_id ledger = desk_head().id;
    statement->ledger_id = copy_of(&ledger, sizeof ledger);
    statement->signer = (char *)by;
    statement->nonce = random_id();
    statement->kind_case = kind;
    return statement;
}

Covey__V1__Statement *desk_approval(const char *by, const cv_id *jobs, size_t count) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_APPROVAL);
    Covey__V1__Approval *approval = statement->approval = MAKE(approval);
    approval->jobs = (Covey__V1__ApprovedJob **)desk_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        Covey__V1__JobInfo *info = desk_info(jobs[i]);
        cv_digest digest = cv_sha256(info->terms.data, info->terms.len);
        Covey__V1__ApprovedJob *job = approval->jobs[approval->n_jobs++] = MAKE(approved_job);
        job->job_id = info->job_id;
        job->terms_digest = copy_of(&digest, sizeof digest);
    }
    return statement;
}

Covey__V1__Statement *desk_denial(const char *by, cv_id job) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_DENIAL);
    statement->denial = MAKE(denial);
    statement->denial->job_id = copy_of(&job, sizeof job);
    statement->denial->reason = "too broad";
    return statement;
}

Covey__V1__Statement *desk_cancellation(const char *by, cv_id job) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_CANCELLATION);
    statement->cancellation = MAKE(cancellation);
    statement->cancellation->job_id = copy_of(&job, sizeof job);
    return statement;
}

Covey__V1__Statement *desk_release(const char *by, const char *name) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_RELEASE);
    statement->release = MAKE(release);
    statement->release->name = (char *)name;
    return statement;
}

Covey__V1__Statement *desk_revocation(const char *by, cv_id grant) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_REVOCATION);
    statement->revocation = MAKE(revocation);
    statement->revocation->grant_id = copy_of(&grant, sizeof grant);
    return statement;
}

Covey__V1__Statement *desk_grant(const char *by, desk_wish wish, uint64_t uses) {
    Covey__V1__Statement *statement = statement_by(by, COVEY__V1__STATEMENT__KIND_GRANT);
    Covey__V1__Grant *grant = statement->grant = MAKE(grant);
    const Covey__V1__Manifest *manifest = desk_manifest(wish);
    const Covey__V1__JobRequest *request = manifest->request;
    grant->graph_digest = manifest->graph_digest;
    grant->options = request->options;
    grant->stores = request->stores;
    grant->n_stores = request->n_stores;
    grant->recipients = request->recipients;
    grant->n_recipients = request->n_recipients;
    grant->submitters = desk_words(wish.by, &grant->n_submitters);
    grant->expires = desk.now + CV_DESK_QUEUE_MS / 2;
    grant->uses = uses;
    grant->inputs = (Covey__V1__GrantInput **)desk_allocate(request->n_inputs, sizeof(void *));
    for (size_t i = 0; i < request->n_inputs; i++) {
        Covey__V1__GrantInput *input = grant->inputs[grant->n_inputs++] = MAKE(grant_input);
        Covey__V1__Version *head;
        input->stored = request->inputs[i]->stored;
        input->visibility = request->inputs[i]->visibility;
        if (cv_ledger_find_version(desk.ledger, input->stored, NULL, &desk.arena, &head) == CV_OK) {
            input->owners = head->owners;
            input->n_owners = head->n_owners;
        }
    }
    return statement;
}

Covey__V1__LedgerDeclaration *desk_sign(const Covey__V1__Statement *statement, const char *holder) {
    size_t key = 0;
    while (strcmp(people[key].name, holder) != 0)
        key++;
    Covey__V1__LedgerDeclaration *declaration = MAKE(ledger_declaration);
    Covey__V1__SignedStatement *out = declaration->statement = MAKE(signed_statement);
    cv_signature signature;
    assert_ok(cv_message_pack(&statement->base, &desk.arena, &out->statement));
    assert_ok(cv_signature_make(&identities[key], CV_STATEMENT_PURPOSE, out->statement.data,
                                out->statement.len, &signature));
    out->signature = copy_of(signature.bytes, signature.size);
    cv_person signer = person(statement->signer);
    declaration->organisation = (char *)copy_of(signer.organisation, CV_NAME_SIZE).data;
    declaration->by_approver = signer.is_approver;
    declaration->by_operator = signer.is_operator;
    return declaration;
}

static cv_status judge(const Covey__V1__LedgerDeclaration *declaration, cv_id *out) {
    cv_checked_statement checked;
    CV_TRY(cv_directory_check(&desk.directory, declaration->statement, &desk.arena, &checked));
    *out = checked.id;
    return cv_ledger_judge(desk.ledger, &checked, desk.now);
}

cv_status desk_judge(const Covey__V1__Statement *statement) {
    cv_id id;
    return judge(desk_sign(statement, statement->signer), &id);
}

cv_id desk_declare(const Covey__V1__Statement *statement) {
    Covey__V1__LedgerDeclaration *declaration = desk_sign(statement, statement->signer);
    cv_id id;
    assert_ok(judge(declaration, &id));
    assert_ok(desk_append(DESK_ENTRY(DECLARATION, declaration, declaration)));
    return id;
}

void desk_approve(const char *by, cv_id job) {
    desk_declare(desk_approval(by, &job, 1));
}

void desk_assert_refused(const Covey__V1__Statement *statement, cv_status code, const char *part) {
    assert_fails(desk_judge(statement), code, part);
    size_t known = strlen(desk_audit());
    uint64_t position = desk_head().position;
    assert_ok(
        desk_append(DESK_ENTRY(DECLARATION, declaration, desk_sign(statement, statement->signer))));
    cv_id_list changed;
    assert_ok(cv_ledger_changed_jobs(desk.ledger, position, position + 1, &desk.arena, &changed));
    assert_int_equal(changed.count, 0);
    const char *added = desk_audit() + known;
    assert_contains(added, " ignored: ");
    assert_contains(added, part);
    assert_string_equal(strchr(added, '\n'), "\n");
}

/* ---- Looking ---- */

cv_job_record *desk_record(cv_id job) {
    cv_job_record *record;
    assert_ok(cv_ledger_find_job(desk.ledger, &job, &desk.arena, &record));
    if (record == NULL)
        cv_test_fail("there is no job %s", cv_id_name(&job).text);
    return record;
}

Covey__V1__JobInfo *desk_info(cv_id job) {
    Covey__V1__JobInfo *info;
    assert_ok(cv_ledger_describe_job(desk.ledger, desk_record(job), &desk.arena, &info));
    return info;
}

cv_status desk_gate(cv_id job) {
    return cv_ledger_authorise(desk.ledger, desk_record(job));
}

Covey__V1__ValueInfo *desk_value(const char *name) {
    Covey__V1__ListValuesRequest request = COVEY__V1__LIST_VALUES_REQUEST__INIT;
    Covey__V1__ListValuesResponse response = COVEY__V1__LIST_VALUES_RESPONSE__INIT;
    cv_person caller = person("analyst");
    request.name = (char *)name;
    assert_ok(cv_ledger_list_values(desk.ledger, &request, &caller, &desk.arena, &response));
    return response.n_values > 0 ? response.values[0] : NULL;
}

static const char *keep_text(cv_bytes *text) {
    const char *kept = cv_arena_string(&desk.arena, (const char *)text->data, text->size);
    cv_bytes_free(text);
    return kept;
}

const char *desk_join(char *const *names, size_t count) {
    cv_bytes text = {0};
    for (size_t i = 0; i < count; i++)
        assert_ok(cv_bytes_printf(&text, "%s%s", i > 0 ? " " : "", names[i]));
    return keep_text(&text);
}

const char *desk_owners(const char *name) {
    const Covey__V1__ValueInfo *value = desk_value(name);
    return value != NULL ? desk_join(value->version->owners, value->version->n_owners) : "";
}

const char *desk_awaits(cv_id job) {
    const Covey__V1__JobInfo *info = desk_info(job);
    return desk_join(info->awaits, info->n_awaits);
}

const char *desk_erases(cv_id job) {
    const Covey__V1__JobInfo *info = desk_info(job);
    char **names = (char **)desk_allocate(info->n_erases, sizeof *names);
    for (size_t i = 0; i < info->n_erases; i++)
        names[i] = info->erases[i]->name;
    return desk_join(names, info->n_erases);
}

const char *desk_audit(void) {
    cv_bytes text = {0};
    uint64_t after = 0;
    do {
        Covey__V1__ReadAuditResponse page = COVEY__V1__READ_AUDIT_RESPONSE__INIT;
        assert_ok(cv_audit_read(desk.database, after, &desk.arena, &page));
        for (size_t i = 0; i < page.n_records; i++)
            assert_ok(cv_bytes_printf(&text, "%s %s: %s\n", page.records[i]->actor,
                                      page.records[i]->event, page.records[i]->text));
        after = page.next;
    } while (after != 0);
    return keep_text(&text);
}
