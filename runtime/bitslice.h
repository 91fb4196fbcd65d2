/* Between words and rows of bits, so that one machine instruction runs a gate on many elements.
 *
 * A row holds one bit of each of `count` words: that of word i is bit i % 8 of byte i / 8. Rows
 * lie one after another, cv_row_size(count) bytes each. Words have 1, 8 or 16 bytes. The time
 * taken does not depend on the data. Any thread may call. */
#ifndef CV_RUNTIME_BITSLICE_H
#define CV_RUNTIME_BITSLICE_H

#include "base/status.h"

static inline size_t cv_row_size(size_t count) {
    return (count + 7) / 8;
}

/* Writes bits [low, high) of the words as high − low rows. A row's spare bits are 0. */
void cv_bitslice(uint8_t *rows, const void *words, size_t word_size, size_t count, unsigned low,
                 unsigned high);

/* Sets each word to its bit of one row, 0 or 1. */
void cv_row_to_words(void *words, size_t word_size, size_t count, const uint8_t *row);

#endif
