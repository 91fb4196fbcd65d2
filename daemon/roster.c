#include "daemon/roster.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((CV_MAX_JOBS & (CV_MAX_JOBS - 1)) == 0, "a tag keeps its slot as it wraps around");

typedef struct slot {
    cv_run *run; /* NULL if free */
    cv_job_id id;
    uint32_t tag; /* the slot's number, plus CV_MAX_JOBS for each use */
} slot;

typedef struct record {
    cv_job_id id;
    unsigned party;
    cv_status code;
    char *message; /* NULL if memory ran out */
    bool was_told[CV_MAX_PARTIES];
} record;

struct cv_roster {
    unsigned slot_count;
    size_t ended; /* jobs so far; `records` is a ring of the last */
    slot slots[CV_MAX_JOBS];
    record records[CV_REMEMBERED_JOBS];
};

cv_status cv_roster_new(unsigned slots, cv_roster **out) {
    cv_roster *roster = calloc(1, sizeof *roster);
    CV_REQUIRE_MEMORY(roster);
    roster->slot_count = slots;
    for (unsigned i = 0; i < slots; i++)
        roster->slots[i].tag = i;
    *out = roster;
    return CV_OK;
}

void cv_roster_free(cv_roster *roster) {
    for (size_t i = 0; roster != NULL && i < CV_REMEMBERED_JOBS; i++)
        free(roster->records[i].message);
    free(roster);
}

static bool same_id(const cv_job_id *a, const cv_job_id *b) {
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

/* The number of the job's record, or CV_REMEMBERED_JOBS. */
static size_t find_record(const cv_roster *roster, const cv_job_id *id) {
    for (size_t i = 0; i < CV_MIN(roster->ended, CV_REMEMBERED_JOBS); i++)
        if (same_id(&roster->records[i].id, id))
            return i;
    return CV_REMEMBERED_JOBS;
}

bool cv_roster_knows(const cv_roster *roster, const cv_job_id *id) {
    return cv_roster_find(roster, id) != NULL || find_record(roster, id) < CV_REMEMBERED_JOBS;
}

cv_status cv_roster_admit(cv_roster *roster, const cv_job_id *id, cv_run *run, uint32_t *out_tag) {
    slot *vacant = roster->slots, *end = roster->slots + roster->slot_count;
    while (vacant < end && vacant->run != NULL)
        vacant++;
    CV_REQUIRE(vacant < end, CV_ERR_LIMIT,
               "the daemon already holds as many jobs as its limits.jobs allows (%u); try again "
               "when one has ended",
               roster->slot_count);
    do
        vacant->tag += CV_MAX_JOBS;
    while (vacant->tag == 0);
    vacant->run = run;
    vacant->id = *id;
    *out_tag = vacant->tag;
    return CV_OK;
}

void cv_roster_release(cv_roster *roster, uint32_t tag) {
    roster->slots[tag % CV_MAX_JOBS].run = NULL;
}

cv_run *cv_roster_find(const cv_roster *roster, const cv_job_id *id) {
    for (unsigned i = 0; i < roster->slot_count; i++)
        if (roster->slots[i].run != NULL && same_id(&roster->slots[i].id, id))
            return roster->slots[i].run;
    return NULL;
}

cv_run *cv_roster_find_tag(const cv_roster *roster, uint32_t tag) {
    const slot *named = &roster->slots[tag % CV_MAX_JOBS];
    return named->tag == tag ? named->run : NULL;
}

void cv_roster_remember(cv_roster *roster, const cv_job_id *id, const cv_failure *verdict) {
    record *oldest = &roster->records[roster->ended++ % CV_REMEMBERED_JOBS];
    free(oldest->message);
    *oldest = (record){.id = *id,
                       .party = verdict->party,
                       .code = verdict->error.code,
                       .message = strdup(verdict->error.message)};
}

bool cv_roster_take_verdict(cv_roster *roster, const cv_job_id *id, unsigned peer,
                            cv_failure *out) {
    size_t number = find_record(roster, id);
    if (number == CV_REMEMBERED_JOBS || roster->records[number].was_told[peer])
        return false;
    record *found = &roster->records[number];
    found->was_told[peer] = true;
    out->party = found->party;
    out->error.code = found->code;
    cv_copy_printable(out->error.message, found->message ? found->message : "the job is over");
    return true;
}
