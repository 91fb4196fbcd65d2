/* JAX spells some functions out in simpler ops. Those formulas are made for floating point: in
 * fixed point their inner values leave the range, or are too small to keep their digits. Each is
 * replaced with a form that is safe, mostly one op, and the ops that this leaves unused are dead
 * code.
 */
#include "compiler/passes/passes.h"
#include "compiler/pattern.h"
#include "graph/list.h"

#define ONE CV_NUMBER(1)
#define SIZE CV_APPLY(ABS, CV_X)
#define SQUARE CV_APPLY(MULTIPLY, CV_X, CV_X)
#define MINUS(a) CV_APPLY(NEGATE, a)
#define TIMES(a, b) CV_APPLY(MULTIPLY, a, b)
#define OVER(a, b) CV_APPLY(DIVIDE, a, b)
#define IF_BELOW(a, number, then, otherwise) \
    CV_APPLY(SELECT, CV_APPLY(COMPARE, a, CV_NUMBER(number)), then, otherwise)

#define SIGMOID(exponent) OVER(ONE, CV_APPLY(ADD, ONE, CV_APPLY(EXPONENTIAL, exponent)))

/* erfc as jax.export writes it: 1 - erf near 0, and elsewhere a tail that is mirrored for negative
 * x and flushed to 0 where the bell curve underflows. f16 and bf16 are converted to f32 for it. */
#define BELL CV_APPLY(EXPONENTIAL, MINUS(SQUARE))
#define FLUSHED(limit, tail) IF_BELOW(MINUS(SQUARE), limit, CV_NUMBER(0), tail)
#define ERFC(erf, tail)                             \
    IF_BELOW(SIZE, 1, CV_APPLY(SUBTRACT, ONE, erf), \
             IF_BELOW(CV_X, 0, CV_APPLY(SUBTRACT, CV_NUMBER(2), tail), tail))

#define ERF_F32                                                                      \
    TIMES(CV_X, CV_POLYNOMIAL(SQUARE, 7.85386146e-05, -0.00080101937, 0.00518832775, \
                              -0.0268538129, 0.112835854, -0.37612626, 1.12837911))
#define NEAR_F32                                                                         \
    CV_POLYNOMIAL(OVER(ONE, SQUARE), 0.0232682, -0.138703942, 0.368742466, -0.582473278, \
                  0.621000468, -0.494451523, 0.340488, -0.274112701, 0.563825965)
#define FAR_F32                                                                                 \
    CV_POLYNOMIAL(OVER(ONE, SQUARE), -10.477664, 12.9772, -7.49551868, 2.92101908, -1.01526523, \
                  0.42184633, -0.282076746, 0.564189494)
#define TAIL_F32 \
    FLUSHED(-88.7228394, TIMES(TIMES(BELL, OVER(ONE, SIZE)), IF_BELOW(SIZE, 2, NEAR_F32, FAR_F32)))

#define ERF_F64                                                                               \
    OVER(TIMES(CV_X, CV_POLYNOMIAL(SQUARE, 9.604973739870516, 90.02601972038427,              \
                                   2232.005345946843, 7003.325141128051, 55592.30130103949)), \
         CV_POLYNOMIAL(SQUARE, 1, 33.56171416475031, 521.3579497801527, 4594.323829709801,    \
                       22629.000061389095, 49267.39426086359))
#define NEAR_F64                                                                                 \
    OVER(TIMES(BELL,                                                                             \
               CV_POLYNOMIAL(SIZE, 2.461969814735305e-10, 0.5641895648310689, 7.463210564422699, \
                             48.63719709856814, 196.5208329560771, 526.4451949954773,            \
                             934.5285271719576, 1027.5518868951572, 557.5353353693994)),         \
         CV_POLYNOMIAL(SIZE, 1, 13.228195115474499, 86.70721408859897, 354.9377788878199,        \
                       975.7085017432055, 1823.9091668790973, 2246.3376081871097,                \
                       1656.6630919416134, 557.5353408177277))
#define FAR_F64                                                                                    \
    OVER(TIMES(BELL, CV_POLYNOMIAL(SIZE, 0.5641895835477551, 1.275366707599781, 5.019050422511805, \
                                   6.160210979930536, 7.4097426995044895, 2.9788666537210022)),    \
         CV_POLYNOMIAL(SIZE, 1, 2.2605286322011726, 9.396035249380015, 12.048953980809666,         \
                       17.08144507475659, 9.608968090632859, 3.369076451000815))
