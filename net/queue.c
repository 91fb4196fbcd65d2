#include "net/queue.h"

#include "base/buffer.h"

typedef struct cv_chunk {
    struct cv_chunk *next;
    size_t start, end, capacity;
    uint8_t bytes[];
} cv_chunk;

static cv_status add_chunk(cv_queue *queue, size_t capacity) {
    if (queue->size == 0)
        cv_queue_free(queue);
    cv_chunk *chunk = cv_buffer_new(sizeof *chunk + capacity);
    CV_REQUIRE_MEMORY(chunk);
    *chunk = (cv_chunk){.capacity = capacity};
    *(queue->last != NULL ? &queue->last->next : &queue->first) = chunk;
    queue->last = chunk;
    return CV_OK;
}

cv_status cv_queue_extend(cv_queue *queue, size_t size, uint8_t **out) {
    if (queue->last == NULL || queue->last->capacity - queue->last->end < size)
        CV_TRY(add_chunk(queue, CV_MAX(size, queue->chunk_size)));
    *out = queue->last->bytes + queue->last->end;
    queue->last->end += size;
    queue->size += size;
    return CV_OK;
}

const uint8_t *cv_queue_front(const cv_queue *queue, size_t *out_size) {
    *out_size = queue->first->end - queue->first->start;
    return queue->first->bytes + queue->first->start;
}

/* The last chunk is kept, so a queue that drains after each message never allocates. */
void cv_queue_consume(cv_queue *queue, size_t size) {
    cv_chunk *chunk = queue->first;
    chunk->start += size;
    queue->size -= size;
    if (queue->size == 0) {
        chunk->start = chunk->end = 0;
    } else if (chunk->start == chunk->end) {
        queue->first = chunk->next;
        cv_buffer_free(chunk);
    }
}

void cv_queue_free(cv_queue *queue) {
    while (queue->first != NULL) {
        cv_chunk *chunk = queue->first;
        queue->first = chunk->next;
        cv_buffer_free(chunk);
    }
    *queue = (cv_queue){.chunk_size = queue->chunk_size};
}
