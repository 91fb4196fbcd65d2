/* Text for people, made of covey's own words and of others'. Not thread-safe.
 *
 * Others' words get onto a page only through cv_shown_name, cv_shown_text and cv_quoted. A page
 * remembers that memory ran out, so that wording needs no check on each line. */
#ifndef CV_CLIENT_CONSENT_PAGE_H
#define CV_CLIENT_CONSENT_PAGE_H

#include "base/arena.h"
#include "base/bytes.h"

/* A zeroed one is empty. Each string that a function makes with a page lives as long as it does,
 * and is never NULL. */
typedef struct cv_page {
    cv_bytes text;
    cv_arena scraps;
    bool is_short; /* of memory */
} cv_page;

void cv_page_add(cv_page *page, const char *format, ...) CV_PRINTF(2, 3);

/* All that was added, unless some is missing. */
cv_status cv_page_read(const cv_page *page, const char **out);

/* Leaves the page empty. */
void cv_page_free(cv_page *page);

const char *cv_phrase(cv_page *page, const char *format, ...) CV_PRINTF(2, 3);

/* The text of `part`, which is then freed. */
const char *cv_page_absorb(cv_page *page, cv_page *part);

/* Returns zeroed items, or NULL. */
void *cv_page_alloc(cv_page *page, size_t count, size_t item_size);

/* A name or a path as one word of ASCII. Any other byte, a space too, is written as \xNN. */
const char *cv_shown_name(cv_page *page, const char *name);

/* Text on one line, with an escape for each character that is invisible, steers a terminal or
 * changes the order of others. */
const char *cv_shown_text(cv_page *page, const char *text);

/* The same as whole lines that each start with `indent` spaces and a bar. They fit 80 columns, so
 * that no terminal folds one into a line without the bar. */
const char *cv_quoted(cv_page *page, int indent, const char *text);

enum { CV_MAX_COLUMNS = 8 };

typedef struct cv_row {
    const char *cells[CV_MAX_COLUMNS]; /* ASCII; the first NULL ends them */
    const char *below;                 /* whole lines, or NULL */
} cv_row;

void cv_page_table(cv_page *page, const cv_row *rows, size_t count);

#endif
