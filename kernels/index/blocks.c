#include "kernels/index/blocks.h"

#include "runtime/parallel.h"
#include "runtime/ring.h"

/* Prices, in local products of two words. Integers, since all parties must choose alike. */
enum { WORD_SENT = 64, WORD_COPIED = 8, ROUND = 1 << 15 };

/* A one-hot vector fits a frame, and the blocks take a few times the table's memory, or little. */
enum { MOST_BLOCKS = 1 << 16, MOST_GROWTH = 4, FEW_WORDS = 1 << 16 };

static size_t last_start(const cv_index_axis *axis) {
    if (axis->starts == NULL)
        return 0;
    cv_dtype dtype = axis->starts->type.dtype;
    unsigned bits = cv_dtype_bits(dtype) - (cv_dtype_kind(dtype) == CV_KIND_SIGNED);
    return (size_t)CV_MIN(axis->size - axis->window, cv_low_bits(bits));
}

/* The cells that a window can reach with `low` bits of its start. */
static size_t reach(const cv_index_axis *axis, const cv_split *split, unsigned low) {
    return CV_MIN(((size_t)1 << low) - 1, split->last) + axis->window;
}

static void derive_sizes(const cv_geometry *geometry, cv_blocks *blocks) {
    blocks->count = blocks->cells = 1;
    blocks->steps = 0;
    for (unsigned i = 0; i < geometry->axis_count; i++) {
        cv_split *split = &blocks->axes[i];
        split->blocks = (split->last >> split->low) + 1;
        split->length = reach(&geometry->axes[i], split, split->low);
        blocks->count *= split->blocks;
        blocks->cells *= split->length;
        blocks->steps += split->low;
    }
}

cv_shift cv_shift_at(const cv_geometry *geometry, const cv_blocks *blocks, unsigned step) {
    cv_shift shift = {.outer = 1, .inner = blocks->cells * geometry->columns};
    const cv_index_axis *axis = geometry->axes;
    const cv_split *split = blocks->axes;
    for (; step >= split->low; step -= split->low, axis++, split++) {
        shift.outer *= axis->window;
        shift.inner /= split->length;
    }
    unsigned bit = split->low - 1 - step;
    shift.inner /= split->length;
    shift.wide = reach(axis, split, bit + 1);
    shift.narrow = reach(axis, split, bit);
    shift.distance = (size_t)1 << bit;
    return shift;
}

static cv_word price(const cv_geometry *geometry, const cv_blocks *blocks) {
    cv_word width = (cv_word)blocks->cells * geometry->columns, words = width * blocks->count;
    cv_word sent = blocks->count + width;
    for (unsigned step = 0; step < blocks->steps; step++) {
        cv_shift shift = cv_shift_at(geometry, blocks, step);
        sent += (cv_word)shift.outer * shift.narrow * shift.inner;
    }
    cv_word of_batch = geometry->positions * (WORD_SENT * sent + words) + WORD_COPIED * words;
    return geometry->batches * of_batch + (cv_word)ROUND * blocks->steps;
}

static bool is_bounded(const cv_geometry *geometry, const cv_blocks *blocks) {
    cv_word cells = (cv_word)blocks->count * blocks->cells;
    return blocks->count <= MOST_BLOCKS &&
           (cells <= (cv_word)MOST_GROWTH * geometry->cells ||
            cells * geometry->columns * geometry->batches <= FEW_WORDS);
}

/* Moves one bit from the shifter to the one-hot vector, if on some axis that costs less. */
static bool improve(const cv_geometry *geometry, cv_blocks *blocks) {
    const cv_blocks before = *blocks;
    for (unsigned i = 0; i < geometry->axis_count; i++) {
        cv_blocks other = before;
        if (other.axes[i].low == 0)
            continue;
        other.axes[i].low--;
        derive_sizes(geometry, &other);
        if (is_bounded(geometry, &other) && price(geometry, &other) < price(geometry, blocks))
            *blocks = other;
    }
    return blocks->steps < before.steps;
}

cv_blocks cv_choose_blocks(const cv_geometry *geometry) {
    cv_blocks blocks = {0};
    for (unsigned i = 0; i < geometry->axis_count; i++) {
        cv_split *split = &blocks.axes[i];
        split->last = last_start(&geometry->axes[i]);
        while (split->last >> split->bits != 0)
            split->low = ++split->bits;
    }
    derive_sizes(geometry, &blocks);
    while (improve(geometry, &blocks))
        continue;
    return blocks;
}

typedef struct locating {
    const cv_geometry *geometry;
    const cv_blocks *blocks;
    size_t *rows;
} locating;

static size_t locate_cell(const locating *work, size_t index) {
    size_t cell = index % work->blocks->cells, block = index / work->blocks->cells;
    size_t row = 0, stride = 1;
    for (unsigned i = work->geometry->axis_count; i-- > 0;) {
        const cv_index_axis *axis = &work->geometry->axes[i];
        const cv_split *split = &work->blocks->axes[i];
        size_t place = axis->origin + (block % split->blocks << split->low) + cell % split->length;
        if (place >= axis->size)
            return CV_NO_ROW;
        row += place * stride;
        stride *= axis->size;
        block /= split->blocks;
        cell /= split->length;
    }
    return block * stride + row; /* what is left of the block's number is its batch */
}

static void locate_cells(void *argument, size_t begin, size_t end) {
    const locating *work = argument;
    for (size_t i = begin; i < end; i++)
        work->rows[i] = locate_cell(work, i);
}

cv_status cv_locate_blocks(cv_ctx *ctx, const cv_geometry *geometry, const cv_blocks *blocks,
                           cv_row_list *out) {
    CV_TRY(cv_row_list_new(ctx, geometry->batches * blocks->count * blocks->cells, out));
    cv_parallel_for(out->count, CV_INDEX_GRAIN, locate_cells,
                    &(locating){geometry, blocks, out->at});
    return CV_OK;
}
