/* What follows an op's name. Most short forms are plain; the others have a row in `forms`. */
#include "compiler/reader/reader.h"

/* signature = ":" function-type */
static cv_status read_signature(cv_reader *reader, cv_source_op *op) {
    cv_types inputs = {0};
    cv_types outputs = {0};
    CV_TRY(cv_expect(reader->in, ":"));
    cv_text start = *reader->in;
    CV_TRY(cv_read_function_type(reader, &inputs, &outputs));
    CV_TRY(cv_check_use_types(reader, &start, op->operands, inputs));
    return cv_add_definitions(reader, outputs, &op->results);
}

/* operand-types = ":" types, one for each operand */
static cv_status read_operand_types(cv_reader *reader, cv_source_op *op, cv_types *out) {
    if (op->operands.count == 0)
        return CV_OK;
    CV_TRY(cv_expect(reader->in, ":"));
    cv_text start = *reader->in;
    CV_TRY(cv_read_types(reader, out));
    return cv_check_use_types(reader, &start, op->operands, *out);
}

/* plain-end = [ dictionary ] ( signature | ":" types [ "->" result-types ] )
 * The last of the types also stands for any further operands, and for a result not given. */
static cv_status read_plain_end(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_read_dictionary(reader, op));
    cv_text start = *reader->in;
    CV_TRY(cv_expect(&start, ":"));
    if (cv_peek(&start, "("))
        return read_signature(reader, op);
    *reader->in = start;
    cv_types inputs = {0};
    cv_types outputs = {0};
    CV_TRY(cv_read_types(reader, &inputs));
    cv_type last = inputs.at[inputs.count - 1];
    while (inputs.count < op->operands.count)
        CV_APPEND(reader->arena, inputs.at, inputs.count, last);
    inputs.count -= op->operands.count == 0;
    CV_TRY(cv_check_use_types(reader, &start, op->operands, inputs));
    if (!cv_accept(reader->in, "->"))
        return cv_add_definitions(reader, (cv_types){&last, 1}, &op->results);
    CV_TRY(cv_read_result_types(reader, &outputs));
    return cv_add_definitions(reader, outputs, &op->results);
}

/* part = use | attribute */
static cv_status read_part(cv_reader *reader, void *op) {
    return cv_peek(reader->in, "%") ? cv_read_operand(reader, op) : cv_read_attribute(reader, op);
}

/* plain = [ "(" parts ")" ] [ part { "," part } ] [ "<" sharding ">" ] plain-end */
static cv_status read_plain(cv_reader *reader, cv_source_op *op) {
    cv_text *in = reader->in;
    if (cv_peek(in, "("))
        CV_TRY(cv_read_list(reader, "(", ")", read_part, op));
    for (bool more = !cv_peek(in, ":") && !cv_peek(in, "{"); more; more = cv_accept(in, ","))
        CV_TRY(read_part(reader, op));
    if (op->code == CV_SOURCE_IDENTITY && cv_peek(in, "<"))
        CV_TRY(cv_skip_item(in));
    return read_plain_end(reader, op);
}

/* composite = string plain */
static cv_status read_composite(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_scan_string(reader->in, &op->symbol));
    return read_plain(reader, op);
}

/* constant = [ dictionary ] literal */
static cv_status read_constant(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_skip_dictionary(reader));
    CV_TRY(cv_read_literal(reader, &op->literal));
    return cv_add_definitions(reader, (cv_types){&op->literal->type, 1}, &op->results);
}

/* slice = use ranges plain-end */
static cv_status read_slice(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_read_operand(reader, op));
    CV_TRY(cv_read_ranges(reader, op));
    return read_plain_end(reader, op);
}

/* compare = direction "," use "," use [ "," compare-type ] plain-end */
static cv_status read_compare(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_read_direction(reader, op));
    for (int side = 0; side < 2; side++) {
        CV_TRY(cv_expect(reader->in, ","));
        CV_TRY(cv_read_operand(reader, op));
    }
    if (cv_accept(reader->in, ","))
        CV_TRY(cv_read_compare_type(reader, op));
    return read_plain_end(reader, op);
}

