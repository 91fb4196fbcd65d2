#include "kernels/index/pointer.h"

#include "kernels/shared/tile.h"
#include "runtime/bitslice.h"

/* The starts on one axis. All but `words` are Boolean rows. */
typedef struct start {
    const cv_split *split;
    cv_dtype dtype;
    cv_share words;
    cv_share bits;    /* the lowest, as many as a start that fits has */
    cv_share top;     /* the type's highest bit */
    cv_share outside; /* whether the window does not fit */
    cv_share hot;     /* a row for each block */
    cv_share cell;    /* a row for each cell of a block, if those are picked */
} start;

typedef struct pointing {
    const cv_geometry *geometry;
    size_t first, count;
    bool picks;
    start axes[CV_MAX_RANK];
} pointing;

static cv_share rows_of(cv_share rows, size_t row_size, size_t first, size_t count) {
    return cv_share_slice(rows, first * row_size, count * row_size);
}

/* Whether x > last as unsigned numbers of the type's own bits, which negative ones are too. The
 * sign of last − x decides where their top bits agree. Two signs at once, and one product. */
static cv_status find_outside(cv_ctx *ctx, const start *x) {
    size_t row = x->top.count, stride = 8 * row;
    unsigned bits = cv_dtype_bits(x->dtype);
    cv_share words, signs;
    CV_TRY(cv_share_new(ctx, x->words.ring, 2 * stride, &words));
    CV_TRY(cv_rows_new(ctx, 2, stride, &signs));
    cv_share room = cv_share_slice(words, stride, x->words.count),
             above = rows_of(signs, row, 1, 1);
    cv_share_zero(words);
    cv_share_copy(x->words, words);
    cv_share_negate(x->words, room);
    CV_TRY(cv_add_word(ctx, x->split->last, room));
    CV_TRY(cv_sign(ctx, words, 0, bits, signs));
    cv_share_copy(rows_of(signs, row, 0, 1), x->top);
    CV_TRY(cv_times_bit(ctx, x->top, above, x->outside));
    if (x->split->last >> (bits - 1) == 0) { /* either is enough */
        cv_share_add(x->outside, x->top, x->outside);
        cv_share_add(x->outside, above, x->outside);
    }
    return CV_OK;
}

static cv_status examine(cv_ctx *ctx, void *argument, size_t task, size_t one) {
    (void)one;
    const start *x = argument;
    if (task == 0)
        return find_outside(ctx, x);
    return x->split->bits > 0 ? cv_to_bits(ctx, x->words, x->split->bits, x->bits) : CV_OK;
}

/* Row i of `out` is row i / n of `slow` and row i % n of `fast`, which has n. One product. */
static cv_status cross(cv_ctx *ctx, size_t row, cv_share slow, cv_share fast, cv_share out) {
    size_t n = fast.count / row;
    cv_share a, b;
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &a));
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &b));
    for (size_t i = 0; i < out.count / row; i++) {
        cv_share_copy(rows_of(slow, row, i / n, 1), rows_of(a, row, i, 1));
        cv_share_copy(rows_of(fast, row, i % n, 1), rows_of(b, row, i, 1));
    }
    return cv_times_bit(ctx, a, b, out);
}

/* Clears `rows` where the start is outside. One product. */
static cv_status keep_inside(cv_ctx *ctx, const start *x, cv_share rows) {
    cv_share outside;
    CV_TRY(cv_share_new(ctx, rows.ring, rows.count, &outside));
    CV_TRY(cross(ctx, x->outside.count, x->outside, rows, outside));
    cv_share_subtract(rows, outside, rows);
    return CV_OK;
}

static cv_status clamp(cv_ctx *ctx, const start *x) {
    CV_TRY(keep_inside(ctx, x, x->bits));
    cv_share too_large = x->outside;
    if (cv_dtype_kind(x->dtype) == CV_KIND_SIGNED)
        cv_share_subtract(x->outside, x->top, too_large);
    for (unsigned i = 0; i < x->split->bits; i++) {
        cv_share bit = rows_of(x->bits, too_large.count, i, 1);
        if (x->split->last >> i & 1)
            cv_share_add(bit, too_large, bit);
    }
    return CV_OK;
}

typedef struct decoder {
    size_t row;
    cv_share bits, hot;
} decoder;

/* Row i of `hot` says whether the bits spell i. Both halves of the bits at once, then a product. */
static cv_status decode(cv_ctx *ctx, void *argument, size_t index, size_t one) {
    (void)one;
    decoder own = ((const decoder *)argument)[index];
    size_t row = own.row, bits = own.bits.count / row, low = bits / 2;
    if (bits <= 1) {
        cv_share_zero(own.hot);
        for (size_t i = 0; i < 2 * bits; i++)
            cv_share_copy(own.bits, rows_of(own.hot, row, i, 1));
        return cv_invert(ctx, rows_of(own.hot, row, 0, 1));
    }
    decoder halves[] = {{row, .bits = rows_of(own.bits, row, low, bits - low)},
                        {row, .bits = rows_of(own.bits, row, 0, low)}};
    for (size_t i = 0; i < 2; i++)
        CV_TRY(
            cv_rows_new(ctx, (size_t)1 << (halves[i].bits.count / row), 8 * row, &halves[i].hot));
    CV_TRY(cv_for_tiles(ctx, 2, 1, decode, halves));
    return cross(ctx, row, halves[0].hot, halves[1].hot, own.hot);
}

