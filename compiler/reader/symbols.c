#include "compiler/reader/symbols.h"

#include <search.h>
#include <string.h>

typedef struct symbol {
    cv_span name;
    void *meaning;
} symbol;

static int compare(const void *a, const void *b) {
    cv_span first = ((const symbol *)a)->name;
    cv_span second = ((const symbol *)b)->name;
    if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
    return memcmp(first.at, second.at, first.length);
}

void *cv_symbols_find(const cv_symbols *symbols, cv_span name) {
    symbol **found = tfind(&(symbol){.name = name}, &symbols->root, compare);
    return found != NULL ? (*found)->meaning : NULL;
}

cv_status cv_symbols_set(cv_symbols *symbols, cv_arena *arena, cv_span name, void *meaning) {
    symbol *added = cv_arena_alloc(arena, 1, sizeof *added);
    CV_REQUIRE_MEMORY(added);
    added->name = name;
    symbol **found = tsearch(added, &symbols->root, compare);
    CV_REQUIRE_MEMORY(found);
    (*found)->meaning = meaning;
    return CV_OK;
}

static void leave_to_arena(void *item) {
    (void)item;
}

void cv_symbols_clear(cv_symbols *symbols) {
    tdestroy(symbols->root, leave_to_arena);
    symbols->root = NULL;
}
