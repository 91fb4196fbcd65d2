/* One party's bytes of one input or result. Not thread-safe. */
#ifndef CV_CLIENT_PIECE_H
#define CV_CLIENT_PIECE_H

#include "base/status.h"

/* A zeroed one is empty. */
typedef struct cv_piece {
    uint8_t *data; /* aligned to 16 */
    size_t size, filled;
} cv_piece;

cv_status cv_piece_new(size_t size, cv_piece *out);

/* Appends bytes, for which it has room. */
void cv_piece_fill(cv_piece *piece, const void *data, size_t size);

/* Wipes what was filled, and leaves the piece empty. */
void cv_piece_free(cv_piece *piece);

#endif
