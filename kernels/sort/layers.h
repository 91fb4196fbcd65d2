/* Batcher's bitonic network, in the form whose every comparison puts the earlier element at the
 * lower place. So it takes any length: a place past the end would hold the last of all, and never
 * change. Where only a slice's first places are kept, it is a tournament: it sorts blocks just
 * large enough, and of each two that it merges drops the later half. */
#ifndef CV_KERNELS_SORT_LAYERS_H
#define CV_KERNELS_SORT_LAYERS_H

#include "kernels/sort/table.h"

/* Pairs of places in the columns, of all slices. No place is in two. */
typedef struct cv_layer {
    size_t *low, *high;
    size_t count;
} cv_layer;

/* Runs `work` on each layer in turn, and frees the temporaries that it leaves in the op's context.
 */
cv_status cv_for_layers(const cv_sort_table *table,
                        cv_status (*work)(void *argument, const cv_layer *layer), void *argument);

/* The number of layers, and about how many pairs of one slice they hold in all. */
void cv_count_layers(const cv_sort_table *table, double *layers, double *pairs);

#endif