static cv_status point_on_axis(cv_ctx *ctx, void *argument, size_t axis, size_t one) {
    (void)one;
    const pointing *work = argument;
    start x = work->axes[axis];
    cv_tensor *const *starts = &work->geometry->axes[axis].starts;
    if (*starts == NULL)
        return CV_OK;
    x.dtype = (*starts)->type.dtype;
    CV_TRY(cv_tile_share(&(cv_tile){ctx, starts, ctx->op, work->first, .count = work->count}, 0,
                         &x.words));
    CV_TRY(cv_rows_new(ctx, 1, work->count, &x.top));
    CV_TRY(cv_rows_new(ctx, 1, work->count, &x.outside));
    CV_TRY(cv_for_tiles(ctx, 2, 1, examine, &x));
    if (work->geometry->clamps)
        CV_TRY(clamp(ctx, &x));
    size_t row = x.top.count, high = x.split->bits - x.split->low;
    decoder decoders[] = {{row, rows_of(x.bits, row, x.split->low, high), x.hot},
                          {row, rows_of(x.bits, row, 0, x.split->low), x.cell}};
    CV_TRY(cv_for_tiles(ctx, work->picks ? 2 : 1, 1, decode, decoders));
    return work->geometry->clamps ? CV_OK : keep_inside(ctx, &x, x.hot);
}

/* One row for each block of the table, or for each cell of a block, from those of the axes that
 * have starts. */
static cv_status join_axes(cv_ctx *ctx, const pointing *work, bool of_cells, cv_share *out) {
    size_t row = cv_row_size(work->count);
    *out = (cv_share){0};
    for (unsigned i = 0; i < work->geometry->axis_count; i++) {
        cv_share before = *out, own = of_cells ? work->axes[i].cell : work->axes[i].hot;
        if (work->geometry->axes[i].starts == NULL)
            continue;
        *out = own;
        if (before.count == 0)
            continue;
        CV_TRY(cv_share_new(ctx, before.ring, before.count / row * own.count, out));
        CV_TRY(cross(ctx, row, before, own, *out));
    }
    return CV_OK;
}

/* Writes the rows at `*bytes`, a byte a bit and without their padding, and moves past them. */
static void append_rows(cv_share rows, size_t count, cv_share *bytes) {
    for (size_t at = 0; at < rows.count; at += cv_row_size(count)) {
        for (unsigned i = 0; i < rows.parts; i++)
            cv_row_to_words(bytes->part[i], 1, count, rows.part[i] + at);
        *bytes = cv_share_slice(*bytes, count, bytes->count - count);
    }
}

typedef struct lifting {
    cv_share bytes, words;
} lifting;

static cv_status lift_tile(cv_ctx *ctx, void *argument, size_t first, size_t count) {
    const lifting *work = argument;
    cv_share row;
    CV_TRY(cv_rows_new(ctx, 1, count, &row));
    for (unsigned i = 0; i < row.parts; i++)
        cv_bitslice(row.part[i], work->bytes.part[i] + first, 1, count, 0, 1);
    return cv_bit_to_ring(ctx, row, cv_share_slice(work->words, first, count));
}

static cv_status point(cv_ctx *ctx, pointing *work, const cv_blocks *blocks, cv_share out) {
    unsigned axes = work->geometry->axis_count;
    for (unsigned i = 0; i < axes; i++) {
        start *x = &work->axes[i];
        x->split = &blocks->axes[i];
        CV_TRY(cv_rows_new(ctx, x->split->bits, work->count, &x->bits));
        CV_TRY(cv_rows_new(ctx, x->split->blocks, work->count, &x->hot));
        CV_TRY(cv_rows_new(ctx, work->picks ? x->split->length : 0, work->count, &x->cell));
    }
    CV_TRY(cv_for_tiles(ctx, axes, 1, point_on_axis, work));
    cv_share hot, bytes;
    CV_TRY(join_axes(ctx, work, false, &hot));
    CV_TRY(cv_share_new(ctx, hot.ring, out.count, &bytes));
    cv_share rest = bytes;
    append_rows(hot, work->count, &rest);
    if (work->picks) {
        CV_TRY(join_axes(ctx, work, true, &hot));
        append_rows(hot, work->count, &rest);
    }
    for (unsigned i = 0; i < axes && !work->picks; i++)
        for (unsigned bit = blocks->axes[i].low; bit-- > 0;)
            append_rows(rows_of(work->axes[i].bits, cv_row_size(work->count), bit, 1), work->count,
                        &rest);
    return cv_for_tiles(ctx, out.count, CV_TILE, lift_tile, &(lifting){bytes, out});
}

cv_status cv_point_at(cv_ctx *ctx, const cv_geometry *geometry, const cv_blocks *blocks,
                      size_t first, size_t count, cv_share *out) {
    size_t rows = blocks->count + (blocks->picks ? blocks->cells : blocks->steps);
    CV_TRY(cv_share_new(ctx, cv_ctx_scheme(ctx)->ring, rows * count, out));
    void *mark = cv_ctx_mark(ctx);
    pointing work = {geometry, first, count, .picks = blocks->picks};
    return cv_ctx_rewind(ctx, mark, point(ctx, &work, blocks, *out));
}
