/* StableHLO's text may leave out an attribute that has its usual value. A graph holds them all. */
#include "compiler/reader/reader.h"

static cv_setting *find(const cv_source_op *op, cv_attribute attribute) {
    for (size_t i = 0; i < op->settings.count; i++)
        if (op->settings.at[i].attribute == attribute && op->settings.at[i].value.count > 0)
            return &op->settings.at[i];
    return NULL;
}

static cv_status fill(cv_reader *reader, cv_source_op *op, cv_attribute attribute, int64_t item,
                      size_t count) {
    return find(op, attribute) != NULL ? CV_OK
                                       : cv_set_repeated(reader, op, attribute, item, count);
}

static cv_status fill_window(cv_reader *reader, cv_source_op *op, size_t rank) {
    CV_TRY(fill(reader, op, CV_ATTR_STRIDES, 1, rank));
    CV_TRY(fill(reader, op, CV_ATTR_PAD_LOW, 0, rank));
    CV_TRY(fill(reader, op, CV_ATTR_PAD_HIGH, 0, rank));
    if (op->code == CV_OP_SELECT_AND_SCATTER)
        return CV_OK;
    CV_TRY(fill(reader, op, CV_ATTR_BASE_DILATIONS, 1, rank));
    CV_TRY(fill(reader, op, CV_ATTR_WINDOW_DILATIONS, 1, rank));
    return op->code == CV_OP_CONVOLUTION ? fill(reader, op, CV_ATTR_WINDOW_REVERSAL, 0, rank)
                                         : CV_OK;
}

/* A negative axis counts from the end, and the default is the last. */
static cv_status fill_sort_axis(cv_reader *reader, cv_source_op *op, int64_t rank) {
    cv_setting *given = find(op, CV_ATTR_DIMS);
    int64_t axis = given != NULL ? given->value.at[0] : -1;
    if (axis >= 0 || (given != NULL && given->value.count > 1))
        return CV_OK;
    if (given != NULL)
        given->value.count = 0;
    return cv_set_repeated(reader, op, CV_ATTR_DIMS, axis + rank, 1);
}

/* A map can only be over all axes, so a graph does not list them. */
static cv_status drop_map_axes(cv_source_op *op, size_t rank) {
    cv_setting *given = find(op, CV_ATTR_DIMS);
    if (given == NULL)
        return CV_OK;
    bool is_all = given->value.count == rank;
    for (size_t i = 0; is_all && i < rank; i++)
        is_all = given->value.at[i] == (int64_t)i;
    CV_REQUIRE_AT(is_all, &op->place, CV_ERR_INPUT, "a map must list all dimensions, in order");
    given->value.count = 0;
    return CV_OK;
}

cv_status cv_fill_defaults(cv_reader *reader, cv_source_op *op) {
    if (op->operands.count == 0 || reader->unsupported.count > 0)
        return CV_OK;
    unsigned rank = op->operands.at[0]->type.rank;
    switch (op->code) {
    case CV_OP_CONVOLUTION:
        return fill_window(reader, op, CV_MAX(rank, 2) - 2);
    case CV_OP_REDUCE_WINDOW:
    case CV_OP_SELECT_AND_SCATTER:
        return fill_window(reader, op, rank);
    case CV_OP_GATHER:
    case CV_OP_SCATTER:
        return fill(reader, op, CV_ATTR_INDEX_VECTOR_DIM, 0, 1);
    case CV_OP_SORT:
        return fill_sort_axis(reader, op, rank);
    case CV_OP_MAP:
        return drop_map_axes(op, rank);
    default:
        return CV_OK;
    }
}
