/* Lets go of files. To free the blocks of a large one takes long, so that happens on a thread which
 * starts when it is first needed. For daemon/store/ alone. Any thread may call. */
#ifndef CV_DAEMON_STORE_REAPER_H
#define CV_DAEMON_STORE_REAPER_H

#include <pthread.h>

#include "daemon/store/memory_file.h"

typedef struct cv_reaper {
    pthread_mutex_t mutex;
    pthread_cond_t has_work;
    pthread_t thread;
    bool has_thread, is_stopping;
    struct cv_remains *remains;
} cv_reaper;

#define CV_REAPER_INIT \
    { .mutex = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER }

/* Closes a descriptor, which frees the file's blocks if it has lost its name. Accepts -1. */
void cv_reaper_close(cv_reaper *reaper, int descriptor);

/* Takes one user from the file, and frees it with the last. Accepts NULL. */
void cv_reaper_release(cv_reaper *reaper, cv_memory_file *file);

/* Waits until all is freed. */
void cv_reaper_stop(cv_reaper *reaper);

#endif
