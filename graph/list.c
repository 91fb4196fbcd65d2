#include "graph/list.h"

#include <string.h>

void *cv_list_grow(cv_arena *arena, const void *items, size_t count, size_t item_size) {
    bool is_full = (count & (count - 1)) == 0;
    if (!is_full)
        return (void *)items;
    void *grown = cv_arena_alloc(arena, CV_MAX(2 * count, 1), item_size);
    if (grown != NULL && count > 0)
        memcpy(grown, items, count * item_size);
    return grown;
}
