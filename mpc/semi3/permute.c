/* Moves secrets to secret destinations: shuffle both, open the shuffled destinations to parties 1
 * and 2, and let those two move their halves. 3 rounds, and 4 words for each column and for the
 * destinations.
 *
 * The shuffle is π2 after π1, where the dealer draws πi with party i. So neither of those two knows
 * it, and to each the opened destinations are a uniform permutation. The dealer knows the shuffle,
 * but receives nothing. */
#include <string.h>

#include "mpc/crew.h"
#include "mpc/semi3/semi3.h"
#include "runtime/reorder.h"

/* A column on its way. */
typedef struct passage {
    cv_column column;
    uint8_t *relayed; /* after π1 and padded: m at party 2, λ at the dealer */
    uint8_t *half;    /* after π2, at parties 1 and 2 */
} passage;

typedef struct permuting permuting;

/* Covers elements [start, start + count) of one passage. */
typedef cv_status (*step_kind)(cv_ctx *ctx, const permuting *work, const passage *moved,
                               size_t start, size_t count);

struct permuting {
    size_t length, total;
    passage *passages; /* the columns, then the destinations */
    size_t columns;

    /* Where each element is taken from: by π1 and π2, and then by the opened destinations. */
    size_t *shuffles[2], *sources;

    step_kind step; /* the one at work */
};

#define UNCLAIMED SIZE_MAX

/* Lemire's method: the high word of word·bound, with the few words drawn again that would make
 * some numbers likelier than others. */
static size_t uniform_below(cv_ctx *ctx, unsigned peer, uint64_t word, uint64_t bound) {
    while (word * bound < bound && word * bound < -bound % bound)
        cv_draw(ctx, peer, &word, sizeof word);
    return (size_t)((cv_word)word * bound >> 64);
}

/* Fisher and Yates's shuffle of each slice: each element in turn takes a uniform place among those
 * so far, and what was there moves to the end. */
static cv_status draw_shuffle(cv_ctx *ctx, const permuting *work, unsigned peer, size_t *places) {
    uint8_t *room;
    CV_TRY(cv_words_new(ctx, &cv_ring64, CV_MIN(CV_TILE, work->total), &room));
    const uint64_t *words = (void *)room;
    for (size_t i = 0, before = 0; i < work->total; i++) {
        if (i % CV_TILE == 0) {
            CV_TRY(cv_ctx_pause(ctx));
            cv_draw(ctx, peer, room, CV_MIN(CV_TILE, work->total - i) * sizeof *words);
        }
        size_t other = i - before + uniform_below(ctx, peer, words[i % CV_TILE], before + 1);
        places[i] = other < i ? places[other] : i;
        places[other] = i;
        before = before + 1 < work->length ? before + 1 : 0;
    }
    return CV_OK;
}

static cv_status take(cv_ctx *ctx, const cv_ring *ring, const uint8_t *words, const size_t *places,
                      size_t count, uint8_t **out) {
    CV_TRY(cv_words_new(ctx, ring, count, out));
    cv_reorder_take(*out, words, ring->size, places, count);
    return CV_OK;
}

/* Party 1 sends π1(m) + r to party 2, and the dealer keeps π1(λ) + r. */
static cv_status relay(cv_ctx *ctx, const permuting *work, const passage *moved, size_t start,
                       size_t count) {
    cv_share x = moved->column.words;
    size_t size = count * x.ring->size;
    uint8_t *words, *more;
    if (cv_ctx_party(ctx) == 2) {
        CV_TRY(cv_receive_words(ctx, 1, x.ring, count, moved->column.bits, &words));
        memcpy(moved->relayed + start * x.ring->size, words, size);
        return CV_OK;
    }
    CV_TRY(take(ctx, x.ring, x.part[0], work->shuffles[0] + start, count, &words));
    CV_TRY(cv_words_new(ctx, x.ring, count, &more));
    cv_draw(ctx, cv_is_dealer(ctx) ? 1 : CV_DEALER, more, size);
    cv_ring_add(x.ring, words, words, more, count);
    if (!cv_is_dealer(ctx))
        return cv_send_words(ctx, 2, x.ring, words, count, moved->column.bits);
    cv_reorder_take(more, x.part[1], x.ring->size, work->shuffles[0] + start, count);
    cv_ring_add(x.ring, moved->relayed + start * x.ring->size, words, more, count);
    return CV_OK;
}

/* Opens shuffled destinations between parties 1 and 2. They come from a peer, so each must be in
 * its slice and not yet claimed; then all of them together are a permutation. */
static cv_status open_destinations(cv_ctx *ctx, const permuting *work, cv_column destinations,
                                   uint8_t *half, size_t start, size_t count) {
    const cv_ring *ring = destinations.words.ring;
    CV_TRY(cv_semi3_exchange(ctx, ring, count, destinations.bits, half));
    for (size_t i = start; i < start + count; i++) {
        cv_word place = cv_ring_get(ring, half, i - start);
        size_t *slice = work->sources + (i - i % work->length);
        CV_REQUIRE(place < work->length && slice[place] == UNCLAIMED, CV_ERR_PEER,
                   "the shuffled places that %s opened with %s are not a permutation",
                   ctx->session->setup.party_names[cv_ctx_party(ctx)],
                   ctx->session->setup.party_names[3 - cv_ctx_party(ctx)]);
        slice[place] = i;
    }
    return CV_OK;
}

