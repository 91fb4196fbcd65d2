/* The values of a random program, their bounds, and its text. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "graph/number.h"
#include "tests/support/random_ops.h"

/* Far inside the range of every scheme and of f16. */
static const double greatest_size = 1024, greatest_error = 0.125;

static double precision_of(cv_dtype dtype) {
    return dtype == CV_F64   ? 0x1p-53
           : dtype == CV_F32 ? 0x1p-24
           : dtype == CV_F16 ? 0x1p-11
                             : 0x1p-8;
}

cv_bounds cv_bounds_either(cv_bounds a, cv_bounds b) {
    return (cv_bounds){fmax(a.size, b.size), fmax(a.error, b.error), CV_MAX(a.grid, b.grid)};
}

cv_bounds cv_bounds_product(cv_bounds a, cv_bounds b) {
    return (cv_bounds){a.size * b.size, a.size * b.error + a.error * (b.size + b.error),
                       a.grid + b.grid};
}

cv_bounds cv_bounds_sum(cv_bounds term_bounds, size_t count) {
    return (cv_bounds){term_bounds.size * (double)count, term_bounds.error * (double)count,
                       term_bounds.grid};
}

/* A step may round in the clear, f16 to its least number, and then on becoming secret. */
cv_bounds cv_bounds_rounded(const draft *program, cv_dtype dtype, cv_bounds bounds, size_t steps) {
    if (cv_dtype_kind(dtype) != CV_KIND_FLOAT)
        return (cv_bounds){0};
    int finest = CV_MIN((int)program->fraction_bits, dtype == CV_F16 ? 24 : 64);
    if (bounds.error == 0 && bounds.grid <= finest &&
        ldexp(bounds.size, bounds.grid) * precision_of(dtype) <= 1)
        return bounds;
    double step = (bounds.size + bounds.error) * precision_of(dtype) + ldexp(1, -finest);
    return (cv_bounds){bounds.size, bounds.error + 2 * (double)steps * step, 0};
}

/* A secret result is rounded to its type once more. */
double cv_random_tolerance(const cv_random_value *result) {
    cv_bounds bounds = result->bounds;
    double last = (bounds.size + bounds.error) * precision_of(result->type.dtype) + 0x1p-25;
    return bounds.error == 0 ? 0 : 2 * bounds.error + fmin(last, bounds.error);
}

static void write_list(cv_bytes *out, size_t count, const int64_t *items) {
    for (size_t i = 0; i < count; i++)
        assert_ok(cv_bytes_printf(out, "%s%" PRId64, i > 0 ? ", " : "", items[i]));
}

static void write_term(cv_bytes *out, char directive, term x) {
    if (directive == '#')
        assert_ok(cv_bytes_printf(out, "tensor<%s>", cv_dtype_name(x->type.dtype)));
    else
        assert_ok(cv_bytes_printf(out, "%s", directive == '@' ? x->name : x->spelled.text));
}

static void expand(cv_bytes *out, term result, const char *format, va_list arguments) {
    for (const char *at = format; *at != 0; at++) {
        if (*at == '@' || *at == '$' || *at == '#') {
            write_term(out, *at, va_arg(arguments, term));
        } else if (*at == '^' && result != NULL) {
            write_term(out, '$', result);
        } else if (*at == '~') {
            write_list(out, 1, (int64_t[]){va_arg(arguments, int64_t)});
        } else if (*at == '*') {
            size_t count = va_arg(arguments, size_t);
            write_list(out, count, va_arg(arguments, const int64_t *));
        } else if (*at == '?') {
            assert_ok(cv_bytes_printf(out, "%s", va_arg(arguments, const char *)));
        } else {
            at += *at == '\\';
            assert_ok(cv_bytes_printf(out, "%c", *at));
        }
    }
}

void cv_write(draft *program, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    expand(&program->body, NULL, format, arguments);
    va_end(arguments);
}

term cv_new_term(draft *program, cv_type type, cv_bounds bounds) {
    assert_in_range(program->value_count, 0, CV_RANDOM_VALUES - 1);
    cv_random_value *value = &program->values[program->value_count];
    *value = (cv_random_value){.type = type, .spelled = cv_type_name(&type), .bounds = bounds};
    (void)snprintf(value->name, sizeof value->name, "%%v%u", (unsigned)program->value_count++);
    return value;
}

term cv_reveal(draft *program, term x) {
    return program->visible[program->visible_count++] = x;
}

bool cv_is_tame(cv_type type, cv_bounds bounds) {
    return cv_type_count(&type) <= CV_RANDOM_ELEMENTS && bounds.size <= greatest_size &&
           bounds.error <= greatest_error;
}

term cv_define(draft *program, cv_type type, cv_bounds bounds, const char *format, ...) {
    if (!cv_is_tame(type, bounds))
        return NULL;
    term result = cv_new_term(program, type, bounds);
    va_list arguments;
    va_start(arguments, format);
    cv_write(program, "@ = ", result);
    expand(&program->body, result, format, arguments);
    cv_write(program, "\n");
    va_end(arguments);
    return cv_reveal(program, result);
}

