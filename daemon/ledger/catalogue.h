/* The versions of stored values, and what descends from what.
 *
 * A version is promised when its job is submitted, stored at that job's commit, and later erased.
 * If the job fails, the promise is void. Each lookup leaves `message` NULL if it finds nothing. */
#ifndef CV_DAEMON_LEDGER_CATALOGUE_H
#define CV_DAEMON_LEDGER_CATALOGUE_H

#include "daemon/ledger/step.h"

typedef struct cv_version_row {
    uint64_t serial, writer;
    bool is_promised, is_stored;
    Covey__V1__Version *message;
} cv_version_row;

typedef struct cv_version_rows {
    cv_version_row *at;
    size_t count;
} cv_version_rows;

/* What cv_catalogue_select expects of a query. */
#define CV_VERSION_COLUMNS "versions.serial, versions.writer, versions.state, versions.message"
cv_status cv_catalogue_select(cv_step *step, cv_sql sql, cv_version_rows *out);

/* The version that a job promised, whatever became of it. */
cv_status cv_catalogue_find(cv_step *step, const char *name, ProtobufCBinaryData job_id,
                            cv_version_row *out);

cv_status cv_catalogue_stored(cv_step *step, const char *name, cv_version_row *out);

/* What the name will hold once every ordered job has ended well. */
cv_status cv_catalogue_head(cv_step *step, const char *name, cv_version_row *out);

/* The head, unless the job `follows` (0 for none) or one before it in its bundle has yet to write
 * or drop the name: then what the last of those promises. With `only_pending`, an ordered job
 * counts only through the head. */
cv_status cv_catalogue_head_after(cv_step *step, const char *name, uint64_t follows,
                                  bool only_pending, cv_version_row *out);

/* Under other names, by name: the stored versions that descend from any version which `name` has
 * had and `owner` owns. With `with_ordered` also those that ordered jobs promise, the last of a
 * name. */
cv_status cv_catalogue_descendants(cv_step *step, const char *name, const char *owner,
                                   bool with_ordered, cv_version_rows *out);

cv_status cv_catalogue_promise(cv_step *step, uint64_t writer, const Covey__V1__Version *version);

/* Notes that all which `reader` promises descends from `version`. */
cv_status cv_catalogue_note_lineage(cv_step *step, uint64_t version, uint64_t reader);

/* Of all that a job promised. A name's earlier version must be erased first. */
cv_status cv_catalogue_keep_promises(cv_step *step, uint64_t writer);
cv_status cv_catalogue_void_promises(cv_step *step, uint64_t writer);

cv_status cv_catalogue_erase(cv_step *step, const cv_version_row *version);

/* The refusal of a name that has no value. */
cv_status cv_catalogue_require(cv_step *step, const char *name, const cv_version_row *version);

#endif
