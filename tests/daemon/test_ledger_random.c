/* A random series of entries, against a model that keeps no index and no list of what is due: after
 * each entry it simply looks at every job again. */
#include "tests/support/desk.h"

enum { NAMES = 4, JOBS = 500, GRANTS = 200, CLIENTS = 4, ORGANISATIONS = 3, NONE = -1 };

static const char *const names[NAMES] = {"a", "b", "c", "d"};
static const char *const organisations[ORGANISATIONS] = {"analyst", "p0", "p1"};

/* Each of the first three is the approver of the organisation with its index. */
static const char *const clients[CLIENTS] = {"analyst", "op0", "op1", "nurse"};

/* Sets of organisations and of names are bits. A job stores at most one name, so a version is known
 * by its writer. */
typedef struct job {
    cv_id id;
    desk_wish wish;
    int client, input[2], bound[2], inputs, store, after;
    bool is_fresh;
    Covey__V1__JobState state;
    unsigned number, owners, approved, awaits, erases, sweeps;
    int used[ORGANISATIONS]; /* the grant whose use it has spent */
} job;

typedef struct grant {
    cv_id id;
    int organisation, like;
    unsigned owners[2], uses;
    bool is_revoked;
} grant;

static struct {
    job jobs[JOBS];
    grant grants[GRANTS];
    int count, grant_count, stored[NAMES];
    unsigned numbers;
} model;

#define IS(j, name) ((j)->wish.kind == CV_KIND_OF_JOB(name))

static int pick(int count) {
    return (int)(cv_test_random() % (unsigned)count);
}

static int index_of(const job *j) {
    return (int)(j - model.jobs);
}

static unsigned own(const job *j) {
    return 1u << (j->client < ORGANISATIONS ? j->client : 1);
}

static bool is_live(const job *j) {
    return j->state != CV_JOB(DONE) && j->state != CV_JOB(FAILED);
}

static bool guards(const job *j) {
    return IS(j, DROP) || IS(j, HOLD);
}

static bool sets(const job *j, int name) {
    return j->store == name || (j->erases >> name & 1);
}

static bool excludes(const job *j, int name) {
    return sets(j, name) || (j->sweeps >> name & 1);
}

static bool uses(const job *j, int name) {
    return excludes(j, name) || j->input[0] == name || j->input[1] == name;
}

static int head(int name, int after, bool only_pending) {
    const job *last = NULL;
    for (; after != NONE && last == NULL; after = model.jobs[after].after) {
        const job *j = &model.jobs[after];
        if (is_live(j) && sets(j, name) && (j->number == 0 || !only_pending))
            last = j;
    }
    bool is_in_bundle = last != NULL;
    for (job *j = model.jobs; j < model.jobs + model.count; j++)
        if (!is_in_bundle && is_live(j) && j->number > (last != NULL ? last->number : 0) &&
            sets(j, name))
            last = j;
    return last == NULL ? model.stored[name] : last->store == name ? index_of(last) : NONE;
}

static bool descends(int version, const job *drop) {
    bool is_in_line[JOBS] = {0};
    for (job *j = model.jobs; j < model.jobs + model.count; j++) {
        bool *is = &is_in_line[index_of(j)];
        *is = j->store == drop->input[0] && (j->owners & own(drop));
        for (int i = 0; i < j->inputs; i++)
            *is |= j->bound[i] != NONE && is_in_line[j->bound[i]];
    }
    return version != NONE && is_in_line[version];
}

static void fail_job(job *failed) {
    failed->state = CV_JOB(FAILED);
    for (job *j = model.jobs; j < model.jobs + model.count; j++) {
        int causes[] = {j->after, guards(j) ? NONE : j->bound[0], j->bound[1]};
        for (size_t i = 0; i < CV_COUNT(causes); i++)
            if (is_live(j) && causes[i] != NONE && model.jobs[causes[i]].state == CV_JOB(FAILED))
                j->state = CV_JOB(FAILED);
    }
}

/* False if the job is refused. */
static bool find_needs(const job *j, bool at_start, unsigned *out) {
    *out = 0;
    for (int i = 0; i < j->inputs; i++) {
        int stored = model.stored[j->input[i]];
        int met = guards(j) && at_start ? stored : j->bound[i];
        if (met == NONE || (met != stored && (at_start || !is_live(&model.jobs[met]))))
            return false;
        *out |= model.jobs[met].owners;
    }
    if (guards(j))
        return (*out &= own(j)) != 0;
    int old = j->store == NONE ? NONE
              : at_start       ? model.stored[j->store]
                               : head(j->store, j->after, true);
    if (old == NONE)
        return true;
    bool has_stake = (model.jobs[old].owners & (*out | own(j))) != 0;
    *out |= model.jobs[old].owners;
    return has_stake;
}

