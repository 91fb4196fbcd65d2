#include "kernels/view.h"

#include <string.h>

#include "runtime/parallel.h"

enum { COPY_GRAIN_BYTES = 512 << 10 };

static void take_shape(cv_tensor *view, const cv_type *shape) {
    cv_dtype dtype = view->type.dtype;
    view->type = *shape;
    view->type.dtype = dtype;
}

/* Makes the element `offset` away the first. An empty view points at no element, and stays. */
static void move_origin(cv_tensor *view, int64_t offset) {
    if (cv_type_count(&view->type) == 0)
        return;
    for (unsigned plane = 0; plane < view->layout.planes; plane++)
        view->plane[plane] += offset * (int64_t)view->layout.element_size;
}

cv_status cv_view_broadcast(cv_tensor *x, const cv_type *shape, const int64_t *dims,
                            cv_tensor **out) {
    cv_tensor *view;
    CV_TRY(cv_tensor_alias(x, &view));
    take_shape(view, shape);
    memset(view->strides, 0, sizeof view->strides);
    for (unsigned axis = 0; axis < x->type.rank; axis++)
        if (x->type.dims[axis] != 1)
            view->strides[dims[axis]] = x->strides[axis];
    *out = view;
    return CV_OK;
}

cv_status cv_view_transpose(cv_tensor *x, const int64_t *permutation, cv_tensor **out) {
    cv_tensor *view;
    CV_TRY(cv_tensor_alias(x, &view));
    for (unsigned axis = 0; axis < x->type.rank; axis++) {
        view->type.dims[axis] = x->type.dims[permutation[axis]];
        view->strides[axis] = x->strides[permutation[axis]];
    }
    *out = view;
    return CV_OK;
}

cv_status cv_view_slice(cv_tensor *x, const int64_t *starts, const int64_t *limits,
                        const int64_t *strides, cv_tensor **out) {
    cv_tensor *view;
    CV_TRY(cv_tensor_alias(x, &view));
    int64_t offset = 0;
    for (unsigned axis = 0; axis < x->type.rank; axis++) {
        int64_t span = limits[axis] - starts[axis];
        view->type.dims[axis] = span == 0 ? 0 : (span - 1) / strides[axis] + 1;
        if (view->type.dims[axis] > 1) /* a stride that is never taken may be any size */
            view->strides[axis] *= strides[axis];
        offset += starts[axis] * x->strides[axis];
    }
    move_origin(view, offset);
    *out = view;
    return CV_OK;
}

cv_status cv_view_reverse(cv_tensor *x, const int64_t *dims, size_t dim_count, cv_tensor **out) {
    cv_tensor *view;
    CV_TRY(cv_tensor_alias(x, &view));
    for (size_t i = 0; i < dim_count; i++) {
        int64_t axis = dims[i];
        move_origin(view, (x->type.dims[axis] - 1) * x->strides[axis]);
        view->strides[axis] = -x->strides[axis];
    }
    *out = view;
    return CV_OK;
}

/* Strides give a shape exactly if its axes, from the innermost, divide up the merged axes. */
static bool find_strides(const cv_tensor *x, const cv_type *shape, int64_t *out_strides) {
    if (cv_type_count(shape) == 0)
        return true;
    cv_axes axes;
    cv_tensor_merge_axes(x, &axes);
    unsigned source = 0;
    for (unsigned axis = shape->rank; axis-- > 0;) {
        size_t size = (size_t)shape->dims[axis];
        if (axes.sizes[source] == 1 && source + 1 < axes.count)
            source++;
        if (axes.sizes[source] % size != 0)
            return false;
        out_strides[axis] = axes.strides[source];
        axes.sizes[source] /= size;
        axes.strides[source] *= (int64_t)size;
    }
    return true;
}

static cv_status copy(cv_tensor *x, cv_tensor **out) {
    return cv_view_concatenate(&x, 1, 0, out);
}

cv_status cv_view_reshape(cv_tensor *x, const cv_type *shape, cv_tensor **out) {
    int64_t strides[CV_MAX_RANK] = {0};
    cv_tensor *view;
    if (find_strides(x, shape, strides)) {
        CV_TRY(cv_tensor_alias(x, &view));
    } else {
        CV_TRY(copy(x, &view));
        (void)find_strides(view, shape, strides); /* a dense tensor takes any shape */
    }
    take_shape(view, shape);
    memcpy(view->strides, strides, sizeof strides);
    *out = view;
    return CV_OK;
}

cv_status cv_view_dense(cv_tensor *x, cv_tensor **out) {
    if (!cv_tensor_is_dense(x))
        return copy(x, out);
    *out = cv_tensor_retain(x);
    return CV_OK;
}

cv_status cv_view_relabel(cv_tensor *x, cv_visibility visibility, cv_tensor **out) {
    CV_TRY(cv_tensor_alias(x, out));
    (*out)->layout.visibility = visibility;
    return CV_OK;
}

/* Seen as matrices whose rows begin at the joined axis, a piece is some columns of the whole. */
typedef struct placement {
    const cv_tensor *piece;
    cv_tensor *whole;
    size_t first_column, piece_width, whole_width;
} placement;

static size_t width_from(const cv_type *type, unsigned axis) {
    size_t width = 1;
    for (; axis < type->rank; axis++)
        width *= (size_t)type->dims[axis];
    return width;
}

static void place_plane(const placement *work, unsigned plane, size_t begin, size_t end) {
    size_t size = work->whole->layout.element_size;
    size_t row = begin / work->piece_width, column = begin % work->piece_width;
    const uint8_t *run = cv_tensor_run(work->piece, plane, begin, end - begin);
    for (size_t at = begin; at < end; row++, column = 0) {
        size_t length = CV_MIN(end - at, work->piece_width - column);
        size_t target = row * work->whole_width + work->first_column + column;
        uint8_t *to = work->whole->plane[plane] + target * size;
        if (run != NULL)
            memcpy(to, run + (at - begin) * size, length * size);
        else
            cv_tensor_gather(work->piece, plane, at, length, to);
        at += length;
    }
}

static void place(void *argument, size_t begin, size_t end) {
    const placement *work = argument;
    for (unsigned plane = 0; plane < work->whole->layout.planes; plane++)
        place_plane(work, plane, begin, end);
}

cv_status cv_view_concatenate(cv_tensor *const *pieces, size_t count, unsigned axis,
                              cv_tensor **out) {
    cv_type type = pieces[0]->type;
    for (size_t i = 1; i < count; i++)
        type.dims[axis] += pieces[i]->type.dims[axis];
    placement work = {.whole_width = width_from(&type, axis)};
    CV_TRY(cv_tensor_new(&type, pieces[0]->layout, &work.whole));
    work.whole->is_extended = true;
    for (size_t i = 0; i < count; i++) {
        size_t elements = cv_type_count(&pieces[i]->type);
        work.piece = pieces[i];
        work.piece_width = width_from(&pieces[i]->type, axis);
        if (elements > 0 && work.whole->layout.planes > 0)
            cv_parallel_for(elements, COPY_GRAIN_BYTES / work.whole->layout.element_size, place,
                            &work);
        work.first_column += work.piece_width;
        work.whole->is_extended &= pieces[i]->is_extended;
    }
    *out = work.whole;
    return CV_OK;
}
