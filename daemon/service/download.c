#include "daemon/service/download.h"

#include <string.h>

#include "base/buffer.h"

/* A download holds an open file and a few batches. */
enum { CHUNK_SIZE = 256 << 10, BATCH_SIZE = 1 << 20, MAX_DOWNLOADS_A_CLIENT = 256 };

static cv_spans wanted(const cv_download *self) {
    return (cv_spans){self->spans.at, self->end};
}

static cv_status open_file(cv_download *self) {
    CV_TRY(cv_holding_open(self->visit.site->vault, self->holding, false, &self->unsealer));
    if (self->is_upload) {
        uint64_t graph_size;
        CV_TRY(cv_unsealer_read(self->unsealer, &graph_size, sizeof graph_size));
        self->spans.at[0].size = graph_size;
    }
    size_t size = cv_spans_size(self->spans);
    CV_REQUIRE(size == cv_unsealer_left(self->unsealer), CV_ERR_DAMAGED,
               "a sealed file has %zu bytes where %zu belong", cv_unsealer_left(self->unsealer),
               size);
    self->batch = cv_buffer_new(CV_MIN(size, BATCH_SIZE));
    CV_REQUIRE_MEMORY(self->batch);
    return CV_OK;
}

/* On a worker. What is not chosen never enters the batch. */
static cv_status read_batch(void *visit) {
    cv_download *self = visit;
    if (self->unsealer == NULL)
        CV_TRY(open_file(self));
    size_t size;
    while (self->batch_size < BATCH_SIZE &&
           (size = cv_place_settle(&self->read, wanted(self))) > 0) {
        bool is_chosen = self->spans.at[self->read.index].is_chosen;
        size = is_chosen ? CV_MIN(size, BATCH_SIZE - self->batch_size) : size;
        CV_TRY(cv_unsealer_read(self->unsealer, is_chosen ? self->batch + self->batch_size : NULL,
                                size));
        self->read.offset += size;
        self->batch_size += is_chosen ? size : 0;
    }
    return CV_OK;
}

static cv_status send_batch(cv_download *self) {
    for (size_t at = 0; at < self->batch_size;) {
        size_t size = cv_place_settle(&self->sent, wanted(self));
        if (self->spans.at[self->sent.index].is_chosen) {
            size = CV_MIN(CV_MIN(size, CHUNK_SIZE), self->batch_size - at);
            CV_TRY(self->send(&self->visit, self->sent.index, cv_field_of(self->batch + at, size)));
            at += size;
        }
        self->sent.offset += size;
    }
    self->batch_size = 0;
    return CV_OK;
}

static cv_status check_room(const cv_visit *visit) {
    unsigned count = 0;
    const cv_visit *other;
    LIST_FOREACH (other, &visit->service->visits, link)
        count += other->kind->release == cv_download_release &&
                 ((const cv_download *)other)->is_started &&
                 strcmp(other->client.name, visit->client.name) == 0;
    CV_REQUIRE(count < MAX_DOWNLOADS_A_CLIENT, CV_ERR_LIMIT,
               "%s is reading %u jobs already; try again once it has finished some",
               visit->client.name, count);
    return CV_OK;
}

static cv_status start(cv_download *self) {
    CV_TRY(check_room(&self->visit));
    self->is_started = true;
    for (size_t i = 0; i < self->spans.count; i++)
        if (self->spans.at[i].is_chosen && (self->spans.at[i].size > 0 || self->is_upload))
            self->end = i + 1;
    return CV_OK;
}

/* The idle limit runs only while the call has no room, which is the client's doing alone. */
static void set_stalled(cv_download *self, bool is_stalled) {
    if (self->is_stalled != is_stalled)
        cv_visit_allow(&self->visit, is_stalled ? self->visit.site->config->timeouts.idle : 0);
    self->is_stalled = is_stalled;
}

static bool has_read_all(cv_download *self) {
    return self->end == 0 ||
           (self->unsealer != NULL && cv_place_settle(&self->read, wanted(self)) == 0);
}

cv_status cv_download_advance(cv_download *self) {
    cv_visit *visit = &self->visit;
    if (!self->is_started)
        CV_TRY(start(self));
    while (!visit->task.is_busy) {
        set_stalled(self, self->batch_size > 0 && !cv_call_is_writable(visit->call));
        if (self->is_stalled)
            return cv_visit_require_lively(visit, "read");
        CV_TRY(send_batch(self));
        if (has_read_all(self)) {
            cv_visit_finish(visit, CV_OK, "");
            break;
        }
        bool is_brief = !self->is_upload && cv_visit_is_brief(visit, cv_spans_size(self->spans));
        CV_TRY(cv_visit_work(visit, read_batch, is_brief));
    }
    return CV_OK;
}

void cv_download_release(cv_visit *visit) {
    cv_download *self = (cv_download *)visit;
    cv_unsealer_free(self->unsealer);
    cv_buffer_free(self->batch);
}
