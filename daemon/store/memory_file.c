#include "daemon/store/memory_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "crypto/random.h"

/* Whole blocks are mapped, since malloc would keep their memory from the tensor they go into. */
enum { BLOCK_SIZE = 1 << 20 };

static size_t block_count(size_t size) {
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

static size_t block_size(const cv_memory_file *file, size_t block) {
    return CV_MIN(file->size - block * BLOCK_SIZE, BLOCK_SIZE);
}

static uint8_t *new_block(size_t size) {
    if (size < BLOCK_SIZE)
        return malloc(size);
    void *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return block != MAP_FAILED ? block : NULL;
}

static void free_block(cv_memory_file *file, size_t block) {
    if (file->blocks[block] == NULL)
        return;
    size_t size = block_size(file, block);
    cv_wipe(file->blocks[block], size);
    if (size < BLOCK_SIZE)
        free(file->blocks[block]);
    else
        munmap(file->blocks[block], size);
    file->blocks[block] = NULL;
}

cv_status cv_memory_file_new(const cv_id *name, size_t size, cv_memory_file **out) {
    cv_memory_file *file = calloc(1, sizeof *file + block_count(size) * sizeof *file->blocks);
    CV_REQUIRE_MEMORY(file);
    file->name = *name;
    file->size = size;
    file->users = 1;
    *out = file;
    return CV_OK;
}

void cv_memory_file_free(cv_memory_file *file) {
    for (size_t block = 0; block < block_count(file->size); block++)
        free_block(file, block);
    free(file);
}

cv_status cv_memory_file_write(cv_memory_file *file, size_t at, const uint8_t *data, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t block = (at + done) / BLOCK_SIZE, offset = (at + done) % BLOCK_SIZE;
        if (file->blocks[block] == NULL)
            file->blocks[block] = new_block(block_size(file, block));
        CV_REQUIRE_MEMORY(file->blocks[block]);
        size_t step = CV_MIN(size - done, BLOCK_SIZE - offset);
        memcpy(file->blocks[block] + offset, data + done, step);
        done += step;
    }
    return CV_OK;
}

/* While a file is in the table it has that user too, and out of it no reader can join. */
void cv_memory_file_read(cv_memory_file *file, size_t at, uint8_t *out, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t block = (at + done) / BLOCK_SIZE, offset = (at + done) % BLOCK_SIZE;
        size_t step = CV_MIN(size - done, BLOCK_SIZE - offset);
        if (out != NULL)
            memcpy(out + done, file->blocks[block] + offset, step);
        done += step;
        if (offset + step == block_size(file, block) && file->users == 1)
            free_block(file, block);
    }
}
