/* Reused memory for tensors and frames. Touching fresh pages costs more than encrypting them, so
 * freed buffers are kept by size for the next caller. Any thread may call. */
#ifndef CV_BASE_BUFFER_H
#define CV_BASE_BUFFER_H

#include "base/status.h"

/* Returns `size` uninitialised bytes, or NULL. They are aligned to 16, and to 64 from 1 KiB up. */
void *cv_buffer_new(size_t size);

/* Accepts NULL. */
void cv_buffer_free(void *buffer);

/* Every buffer has one spare pointer, at first NULL, with which its owner can chain buffers. */
void **cv_buffer_link(void *buffer);

/* Sets how many bytes of freed buffers are kept (1 GiB at first), and gives back any excess. */
void cv_buffer_keep_at_most(size_t bytes);

/* The bytes of freed buffers now kept. */
size_t cv_buffer_bytes_kept(void);

#endif
