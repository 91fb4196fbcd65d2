/* Constants whose elements are written as numbers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/reader/reader.h"
#include "graph/number.h"

/* As in MLIR, an integer with no "u" in its type may also be written as its unsigned bits. */
static bool fits(cv_dtype dtype, bool is_negative, uint64_t magnitude) {
    uint64_t half = UINT64_C(1) << (cv_dtype_bits(dtype) - 1);
    if (!is_negative)
        return magnitude / 2 < half;
    return cv_dtype_kind(dtype) == CV_KIND_SIGNED && magnitude <= half;
}

/* An integer element, or the bits of a float in hexadecimal. */
static cv_status read_bits(cv_text *in, cv_dtype dtype, void *out) {
    cv_text start = *in;
    bool is_negative;
    uint64_t magnitude;
    CV_TRY(cv_scan_magnitude(in, &is_negative, &magnitude));
    CV_REQUIRE_AT(fits(dtype, is_negative, magnitude), &start, CV_ERR_INPUT,
                  "the number does not fit in %s", cv_dtype_name(dtype));
    uint64_t bits = is_negative ? 0 - magnitude : magnitude;
    memcpy(out, &bits, cv_dtype_size(dtype));
    return CV_OK;
}

/* decimal = [ "-" ] digits [ "." [ digits ] ] [ ( "e" | "E" ) [ "+" | "-" ] digits ] */
static cv_status read_decimal(cv_reader *reader, cv_dtype dtype, void *out) {
    cv_text *in = reader->in;
    size_t length = strspn(in->at, "0123456789+-.eE");
    char *end;
    double number = strtod_l(in->at, &end, reader->c_locale);
    CV_REQUIRE_AT(length > 0 && end == in->at + length, in, CV_ERR_INPUT, "expected a number");
    cv_floats_store(out, dtype, &number, 1);
    cv_advance(in, length);
    return CV_OK;
}

/* element = "true" | "false" | integer | decimal */
static cv_status read_element(cv_reader *reader, cv_dtype dtype, uint8_t *out) {
    cv_text *in = reader->in;
    if (dtype == CV_I1 && (cv_peek(in, "true") || cv_peek(in, "false"))) {
        *out = cv_peek(in, "true");
        return cv_skip_item(in);
    }
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT && strncmp(in->at, "0x", 2) != 0)
        return read_decimal(reader, dtype, out);
    return read_bits(in, dtype, out);
}

/* nested = element | "[" [ nested { "," nested } ] "]", as deep as the type's rank */
static cv_status read_nested(cv_reader *reader, const cv_type *type, unsigned axis,
                             uint8_t **next) {
    if (axis == type->rank) {
        *next += cv_dtype_size(type->dtype);
        return read_element(reader, type->dtype, *next - cv_dtype_size(type->dtype));
    }
    cv_text start = *reader->in;
    int64_t count = 0;
    CV_TRY(cv_expect(reader->in, "["));
    for (; count < type->dims[axis] && !cv_peek(reader->in, "]"); count++) {
        if (count > 0)
            CV_TRY(cv_expect(reader->in, ","));
        CV_TRY(read_nested(reader, type, axis + 1, next));
    }
    CV_REQUIRE_AT(count == type->dims[axis] && cv_accept(reader->in, "]"), &start, CV_ERR_INPUT,
                  "the list must have %" PRId64 " items to fit %s", type->dims[axis],
                  cv_type_name(type).text);
    return CV_OK;
}

/* numbers = nothing | element | nested, in `room` bytes of text. One element stands for all. */
static cv_status read_numbers(cv_reader *reader, size_t room, cv_literal *literal) {
    const cv_type *type = &literal->type;
    bool is_empty = cv_peek(reader->in, ">");
    bool is_splat = !is_empty && !cv_peek(reader->in, "[");
    size_t count = is_splat ? 1 : cv_type_count(type);
    CV_REQUIRE_AT(count <= (is_empty ? 0 : room), reader->in, CV_ERR_INPUT,
                  "there are too few elements for %s", cv_type_name(type).text);
    uint8_t *next = cv_arena_alloc(&reader->graph->arena, count, cv_dtype_size(type->dtype));
    CV_REQUIRE_MEMORY(next);
    literal->elements = next;
    literal->size = count * cv_dtype_size(type->dtype);
    return is_empty ? CV_OK : read_nested(reader, type, is_splat ? type->rank : 0, &next);
}

/* contents = "<" ( key | blob | numbers ) ">" */
static cv_status read_contents(cv_reader *reader, bool is_resource, size_t room,
                               cv_literal *literal) {
    CV_TRY(cv_expect(reader->in, "<"));
    if (is_resource)
        CV_TRY(cv_scan_key(reader->in, &literal->resource));
    else if (cv_peek(reader->in, "\""))
        CV_TRY(cv_read_blob(reader, literal));
    else
        CV_TRY(read_numbers(reader, room, literal));
    return cv_expect(reader->in, ">");
}

/* literal = ( "dense" | "dense_resource" ) contents ":" type
 * The type says how to read the contents, so it is read first. */
cv_status cv_read_literal(cv_reader *reader, cv_literal **out) {
    cv_literal *literal = *out = cv_arena_alloc(reader->arena, 1, sizeof *literal);
    CV_REQUIRE_MEMORY(literal);
    literal->place = *reader->in;
    bool is_resource = cv_accept(reader->in, "dense_resource");
    if (!is_resource)
        CV_TRY(cv_expect(reader->in, "dense"));
    cv_text contents = *reader->in;
    CV_TRY(cv_skip_item(reader->in));
    CV_TRY(cv_expect(reader->in, ":"));
    size_t refusals = reader->unsupported.count;
    CV_TRY(cv_read_type(reader, &literal->type));
    if (reader->unsupported.count > refusals)
        return CV_OK;
    cv_text end = *reader->in;
    *reader->in = contents;
    CV_TRY(read_contents(reader, is_resource, (size_t)(end.at - contents.at), literal));
    *reader->in = end;
    return CV_OK;
}
