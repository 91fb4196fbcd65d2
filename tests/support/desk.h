/* A ledger in memory, with the test as its sequencer and as every client.
 *
 * The parties are p0, p1 and p2, with the approvers op0, op1 and op2. `nurse` and `deputy` are
 * plain members of p0, and `analyst` is an organisation by itself. All that these functions give
 * lives until the test ends. */
#ifndef CV_TESTS_SUPPORT_DESK_H
#define CV_TESTS_SUPPORT_DESK_H

#include "daemon/ledger/form.h"
#include "tests/support/test.h"

enum { CV_DESK_QUEUE_MS = 1000000 }; /* until a job expires */

typedef struct cv_desk {
    uv_loop_t loop;
    cv_directory directory;
    cv_database *database;
    cv_ledger *ledger;
    cv_arena arena;
    uint64_t now;
} cv_desk;
extern cv_desk desk;

/* cmocka's fixtures: the first two for the group, the others for each test. */
int cv_desk_found(void **state);
int cv_desk_dissolve(void **state);
int cv_desk_open(void **state);
int cv_desk_close(void **state);
#define DESK_TEST(name) cmocka_unit_test_setup_teardown(name, cv_desk_open, cv_desk_close)

void *desk_allocate(size_t count, size_t size);

/* Splits at spaces. "-" stands for "". */
char **desk_words(const char *text, size_t *out_count);

/* ---- Entries ---- */

#define DESK_ENTRY(CASE, field, pointer)                                                          \
    (&(Covey__V1__LedgerEntry){.base =                                                            \
                                   PROTOBUF_C_MESSAGE_INIT(&covey__v1__ledger_entry__descriptor), \
                               .kind_case = COVEY__V1__LEDGER_ENTRY__KIND_##CASE,                 \
                               .field = (pointer)})
cv_status desk_append(Covey__V1__LedgerEntry *entry);
cv_ledger_head desk_head(void);

/* Every type is tensor<4xf32>. */
typedef struct desk_wish {
    const char *by;
    Covey__V1__JobRequest__Kind kind;
    const char *inputs; /* words: "@name", "secret", "public" or a party */
    const char *stores; /* words; one released result if NULL */
    const char *to;     /* sorted words */
    const cv_id *after;
    bool with_derived;
    uint8_t graph, public_value;
    unsigned ring, load;
} desk_wish;

Covey__V1__Manifest *desk_manifest(desk_wish wish);
cv_status desk_enter(const Covey__V1__Manifest *manifest, bool by_approver, unsigned load);

/* Enters it as an honest sequencer would. */
cv_id desk_submit_manifest(const Covey__V1__Manifest *manifest, unsigned load);
cv_id desk_submit(desk_wish wish);
#define COMPUTE(...) desk_submit((desk_wish){.by = __VA_ARGS__})
#define PUT(who, ...) COMPUTE(who, CV_KIND_OF_JOB(PUT), "secret", .stores = __VA_ARGS__)
#define GET(who, ...) COMPUTE(who, CV_KIND_OF_JOB(GET), .inputs = __VA_ARGS__)
#define DROP(who, ...) COMPUTE(who, CV_KIND_OF_JOB(DROP), .inputs = __VA_ARGS__)
#define HOLD(who, ...) COMPUTE(who, CV_KIND_OF_JOB(HOLD), .inputs = __VA_ARGS__) /* for 60 s */

/* Each names the attempt that is due. A retry or a fail blames p1 for "the link broke". */
cv_status desk_start(cv_id job);
cv_status desk_commit(cv_id job);
cv_status desk_retry(cv_id job);
cv_status desk_fail(cv_id job);
cv_status desk_expire(cv_id job);

/* Starts it, passes it through the gate and commits it. Returns it. */
cv_id desk_run(cv_id job);

/* ---- Statements ---- */

Covey__V1__Statement *desk_approval(const char *by, const cv_id *jobs, size_t count);
Covey__V1__Statement *desk_denial(const char *by, cv_id job);
Covey__V1__Statement *desk_cancellation(const char *by, cv_id job);
Covey__V1__Statement *desk_release(const char *by, const char *name);
Covey__V1__Statement *desk_revocation(const char *by, cv_id grant);

/* For jobs like `wish`, on the latest versions, until the queue's time is half over. */
Covey__V1__Statement *desk_grant(const char *by, desk_wish wish, uint64_t uses);

/* With the key of `holder`, and its signer as the directory has it. */
Covey__V1__LedgerDeclaration *desk_sign(const Covey__V1__Statement *statement, const char *holder);

cv_status desk_judge(const Covey__V1__Statement *statement);

/* Judges it, enters it and returns its id. */
cv_id desk_declare(const Covey__V1__Statement *statement);
void desk_approve(const char *by, cv_id job);

/* It is judged so, and when entered all the same changes no job and is audited as ignored. */
void desk_assert_refused(const Covey__V1__Statement *statement, cv_status code, const char *part);

/* ---- Looking ---- */

cv_job_record *desk_record(cv_id job);
Covey__V1__JobInfo *desk_info(cv_id job);
cv_status desk_gate(cv_id job);

/* The stored version, or NULL. */
Covey__V1__ValueInfo *desk_value(const char *name);

/* Each joins with spaces. */
const char *desk_join(char *const *names, size_t count);
const char *desk_owners(const char *name);
const char *desk_awaits(cv_id job);
const char *desk_erases(cv_id job);

/* A line of "actor event: text" for each record. */
const char *desk_audit(void);

#define assert_state(job, name) assert_int_equal(desk_record(job)->state, CV_JOB(name))
#define assert_failed(job, name, part)                                                  \
    do {                                                                                \
        const cv_job_record *failed = desk_record(job);                                 \
        assert_int_equal(failed->state, CV_JOB(FAILED));                                \
        assert_contains(failed->failure->message, part);                                \
        assert_int_equal(failed->failure->code, COVEY__V1__FAILURE__CODE__CODE_##name); \
    } while (0)
#define assert_id(field, id) assert_true(cv_field_equal(field, cv_id_field(&(id))))

#endif
