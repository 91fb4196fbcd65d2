/* Attributes. Those that decide what an op computes are in `spellings`; the rest, such as
 * shardings, layouts, precisions and accuracies, are skipped. */
#include "compiler/reader/reader.h"

static cv_status set(cv_reader *reader, cv_source_op *op, cv_attribute attribute, cv_ints value) {
    cv_setting setting = {attribute, value};
    CV_APPEND(reader->arena, op->settings.at, op->settings.count, setting);
    return CV_OK;
}

static cv_status set_one(cv_reader *reader, cv_source_op *op, cv_attribute attribute,
                         int64_t item) {
    cv_ints value = {0};
    CV_APPEND(reader->arena, value.at, value.count, item);
    return set(reader, op, attribute, value);
}

static cv_status read_item(cv_reader *reader, void *context) {
    cv_ints *ints = context;
    int64_t item;
    CV_TRY(cv_scan_integer(reader->in, &item));
    CV_APPEND(reader->arena, ints->at, ints->count, item);
    return CV_OK;
}

/* array = "array" "<" word [ ":" integers ] ">" */
static cv_status read_array(cv_reader *reader, cv_ints *out) {
    cv_span element_type;
    CV_TRY(cv_expect(reader->in, "<"));
    CV_TRY(cv_scan_word(reader->in, &element_type));
    return cv_accept(reader->in, ">") ? CV_OK : cv_read_list(reader, ":", ">", read_item, out);
}

/* Older printers give a list as a literal. */
static cv_status read_dense(cv_reader *reader, cv_ints *out) {
    cv_literal *literal;
    CV_TRY(cv_read_literal(reader, &literal));
    size_t count = cv_type_count(&literal->type);
    CV_REQUIRE_AT(literal->type.dtype == CV_I64 && count <= CV_MAX_RANK, &literal->place,
                  CV_ERR_INPUT, "expected at most %d elements of type i64", CV_MAX_RANK);
    const int64_t *items = literal->elements;
    for (size_t i = 0; i < count; i++) {
        int64_t item = items[literal->size == sizeof item ? 0 : i];
        CV_APPEND(reader->arena, out->at, out->count, item);
    }
    return CV_OK;
}

/* ints = integer | "[" integers "]" | array | literal */
static cv_status read_ints(cv_reader *reader, cv_source_op *op, cv_attribute attribute) {
    cv_ints value = {0};
    if (cv_peek(reader->in, "["))
        CV_TRY(cv_read_list(reader, "[", "]", read_item, &value));
    else if (cv_accept(reader->in, "array"))
        CV_TRY(read_array(reader, &value));
    else if (cv_peek(reader->in, "dense"))
        CV_TRY(read_dense(reader, &value));
    else
        CV_TRY(read_item(reader, &value));
    return set(reader, op, attribute, value);
}

/* pair = ints "x" ints. The second belongs to the attribute that follows that of the first. */
static cv_status read_pair(cv_reader *reader, cv_source_op *op, cv_attribute of_lhs) {
    _Static_assert(CV_ATTR_RHS_BATCHING == CV_ATTR_LHS_BATCHING + 1 &&
                       CV_ATTR_RHS_CONTRACTING == CV_ATTR_LHS_CONTRACTING + 1,
                   "the attributes of a pair are neighbours");
    CV_TRY(read_ints(reader, op, of_lhs));
    CV_TRY(cv_expect(reader->in, "x"));
    return read_ints(reader, op, of_lhs + 1);
}

/* enumerator = word | "#stablehlo" "<" word word ">" */
static cv_status read_enumerator(cv_text *in, cv_span *out) {
    if (!cv_accept(in, "#stablehlo"))
        return cv_scan_word(in, out);
    CV_TRY(cv_expect(in, "<"));
    CV_TRY(cv_scan_word(in, out));
    CV_TRY(cv_scan_word(in, out));
    return cv_expect(in, ">");
}

