#include "runtime/reorder.h"

#include <string.h>

#include "runtime/parallel.h"

enum { GRAIN = 1 << 15 };

typedef struct moving {
    uint8_t *out;
    const uint8_t *in;
    size_t size;
    const size_t *places;
    bool is_put;
} moving;

/* Inlined with a constant `size`, each memcpy is one move. */
static inline __attribute__((always_inline)) void move_sized(moving work, size_t begin, size_t end,
                                                             size_t size) {
    if (work.is_put)
        for (size_t i = begin; i < end; i++)
            memcpy(work.out + work.places[i] * size, work.in + i * size, size);
    else
        for (size_t i = begin; i < end; i++)
            memcpy(work.out + i * size, work.in + work.places[i] * size, size);
}

static void move_range(void *argument, size_t begin, size_t end) {
    const moving *work = argument;
    if (work->size == 8)
        move_sized(*work, begin, end, 8);
    else if (work->size == 1)
        move_sized(*work, begin, end, 1);
    else
        move_sized(*work, begin, end, work->size);
}

void cv_reorder_take(void *out, const void *in, size_t size, const size_t *places, size_t count) {
    cv_parallel_for(count, GRAIN, move_range, &(moving){out, in, size, places, false});
}

void cv_reorder_put(void *out, const void *in, size_t size, const size_t *places, size_t count) {
    cv_parallel_for(count, GRAIN, move_range, &(moving){out, in, size, places, true});
}
