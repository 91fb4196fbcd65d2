#include "daemon/store/reaper.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_SIZE = 1 << 20 };

/* A file in memory, or else a descriptor. */
typedef struct cv_remains {
    struct cv_remains *next;
    cv_memory_file *file;
    int descriptor;
} cv_remains;

static void dispose(cv_remains remains) {
    if (remains.file != NULL)
        cv_memory_file_free(remains.file);
    else
        close(remains.descriptor);
}

static void *reap(void *argument) {
    cv_reaper *reaper = argument;
    for (;;) {
        pthread_mutex_lock(&reaper->mutex);
        while (reaper->remains == NULL && !reaper->is_stopping)
            pthread_cond_wait(&reaper->has_work, &reaper->mutex);
        cv_remains *remains = reaper->remains;
        reaper->remains = remains != NULL ? remains->next : NULL;
        pthread_mutex_unlock(&reaper->mutex);
        if (remains == NULL)
            return NULL;
        dispose(*remains);
        free(remains);
    }
}

static bool hand_over(cv_reaper *reaper, cv_remains remains) {
    pthread_mutex_lock(&reaper->mutex);
    if (!reaper->has_thread)
        reaper->has_thread = pthread_create(&reaper->thread, NULL, reap, reaper) == 0;
    cv_remains *copy = reaper->has_thread ? malloc(sizeof *copy) : NULL;
    if (copy != NULL) {
        *copy = remains;
        copy->next = reaper->remains;
        reaper->remains = copy;
        pthread_cond_signal(&reaper->has_work);
    }
    pthread_mutex_unlock(&reaper->mutex);
    return copy != NULL;
}

void cv_reaper_close(cv_reaper *reaper, int descriptor) {
    if (descriptor < 0)
        return;
    struct stat found;
    bool is_slow =
        fstat(descriptor, &found) == 0 && found.st_nlink == 0 && found.st_size > LARGE_SIZE;
    if (!is_slow || !hand_over(reaper, (cv_remains){.descriptor = descriptor}))
        close(descriptor);
}

void cv_reaper_release(cv_reaper *reaper, cv_memory_file *file) {
    if (file == NULL || --file->users > 0)
        return;
    if (file->size <= LARGE_SIZE || !hand_over(reaper, (cv_remains){.file = file}))
        cv_memory_file_free(file);
}

void cv_reaper_stop(cv_reaper *reaper) {
    pthread_mutex_lock(&reaper->mutex);
    reaper->is_stopping = true;
    pthread_cond_signal(&reaper->has_work);
    pthread_mutex_unlock(&reaper->mutex);
    if (reaper->has_thread)
        pthread_join(reaper->thread, NULL);
}
