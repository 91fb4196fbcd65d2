/* The methods that answer with one page of a list. A page may show entries that are applied but
 * not yet on the disk, so it is held back until they are. */
#include "base/clock.h"
#include "daemon/service/methods.h"
#include "daemon/store/audit.h"

typedef struct listing {
    cv_visit visit;
    const ProtobufCMessage *page;
    Covey__V1__LedgerState **ledger; /* that field of the page */
    uint64_t position;               /* the last that the page may show */
} listing;

static cv_status serve(cv_visit *visit, cv_status (*make_page)(listing *self)) {
    listing *self = (listing *)visit;
    if (self->page == NULL) {
        cv_ledger_head head;
        CV_TRY(cv_ledger_read_head(visit->site->ledger, &head));
        CV_TRY(make_page(self));
        self->position = head.position;
        cv_visit_watch(visit, NULL);
        cv_visit_await_disk(visit);
    }
    if (visit->awaits_disk || cv_order_position(visit->site->order) < self->position)
        return CV_OK;
    CV_TRY(cv_order_describe(visit->site->order, &visit->arena, self->ledger));
    CV_TRY(cv_visit_send(visit, self->page));
    cv_visit_finish(visit, CV_OK, "");
    return CV_OK;
}

/* The ledger says which version exists, and the holdings whether this party has its piece. */
static cv_status add_local_facts(cv_visit *visit, Covey__V1__ValueInfo *value) {
    cv_id id;
    cv_holding *holding;
    CV_TRY(cv_id_read(value->version->job_id, "id of a version", &id));
    CV_TRY(cv_holdings_find(visit->site->holdings, CV_HOLDING_VALUE, &id, value->version->name,
                            &visit->arena, &holding));
    value->size = holding != NULL ? holding->size : 0;
    value->trouble = holding != NULL ? (char *)holding->trouble : "missing from the catalogue";
    return CV_OK;
}

static cv_status page_of_values(listing *self) {
    cv_visit *visit = &self->visit;
    Covey__V1__ListValuesResponse *page;
    CV_TRY(cv_message_new(&covey__v1__list_values_response__descriptor, &visit->arena, &page));
    self->page = &page->base;
    self->ledger = &page->ledger;
    CV_TRY(cv_ledger_list_values(visit->site->ledger, visit->request, &visit->client, &visit->arena,
                                 page));
    for (size_t i = 0; i < page->n_values; i++)
        CV_TRY(add_local_facts(visit, page->values[i]));
    return CV_OK;
}

static cv_status page_of_jobs(listing *self) {
    cv_visit *visit = &self->visit;
    Covey__V1__ListJobsResponse *page;
    CV_TRY(cv_message_new(&covey__v1__list_jobs_response__descriptor, &visit->arena, &page));
    self->page = &page->base;
    self->ledger = &page->ledger;
    return cv_ledger_list_jobs(visit->site->ledger, visit->request, &visit->arena, page);
}

static cv_status page_of_grants(listing *self) {
    cv_visit *visit = &self->visit;
    Covey__V1__ListGrantsResponse *page;
    CV_TRY(cv_message_new(&covey__v1__list_grants_response__descriptor, &visit->arena, &page));
    self->page = &page->base;
    self->ledger = &page->ledger;
    return cv_ledger_list_grants(visit->site->ledger, visit->request, cv_now(), &visit->arena,
                                 page);
}

static cv_status page_of_audit(listing *self) {
    cv_visit *visit = &self->visit;
    const Covey__V1__ReadAuditRequest *request = visit->request;
    Covey__V1__ReadAuditResponse *page;
    CV_TRY(cv_message_new(&covey__v1__read_audit_response__descriptor, &visit->arena, &page));
    self->page = &page->base;
    self->ledger = &page->ledger;
    return cv_audit_read(visit->site->database, request->after, &visit->arena, page);
}

#define LIST_METHOD(method, stem, make_page)                 \
    static cv_status serve_##stem(cv_visit *visit) {         \
        return serve(visit, make_page);                      \
    }                                                        \
    const cv_visit_kind cv_##stem##_visit = {                \
        .name = #method,                                     \
        .size = sizeof(listing),                             \
        .request = &covey__v1__##stem##_request__descriptor, \
        .advance = serve_##stem,                             \
    }

LIST_METHOD(ListValues, list_values, page_of_values);
LIST_METHOD(ListJobs, list_jobs, page_of_jobs);
LIST_METHOD(ListGrants, list_grants, page_of_grants);
LIST_METHOD(ReadAudit, read_audit, page_of_audit);