cv_status cv_read_direction(cv_reader *reader, cv_source_op *op) {
    cv_text start = *reader->in;
    cv_span word;
    CV_TRY(read_enumerator(reader->in, &word));
    for (cv_direction direction = CV_EQ; direction <= CV_GE; direction++)
        if (cv_span_is(word, cv_direction_name(direction)))
            return set_one(reader, op, CV_ATTR_DIRECTION, direction);
    return CV_FAIL_AT(&start, CV_ERR_INPUT, "expected EQ, NE, LT, LE, GT or GE");
}

/* But for the total order, a compare type only repeats the kind of the operands. */
cv_status cv_read_compare_type(cv_reader *reader, cv_source_op *op) {
    static const char *const of_kind[] = {[CV_KIND_BOOL] = "UNSIGNED",
                                          [CV_KIND_SIGNED] = "SIGNED",
                                          [CV_KIND_UNSIGNED] = "UNSIGNED",
                                          [CV_KIND_FLOAT] = "FLOAT"};
    cv_text start = *reader->in;
    cv_span word;
    CV_TRY(read_enumerator(reader->in, &word));
    if (cv_span_is(word, "TOTALORDER"))
        return set_one(reader, op, CV_ATTR_TOTAL_ORDER, 1);
    if (cv_span_is(word, "NOTYPE") || op->operands.count == 0 || reader->unsupported.count > 0)
        return CV_OK;
    cv_dtype dtype = op->operands.at[0]->type.dtype;
    CV_REQUIRE_AT(cv_span_is(word, of_kind[cv_dtype_kind(dtype)]), &start, CV_ERR_INPUT,
                  "%s elements compare as %s", cv_dtype_name(dtype), of_kind[cv_dtype_kind(dtype)]);
    return CV_OK;
}

typedef struct ranges {
    cv_ints starts, limits, strides;
} ranges;

/* range = integer ":" integer [ ":" integer ] */
static cv_status read_range(cv_reader *reader, void *context) {
    ranges *all = context;
    CV_TRY(read_item(reader, &all->starts));
    CV_TRY(cv_expect(reader->in, ":"));
    CV_TRY(read_item(reader, &all->limits));
    if (cv_accept(reader->in, ":"))
        return read_item(reader, &all->strides);
    CV_APPEND(reader->arena, all->strides.at, all->strides.count, (int64_t)1);
    return CV_OK;
}

/* ranges = "[" [ range { "," range } ] "]" */
cv_status cv_read_ranges(cv_reader *reader, cv_source_op *op) {
    ranges all = {0};
    CV_TRY(cv_read_list(reader, "[", "]", read_range, &all));
    CV_TRY(set(reader, op, CV_ATTR_STARTS, all.starts));
    CV_TRY(set(reader, op, CV_ATTR_LIMITS, all.limits));
    return set(reader, op, CV_ATTR_STRIDES, all.strides);
}

typedef enum shape { INTS, PAIR, DIRECTION, COMPARE_TYPE, LITERAL, SYMBOL, FIELDS } shape;

typedef struct spelling {
    const char *key;
    shape shape;
    cv_attribute attribute; /* for INTS and PAIR */
} spelling;