/* call = "@" name "(" uses ")" [ dictionary ] signature */
static cv_status read_call(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_scan_name(reader->in, '@', &op->symbol));
    CV_TRY(cv_read_list(reader, "(", ")", cv_read_operand, op));
    CV_TRY(op->code == CV_SOURCE_CALL ? cv_skip_dictionary(reader)
                                      : cv_read_dictionary(reader, op));
    return read_signature(reader, op);
}

/* return = [ dictionary ] [ use { "," use } [ dictionary ] operand-types ] */
static cv_status read_return(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_skip_dictionary(reader));
    for (bool more = cv_peek(reader->in, "%"); more; more = cv_accept(reader->in, ","))
        CV_TRY(cv_read_operand(reader, op));
    CV_TRY(cv_skip_dictionary(reader));
    return read_operand_types(reader, op, &(cv_types){0});
}

/* barrier = return | [ dictionary ] "(" ")" */
static cv_status read_barrier(cv_reader *reader, cv_source_op *op) {
    CV_TRY(read_return(reader, op));
    for (size_t i = 0; i < op->operands.count; i++)
        CV_TRY(cv_add_definitions(reader, (cv_types){&op->operands.at[i]->type, 1}, &op->results));
    return cv_accept(reader->in, "(") ? cv_expect(reader->in, ")") : CV_OK;
}

typedef struct loop {
    cv_source_op *op;
    cv_parameters parameters;
} loop;

/* carried = label "=" use */
static cv_status read_carried(cv_reader *reader, void *context) {
    loop *self = context;
    CV_TRY(cv_read_label(reader, &self->parameters.labels));
    CV_TRY(cv_expect(reader->in, "="));
    return cv_read_operand(reader, self->op);
}

/* while = "(" carrieds ")" operand-types [ "attributes" dictionary ] "cond" region "do" region */
static cv_status read_while(cv_reader *reader, cv_source_op *op) {
    loop self = {.op = op};
    CV_TRY(cv_read_list(reader, "(", ")", read_carried, &self));
    CV_TRY(read_operand_types(reader, op, &self.parameters.types));
    if (cv_accept(reader->in, "attributes"))
        CV_TRY(cv_skip_dictionary(reader));
    CV_TRY(cv_expect(reader->in, "cond"));
    CV_TRY(cv_read_op_region(reader, op, self.parameters));
    CV_TRY(cv_expect(reader->in, "do"));
    CV_TRY(cv_read_op_region(reader, op, self.parameters));
    return cv_add_definitions(reader, self.parameters.types, &op->results);
}

/* reduce-operands = "(" use "init" ":" use ")" { "," reduce-operands } */
static cv_status read_reduce_operands(cv_reader *reader, cv_source_op *op) {
    cv_uses initial = {0};
    do {
        CV_TRY(cv_expect(reader->in, "("));
        CV_TRY(cv_read_operand(reader, op));
        CV_TRY(cv_expect(reader->in, "init"));
        CV_TRY(cv_expect(reader->in, ":"));
        CV_TRY(cv_read_use(reader, &initial));
        CV_TRY(cv_expect(reader->in, ")"));
    } while (cv_accept(reader->in, ","));
    for (size_t i = 0; i < initial.count; i++)
        CV_APPEND(reader->arena, op->operands.at, op->operands.count, initial.at[i]);
    return CV_OK;
}

/* applied = word, the name of the body's only op */
static cv_status read_applied(cv_reader *reader, cv_source_op *op) {
    cv_source_op *inner;
    CV_TRY(cv_new_source_op(reader, &inner));
    if (!cv_find_op(inner) || !cv_find_target(inner))
        CV_TRY(cv_note_unsupported(reader, inner));
    reader->op_at_hand = op;
    CV_REQUIRE_AT(inner->code != CV_SOURCE_RETURN, &inner->place, CV_ERR_INPUT,
                  "expected an op with two operands");
    cv_source_block *body = cv_arena_alloc(reader->arena, 1, sizeof *body);
    CV_REQUIRE_MEMORY(body);
    cv_type scalar = {.dtype = op->operands.at[op->operands.count - 1]->type.dtype};
    CV_TRY(
        cv_add_definitions(reader, (cv_types){(cv_type[]){scalar, scalar}, 2}, &body->arguments));
    CV_TRY(cv_add_definitions(reader, (cv_types){&scalar, 1}, &inner->results));
    for (size_t i = 0; i < body->arguments.count; i++)
        CV_APPEND(reader->arena, inner->operands.at, inner->operands.count, &body->arguments.at[i]);
    CV_APPEND(reader->arena, body->ops, body->op_count, inner);
    CV_APPEND(reader->arena, body->results.at, body->results.count, inner->results.at);
    CV_APPEND(reader->arena, op->regions, op->region_count, body);
    return CV_OK;
}

