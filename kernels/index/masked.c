#include "kernels/index/masked.h"

#include "kernels/body.h"
#include "kernels/index/lookup.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/tile.h"
#include "kernels/view.h"

enum { BLOCK_ELEMENTS = 1 << 17 };

static const int64_t same_axes[] = {0, 1, 2, 3};

/* A node of the tree is a list of lanes, each batches × positions × places × columns: the values of
 * each input, then the mask and, among positions, whether the place is the position itself. The
 * last two have one column, and are overwritten. */
typedef struct tree {
    const cv_update *update;
    bool is_among_positions;
    size_t lanes, places;
} tree;

cv_status cv_select_by_mask(cv_ctx *ctx, cv_tensor *mask, cv_tensor *if_set, cv_tensor *if_clear,
                            cv_tensor **out) {
    cv_tensor *operands[] = {if_set, if_clear, NULL};
    cv_tiled how = {cv_choose_tile, .is_extended = if_set->is_extended && if_clear->is_extended};
    CV_TRY(cv_view_broadcast(mask, &if_set->type, same_axes, &operands[2]));
    return cv_tensors_release(&operands[2], 1,
                              cv_map_tiles(ctx, operands, &if_set->type, how, out));
}

/* The positions from `first` on, as the leaves of one block. */
typedef struct leaves {
    const tree *tree;
    size_t first;
    cv_type shape;
    cv_geometry geometry; /* in which each of them is a batch of its own */
    cv_tensor **lanes;
} leaves;

/* The operands are pairs of starts, up to a NULL. */
static cv_status all_equal(const cv_tile *tile, cv_share out) {
    cv_share x, y, difference, equal, before;
    CV_TRY(cv_share_new(tile->ctx, cv_ctx_scheme(tile->ctx)->ring, tile->count, &difference));
    CV_TRY(cv_rows_new(tile->ctx, 1, tile->count, &equal));
    CV_TRY(cv_rows_new(tile->ctx, 1, tile->count, &before));
    for (cv_tile pair = *tile; pair.operands[0] != NULL; pair.operands += 2) {
        bool is_first = pair.operands == tile->operands;
        CV_TRY(cv_tile_pair(&pair, &x, &y));
        cv_share_subtract(x, y, difference);
        CV_TRY(cv_is_zero(tile->ctx, difference, cv_dtype_bits(pair.operands[0]->type.dtype),
                          is_first ? out : equal));
        if (!is_first)
            CV_TRY(cv_times_bit(tile->ctx, before, equal, out));
        cv_share_copy(out, before);
    }
    return CV_OK;
}

static cv_status compare_starts(cv_ctx *ctx, const leaves *block, const cv_type *type,
                                cv_tensor **pairs, cv_tensor **out) {
    const cv_geometry *whole = &block->tree->update->geometry;
    cv_tensor **next = pairs;
    for (unsigned i = 0; i < whole->axis_count; i++) {
        if (whole->axes[i].starts == NULL)
            continue;
        CV_TRY(cv_view_broadcast(block->geometry.axes[i].starts, type, same_axes, next++));
        CV_TRY(cv_view_broadcast(whole->axes[i].starts, type, (int64_t[]){0, 2, 3}, next++));
    }
    return cv_map_tiles(ctx, pairs, type, (cv_tiled){.kernel = all_equal}, out);
}

/* Whether each place is the position itself: a sliding view of a line with a single 1. */
static cv_status make_diagonal(cv_ctx *ctx, const leaves *block, const cv_type *type,
                               cv_tensor **out) {
    size_t count = (size_t)type->dims[1], length = count + block->tree->places;
    cv_tensor *made = NULL;
    CV_TRY(cv_tensor_new_here(ctx, &(cv_type){CV_I1, 1, {(int64_t)length}}, CV_PUBLIC, out));
    for (size_t i = 0; i < length; i++)
        (*out)->plane[0][i] = i == count + block->first;
    CV_TRY(cv_tensor_replace(out, &made, cv_view_broadcast(*out, type, (int64_t[]){2}, &made)));
    (*out)->plane[0] += count;
    (*out)->strides[1] = -1;
    return cv_conform(ctx, out, CV_SECRET, type);
}

