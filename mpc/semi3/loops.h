/* The local arithmetic of the busiest steps, each as one pass, since they are bound by memory. All
 * vectors are of `count` words of the ring. An output may be an input. */
#ifndef CV_MPC_SEMI3_LOOPS_H
#define CV_MPC_SEMI3_LOOPS_H

#include "mpc/semi3/semi3.h"

/* What a truncation by `shift` reads. The dealer's `known` is ρ, and the others' c. */
typedef struct cv_division {
    const uint8_t *known;
    cv_halves top, high, pad; /* b, h and s */
    unsigned shift;
} cv_division;

typedef struct cv_semi3_loops {
    /* Adds this party's word of x·y, or of 2·x·y, to `sum`, which may be NULL for 0. */
    void (*add_exact)(void *out, const void *sum, unsigned party, cv_share x, cv_share y);
    void (*add_doubled)(void *out, const void *sum, unsigned party, cv_share x, cv_share y);

    /* At parties 1 and 2: writes λi, m but for its last term, and ui in the place of bi. */
    void (*divide)(const cv_division *work, cv_share out);

    /* At parties 1 and 2: turns a half of δ into their word of bit·x, given a half of δ·λ. */
    void (*times_bit)(void *delta, const void *product, const void *beta, unsigned party,
                      cv_share x);
} cv_semi3_loops;

const cv_semi3_loops *cv_semi3_loops_of(const cv_ring *ring);

#endif
