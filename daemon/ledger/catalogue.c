#include "daemon/ledger/catalogue.h"

#include <string.h>

cv_status cv_catalogue_select(cv_step *step, cv_sql sql, cv_version_rows *out) {
    cv_rows rows;
    CV_TRY(cv_sql_rows(step->database, sql, step->arena, &rows));
    CV_ALLOCATE(step, out->at, rows.count);
    out->count = rows.count;
    for (size_t i = 0; i < rows.count; i++) {
        const cv_cell *row = rows.at[i];
        out->at[i] = (cv_version_row){.serial = (uint64_t)row[0].number,
                                      .writer = (uint64_t)row[1].number,
                                      .is_promised = strcmp(row[2].text, "promised") == 0,
                                      .is_stored = strcmp(row[2].text, "stored") == 0};
        CV_TRY(cv_step_unpack(step, &covey__v1__version__descriptor, row[3], &out->at[i].message));
    }
    return CV_OK;
}

static cv_status select_one(cv_step *step, cv_sql sql, cv_version_row *out) {
    cv_version_rows rows;
    CV_TRY(cv_catalogue_select(step, sql, &rows));
    *out = rows.count > 0 ? rows.at[0] : (cv_version_row){0};
    return CV_OK;
}

cv_status cv_catalogue_find(cv_step *step, const char *name, ProtobufCBinaryData job_id,
                            cv_version_row *out) {
    return select_one(step,
                      CV_SQL("SELECT " CV_VERSION_COLUMNS " FROM versions"
                             " WHERE name = ? AND job_id = ?",
                             cv_text_cell(name), cv_bytes_cell(job_id)),
                      out);
}

cv_status cv_catalogue_stored(cv_step *step, const char *name, cv_version_row *out) {
    return select_one(step,
                      CV_SQL("SELECT " CV_VERSION_COLUMNS " FROM versions"
                             " INDEXED BY stored_versions WHERE name = ? AND state = 'stored'",
                             cv_text_cell(name)),
                      out);
}

/* A drop promises nothing. */
static cv_status promised_by(cv_step *step, uint64_t writer, const char *name,
                             cv_version_row *out) {
    return select_one(step,
                      CV_SQL("SELECT " CV_VERSION_COLUMNS " FROM versions"
                             " INDEXED BY versions_by_writer WHERE writer = ? AND name = ?",
                             cv_number_cell(writer), cv_text_cell(name)),
                      out);
}

cv_status cv_catalogue_head(cv_step *step, const char *name, cv_version_row *out) {
    uint64_t writer;
    CV_TRY(CV_NUMBER(step, &writer,
                     "SELECT job FROM uses INDEXED BY exclusive_uses WHERE name = ? AND number > 0"
                     " AND action IN ('store', 'erase', 'sweep') AND action <> 'sweep'"
                     " ORDER BY number DESC LIMIT 1",
                     cv_text_cell(name)));
    return writer > 0 ? promised_by(step, writer, name, out) : cv_catalogue_stored(step, name, out);
}

cv_status cv_catalogue_head_after(cv_step *step, const char *name, uint64_t follows,
                                  bool only_pending, cv_version_row *out) {
    uint64_t writer = 0;
    if (follows > 0)
        CV_TRY(CV_NUMBER(step, &writer,
                         "WITH RECURSIVE bundle (job) AS (SELECT ?1 UNION ALL"
                         "  SELECT follows FROM bundle CROSS JOIN jobs ON serial = job"
                         "  WHERE state NOT IN ('done', 'failed'))"
                         " SELECT max(job) FROM bundle CROSS JOIN uses USING (job) WHERE name = ?2"
                         " AND action IN ('store', 'erase') AND (number = 0 OR NOT ?3)",
                         cv_number_cell(follows), cv_text_cell(name),
                         cv_number_cell(only_pending)));
    return writer > 0 ? promised_by(step, writer, name, out) : cv_catalogue_head(step, name, out);
}

