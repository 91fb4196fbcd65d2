/* Arrays that grow in an arena. An empty one is NULL with a count of 0. */
#ifndef CV_GRAPH_LIST_H
#define CV_GRAPH_LIST_H

#include "base/arena.h"

/* Returns `items`, or a copy of them, with room for one more; NULL if memory runs out. Room
 * doubles, so it follows from the count, and `items` must have come from here. */
void *cv_list_grow(cv_arena *arena, const void *items, size_t count, size_t item_size);

/* Appends an item. Like CV_TRY, it returns from the calling function on failure. */
#define CV_APPEND(arena, items, count, ...)                                                      \
    do {                                                                                         \
        __typeof__(__VA_ARGS__) *cv_grown = cv_list_grow(arena, items, count, sizeof *cv_grown); \
        CV_REQUIRE_MEMORY(cv_grown);                                                             \
        cv_grown[(count)++] = (__VA_ARGS__);                                                     \
        (items) = cv_grown;                                                                      \
    } while (0)

#endif
