#include "client/lanes.h"

#include <inttypes.h>

#include "client/inherit.h"
#include "client/parcel.h"

static bool is_lanes_of(const cv_type *wanted, const cv_type *found) {
    bool fits = found->rank == wanted->rank + 1;
    for (unsigned axis = 0; fits && axis < wanted->rank; axis++)
        fits = found->dims[axis + 1] == wanted->dims[axis];
    return fits;
}

cv_status cv_draft_check_shape(const cv_draft *draft, size_t index, const cv_type *found) {
    const cv_type *wanted = &draft->program->arguments[index].inner;
    if (!cv_lanes_have(draft->lanes, index)) {
        CV_REQUIRE(cv_shape_equal(wanted, found), CV_ERR_INPUT,
                   "the shape is wrong: the program takes %s, and this is %s; check the order of "
                   "the inputs, or lower the program again for this shape%s",
                   cv_type_name(wanted).text, cv_type_name(found).text,
                   is_lanes_of(wanted, found) ? ", or name this argument in --lanes" : "");
        return CV_OK;
    }
    CV_REQUIRE(is_lanes_of(wanted, found), CV_ERR_INPUT,
               "the shape is wrong: the program takes %s, so with lanes it needs one more axis "
               "before those, and this is %s; stack the lanes' inputs with numpy.stack",
               cv_type_name(wanted).text, cv_type_name(found).text);
    CV_REQUIRE(found->dims[0] >= 1 && found->dims[0] <= CV_MAX_LANES, CV_ERR_INPUT,
               "it has %" PRId64 " lanes, and a job may have from 1 to %d", found->dims[0],
               CV_MAX_LANES);
    return CV_OK;
}

static cv_status take_count(cv_draft *draft, size_t index, const cv_type *found) {
    uint32_t *count = &draft->lanes.count;
    CV_TRY(cv_draft_check_shape(draft, index, found));
    if (!cv_lanes_have(draft->lanes, index))
        return CV_OK;
    CV_REQUIRE(*count == 0 || *count == found->dims[0], CV_ERR_INPUT,
               "it has %" PRId64 " lanes, and an earlier input has %" PRIu32
               "; give every input with lanes the same number",
               found->dims[0], *count);
    *count = (uint32_t)found->dims[0];
    return CV_OK;
}

cv_status cv_draft_count_lanes(cv_draft *draft) {
    draft->lanes.count = 0;
    for (size_t k = 0; draft->program != NULL && k < draft->input_count; k++) {
        const cv_given_input *input = &draft->inputs[k];
        if (input->tensor != NULL)
            CV_TRY(cv_argument_annotate(take_count(draft, k, &input->tensor->type.inner), k,
                                        input->path));
    }
    return CV_OK;
}

cv_status cv_draft_ask_lanes(covey_cluster *cluster, cv_draft *draft) {
    if (draft->lanes.count > 0 || draft->lanes.argument_count == 0)
        return CV_OK;
    size_t index = draft->lanes.arguments[0];
    const char *name = draft->inputs[index].stored;
    cv_type type;
    CV_TRY(cv_stored_type(cluster, draft, name, &type));
    return cv_annotate(take_count(draft, index, &type), "argument %zu (@%s)", index, name);
}
