#include "client/command/display.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/number.h"

enum { LINE_WIDTH = 100 };

typedef struct element_text {
    char text[32];
} element_text;

static element_text float_text(const void *element, cv_dtype dtype) {
    double value;
    cv_floats_load(&value, element, dtype, 1);
    element_text out = {"nan"};
    for (int digits = dtype == CV_F64 ? 15 : 6; digits <= 17 && !isnan(value); digits++) {
        (void)snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        double read = strtod(out.text, NULL);
        uint64_t stored;
        cv_floats_store(&stored, dtype, &read, 1);
        if (memcmp(&stored, element, cv_dtype_size(dtype)) == 0)
            break;
    }
    return out;
}

static element_text text_of(const void *element, cv_dtype dtype) {
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT)
        return float_text(element, dtype);
    uint64_t value;
    cv_integers_load(&value, element, dtype, 1);
    element_text out;
    if (dtype == CV_I1)
        (void)snprintf(out.text, sizeof out.text, "%s", value != 0 ? "true" : "false");
    else if (cv_dtype_kind(dtype) == CV_KIND_SIGNED)
        (void)snprintf(out.text, sizeof out.text, "%" PRId64, (int64_t)value);
    else
        (void)snprintf(out.text, sizeof out.text, "%" PRIu64, value);
    return out;
}

/* How many of the innermost axes begin anew at element `index`. */
static int axes_starting(const cv_type *type, size_t index) {
    int count = 0;
    for (unsigned axis = type->rank; axis-- > 0 && index % (size_t)type->dims[axis] == 0; count++)
        index /= (size_t)type->dims[axis];
    return count;
}

void cv_display_tensor(FILE *stream, const covey_tensor *tensor) {
    static const char opening[CV_MAX_RANK + 1] = "[[[[[[[[[[[[";
    static const char closing[CV_MAX_RANK + 1] = "]]]]]]]]]]]]";
    const cv_type *type = &tensor->type.inner;
    const uint8_t *elements = tensor->elements;
    size_t count = cv_type_count(type);
    for (size_t index = 0, column = 0; index < count; index++) {
        element_text element = text_of(elements + index * cv_dtype_size(type->dtype), type->dtype);
        int opened = axes_starting(type, index);
        if (index > 0 && (opened > 0 || column + strlen(element.text) + 3 > LINE_WIDTH)) {
            (void)fprintf(stream, ",\n%*s", (int)type->rank - opened, "");
            column = type->rank - (unsigned)opened;
        } else if (index > 0) {
            (void)fputs(", ", stream);
            column += 2;
        }
        (void)fprintf(stream, "%.*s%s%.*s", opened, opening, element.text,
                      axes_starting(type, index + 1), closing);
        column += (size_t)opened + strlen(element.text);
    }
    (void)fputs(count == 0 ? "[]\n" : "\n", stream);
}
