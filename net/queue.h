/* Bytes that wait to be sent, in a chain of reused buffers. Not thread-safe. */
#ifndef CV_NET_QUEUE_H
#define CV_NET_QUEUE_H

#include "base/status.h"

/* Zeroed but for `chunk_size`, it is empty. */
typedef struct cv_queue {
    size_t chunk_size; /* the least that it allocates at a time */
    size_t size;
    struct cv_chunk *first, *last;
} cv_queue;

/* Adds `size` bytes, which is not 0, at the end, in one piece for the caller to fill. */
cv_status cv_queue_extend(cv_queue *queue, size_t size, uint8_t **out);

/* The first piece of a queue that is not empty. */
const uint8_t *cv_queue_front(const cv_queue *queue, size_t *out_size);

/* Removes `size` bytes of the first piece. */
void cv_queue_consume(cv_queue *queue, size_t size);

/* Leaves the queue empty. */
void cv_queue_free(cv_queue *queue);

#endif
