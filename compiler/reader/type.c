#include "compiler/reader/reader.h"

/* Types that StableHLO has and covey lacks, by how they start. */
static cv_status refuse_by_name(const cv_text *in) {
    static const char dynamic[] =
        "dynamic shapes are not supported; give every input a fixed shape";
    static const struct {
        const char *start, *message;
    } refusals[] = {
        {"?", dynamic},
        {"*", dynamic},
        {"complex", "complex numbers are not supported; keep the two parts in separate arrays"},
        {"!quant.uniform", "quantized types are not supported; use integers or floats"},
        {"!stablehlo.token", "tokens are not supported; remove prints and other side effects"},
        {"tuple", "tuple types are not supported; pass the tensors one by one"},
    };
    for (size_t i = 0; i < CV_COUNT(refusals); i++)
        CV_REQUIRE_AT(!cv_peek(in, refusals[i].start), in, CV_ERR_UNSUPPORTED, "%s",
                      refusals[i].message);
    return CV_OK;
}

/* dimension = digits "x" */
static cv_status read_dimension(cv_text *in, cv_type *type) {
    CV_REQUIRE_AT(type->rank < CV_MAX_RANK, in, CV_ERR_UNSUPPORTED,
                  "the tensor is past the limit of %d dimensions", CV_MAX_RANK);
    size_t size = 0;
    size_t length = 0;
    for (; in->at[length] >= '0' && in->at[length] <= '9'; length++) {
        size = 10 * size + (size_t)(in->at[length] - '0');
        CV_REQUIRE_AT(size <= CV_MAX_ELEMENTS, in, CV_ERR_UNSUPPORTED,
                      "the tensor is past the limit of %zu elements", CV_MAX_ELEMENTS);
    }
    CV_REQUIRE_AT(in->at[length] == 'x', in, CV_ERR_INPUT, "expected 'x' after the size");
    type->dims[type->rank++] = (int64_t)size;
    cv_advance(in, length + 1);
    return CV_OK;
}

static cv_status read_element_type(cv_text *in, cv_dtype *out) {
    cv_text start = *in;
    cv_span name;
    CV_TRY(refuse_by_name(in));
    CV_TRY(cv_scan_word(in, &name));
    CV_REQUIRE_AT(cv_dtype_named(name.at, name.length, out), &start, CV_ERR_UNSUPPORTED,
                  "the element type %.*s is not supported; use i1, an integer of 8 to 64 bits, "
                  "f16, bf16, f32 or f64",
                  CV_SPAN(name));
    return CV_OK;
}

/* type = "tensor" "<" { dimension } element-type ">" */
cv_status cv_read_type(cv_reader *reader, cv_type *out) {
    cv_text *in = reader->in;
    cv_text start = *in;
    *out = (cv_type){0};
    if (!cv_peek(in, "tensor"))
        CV_TRY(refuse_by_name(in));
    CV_TRY(cv_expect(in, "tensor"));
    CV_TRY(cv_expect(in, "<"));
    while (*in->at >= '0' && *in->at <= '9')
        CV_TRY(read_dimension(in, out));
    CV_TRY(read_element_type(in, &out->dtype));
    CV_TRY(cv_expect(in, ">"));
    return cv_text_annotate(cv_type_check(out), &start);
}

static cv_status add_type(cv_reader *reader, cv_types *types) {
    cv_type type;
    CV_TRY(cv_read_type(reader, &type));
    CV_APPEND(reader->arena, types->at, types->count, type);
    return CV_OK;
}

/* types = type { "," type } */
cv_status cv_read_types(cv_reader *reader, cv_types *out) {
    do
        CV_TRY(add_type(reader, out));
    while (cv_accept(reader->in, ","));
    return CV_OK;
}

/* listed-type = type [ dictionary ] */
static cv_status read_listed_type(cv_reader *reader, void *types) {
    CV_TRY(add_type(reader, types));
    return cv_skip_dictionary(reader);
}

/* result-types = type | "(" listed-types ")" */
cv_status cv_read_result_types(cv_reader *reader, cv_types *out) {
    if (!cv_peek(reader->in, "("))
        return add_type(reader, out);
    return cv_read_list(reader, "(", ")", read_listed_type, out);
}

/* function-type = "(" listed-types ")" "->" result-types */
cv_status cv_read_function_type(cv_reader *reader, cv_types *inputs, cv_types *outputs) {
    CV_TRY(cv_read_list(reader, "(", ")", read_listed_type, inputs));
    CV_TRY(cv_expect(reader->in, "->"));
    return cv_read_result_types(reader, outputs);
}