/* Replaces the slices `*x` by tables with one slice each. */
static cv_status spread_apart(cv_ctx *ctx, cv_geometry geometry, const cv_type *shape,
                              cv_tensor **x) {
    cv_tensor *made = NULL;
    geometry.columns = (size_t)shape->dims[3];
    CV_TRY(cv_tensor_replace(x, &made, cv_spread(ctx, &geometry, *x, &made)));
    return cv_tensor_replace(x, &made, cv_view_reshape(*x, shape, &made));
}

static cv_status make_mask(cv_ctx *ctx, const leaves *block, const cv_type *type, cv_tensor **out) {
    static const uint8_t one = 1;
    if (block->tree->is_among_positions) {
        cv_tensor *pairs[2 * CV_MAX_RANK + 1] = {0};
        return cv_tensors_release(pairs, CV_COUNT(pairs),
                                  compare_starts(ctx, block, type, pairs, out));
    }
    cv_type windows = *type;
    windows.dims[2] = (int64_t)block->geometry.window_cells;
    CV_TRY(cv_tensor_borrow(&(cv_type){.dtype = CV_I1}, CV_PUBLIC, &one, out));
    CV_TRY(cv_conform(ctx, out, CV_PUBLIC, &windows));
    return spread_apart(ctx, block->geometry, type, out);
}

static cv_status make_lane(cv_ctx *ctx, void *argument, size_t lane, size_t one) {
    (void)one;
    const leaves *block = argument;
    const cv_update *update = block->tree->update;
    cv_tensor **out = &block->lanes[lane], *made = NULL;
    cv_type shape = block->shape;
    if (lane >= update->inputs) {
        shape.dims[3] = 1;
        return (lane == update->inputs ? make_mask : make_diagonal)(ctx, block, &shape, out);
    }
    CV_TRY(cv_take_positions(update->slices[lane], block->first,
                             block->first + (size_t)shape.dims[1], 1, out));
    if (update->geometry.window_cells > 1)
        return spread_apart(ctx, block->geometry, &shape, out);
    return cv_tensor_replace(out, &made, cv_view_broadcast(*out, &shape, same_axes, &made));
}

static cv_status make_leaves(cv_ctx *ctx, leaves *block, size_t count) {
    const cv_geometry *whole = &block->tree->update->geometry;
    block->shape = cv_slices_type(whole, CV_I1);
    block->shape.dims[1] = (int64_t)count;
    block->shape.dims[2] = (int64_t)block->tree->places;
    CV_TRY(cv_geometry_part(whole, block->first, count, &block->geometry));
    block->geometry.batches *= count;
    block->geometry.positions = 1;
    return cv_for_tiles(ctx, block->tree->lanes, 1, make_lane, block);
}

typedef struct merging {
    const tree *tree;
    cv_tensor **earlier, **later; /* an earlier one without a mask is meant for every place */
    cv_tensor **joined;           /* by the body, and otherwise NULL */
} merging;

static cv_status merge_lane(cv_ctx *ctx, void *argument, size_t lane, size_t one) {
    (void)one;
    const merging *work = argument;
    size_t mask = work->tree->update->inputs;
    cv_tensor **value = &work->joined[lane], *made = NULL;
    if (*value == NULL)
        *value = cv_tensor_retain(work->later[lane]);
    else if (work->earlier[mask] != NULL)
        CV_TRY(cv_tensor_replace(
            value, &made,
            cv_select_by_mask(ctx, work->earlier[mask], *value, work->later[lane], &made)));
    return cv_tensor_replace(
        value, &made,
        cv_select_by_mask(ctx, work->later[mask], *value, work->earlier[lane], &made));
}

/* The first `lanes` lanes of the parent of two nodes. */
static cv_status merge(cv_ctx *ctx, merging work, size_t lanes) {
    const cv_update *update = work.tree->update;
    if (update->joining != CV_JOIN_OVERWRITE)
        CV_TRY(cv_join_by_body(ctx, update, work.earlier, work.later, work.joined));
    return cv_for_tiles(ctx, lanes, 1, merge_lane, &work);
}