/* Beside max(), SQLite takes the other columns from the row that has it. */
cv_status cv_catalogue_descendants(cv_step *step, const char *name, const char *owner,
                                   bool with_ordered, cv_version_rows *out) {
    return cv_catalogue_select(
        step,
        CV_SQL("WITH RECURSIVE line (member) AS ("
               "  SELECT serial FROM versions WHERE name = ?1 AND instr(owners, ' ' || ?2 || ' ')"
               "  UNION SELECT serial FROM line CROSS JOIN lineage ON version = member"
               "  CROSS JOIN versions ON writer = reader)"
               " SELECT " CV_VERSION_COLUMNS ", max(number) FROM line"
               " CROSS JOIN versions ON versions.serial = member"
               " CROSS JOIN jobs ON jobs.serial = writer WHERE name <> ?1"
               " AND (versions.state = 'stored'"
               "  OR (?3 AND versions.state = 'promised' AND number > 0))"
               " GROUP BY name ORDER BY name",
               cv_text_cell(name), cv_text_cell(owner), cv_number_cell(with_ordered)),
        out);
}

cv_status cv_catalogue_promise(cv_step *step, uint64_t writer, const Covey__V1__Version *version) {
    char owners[CV_MAX_OWNERS * CV_NAME_SIZE + 2];
    char *end = stpcpy(owners, " ");
    for (size_t i = 0; i < version->n_owners; i++)
        end = stpcpy(stpcpy(end, version->owners[i]), " ");
    ProtobufCBinaryData message;
    CV_TRY(cv_message_pack(&version->base, step->arena, &message));
    return CV_RUN(step,
                  "INSERT INTO versions (name, job_id, writer, state, owners, message)"
                  " VALUES (?, ?, ?, 'promised', ?, ?)",
                  cv_text_cell(version->name), cv_bytes_cell(version->job_id),
                  cv_number_cell(writer), cv_text_cell(owners), cv_bytes_cell(message));
}

cv_status cv_catalogue_note_lineage(cv_step *step, uint64_t version, uint64_t reader) {
    return CV_RUN(step, "INSERT OR IGNORE INTO lineage VALUES (?, ?)", cv_number_cell(version),
                  cv_number_cell(reader));
}

cv_status cv_catalogue_keep_promises(cv_step *step, uint64_t writer) {
    return CV_RUN(step, "UPDATE versions SET state = 'stored' WHERE writer = ?",
                  cv_number_cell(writer));
}

cv_status cv_catalogue_void_promises(cv_step *step, uint64_t writer) {
    CV_TRY(CV_RUN(step, "DELETE FROM lineage WHERE reader = ?", cv_number_cell(writer)));
    return CV_RUN(step, "UPDATE versions SET state = 'void' WHERE writer = ?",
                  cv_number_cell(writer));
}

cv_status cv_catalogue_erase(cv_step *step, const cv_version_row *version) {
    return CV_RUN(step, "UPDATE versions SET state = 'erased', erased = ? WHERE serial = ?",
                  cv_number_cell(step->now.position), cv_number_cell(version->serial));
}

cv_status cv_catalogue_require(cv_step *step, const char *name, const cv_version_row *version) {
    CV_RULE(step, version->message != NULL, CV_ERR_INPUT,
            "there is no value @%s; `covey ls` lists those that there are", name);
    return CV_OK;
}

cv_status cv_ledger_find_version(cv_ledger *ledger, const char *name, const cv_id *after,
                                 cv_arena *arena, Covey__V1__Version **out) {
    cv_step step = cv_step_in(ledger, arena);
    uint64_t follows = 0;
    cv_version_row version;
    CV_TRY(cv_value_name_check(name));
    if (after != NULL)
        CV_TRY(
            CV_NUMBER(&step, &follows, "SELECT serial FROM jobs WHERE id = ?", cv_id_cell(after)));
    CV_TRY(cv_catalogue_head_after(&step, name, follows, false, &version));
    *out = version.message;
    return cv_catalogue_require(&step, name, &version);
}

cv_status cv_ledger_erased_versions(cv_ledger *ledger, uint64_t after, uint64_t until,
                                    cv_arena *arena, Covey__V1__Version ***out, size_t *out_count) {
    cv_step step = cv_step_in(ledger, arena);
    cv_version_rows rows;
    CV_TRY(cv_catalogue_select(&step,
                               CV_SQL("SELECT " CV_VERSION_COLUMNS " FROM versions"
                                      " WHERE erased > ? AND erased <= ? ORDER BY erased, serial",
                                      cv_number_cell(after), cv_number_cell(until)),
                               &rows));
    CV_ALLOCATE(&step, *out, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*out)[i] = rows.at[i].message;
    *out_count = rows.count;
    return CV_OK;
}
