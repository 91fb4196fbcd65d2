#include "graph/type_message.h"

#include <string.h>

#include "base/text.h"
#include "proto/message.h"

cv_status cv_type_message(const cv_type *type, cv_arena *arena, Covey__V1__GraphType **out) {
    CV_TRY(cv_message_new(&covey__v1__graph_type__descriptor, arena, out));
    int64_t *dims = cv_arena_alloc(arena, type->rank, sizeof *dims);
    CV_REQUIRE_MEMORY(dims);
    (*out)->element = (char *)cv_dtype_name(type->dtype);
    (*out)->dims = memcpy(dims, type->dims, type->rank * sizeof *dims);
    (*out)->n_dims = type->rank;
    return CV_OK;
}

cv_status cv_type_read(const Covey__V1__GraphType *in, cv_type *out) {
    CV_REQUIRE(in != NULL, CV_ERR_INPUT, "a type is missing");
    CV_REQUIRE(in->n_dims <= CV_MAX_RANK, CV_ERR_UNSUPPORTED,
               "a tensor has %zu dimensions; the limit is %d", in->n_dims, CV_MAX_RANK);
    *out = (cv_type){.rank = (unsigned)in->n_dims};
    for (unsigned axis = 0; axis < out->rank; axis++)
        out->dims[axis] = in->dims[axis];
    if (cv_dtype_named(in->element, strlen(in->element), &out->dtype))
        return cv_type_check(out);
    char name[CV_MESSAGE_SIZE];
    cv_copy_printable(name, in->element);
    return CV_FAIL(CV_ERR_UNSUPPORTED,
                   "this version of covey does not know the element type '%.40s'", name);
}
