#include "daemon/service/refusals.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "daemon/store/audit.h"

/* A client gets BURST records at once, and then one in each INTERVAL_MS. */
enum { BURST = 32, INTERVAL_MS = 60 * 1000 };

typedef struct cv_ration {
    struct cv_ration *next;
    char client[CV_NAME_SIZE];
    uint64_t whole_at; /* the loop's time at which all of the ration is back */
    uint64_t left_out;
} cv_ration;

static cv_ration *find_ration(cv_refusals *refusals, const char *client) {
    cv_ration *ration = refusals->rations;
    while (ration != NULL && strcmp(ration->client, client) != 0)
        ration = ration->next;
    if (ration != NULL || (ration = cv_arena_alloc(&refusals->arena, 1, sizeof *ration)) == NULL)
        return ration;
    (void)snprintf(ration->client, sizeof ration->client, "%s", client);
    ration->next = refusals->rations;
    return refusals->rations = ration;
}

static bool draw(cv_ration *ration, uint64_t now) {
    if (ration->whole_at > now + (BURST - 1) * INTERVAL_MS)
        return false;
    ration->whole_at = CV_MAX(ration->whole_at, now) + INTERVAL_MS;
    return true;
}

static void complain(cv_status status) {
    if (status != CV_OK)
        cv_log(CV_LOG_WARNING, "a refusal is missing from the audit log: %s", cv_message());
}

static void record_count(cv_ration *ration, cv_site *site) {
    cv_audit_event event = {.actor = ration->client, .event = "refused"};
    if (ration->left_out > 0)
        complain(cv_audit_add(site->database, &event,
                              "%" PRIu64 " more calls, which came too fast to be listed",
                              ration->left_out));
    ration->left_out = 0;
}

void cv_refusals_note(cv_refusals *refusals, cv_site *site, const char *client, const char *method,
                      const char *reason) {
    site->totals.refusals++;
    cv_ration *ration = find_ration(refusals, client);
    if (ration == NULL)
        return;
    if (!draw(ration, uv_now(site->loop))) {
        ration->left_out++;
        return;
    }
    record_count(ration, site);
    cv_log(CV_LOG_WARNING, "%s was denied %s: %s", client, method, reason);
    cv_audit_event event = {.actor = client, .event = "refused"};
    complain(cv_audit_add(site->database, &event, "%s: %s", method, reason));
}

void cv_refusals_close(cv_refusals *refusals, cv_site *site) {
    for (cv_ration *ration = refusals->rations; ration != NULL; ration = ration->next)
        record_count(ration, site);
    cv_arena_free(&refusals->arena);
    refusals->rations = NULL;
}
