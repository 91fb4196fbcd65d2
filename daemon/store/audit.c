#include "daemon/store/audit.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "proto/message.h"

/* Even with the longest texts a page stays under gRPC's usual limit of 4 MiB. */
enum { PAGE_RECORDS = 500 };

#define IS_ABOUT_A_RESTORE "event IN ('" CV_EVENT_RESTORED "', '" CV_EVENT_RECOVERED "')"

cv_status cv_audit_prepare(cv_database *database) {
    return cv_database_script(database,
                              "CREATE TABLE IF NOT EXISTS audit (number INTEGER PRIMARY KEY,"
                              " time INTEGER NOT NULL, actor TEXT NOT NULL, event TEXT NOT NULL,"
                              " text TEXT NOT NULL, ledger_position INTEGER NOT NULL,"
                              " ledger_hash BLOB NOT NULL, hash BLOB NOT NULL);"
                              "CREATE INDEX IF NOT EXISTS restores ON audit (number)"
                              " WHERE " IS_ABOUT_A_RESTORE);
}

cv_status cv_audit_is_recovering(cv_database *database, bool *out) {
    uint64_t found;
    CV_TRY(cv_sql_number(database,
                         CV_PLAIN_SQL("SELECT event = '" CV_EVENT_RESTORED "' FROM audit"
                                      " WHERE " IS_ABOUT_A_RESTORE " ORDER BY number DESC LIMIT 1"),
                         &found));
    *out = found != 0;
    return CV_OK;
}

static void hash_text(cv_hash *hash, const char *text) {
    cv_hash_add(hash, text, strlen(text));
}

cv_digest cv_audit_hash(const cv_digest *previous, const Covey__V1__AuditRecord *record) {
    cv_hash hash;
    cv_hash_start(&hash, "covey audit v1");
    cv_hash_add(&hash, previous->bytes, CV_DIGEST_SIZE);
    cv_hash_add_u64(&hash, record->number);
    cv_hash_add_u64(&hash, record->time);
    hash_text(&hash, record->actor);
    hash_text(&hash, record->event);
    hash_text(&hash, record->text);
    cv_hash_add_u64(&hash, record->ledger_position);
    cv_hash_add(&hash, record->ledger_hash.data, record->ledger_hash.len);
    return cv_hash_finish(&hash);
}

/* Read anew each time, since a transaction may have taken the last record back. */
static cv_status read_last(cv_database *database, uint64_t *out_number, cv_digest *out_hash) {
    cv_arena arena = {0};
    cv_rows rows;
    cv_status status = cv_sql_rows(
        database, CV_PLAIN_SQL("SELECT number, hash FROM audit ORDER BY number DESC LIMIT 1"),
        &arena, &rows);
    if (status == CV_OK && rows.count > 0) {
        *out_number = (uint64_t)rows.at[0][0].number;
        memcpy(out_hash->bytes, rows.at[0][1].text, CV_MIN(rows.at[0][1].size, CV_DIGEST_SIZE));
    }
    cv_arena_free(&arena);
    return status;
}

static cv_status append(cv_database *database, Covey__V1__AuditRecord *record) {
    cv_digest previous = {0};
    CV_TRY(read_last(database, &record->number, &previous));
    record->number++;
    cv_digest hash = cv_audit_hash(&previous, record);
    return cv_sql_run(database,
                      CV_SQL("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                             cv_number_cell(record->number), cv_number_cell(record->time),
                             cv_text_cell(record->actor), cv_text_cell(record->event),
                             cv_text_cell(record->text), cv_number_cell(record->ledger_position),
                             cv_bytes_cell(record->ledger_hash),
                             cv_bytes_cell(cv_field_of(hash.bytes, CV_DIGEST_SIZE))));
}

/* A record is one line, so that no text can pass for another record. */
static char *one_line(char out[CV_MESSAGE_SIZE], const char *text) {
    cv_copy_printable(out, text != NULL ? text : "");
    for (char *end = strchr(out, '\n'); end != NULL; end = strchr(end, '\n'))
        *end = ' ';
    return out;
}

cv_status cv_audit_add(cv_database *database, const cv_audit_event *event, const char *format,
                       ...) {
    char raw[CV_MESSAGE_SIZE], actor[CV_MESSAGE_SIZE], word[CV_MESSAGE_SIZE], text[CV_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    Covey__V1__AuditRecord record = COVEY__V1__AUDIT_RECORD__INIT;
    record.time = cv_now();
    record.actor = one_line(actor, event->actor);
    record.event = one_line(word, event->event);
    record.text = one_line(text, raw);
    record.ledger_position = event->ledger_position;
    if (event->ledger_position != 0)
        record.ledger_hash = cv_field_of(event->ledger_hash.bytes, CV_DIGEST_SIZE);
    return append(database, &record);
}

static cv_status record_of(const cv_cell *row, cv_arena *arena, Covey__V1__AuditRecord **out) {
    CV_TRY(cv_message_new(&covey__v1__audit_record__descriptor, arena, out));
    Covey__V1__AuditRecord *record = *out;
    record->number = (uint64_t)row[0].number;
    record->time = (uint64_t)row[1].number;
    record->actor = (char *)row[2].text;
    record->event = (char *)row[3].text;
    record->text = (char *)row[4].text;
    record->ledger_position = (uint64_t)row[5].number;
    record->ledger_hash = cv_cell_bytes(row[6]);
    record->hash = cv_cell_bytes(row[7]);
    return CV_OK;
}

cv_status cv_audit_read(cv_database *database, uint64_t after, cv_arena *arena,
                        Covey__V1__ReadAuditResponse *out) {
    cv_rows rows;
    CV_TRY(cv_sql_rows(database,
                       CV_SQL("SELECT number, time, actor, event, text, ledger_position,"
                              " ledger_hash, hash FROM audit WHERE number > ?"
                              " ORDER BY number LIMIT ?",
                              cv_number_cell(after), cv_number_cell(PAGE_RECORDS + 1)),
                       arena, &rows));
    size_t count = CV_MIN(rows.count, PAGE_RECORDS);
    out->records = cv_arena_alloc(arena, count, sizeof *out->records);
    CV_REQUIRE_MEMORY(out->records);
    for (size_t k = 0; k < count; k++)
        CV_TRY(record_of(rows.at[k], arena, &out->records[k]));
    out->n_records = count;
    out->next = rows.count > count ? out->records[count - 1]->number : 0;
    return CV_OK;
}