term cv_splat(draft *program, cv_type type, double value) {
    cv_kind kind = cv_dtype_kind(type.dtype);
    const char *literal = kind == CV_KIND_BOOL
                              ? (value != 0 ? "true" : "false")
                              : cv_sim_text("%.*f", kind == CV_KIND_FLOAT ? 2 : 0, value);
    cv_bounds bounds = kind == CV_KIND_FLOAT ? (cv_bounds){fabs(value), 0, 2} : (cv_bounds){0};
    return cv_define(program, type, bounds, "stablehlo.constant dense<?> : ^", literal);
}

/* Small, so as to be an index or a tie; or near an end of the type; or of any size. */
static uint64_t random_integer(cv_dtype dtype, size_t manner) {
    unsigned bits = cv_dtype_bits(dtype);
    if (bits == 1)
        return cv_random_below(2);
    if (manner == 0)
        return cv_random_below(7) - 1;
    if (cv_random_below(4) == 0)
        return (cv_random_below(2) << (bits - 1)) + cv_random_below(3) - 1;
    return cv_test_random() >> (63 - cv_random_below(bits));
}

static term new_input(draft *program, cv_type type) {
    size_t manner = cv_random_below(2);
    cv_bounds bounds = {0};
    if (cv_dtype_kind(type.dtype) == CV_KIND_FLOAT)
        bounds = (cv_bounds){(double)(1 << cv_random_below(4)), 0, (int)cv_random_below(5)};
    uint8_t *at = (uint8_t *)program->elements[program->input_count];
    for (size_t i = 0; i < cv_type_count(&type); i++, at += cv_dtype_size(type.dtype)) {
        double steps = round(ldexp(cv_test_uniform(-bounds.size, bounds.size), bounds.grid));
        if (bounds.size > 0)
            cv_floats_store(at, type.dtype, (double[]){ldexp(steps, -bounds.grid)}, 1);
        else
            cv_integers_store(at, type.dtype, (uint64_t[]){random_integer(type.dtype, manner)}, 1);
    }
    term input = program->inputs[program->input_count++] = cv_new_term(program, type, bounds);
    return cv_reveal(program, input);
}

term cv_operand(draft *program, cv_type type, bool is_exact) {
    size_t count = program->visible_count, first = cv_random_below(count + 1);
    size_t choice = cv_random_below(8);
    for (size_t i = 0; choice > 2 && i < count; i++) {
        term x = program->visible[(first + i) % count];
        if (cv_type_equal(&x->type, &type) && (!is_exact || x->bounds.error == 0))
            return x;
    }
    if (choice > 0 && program->input_count < CV_SIM_VALUES)
        return new_input(program, type);
    return cv_splat(program, type, (double)cv_random_below(8));
}

cv_dtype cv_random_dtype(void) {
    static const cv_dtype floats[] = {CV_F32, CV_F64};
    return cv_random_below(3) == 0 ? CV_RANDOM_ONE_OF(floats)
                                   : (cv_dtype)cv_random_below(CV_DTYPE_COUNT);
}

static cv_type random_type(void) {
    static const unsigned ranks[] = {0, 1, 1, 2, 2, 2, 3, 3};
    cv_type type = {.dtype = cv_random_dtype(), .rank = CV_RANDOM_ONE_OF(ranks)};
    for (unsigned i = 0; i < type.rank; i++)
        type.dims[i] =
            cv_random_below(40) == 0 ? 0 : 1 + (int64_t)cv_random_below(type.rank == 1 ? 40 : 5);
    return type;
}

/* Mostly on an earlier result, so that chains form. */
static void write_step(draft *program) {
    static cv_op_writer *const writers[] = {
        cv_write_elementwise,   cv_write_elementwise, cv_write_elementwise, cv_write_conversion,
        cv_write_comparison,    cv_write_contraction, cv_write_reduction,   cv_write_sort,
        cv_write_rearrangement, cv_write_indexing,    cv_write_control,     cv_write_masking};
    term x = program->result_count == 0 || cv_random_below(8) == 0
                 ? cv_operand(program, random_type(), false)
                 : program->results[cv_random_below(program->result_count)];
    term result = CV_RANDOM_ONE_OF(writers)(program, x);
    if (result != NULL)
        program->results[program->result_count++] = result;
}

void cv_write_terms(draft *program, const char *format, const term *terms, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cv_write(program, i > 0 ? ", " : "");
        cv_write(program, format, terms[i], terms[i]);
    }
}

static void write_function(draft *program) {
    cv_bytes ops = program->body;
    program->body = (cv_bytes){0};
    cv_write(program, "func.func \\@main(");
    cv_write_terms(program, "@: $", program->inputs, program->input_count);
    cv_write(program, ") -> (");
    cv_write_terms(program, "$", program->results, program->result_count);
    cv_write(program, ") {\n?return ", (const char *)ops.data);
    cv_write_terms(program, "@", program->results, program->result_count);
    cv_write(program, " : ");
    cv_write_terms(program, "$", program->results, program->result_count);
    cv_write(program, "\n}\n");
    cv_bytes_free(&ops);
}

cv_random_program *cv_random_program_new(unsigned fraction_bits) {
    draft *program = calloc(1, sizeof *program);
    if (program == NULL)
        cv_test_fail("out of memory");
    program->fraction_bits = fraction_bits;
    do
        write_step(program);
    while (program->result_count < CV_SIM_VALUES && program->value_count < CV_RANDOM_VALUES - 64);
    write_function(program);
    return program;
}

void cv_random_program_free(cv_random_program *program) {
    cv_bytes_free(&program->body);
    free(program);
}
