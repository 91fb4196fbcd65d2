#include "daemon/operations/health.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/order/order.h"
#include "grpc/health/v1/health.pb-c.h"

#define VERDICT(name) GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__SERVING_STATUS__##name
typedef Grpc__Health__V1__HealthCheckResponse__ServingStatus verdict;

typedef struct inquiry {
    cv_health *health;
    cv_call *call;
    bool is_watch, has_request, is_known;
    verdict told; /* UNKNOWN until the first answer */
    LIST_ENTRY(inquiry) link;
} inquiry;

struct cv_health {
    cv_watcher watcher; /* first, so that it leads back */
    cv_site *site;
    LIST_HEAD(, inquiry) inquiries;
};

cv_status cv_health_require(const cv_site *site) {
    CV_REQUIRE(!site->is_draining, CV_ERR_IO, "%s is draining, and will stop",
               site->party_names[site->config->party]);
    return cv_order_require_all(site->order);
}

static void forget(inquiry *self) {
    LIST_REMOVE(self, link);
    free(self);
}

static void finish(inquiry *self, cv_status status) {
    cv_call_finish(self->call, status, cv_message());
    forget(self);
}

/* A client that does not read gets only the latest verdict, once it does. */
static cv_status tell(inquiry *self) {
    Grpc__Health__V1__HealthCheckResponse response = GRPC__HEALTH__V1__HEALTH_CHECK_RESPONSE__INIT;
    response.status = VERDICT(SERVICE_UNKNOWN);
    if (self->is_known)
        response.status = cv_health_require(self->health->site) == CV_OK ? VERDICT(SERVING)
                                                                         : VERDICT(NOT_SERVING);
    if (response.status == self->told || !cv_call_is_writable(self->call))
        return CV_OK;
    self->told = response.status;
    uint8_t *room;
    CV_TRY(cv_call_reserve(self->call, protobuf_c_message_get_packed_size(&response.base), &room));
    protobuf_c_message_pack(&response.base, room);
    return CV_OK;
}

static void refresh(void *context) {
    inquiry *self = context;
    cv_status status = self->has_request ? tell(self) : CV_OK;
    if (status != CV_OK)
        finish(self, status);
}

static void on_change(cv_watcher *watcher) {
    cv_health *health = (cv_health *)watcher;
    for (inquiry *each = LIST_FIRST(&health->inquiries), *next; each != NULL; each = next) {
        next = LIST_NEXT(each, link);
        refresh(each);
    }
}

static cv_status read_request(inquiry *self, const uint8_t *data, size_t size, cv_arena *arena) {
    Grpc__Health__V1__HealthCheckRequest *request;
    CV_REQUIRE(!self->has_request, CV_ERR_INPUT, "this method takes only one message");
    CV_TRY(cv_message_unpack(&grpc__health__v1__health_check_request__descriptor, data, size, arena,
                             &request));
    self->has_request = true;
    self->is_known = request->service[0] == 0 || strcmp(request->service, "covey.v1.Daemon") == 0;
    return CV_OK;
}

static void refuse_unknown(inquiry *self) {
    cv_call_finish_as(self->call, CV_GRPC_NOT_FOUND, "ask for covey.v1.Daemon, or for no service");
    forget(self);
}

static void on_message(void *context, const uint8_t *data, size_t size) {
    inquiry *self = context;
    cv_arena arena = {0};
    cv_status status = read_request(self, data, size, &arena);
    cv_arena_free(&arena);
    if (status != CV_OK)
        finish(self, status);
    else if (self->is_watch)
        refresh(self);
    else if (self->is_known)
        finish(self, tell(self));
    else
        refuse_unknown(self);
}

static void on_half_closed(void *context) {
    inquiry *self = context;
    if (!self->has_request)
        finish(self, CV_FAIL(CV_ERR_INPUT, "this method takes one message, and got none"));
}

static void on_closed(void *context, cv_status status, const char *text) {
    (void)status, (void)text;
    forget(context);
}

cv_call_events cv_health_events(void) {
    return (cv_call_events){.message = on_message,
                            .half_closed = on_half_closed,
                            .writable = refresh,
                            .closed = on_closed};
}

static cv_status open_inquiry(cv_health *health, cv_call *call, bool is_watch, void **out_context) {
    inquiry *self = malloc(sizeof *self);
    CV_REQUIRE_MEMORY(self);
    *self = (inquiry){health, call, .is_watch = is_watch};
    LIST_INSERT_HEAD(&health->inquiries, self, link);
    *out_context = self;
    return CV_OK;
}

cv_status cv_health_open_check(cv_health *health, cv_call *call, void **out_context) {
    return open_inquiry(health, call, false, out_context);
}

cv_status cv_health_open_watch(cv_health *health, cv_call *call, void **out_context) {
    return open_inquiry(health, call, true, out_context);
}

cv_status cv_health_start(cv_site *site, cv_health **out) {
    cv_health *health = malloc(sizeof *health);
    CV_REQUIRE_MEMORY(health);
    *health = (cv_health){.watcher.changed = on_change, .site = site};
    cv_order_watch(site->order, &health->watcher);
    *out = health;
    return CV_OK;
}

void cv_health_close(cv_health *health) {
    if (health == NULL)
        return;
    on_change(&health->watcher);
    for (inquiry *each = LIST_FIRST(&health->inquiries), *next; each != NULL; each = next) {
        next = LIST_NEXT(each, link);
        finish(each, CV_FAIL(CV_ERR_IO, "the daemon is stopping"));
    }
    cv_order_unwatch(health->site->order, &health->watcher);
    free(health);
}
