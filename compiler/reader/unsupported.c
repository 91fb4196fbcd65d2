/* The reader goes on past an op that it does not know, so that one run names them all. */
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "compiler/reader/reader.h"

enum { LIST_SIZE = CV_MESSAGE_SIZE - 400 }; /* leaves room for one more entry and the end */

/* Its syntax is unknown, so the op is taken to end with its line, or with the line on which its
 * brackets close. The regions of a generic form may hold more such ops, and are read. */
cv_status cv_skip_unsupported(cv_reader *reader, cv_source_op *op, bool is_generic) {
    cv_text *in = reader->in;
    CV_APPEND(reader->arena, reader->unsupported.at, reader->unsupported.count, op);
    if (cv_peek(in, "@"))
        CV_TRY(cv_scan_name(in, '@', &op->symbol));
    if (is_generic) {
        CV_TRY(cv_skip_item(in));
        if (cv_peek(in, "<"))
            CV_TRY(cv_skip_item(in));
        CV_TRY(cv_read_generic_regions(reader, op));
    }
    while (!in->starts_line && !cv_peek(in, "loc"))
        CV_TRY(cv_skip_item(in));
    return cv_skip_location(reader, &op->location_text);
}

/* Such as "stablehlo.custom_call @lapack_sgetrf (from train.py:12:8)". */
static cv_status describe(const cv_source_op *op, cv_bytes *out) {
    const cv_location *from = &op->user_location;
    CV_TRY(cv_bytes_printf(out, "%.*s", CV_SPAN(op->name)));
    if (op->symbol.length > 0)
        CV_TRY(cv_bytes_printf(out, " @%.*s", CV_SPAN(op->symbol)));
    if (from->file == NULL)
        return CV_OK;
    const char *folder_end = strrchr(from->file, '/');
    return cv_bytes_printf(out, " (from %.100s:%" PRIu32 ":%" PRIu32 ")",
                           folder_end != NULL ? folder_end + 1 : from->file, from->line,
                           from->column);
}

static bool is_repeat(cv_source_ops listed, const cv_source_op *op) {
    for (size_t i = 0; i < listed.count; i++)
        if (cv_span_equal(listed.at[i]->name, op->name) &&
            cv_span_equal(listed.at[i]->symbol, op->symbol))
            return true;
    return false;
}

/* Appends the first use of each other op, while the message has room. */
static cv_status list_others(cv_reader *reader, cv_bytes *out) {
    cv_source_ops listed = {0};
    for (size_t i = 0; i < reader->unsupported.count; i++) {
        cv_source_op *op = reader->unsupported.at[i];
        if (is_repeat(listed, op))
            continue;
        CV_APPEND(reader->arena, listed.at, listed.count, op);
        if (i == 0)
            continue;
        if (out->size > LIST_SIZE)
            return cv_bytes_printf(out, "\nand more, from line %" PRIu32, op->place.line);
        CV_TRY(cv_bytes_printf(out, "\nnor, at line %" PRIu32 ", is ", op->place.line));
        CV_TRY(describe(op, out));
    }
    return CV_OK;
}

static cv_status write_refusal(cv_reader *reader, cv_bytes *out) {
    const cv_source_op *first = reader->unsupported.at[0];
    CV_TRY(describe(first, out));
    cv_set_message("the op %s is not supported; docs/programs.md lists the ops that are",
                   (const char *)out->data);
    cv_text_point(&first->place);
    out->size = 0;
    CV_TRY(cv_bytes_printf(out, "%s", cv_message()));
    CV_TRY(list_others(reader, out));
    return CV_FAIL(CV_ERR_UNSUPPORTED, "%s", (const char *)out->data);
}

cv_status cv_refuse_unsupported(cv_reader *reader) {
    cv_bytes message = {0};
    cv_status status = write_refusal(reader, &message);
    cv_bytes_free(&message);
    return status;
}