#define TAIL_F64 FLUSHED(-709.782712893384, IF_BELOW(SIZE, 8, NEAR_F64, FAR_F64))

/* The tanh in JAX's default gelu. Its cube leaves the range from 323 on, and past 10 its value is 1
 * even in f64, so a clamp changes nothing in the clear. */
#define CUBE TIMES(SQUARE, CV_X)
#define GELU_GATE                                       \
    CV_APPLY(TANH, TIMES(CV_NUMBER(0.7978845608028654), \
                         CV_APPLY(ADD, CV_X, TIMES(CV_NUMBER(0.044715), CUBE))))

/* spelling(x) becomes outer(inner(x)). */
typedef struct formula {
    const cv_pattern *spelling, *outer, *inner;
} formula;

/* The first that fits is used. */
static const formula formulas[] = {
    {SIGMOID(MINUS(CV_X)), CV_APPLY(LOGISTIC, CV_X), CV_X},
    {SIGMOID(CV_X), CV_APPLY(LOGISTIC, CV_X), MINUS(CV_X)},
    {ERFC(ERF_F32, TAIL_F32), CV_APPLY(ERFC, CV_X), CV_X},
    {ERFC(ERF_F64, TAIL_F64), CV_APPLY(ERFC, CV_X), CV_X},
    {GELU_GATE, GELU_GATE, CV_APPLY(CLAMP, CV_NUMBER(-10), CV_X, CV_NUMBER(10))},
    {CV_APPLY(ATAN2, CV_X, ONE), CV_APPLY(ATAN, CV_X), CV_X},
    {OVER(ONE, TIMES(SQUARE, SQUARE)), CV_APPLY(POWER, CV_X, CV_NUMBER(-4)), CV_X},
    {OVER(ONE, CUBE), CV_APPLY(POWER, CV_X, CV_NUMBER(-3)), CV_X},
    {OVER(ONE, SQUARE), CV_APPLY(POWER, CV_X, CV_NUMBER(-2)), CV_X},
};

/* What a value was found to be. Its scratch points here. */
typedef struct finding {
    const formula *formula;
    cv_value *x;
} finding;

static cv_status examine(cv_arena *arena, const cv_op *op) {
    for (size_t i = 0; i < CV_COUNT(formulas) && op->results.count == 1; i++) {
        cv_value *x = cv_pattern_match(formulas[i].spelling, op->results.at[0]);
        if (x == NULL)
            continue;
        finding *found = op->results.at[0]->scratch = cv_arena_alloc(arena, 1, sizeof *found);
        CV_REQUIRE_MEMORY(found);
        *found = (finding){&formulas[i], x};
        break;
    }
    return CV_OK;
}

static cv_status rewrite(cv_graph *graph, cv_block *block, cv_op *op) {
    if (op->results.count != 1 || op->results.at[0]->scratch == NULL)
        return CV_OK;
    const finding *found = op->results.at[0]->scratch;
    op->results.at[0]->scratch = NULL;
    cv_site at = {graph, block, op->location};
    cv_value *argument;
    CV_TRY(cv_pattern_append(at, found->formula->inner, found->x, &argument));
    return cv_pattern_rewrite(at, found->formula->outer, argument, op);
}

/* One formula may hold another, so all are found before any is replaced. The list of ops is made
 * anew, so that a new op lands before its use. */
static cv_status recognise(cv_graph *graph, cv_block *block) {
    cv_op **ops = block->ops;
    size_t count = block->op_count;
    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; r < ops[i]->region_count; r++)
            CV_TRY(recognise(graph, ops[i]->regions[r]));
        CV_TRY(examine(&graph->arena, ops[i]));
    }
    block->ops = NULL;
    block->op_count = 0;
    for (size_t i = 0; i < count; i++) {
        CV_TRY(rewrite(graph, block, ops[i]));
        CV_APPEND(&graph->arena, block->ops, block->op_count, ops[i]);
    }
    return CV_OK;
}

cv_status cv_recognise_formulas(cv_graph *graph) {
    return recognise(graph, graph->main);
}