static const spelling spellings[] = {
    {"dim", INTS, CV_ATTR_DIMS},
    {"dims", INTS, CV_ATTR_DIMS},
    {"dimension", INTS, CV_ATTR_DIMS},
    {"dimensions", INTS, CV_ATTR_DIMS},
    {"broadcast_dimensions", INTS, CV_ATTR_DIMS},
    {"iota_dimension", INTS, CV_ATTR_DIMS},
    {"permutation", INTS, CV_ATTR_DIMS},
    {"start_indices", INTS, CV_ATTR_STARTS},
    {"limit_indices", INTS, CV_ATTR_LIMITS},
    {"strides", INTS, CV_ATTR_STRIDES},
    {"lhs_batching_dimensions", INTS, CV_ATTR_LHS_BATCHING},
    {"rhs_batching_dimensions", INTS, CV_ATTR_RHS_BATCHING},
    {"lhs_contracting_dimensions", INTS, CV_ATTR_LHS_CONTRACTING},
    {"rhs_contracting_dimensions", INTS, CV_ATTR_RHS_CONTRACTING},
    {"batching_dims", PAIR, CV_ATTR_LHS_BATCHING},
    {"contracting_dims", PAIR, CV_ATTR_LHS_CONTRACTING},
    {.key = "dot_dimension_numbers", FIELDS},
    {.key = "comparison_direction", DIRECTION},
    {.key = "compare_type", COMPARE_TYPE},
    {.key = "value", LITERAL},
    {.key = "callee", SYMBOL},
};

/* Gives NULL for a key that is to be skipped. */
static cv_status read_key(cv_reader *reader, const spelling **out) {
    cv_span key;
    CV_TRY(cv_scan_key(reader->in, &key));
    *out = NULL;
    for (size_t i = 0; i < CV_COUNT(spellings) && *out == NULL; i++)
        if (cv_span_is(key, spellings[i].key))
            *out = &spellings[i];
    return CV_OK;
}

/* field = key "=" ints */
static cv_status read_field(cv_reader *reader, void *op) {
    cv_text start = *reader->in;
    const spelling *known;
    CV_TRY(read_key(reader, &known));
    CV_REQUIRE_AT(known != NULL && known->shape == INTS, &start, CV_ERR_INPUT, "unknown field");
    CV_TRY(cv_expect(reader->in, "="));
    return read_ints(reader, op, known->attribute);
}

/* fields = "#" name "<" [ field { "," field } ] ">" */
static cv_status read_fields(cv_reader *reader, cv_source_op *op) {
    cv_span name;
    CV_TRY(cv_scan_name(reader->in, '#', &name));
    return cv_read_list(reader, "<", ">", read_field, op);
}

static cv_status read_value(cv_reader *reader, cv_source_op *op, const spelling *known) {
    switch (known->shape) {
    case PAIR:
        return read_pair(reader, op, known->attribute);
    case DIRECTION:
        return cv_read_direction(reader, op);
    case COMPARE_TYPE:
        return cv_read_compare_type(reader, op);
    case LITERAL:
        return cv_read_literal(reader, &op->literal);
    case SYMBOL:
        return cv_scan_name(reader->in, '@', &op->symbol);
    case FIELDS:
        return read_fields(reader, op);
    default:
        return read_ints(reader, op, known->attribute);
    }
}

/* attribute = key "=" value, in a short form */
cv_status cv_read_attribute(cv_reader *reader, cv_source_op *op) {
    const spelling *known;
    CV_TRY(read_key(reader, &known));
    CV_TRY(cv_expect(reader->in, "="));
    return known != NULL ? read_value(reader, op, known) : cv_skip_item(reader->in);
}

/* entry = key [ "=" value [ ":" word ] ] */
static cv_status read_entry(cv_reader *reader, void *op) {
    const spelling *known;
    cv_span type;
    CV_TRY(read_key(reader, &known));
    if (known == NULL)
        return cv_skip_value(reader->in);
    CV_TRY(cv_expect(reader->in, "="));
    CV_TRY(read_value(reader, op, known));
    return cv_accept(reader->in, ":") ? cv_scan_word(reader->in, &type) : CV_OK;
}

/* dictionary = "{" [ entry { "," entry } ] "}". Both functions do nothing if none comes next. */
cv_status cv_read_dictionary(cv_reader *reader, cv_source_op *op) {
    return cv_peek(reader->in, "{") ? cv_read_list(reader, "{", "}", read_entry, op) : CV_OK;
}

cv_status cv_skip_dictionary(cv_reader *reader) {
    return cv_peek(reader->in, "{") ? cv_skip_item(reader->in) : CV_OK;
}
