#include "client/consent/chain.h"

#include <inttypes.h>
#include <string.h>

#include "client/consent/phrases.h"
#include "daemon/store/audit.h"
#include "proto/message.h"

typedef struct mark {
    uint64_t position;
    cv_digest hash;
} mark;

static const mark *marks_of(const cv_chain *chain, size_t *out_count) {
    *out_count = chain->marks.size / sizeof(mark);
    return (const mark *)chain->marks.data;
}

/* Records come almost in the ledger's order, so a mark's place is at or near the end. */
static cv_status add_mark(cv_chain *chain, const Covey__V1__AuditRecord *record) {
    mark added = {.position = record->ledger_position};
    if (record->ledger_hash.len == CV_DIGEST_SIZE)
        memcpy(added.hash.bytes, record->ledger_hash.data, CV_DIGEST_SIZE);
    CV_TRY(cv_bytes_append(&chain->marks, &added, sizeof added));
    mark *marks = (mark *)chain->marks.data;
    size_t place = chain->marks.size / sizeof added - 1;
    for (; place > 0 && marks[place - 1].position > added.position; place--)
        marks[place] = marks[place - 1];
    marks[place] = added;
    return CV_OK;
}

cv_status cv_chain_add(cv_chain *chain, const Covey__V1__AuditRecord *record) {
    cv_digest hash = cv_audit_hash(&chain->head, record);
    chain->is_broken |= record->number != chain->length + 1 ||
                        !cv_field_equal(record->hash, cv_field_of(hash.bytes, CV_DIGEST_SIZE));
    if (chain->is_broken)
        return CV_OK;
    chain->length++;
    chain->head = hash;
    if (chain->expected != NULL && cv_digest_equal(chain->expected, &hash))
        chain->expected_at = chain->length;
    return record->ledger_position > 0 ? add_mark(chain, record) : CV_OK;
}

cv_status cv_chain_verify(const cv_chain *chain) {
    CV_REQUIRE(!chain->is_broken, CV_ERR_DAMAGED,
               "the chain is broken at record %" PRIu64
               ", which was changed or removed; nothing from there on can be trusted",
               chain->length + 1);
    CV_REQUIRE(chain->expected == NULL || chain->expected_at > 0, CV_ERR_DAMAGED,
               "no record has the expected hash, so the log was rewritten or shortened since that "
               "was written down, unless the hash is another party's");
    return CV_OK;
}

cv_status cv_chain_compare(const cv_chain *a, const cv_chain *b, uint64_t *out_common) {
    size_t a_count, b_count;
    const mark *ours = marks_of(a, &a_count), *theirs = marks_of(b, &b_count);
    *out_common = 0;
    for (size_t i = 0, j = 0; i < a_count; i++) {
        uint64_t position = ours[i].position;
        while (j < b_count && theirs[j].position < position)
            j++;
        if (j == b_count || theirs[j].position != position)
            continue;
        CV_REQUIRE(
            cv_digest_equal(&ours[i].hash, &theirs[j].hash), CV_ERR_DAMAGED,
            "they disagree about entry %" PRIu64
            " of the ledger, so one was rewritten, or the parties were told different things",
            position);
        *out_common += i == 0 || ours[i - 1].position != position;
    }
    return CV_OK;
}

void cv_chain_free(cv_chain *chain) {
    cv_bytes_free(&chain->marks);
}

void cv_add_audit_record(cv_page *page, const Covey__V1__AuditRecord *record) {
    cv_page_add(page, "%" PRIu64 "  %s  %s  %s\n%s", record->number,
                cv_say_time(page, record->time), cv_shown_name(page, record->actor),
                cv_shown_name(page, record->event), cv_quoted(page, 4, record->text));
}