static int find_grant(const job *j, int organisation) {
    for (int k = model.grant_count - 1; k >= 0 && IS(j, COMPUTE); k--) {
        const grant *g = &model.grants[k];
        const job *like = &model.jobs[g->like];
        bool fits = g->organisation == organisation && !g->is_revoked && g->uses > 0 &&
                    like->client == j->client && like->store == j->store &&
                    strcmp(like->wish.inputs, j->wish.inputs) == 0;
        for (int i = 0; i < j->inputs && fits; i++)
            fits = model.jobs[j->bound[i]].owners == g->owners[i];
        if (fits)
            return k;
    }
    return NONE;
}

static unsigned find_missing(job *j, unsigned needs, bool spends) {
    unsigned missing = needs & ~j->approved;
    for (int o = 0; o < ORGANISATIONS; o++) {
        if (!(missing >> o & 1))
            continue;
        bool has_used = j->used[o] != NONE && !model.grants[j->used[o]].is_revoked;
        int found = has_used ? j->used[o] : find_grant(j, o);
        if (found != NONE)
            missing &= ~(1u << o);
        if (found != NONE && !has_used && spends)
            model.grants[j->used[o] = found].uses--;
    }
    return missing;
}

static void take_descendants(job *drop) {
    for (job *j = model.jobs; j < model.jobs + model.count; j++) {
        bool counts = j->store != NONE && j->number > 0 &&
                      (is_live(j) || model.stored[j->store] == index_of(j));
        if (counts && descends(index_of(j), drop)) {
            drop->sweeps |= 1u << j->store;
            drop->erases |= (unsigned)descends(head(j->store, NONE, false), drop) << j->store;
        }
    }
}

/* Whether the job has left the pending state. */
static bool consider(job *j) {
    unsigned needs;
    bool is_sound = find_needs(j, false, &needs);
    j->awaits = is_sound ? find_missing(j, needs, false) : 0;
    if (is_sound && (j->awaits != 0 || (j->after != NONE && model.jobs[j->after].number == 0)))
        return false;
    for (int i = 0; i < j->inputs; i++)
        is_sound &= head(j->input[i], NONE, false) == j->bound[i];
    if (!is_sound) {
        fail_job(j);
        return true;
    }
    if (j->wish.with_derived)
        take_descendants(j);
    j->number = ++model.numbers;
    j->state = CV_JOB(QUEUED);
    return true;
}

static void settle(void) {
    for (int i = 0; i < model.count; i++)
        if (model.jobs[i].state == CV_JOB(PENDING) && consider(&model.jobs[i]))
            i = -1;
}

static bool waits(const job *later) {
    for (job *j = model.jobs; j < model.jobs + model.count; j++)
        for (int name = 0; name < NAMES && is_live(j) && j->number > 0 && j->number < later->number;
             name++)
            if ((excludes(j, name) && uses(later, name)) ||
                (uses(j, name) && excludes(later, name)))
                return true;
    return later->after != NONE && is_live(&model.jobs[later->after]);
}

/* ---- Moves ---- */

static job *pick_job(Covey__V1__JobState state) {
    int first = pick(JOBS);
    for (int i = 0; i < model.count; i++)
        if (model.jobs[(first + i) % model.count].state == state)
            return &model.jobs[(first + i) % model.count];
    return NULL;
}

static void invent(job *j) {
    static const Covey__V1__JobRequest__Kind kinds[] = {
        CV_KIND_OF_JOB(COMPUTE), CV_KIND_OF_JOB(COMPUTE), CV_KIND_OF_JOB(COMPUTE),
        CV_KIND_OF_JOB(COMPUTE), CV_KIND_OF_JOB(PUT),     CV_KIND_OF_JOB(PUT),
        CV_KIND_OF_JOB(GET),     CV_KIND_OF_JOB(DROP),    CV_KIND_OF_JOB(HOLD)};
    j->client = pick(CLIENTS);
    j->wish = (desk_wish){clients[j->client], .kind = kinds[pick(CV_COUNT(kinds))]};
    j->inputs = IS(j, PUT) ? 0 : IS(j, COMPUTE) ? 1 + pick(2) : 1;
    j->is_fresh = IS(j, PUT) || (IS(j, COMPUTE) && pick(3) == 0);
    j->store = IS(j, PUT) || (IS(j, COMPUTE) && pick(4) > 0) ? pick(NAMES) : NONE;
    char *words = desk_allocate(32, 1), *end = words;
    for (int i = 0; i < 2; i++) {
        j->input[i] = i < j->inputs ? pick(NAMES) : NONE;
        if (i < j->inputs)
            end = stpcpy(stpcpy(stpcpy(end, "@"), names[j->input[i]]), " ");
    }
    stpcpy(end, j->is_fresh ? "secret" : "");
    j->wish.inputs = words;
    j->wish.stores = j->store != NONE ? names[j->store] : NULL;
    j->wish.with_derived = IS(j, DROP) && pick(2) == 0;
}

