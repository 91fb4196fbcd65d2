/* Updates at secret starts. A sum is spread over the table as it is. Anything else that changes
 * each element at most once is a sum too: read the slices, and add the difference that the body
 * makes to them. That is exact, since words wrap. */
#include "kernels/body.h"
#include "kernels/index/lookup.h"
#include "kernels/index/masked.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/tile.h"

/* Replaces `*x` by what the kernel makes of it and `y`. */
static cv_status combine(cv_ctx *ctx, cv_tensor **x, cv_tiled how, cv_tensor *y) {
    cv_tensor *made = NULL;
    return cv_tensor_replace(x, &made,
                             cv_map_tiles(ctx, (cv_tensor *[]){*x, y}, &(*x)->type, how, &made));
}

static cv_status add_slices(cv_ctx *ctx, const cv_update *update, size_t input, bool is_extended) {
    cv_tiled how = {update->joining == CV_JOIN_SUBTRACT ? cv_subtract_tile : cv_add_tile,
                    .is_extended = is_extended};
    cv_tensor *sums = NULL;
    cv_status status = cv_spread(ctx, &update->geometry, update->slices[input], &sums);
    if (status == CV_OK)
        status = combine(ctx, &update->tables[input], how, sums);
    return cv_tensors_release(&sums, 1, status);
}

static cv_status add_input(cv_ctx *ctx, void *argument, size_t input, size_t one) {
    (void)one;
    return add_slices(ctx, argument, input, false);
}

typedef struct rewriting {
    const cv_update *update;
    cv_tensor **before, **after; /* the slices of each table */
    cv_tensor **is_last;         /* holds NULL if no two positions meet */
} rewriting;

static cv_status read_input(cv_ctx *ctx, void *argument, size_t input, size_t one) {
    (void)one;
    const rewriting *work = argument;
    return cv_look_up(ctx, &work->update->geometry, work->update->tables[input],
                      &work->before[input]);
}

static cv_status write_input(cv_ctx *ctx, void *argument, size_t input, size_t one) {
    (void)one;
    const rewriting *work = argument;
    cv_tensor *before = work->before[input], **after = &work->after[input], *made = NULL;
    cv_update differences = *work->update;
    differences.slices = work->after;
    if (*work->is_last != NULL)
        CV_TRY(cv_tensor_replace(after, &made,
                                 cv_select_by_mask(ctx, *work->is_last, *after, before, &made)));
    bool is_extended = before->is_extended && (*after)->is_extended;
    CV_TRY(combine(ctx, after, (cv_tiled){.kernel = cv_subtract_tile}, before));
    return add_slices(ctx, &differences, input, is_extended);
}

static cv_status rewrite_held(rewriting *work, bool may_meet) {
    const cv_update *update = work->update;
    cv_ctx *ctx = update->call->ctx;
    CV_TRY(cv_for_tiles(ctx, update->inputs, 1, read_input, work));
    for (size_t i = 0; (may_meet || update->joining == CV_JOIN_OVERWRITE) && i < update->inputs;
         i++)
        work->after[i] = cv_tensor_retain(may_meet ? work->before[i] : update->slices[i]);
    if (may_meet)
        CV_TRY(cv_join_at_positions(update, work->after, work->is_last));
    else if (update->joining != CV_JOIN_OVERWRITE)
        CV_TRY(cv_join_by_body(ctx, update, work->before, update->slices, work->after));
    return cv_for_tiles(ctx, update->inputs, 1, write_input, work);
}

/* One lookup, the body or a tree of it, and one spread. */
static cv_status rewrite(const cv_update *update, bool may_meet) {
    size_t inputs = update->inputs;
    cv_tensor **held;
    CV_TRY(cv_tensors_new(update->call->ctx, 2 * inputs + 1, &held));
    rewriting work = {update, held, held + inputs, held + 2 * inputs};
    return cv_tensors_release(held, 2 * inputs + 1, rewrite_held(&work, may_meet));
}

static cv_status rewrite_position(const cv_update *update, size_t position, cv_update *one) {
    CV_TRY(cv_geometry_part(&update->geometry, position, 1, &one->geometry));
    for (size_t i = 0; i < update->inputs; i++)
        CV_TRY(cv_take_positions(update->slices[i], position, position + 1, 1, &one->slices[i]));
    return rewrite(one, false);
}

/* A body that may not be associative must see each update alone, so the rounds add up. */
static cv_status rewrite_in_turn(const cv_update *update) {
    cv_ctx *ctx = update->call->ctx;
    cv_update one = *update;
    CV_TRY(cv_tensors_new(ctx, update->inputs, &one.slices));
    void *mark = cv_ctx_mark(ctx);
    for (size_t i = 0; i < update->geometry.positions; i++) {
        cv_status status = cv_geometry_release(&one.geometry, rewrite_position(update, i, &one));
        CV_TRY(cv_ctx_rewind(ctx, mark, cv_tensors_release(one.slices, one.inputs, status)));
    }
    return CV_OK;
}

cv_status cv_update_secretly(cv_update *update) {
    const cv_geometry *geometry = &update->geometry;
    if (update->joining == CV_JOIN_ADD || update->joining == CV_JOIN_SUBTRACT)
        return cv_for_tiles(update->call->ctx, update->inputs, 1, add_input, update);
    if (geometry->positions == 1 || cv_op_int(update->call->op, CV_ATTR_UNIQUE_INDICES) != 0)
        return rewrite(update, false);
    if (update->joining == CV_JOIN_ANY)
        return rewrite_in_turn(update);
    if (geometry->window_cells == 1 && 2 * geometry->positions < geometry->cells)
        return rewrite(update, true);
    return cv_join_at_cells(update);
}