/* Party 2 and the dealer apply π2, after which party 2's words less the dealer's are the shuffled
 * column. The dealer deals its own away. */
static cv_status halve(cv_ctx *ctx, const permuting *work, const passage *moved, size_t start,
                       size_t count) {
    const cv_ring *ring = moved->column.words.ring;
    uint8_t *words = NULL;
    cv_halves dealt;
    if (cv_ctx_party(ctx) != 1)
        CV_TRY(take(ctx, ring, moved->relayed, work->shuffles[1] + start, count, &words));
    CV_TRY(cv_semi3_deal(ctx, ring, count, moved->column.bits, words, &dealt));
    if (cv_is_dealer(ctx))
        return CV_OK;
    uint8_t *half = moved->half + start * ring->size;
    cv_ring_negate(ring, half, dealt.own, count);
    if (cv_ctx_party(ctx) == 2)
        cv_ring_add(ring, half, half, words, count);
    if (moved < work->passages + work->columns)
        return CV_OK;
    return open_destinations(ctx, work, moved->column, half, start, count);
}

/* The new λ is drawn by place, and so does not depend on what was opened. */
static cv_status settle(cv_ctx *ctx, const permuting *work, const passage *moved, size_t start,
                        size_t count) {
    cv_share out = cv_share_slice(moved->column.words, start, count);
    uint8_t *words = NULL;
    if (!cv_is_dealer(ctx))
        CV_TRY(take(ctx, out.ring, moved->half, work->sources + start, count, &words));
    CV_TRY(cv_semi3_remask(ctx, words, moved->column.bits, out));
    for (unsigned i = 0; i < out.parts; i++)
        cv_ring_mask(out.ring, out.part[i], out.part[i], cv_low_bits(moved->column.bits), count);
    return CV_OK;
}

static cv_status step_on_tile(cv_ctx *ctx, void *argument, size_t task, size_t one) {
    (void)one;
    const permuting *work = argument;
    size_t tiles = (work->total + CV_TILE - 1) / CV_TILE, start = task % tiles * CV_TILE;
    return work->step(ctx, work, &work->passages[task / tiles], start,
                      CV_MIN(CV_TILE, work->total - start));
}

static cv_status run_step(cv_ctx *ctx, permuting *work, step_kind step, size_t passages) {
    work->step = step;
    return cv_for_tiles(ctx, passages * ((work->total + CV_TILE - 1) / CV_TILE), 1, step_on_tile,
                        work);
}

static cv_status places_new(cv_ctx *ctx, const permuting *work, size_t **out) {
    uint8_t *room;
    CV_TRY(cv_ctx_alloc(ctx, work->total * sizeof **out, &room));
    *out = (void *)room;
    return CV_OK;
}

static cv_status prepare_places(cv_ctx *ctx, permuting *work) {
    for (unsigned party = 1; party <= 2; party++) {
        if (cv_ctx_party(ctx) == 3 - party)
            continue;
        CV_TRY(places_new(ctx, work, &work->shuffles[party - 1]));
        CV_TRY(draw_shuffle(ctx, work, cv_is_dealer(ctx) ? party : CV_DEALER,
                            work->shuffles[party - 1]));
    }
    if (cv_is_dealer(ctx))
        return CV_OK;
    CV_TRY(places_new(ctx, work, &work->sources));
    cv_ring_fill(&cv_ring64, work->sources, UNCLAIMED, work->total);
    return CV_OK;
}

static cv_status prepare_passage(cv_ctx *ctx, cv_column column, passage *out) {
    *out = (passage){.column = column};
    if (cv_ctx_party(ctx) != 1)
        CV_TRY(cv_words_new(ctx, column.words.ring, column.words.count, &out->relayed));
    if (!cv_is_dealer(ctx))
        CV_TRY(cv_words_new(ctx, column.words.ring, column.words.count, &out->half));
    return CV_OK;
}

cv_status cv_semi3_permute(cv_ctx *ctx, size_t length, cv_column destinations,
                           const cv_column *columns, size_t count) {
    uint8_t *room;
    CV_TRY(cv_ctx_alloc(ctx, (count + 1) * sizeof(passage), &room));
    permuting work = {length, destinations.words.count, (void *)room, .columns = count};
    for (size_t i = 0; i <= count; i++)
        CV_TRY(prepare_passage(ctx, i < count ? columns[i] : destinations, &work.passages[i]));
    CV_TRY(prepare_places(ctx, &work));
    CV_TRY(run_step(ctx, &work, relay, count + 1));
    CV_TRY(run_step(ctx, &work, halve, count + 1));
    return run_step(ctx, &work, settle, count);
}