static void submit(void) {
    job *j = &model.jobs[model.count];
    if (model.grant_count > 0 && pick(5) == 0)
        *j = model.jobs[model.grants[model.grant_count - 1].like];
    else
        invent(j);
    j->after = NONE;
    for (int k = CV_MAX(model.count - 6, 0); k < model.count; k++)
        if (model.jobs[k].client == j->client && pick(4) == 0)
            j->after = k;
    j->wish.after = j->after != NONE ? &model.jobs[j->after].id : NULL;
    j->id = desk_submit(j->wish);
    j->state = CV_JOB(PENDING);
    j->number = j->owners = 0;
    j->approved = j->client < ORGANISATIONS ? own(j) : 0;
    j->erases = IS(j, DROP) ? 1u << j->input[0] : 0;
    memset(j->used, NONE, sizeof j->used);
    for (int i = 0; i < 2; i++) {
        j->bound[i] = i < j->inputs ? head(j->input[i], j->after, false) : NONE;
        j->owners |= j->bound[i] != NONE ? model.jobs[j->bound[i]].owners : 0;
    }
    j->owners |= j->is_fresh ? own(j) : 0;
    if (j->after != NONE && model.jobs[j->after].state == CV_JOB(FAILED))
        j->state = CV_JOB(FAILED);
    model.count++;
}

static void give_grant(const job *j, int organisation) {
    grant g = {.organisation = organisation, .like = index_of(j), .uses = 1 + (unsigned)pick(2)};
    Covey__V1__Statement *statement = desk_grant(clients[organisation], j->wish, g.uses);
    if (desk_judge(statement) != CV_OK)
        return;
    for (int i = 0; i < j->inputs; i++)
        g.owners[i] = model.jobs[head(j->input[i], NONE, false)].owners;
    g.id = desk_declare(statement);
    model.grants[model.grant_count++] = g;
}

static void consent(void) {
    job *j = pick_job(CV_JOB(PENDING));
    if (j == NULL || j->awaits == 0)
        return;
    int organisation = __builtin_ctz(j->awaits);
    if (IS(j, COMPUTE) && model.grant_count < GRANTS && pick(3) == 0) {
        give_grant(j, organisation);
        return;
    }
    desk_approve(clients[organisation], j->id);
    j->approved |= 1u << organisation;
}

static void revoke_grant(void) {
    if (model.grant_count == 0)
        return;
    grant *g = &model.grants[model.grant_count - 1];
    desk_declare(desk_revocation(clients[g->organisation], g->id));
    g->is_revoked = true;
}

static void start(void) {
    job *j = pick_job(CV_JOB(QUEUED));
    unsigned needs;
    if (j == NULL)
        return;
    assert_int_equal(desk_start(j->id), waits(j) ? CV_ERR_PEER : CV_OK);
    if (waits(j))
        return;
    if (!find_needs(j, true, &needs) || find_missing(j, needs, false) != 0) {
        fail_job(j);
        return;
    }
    find_missing(j, needs, true);
    j->state = CV_JOB(RUNNING);
    assert_ok(desk_gate(j->id));
}

static void commit(job *j) {
    assert_ok(desk_commit(j->id));
    j->state = IS(j, HOLD) ? CV_JOB(HOLDING) : CV_JOB(DONE);
    for (int name = 0; name < NAMES && IS(j, DROP); name++)
        if (name == j->input[0] || (j->wish.with_derived && descends(model.stored[name], j)))
            model.stored[name] = NONE;
    if (j->store != NONE)
        model.stored[j->store] = index_of(j);
}

static void finish(void) {
    job *j = pick_job(CV_JOB(RUNNING));
    int fate = pick(8);
    if (j != NULL && fate == 0) {
        assert_ok(desk_fail(j->id));
        fail_job(j);
    } else if (j != NULL && fate == 1) {
        assert_ok(desk_retry(j->id));
        j->state = CV_JOB(QUEUED);
    } else if (j != NULL) {
        commit(j);
    }
}

