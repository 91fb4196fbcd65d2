/* How values become shares, and shares values. */
#include <string.h>

#include "crypto/random.h"
#include "mpc/semi3/semi3.h"
#include "runtime/parallel.h"

cv_status cv_semi3_split(const void *values, unsigned parties, const cv_share *out) {
    (void)parties;
    const cv_ring *ring = out[0].ring;
    size_t count = out[0].count, size = count * ring->size;
    uint8_t key[CV_PRG_KEY_SIZE];
    cv_prg *prg;
    cv_random(key, sizeof key);
    cv_status status = cv_prg_new(key, &prg);
    cv_wipe(key, sizeof key);
    CV_TRY(status);
    for (unsigned i = 0; i < 2; i++) {
        cv_prg_fill(prg, (cv_block128){.high = i}, out[0].part[i], size);
        memcpy(out[1 + i].part[1], out[0].part[i], size);
    }
    cv_prg_free(prg);
    cv_ring_add(ring, out[1].part[0], values, out[0].part[0], count);
    cv_ring_add(ring, out[1].part[0], out[1].part[0], out[0].part[1], count);
    memcpy(out[2].part[0], out[1].part[0], size);
    return CV_OK;
}

/* The part that this party and `peer` both hold. */
static unsigned part_shared_with(const cv_ctx *ctx, unsigned peer) {
    if (cv_is_dealer(ctx))
        return peer - 1;
    return peer == CV_DEALER ? 1 : 0;
}

typedef struct part_hash {
    const cv_share *inputs;
    size_t count;
    unsigned part;
    uint8_t key[crypto_onetimeauth_KEYBYTES], tag[crypto_onetimeauth_BYTES];
} part_hash;

static cv_status hash_part(void *argument) {
    part_hash *hash = argument;
    crypto_onetimeauth_state state;
    crypto_onetimeauth_init(&state, hash->key);
    for (const cv_share *x = hash->inputs; x < hash->inputs + hash->count; x++)
        crypto_onetimeauth_update(&state, x->part[hash->part], x->count * x->ring->size);
    crypto_onetimeauth_final(&state, hash->tag);
    cv_wipe(hash->key, sizeof hash->key);
    return CV_OK;
}

static bool is_worth_a_thread(const cv_share *inputs, size_t count) {
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += inputs[i].count;
    return words > 1 << 15;
}

/* Each pair compares Poly1305 of its common part, under a one-time key that the client never sees
 * and that is drawn after its shares are fixed. */
cv_status cv_semi3_check_inputs(cv_ctx *ctx, const cv_share *inputs, size_t count) {
    const char *const *names = ctx->session->setup.party_names;
    unsigned party = cv_ctx_party(ctx), peers[2] = {(party + 1) % 3, (party + 2) % 3};
    part_hash hashes[2];
    for (unsigned i = 0; i < 2; i++) {
        hashes[i] = (part_hash){inputs, count, .part = part_shared_with(ctx, peers[i])};
        cv_draw(ctx, peers[i], hashes[i].key, sizeof hashes[i].key);
        CV_TRY(is_worth_a_thread(inputs, count) ? cv_offload(hash_part, &hashes[i])
                                                : hash_part(&hashes[i]));
    }
    for (unsigned i = 0; i < 2; i++)
        CV_TRY(cv_send(ctx, peers[i], hashes[i].tag, sizeof hashes[i].tag));
    for (unsigned i = 0; i < 2; i++) {
        uint8_t *theirs;
        CV_TRY(cv_receive(ctx, peers[i], sizeof hashes[i].tag, &theirs));
        CV_REQUIRE(crypto_verify_16(theirs, hashes[i].tag) == 0, CV_ERR_INPUT,
                   "the client's shares at %s and %s do not belong together", names[party],
                   names[peers[i]]);
    }
    return CV_OK;
}