/* reducer = "reducer" { "(" parameter "," parameter ")" } region
 * The body takes the first of every pair, and then the second of every pair. */
static cv_status read_reducer(cv_reader *reader, cv_source_op *op) {
    cv_parameters all = {0};
    cv_parameters seconds = {0};
    CV_TRY(cv_expect(reader->in, "reducer"));
    while (cv_accept(reader->in, "(")) {
        CV_TRY(cv_read_parameter(reader, &all));
        CV_TRY(cv_expect(reader->in, ","));
        CV_TRY(cv_read_parameter(reader, &seconds));
        CV_TRY(cv_expect(reader->in, ")"));
    }
    for (size_t i = 0; i < seconds.labels.count; i++) {
        CV_APPEND(reader->arena, all.labels.at, all.labels.count, seconds.labels.at[i]);
        CV_APPEND(reader->arena, all.types.at, all.types.count, seconds.types.at[i]);
    }
    return cv_read_op_region(reader, op, all);
}

/* reduce = reduce-operands [ "applies" applied ] "across" attribute [ dictionary ] signature
 *          [ reducer ] */
static cv_status read_reduce(cv_reader *reader, cv_source_op *op) {
    CV_TRY(read_reduce_operands(reader, op));
    if (cv_accept(reader->in, "applies"))
        CV_TRY(read_applied(reader, op));
    CV_TRY(cv_expect(reader->in, "across"));
    CV_TRY(cv_read_attribute(reader, op));
    CV_TRY(cv_skip_dictionary(reader));
    CV_TRY(read_signature(reader, op));
    return op->region_count == 0 ? read_reducer(reader, op) : CV_OK;
}

cv_status cv_read_short_form(cv_reader *reader, cv_source_op *op) {
    static cv_status (*const forms[CV_SOURCE_COUNT])(cv_reader *, cv_source_op *) = {
        [CV_OP_CONSTANT] = read_constant,
        [CV_OP_SLICE] = read_slice,
        [CV_OP_COMPARE] = read_compare,
        [CV_OP_REDUCE] = read_reduce,
        [CV_OP_WHILE] = read_while,
        [CV_SOURCE_CALL] = read_call,
        [CV_SOURCE_RETURN] = read_return,
        [CV_SOURCE_CUSTOM_CALL] = read_call,
        [CV_SOURCE_COMPOSITE] = read_composite,
        [CV_SOURCE_BARRIER] = read_barrier,
    };
    return forms[op->code] != NULL ? forms[op->code](reader, op) : read_plain(reader, op);
}

static cv_status read_generic_region(cv_reader *reader, void *op) {
    return cv_read_op_region(reader, op, (cv_parameters){0});
}

/* generic-regions = [ "(" regions ")" ] */
cv_status cv_read_generic_regions(cv_reader *reader, cv_source_op *op) {
    if (!cv_peek(reader->in, "("))
        return CV_OK;
    return cv_read_list(reader, "(", ")", read_generic_region, op);
}

/* generic-form = "(" uses ")" [ "<" dictionary ">" ] generic-regions [ dictionary ] signature */
cv_status cv_read_generic_form(cv_reader *reader, cv_source_op *op) {
    CV_TRY(cv_read_list(reader, "(", ")", cv_read_operand, op));
    if (cv_accept(reader->in, "<")) {
        CV_TRY(cv_read_dictionary(reader, op));
        CV_TRY(cv_expect(reader->in, ">"));
    }
    CV_TRY(cv_read_generic_regions(reader, op));
    CV_TRY(cv_read_dictionary(reader, op));
    return read_signature(reader, op);
}