static void cancel(void) {
    job *j = pick_job(pick(2) ? CV_JOB(HOLDING) : CV_JOB(PENDING) + pick(3));
    if (j == NULL)
        return;
    desk_declare(desk_cancellation(clients[j->client], j->id));
    fail_job(j);
}

/* ---- Comparing ---- */

static const char *spelled(unsigned set) {
    char *words[ORGANISATIONS];
    size_t count = 0;
    for (int o = 0; o < ORGANISATIONS; o++)
        if (set >> o & 1)
            words[count++] = (char *)organisations[o];
    return desk_join(words, count);
}

static void compare(bool has_ended[JOBS]) {
    for (job *j = model.jobs; j < model.jobs + model.count; j++) {
        if (has_ended[index_of(j)])
            continue;
        const Covey__V1__JobInfo *info = desk_info(j->id);
        assert_int_equal(info->state, j->state);
        assert_int_equal(info->number, j->number);
        if (j->state == CV_JOB(PENDING))
            assert_string_equal(desk_join(info->awaits, info->n_awaits), spelled(j->awaits));
        if (j->state == CV_JOB(QUEUED))
            assert_int_equal(info->n_waits_for > 0, waits(j));
        has_ended[index_of(j)] = !is_live(j);
    }
    for (int name = 0; name < NAMES; name++) {
        const Covey__V1__ValueInfo *value = desk_value(names[name]);
        assert_int_equal(value != NULL, model.stored[name] != NONE);
        if (value == NULL)
            continue;
        assert_id(value->version->job_id, model.jobs[model.stored[name]].id);
        assert_string_equal(desk_owners(names[name]),
                            spelled(model.jobs[model.stored[name]].owners));
    }
}

static void assert_same_rows(cv_database *other, cv_sql sql, size_t columns) {
    cv_rows ours, theirs;
    assert_ok(cv_sql_rows(desk.database, sql, &desk.arena, &ours));
    assert_ok(cv_sql_rows(other, sql, &desk.arena, &theirs));
    assert_int_equal(ours.count, theirs.count);
    for (size_t i = 0; i < ours.count * columns; i++) {
        cv_cell a = ours.at[i / columns][i % columns], b = theirs.at[i / columns][i % columns];
        assert_true(a.kind == b.kind && a.number == b.number &&
                    cv_field_equal(cv_cell_bytes(a), cv_cell_bytes(b)));
    }
}

/* The other party's directory knows no approver and no client, which must change nothing. */
static void replay(void) {
    cv_cluster cluster = *desk.directory.cluster;
    cluster.client_count = 0;
    cv_directory directory = {.cluster = &cluster};
    cv_database *database;
    cv_ledger *ledger;
    assert_ok(cv_database_open(&desk.loop, NULL, &database));
    assert_ok(cv_ledger_open(database, &directory, &ledger));
    for (uint64_t position = 1, last = desk_head().position; position <= last; position++) {
        ProtobufCBinaryData entry;
        cv_digest hash;
        assert_ok(cv_ledger_read(desk.ledger, position, &desk.arena, &entry, &hash));
        assert_ok(cv_ledger_apply(ledger, entry));
    }
    cv_rows tables;
    assert_ok(
        cv_sql_rows(database,
                    CV_PLAIN_SQL("SELECT 'SELECT * FROM ' || name, ncol FROM pragma_table_list"
                                 " WHERE name NOT LIKE 'sqlite%' AND name NOT LIKE 'audit%'"),
                    &desk.arena, &tables));
    assert_true(tables.count > 10);
    for (size_t i = 0; i < tables.count; i++)
        assert_same_rows(database, (cv_sql){.text = tables.at[i][0].text},
                         (size_t)tables.at[i][1].number);
    cv_ledger_close(ledger);
    cv_database_close(database);
}

static void a_random_series_agrees_with_the_model_and_with_a_second_ledger(void **state) {
    (void)state;
    static void (*const moves[])(void) = {submit, submit, submit, consent, consent, start,
                                          start,  start,  start,  finish,  finish,  cancel};
    bool has_ended[JOBS] = {0};
    memset(model.stored, NONE, sizeof model.stored);
    while (model.count < JOBS) {
        (pick(60) == 0 ? revoke_grant : moves[pick(CV_COUNT(moves))])();
        settle();
        compare(has_ended);
    }
    assert_true(model.numbers > 20);
    replay();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESK_TEST(a_random_series_agrees_with_the_model_and_with_a_second_ledger),
    };
    return cmocka_run_group_tests(tests, cv_desk_found, cv_desk_dissolve);
}