/* m = 0, and the dealer deals −x as λ. */
static cv_status input_from_dealer(cv_ctx *ctx, const void *values, cv_share out) {
    size_t size = out.count * out.ring->size;
    cv_halves mask;
    uint8_t *negated = NULL;
    if (cv_is_dealer(ctx)) {
        CV_TRY(cv_words_new(ctx, out.ring, out.count, &negated));
        cv_ring_negate(out.ring, negated, values, out.count);
    }
    CV_TRY(cv_semi3_deal(ctx, out.ring, out.count, out.ring->bits, negated, &mask));
    if (cv_is_dealer(ctx))
        memcpy(out.part[0], mask.of[0], size);
    memcpy(out.part[1], cv_is_dealer(ctx) ? mask.of[1] : mask.own, size);
    return CV_OK;
}

/* 1 / 8. From party 1 or 2: its own λ is fresh, the other's is 0, and it sends the other m. */
cv_status cv_semi3_input(cv_ctx *ctx, unsigned owner, const void *values, cv_share out) {
    size_t size = out.count * out.ring->size;
    cv_share_zero(out);
    if (owner == CV_DEALER)
        return input_from_dealer(ctx, values, out);
    if (cv_is_dealer(ctx)) {
        cv_draw(ctx, owner, out.part[owner - 1], size);
        return CV_OK;
    }
    if (cv_ctx_party(ctx) == owner) {
        cv_draw(ctx, CV_DEALER, out.part[1], size);
        cv_ring_add(out.ring, out.part[0], values, out.part[1], out.count);
        return cv_send(ctx, 3 - owner, out.part[0], size);
    }
    uint8_t *masked;
    CV_TRY(cv_receive(ctx, owner, size, &masked));
    memcpy(out.part[0], masked, size);
    return CV_OK;
}

void cv_semi3_add_constant(cv_ctx *ctx, const void *values, cv_share x) {
    if (!cv_is_dealer(ctx))
        cv_ring_add(x.ring, x.part[0], x.part[0], values, x.count);
}

/* 0 / 0: each pair draws the part that it holds. */
cv_status cv_semi3_random(cv_ctx *ctx, cv_share out) {
    for (unsigned step = 1; step < 3; step++) {
        unsigned peer = (cv_ctx_party(ctx) + step) % 3;
        cv_draw(ctx, peer, out.part[part_shared_with(ctx, peer)], out.count * out.ring->size);
    }
    return CV_OK;
}

/* 1 / 8 for each recipient, who gets the part that it lacks from the party before it. */
cv_status cv_semi3_open(cv_ctx *ctx, cv_share x, uint32_t recipients, void *out) {
    unsigned party = cv_ctx_party(ctx), next = (party + 1) % 3, previous = (party + 2) % 3;
    size_t size = x.count * x.ring->size;
    if (recipients >> next & 1)
        CV_TRY(cv_send(ctx, next, x.part[part_shared_with(ctx, previous)], size));
    if ((recipients >> party & 1) == 0)
        return CV_OK;
    uint8_t *lacking;
    CV_TRY(cv_receive(ctx, previous, size, &lacking));
    cv_ring_subtract(x.ring, out, cv_is_dealer(ctx) ? lacking : x.part[0], x.part[1], x.count);
    cv_ring_subtract(x.ring, out, out, cv_is_dealer(ctx) ? x.part[0] : lacking, x.count);
    return CV_OK;
}

/* 0 / 0: x as three addends, plus a sharing of 0 from all three pair keys. */
cv_status cv_semi3_release(cv_ctx *ctx, cv_share x, void *out) {
    cv_partial sum = {.terms = {x.ring, x.count, 1, {out}}, .is_empty = true};
    CV_TRY(cv_semi3_add_share(ctx, sum, x));
    uint8_t *pad;
    CV_TRY(cv_words_new(ctx, x.ring, x.count, &pad));
    cv_draw(ctx, (cv_ctx_party(ctx) + 1) % 3, pad, x.count * x.ring->size);
    cv_ring_add(x.ring, out, out, pad, x.count);
    cv_draw(ctx, (cv_ctx_party(ctx) + 2) % 3, pad, x.count * x.ring->size);
    cv_ring_subtract(x.ring, out, out, pad, x.count);
    return CV_OK;
}
