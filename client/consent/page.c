#include "client/consent/page.h"

#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 80, WIDEST_COLUMN = 40, LONGEST_ESCAPE = 4 /* for each byte */ };

void *cv_page_alloc(cv_page *page, size_t count, size_t item_size) {
    void *items = cv_arena_alloc(&page->scraps, count, item_size);
    page->is_short |= items == NULL;
    return items;
}

CV_PRINTF(2, 0) static const char *formatted(cv_page *page, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    char *text = cv_page_alloc(page, length < 0 ? SIZE_MAX : (size_t)length + 1, 1);
    if (text == NULL)
        return "";
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *cv_phrase(cv_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = formatted(page, format, arguments);
    va_end(arguments);
    return text;
}

void cv_page_add(cv_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = formatted(page, format, arguments);
    va_end(arguments);
    page->is_short |= cv_bytes_append(&page->text, text, strlen(text)) != CV_OK;
}

cv_status cv_page_read(const cv_page *page, const char **out) {
    CV_REQUIRE(!page->is_short, CV_ERR_MEMORY, "out of memory");
    *out = page->text.data != NULL ? (const char *)page->text.data : "";
    return CV_OK;
}

void cv_page_free(cv_page *page) {
    cv_bytes_free(&page->text);
    cv_arena_free(&page->scraps);
    page->is_short = false;
}

const char *cv_page_absorb(cv_page *page, cv_page *part) {
    const char *text = "";
    page->is_short |= cv_page_read(part, &text) != CV_OK;
    text = cv_phrase(page, "%s", text);
    cv_page_free(part);
    return text;
}

const char *cv_shown_name(cv_page *page, const char *name) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    char *shown = name[0] != 0 ? cv_page_alloc(page, strlen(name) + 1, LONGEST_ESCAPE) : NULL;
    if (shown == NULL)
        return "(unnamed)";
    for (char *end = shown; *name != 0; name++) {
        if (strchr(plain, *name) != NULL)
            *end++ = *name;
        else
            end += snprintf(end, LONGEST_ESCAPE + 1, "\\x%02x", (uint8_t)*name);
    }
    return shown;
}

/* The length of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t decode(const uint8_t *text, uint32_t *out) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    *out = text[0];
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return text[0] < 0x80;
    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    *out &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *out = *out << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *out >= 0xd800 && *out <= 0xdfff;
    return *out >= least[length] && *out <= 0x10ffff && !is_surrogate ? length : 0;
}

/* Controls, line separators, and Unicode's default ignorable code points, which include all that
 * set the direction of text. */
static bool is_hidden(uint32_t point) {
    static const uint32_t ranges[][2] = {
        {0x00, 0x1f},       {0x7f, 0x9f},       {0xad, 0xad},       {0x34f, 0x34f},
        {0x61c, 0x61c},     {0x115f, 0x1160},   {0x17b4, 0x17b5},   {0x180b, 0x180f},
        {0x200b, 0x200f},   {0x2028, 0x202e},   {0x2060, 0x206f},   {0x3164, 0x3164},
        {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},   {0xffa0, 0xffa0},   {0xfff0, 0xfffb},
        {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff},
    };
    for (size_t k = 0; k < CV_COUNT(ranges); k++)
        if (point >= ranges[k][0] && point <= ranges[k][1])
            return true;
    return false;
}

const char *cv_shown_text(cv_page *page, const char *text) {
    char *shown = cv_page_alloc(page, strlen(text) + 1, LONGEST_ESCAPE);
    if (shown == NULL)
        return "";
    for (char *end = shown; *text != 0;) {
        uint32_t point;
        size_t length = decode((const uint8_t *)text, &point);
        if (length > 0 && !is_hidden(point))
            end = mempcpy(end, text, length);
        else if (length > 1)
            end += snprintf(end, length * LONGEST_ESCAPE + 1, "\\u{%x}", point);
        else
            end += snprintf(end, LONGEST_ESCAPE + 1, "\\x%02x", (uint8_t)*text);
        text += CV_MAX(length, 1);
    }
    return shown;
}

/* The bytes of valid text that fit in `room` columns, up to the end of a word if one ends there.
 * A character outside ASCII may be two columns wide. */
static size_t line_length(const char *text, size_t room) {
    size_t length = 0, at_space = 0;
    for (size_t columns = 0; text[length] != 0;) {
        uint32_t point;
        size_t size = decode((const uint8_t *)text + length, &point);
        at_space = point == ' ' ? length : at_space;
        columns += size > 1 ? 2 : 1;
        if (columns > room)
            return at_space > 0 ? at_space : length;
        length += size;
    }
    return length;
}

const char *cv_quoted(cv_page *page, int indent, const char *text) {
    cv_page lines = {0};
    indent = CV_MIN(indent, PAGE_WIDTH / 2);
    for (const char *rest = cv_shown_text(&lines, text); *rest != 0;) {
        size_t length = line_length(rest, (size_t)(PAGE_WIDTH - indent - 2));
        cv_page_add(&lines, "%*s| %.*s\n", indent, "", (int)length, rest);
        rest += length + (rest[length] == ' ');
    }
    return cv_page_absorb(page, &lines);
}

void cv_page_table(cv_page *page, const cv_row *rows, size_t count) {
    size_t widths[CV_MAX_COLUMNS] = {0};
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < CV_MAX_COLUMNS && rows[r].cells[c] != NULL; c++)
            widths[c] = CV_MAX(widths[c], CV_MIN(strlen(rows[r].cells[c]), WIDEST_COLUMN));
    for (size_t r = 0; r < count; r++) {
        const char *const *cells = rows[r].cells;
        size_t c = 0;
        for (; c + 1 < CV_MAX_COLUMNS && cells[c + 1] != NULL; c++)
            cv_page_add(page, "%-*s  ", (int)widths[c], cells[c]);
        cv_page_add(page, "%s\n%s", cells[c], rows[r].below != NULL ? rows[r].below : "");
    }
}