/* Merges each even position with the next; their count is a power of 2. `held` has two nodes. */
static cv_status merge_pairs(cv_ctx *ctx, const tree *work, cv_tensor **lanes, cv_tensor **held) {
    size_t count = (size_t)lanes[0]->type.dims[1];
    for (size_t i = 0; i < 2 * work->lanes; i++)
        CV_TRY(cv_take_positions(lanes[i % work->lanes], i / work->lanes, count, 2, &held[i]));
    CV_TRY(cv_tensors_release(lanes, work->lanes, CV_OK));
    return merge(ctx, (merging){work, held, held + work->lanes, lanes}, work->lanes);
}

typedef struct subtree {
    const tree *tree;
    size_t first, count;
    cv_tensor **root;
} subtree;

static cv_status join_block(cv_ctx *ctx, subtree own, cv_tensor **held) {
    leaves block = {own.tree, own.first, .lanes = own.root};
    CV_TRY(cv_geometry_release(&block.geometry, make_leaves(ctx, &block, own.count)));
    while (own.root[0]->type.dims[1] > 1)
        CV_TRY(cv_tensors_release(held, 2 * own.tree->lanes,
                                  merge_pairs(ctx, own.tree, own.root, held)));
    return CV_OK;
}

/* A small power of 2 of positions is one block. Any other range is two, side by side. */
static cv_status join_subtree(cv_ctx *ctx, void *argument, size_t index, size_t one) {
    (void)one;
    subtree own = ((const subtree *)argument)[index];
    const cv_geometry *geometry = &own.tree->update->geometry;
    size_t lanes = own.tree->lanes, half = 1;
    size_t most = BLOCK_ELEMENTS / (geometry->batches * own.tree->places * geometry->columns);
    cv_tensor **held;
    CV_TRY(cv_tensors_new(ctx, 2 * lanes, &held));
    while (2 * half < own.count)
        half *= 2;
    if (own.count == 1 || (own.count == 2 * half && own.count <= most))
        return join_block(ctx, own, held);
    subtree halves[] = {{own.tree, own.first, half, held},
                        {own.tree, own.first + half, own.count - half, held + lanes}};
    cv_status status = cv_for_tiles(ctx, 2, 1, join_subtree, halves);
    if (status == CV_OK)
        status = merge(ctx, (merging){own.tree, held, held + lanes, own.root}, lanes);
    return cv_tensors_release(held, 2 * lanes, status);
}

/* `held` has two nodes: the places as they were, and the root. */
static cv_status join_all(const tree *work, cv_tensor **values, cv_tensor **held) {
    const cv_update *update = work->update;
    cv_ctx *ctx = update->call->ctx;
    cv_tensor **root = held + work->lanes, *made = NULL;
    cv_type shape = values[0]->type;
    CV_TRY(join_subtree(ctx, &(subtree){work, 0, update->geometry.positions, root}, 0, 1));
    for (size_t i = 0; i < update->inputs; i++)
        CV_TRY(cv_view_reshape(values[i], &root[i]->type, &held[i]));
    CV_TRY(cv_tensors_release(values, update->inputs, CV_OK));
    CV_TRY(merge(ctx, (merging){work, held, root, values}, update->inputs));
    for (size_t i = 0; i < update->inputs; i++)
        CV_TRY(cv_tensor_replace(&values[i], &made, cv_view_reshape(values[i], &shape, &made)));
    return CV_OK;
}

cv_status cv_join_at_cells(const cv_update *update) {
    tree work = {update, false, update->inputs + 1, update->geometry.cells};
    cv_tensor **held;
    CV_TRY(cv_tensors_new(update->call->ctx, 2 * work.lanes, &held));
    return cv_tensors_release(held, 2 * work.lanes, join_all(&work, update->tables, held));
}

cv_status cv_join_at_positions(const cv_update *update, cv_tensor **values, cv_tensor **is_last) {
    tree work = {update, true, update->inputs + 2, update->geometry.positions};
    cv_tensor **held;
    CV_TRY(cv_tensors_new(update->call->ctx, 2 * work.lanes, &held));
    cv_status status = join_all(&work, values, held);
    if (status == CV_OK)
        status = cv_view_transpose(held[2 * work.lanes - 1], (int64_t[]){0, 2, 1, 3}, is_last);
    return cv_tensors_release(held, 2 * work.lanes, status);
}
