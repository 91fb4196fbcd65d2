/* What is measured: programs of two secret arguments of one type, their answers and their targets.
 */
#ifndef CV_BENCH_FLOOR_WORKLOADS_H
#define CV_BENCH_FLOOR_WORKLOADS_H

#include <stdio.h>

#include "base/status.h"

/* What the floor holds besides encrypting, moving and decrypting the bytes. */
typedef enum cv_floor_kind {
    CV_FLOOR_BYTES_ONLY,
    CV_FLOOR_PRODUCTS,    /* a product of two words for each element, at each party */
    CV_FLOOR_MATRIX,      /* a product of two square matrices at each party */
    CV_FLOOR_ROUND_TRIPS, /* instead of all else, a round trip for each element */
} cv_floor_kind;

typedef struct cv_workload {
    const char *name, *title;
    size_t elements;
    cv_floor_kind floor;

    /* Upper bounds; 0 where there is none. */
    unsigned max_rounds, max_bytes_each, max_ratio;

    void (*write_program)(FILE *out);

    /* Turns `count` random words into as many elements of an argument, in place. May be NULL. */
    void (*shape_input)(void *words, size_t count);

    /* Compares every element of `result` with the answer in the clear. */
    cv_status (*check)(const void *a, const void *b, const void *result);
} cv_workload;

enum { CV_WORKLOAD_COUNT = 6, CV_MATRIX_SIDE = 512 };
extern const cv_workload cv_workloads[CV_WORKLOAD_COUNT];

#endif
