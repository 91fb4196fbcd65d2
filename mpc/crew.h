/* Runs tasks side by side, on as many fibers as a budget allows.
 *
 * The caller's fiber always works too, and a worker always takes the oldest task that is ready. So
 * the oldest unfinished task is running whatever the budget, and parties whose budgets differ
 * cannot deadlock. */
#ifndef CV_MPC_CREW_H
#define CV_MPC_CREW_H

#include "mpc/context.h"

/* Embed it as the first member of the tasks' own state, and set the first five fields. */
typedef struct cv_crew {
    cv_ctx *ctx;
    size_t *spare; /* the budget of fibers, which crews share */
    bool (*has_ready)(const struct cv_crew *crew);
    size_t (*take_oldest)(struct cv_crew *crew);
    cv_status (*run)(struct cv_crew *crew, size_t task); /* may make more tasks ready */

    cv_fiber *leader;
    size_t hired;
    bool is_hiring;
} cv_crew;

/* Returns once no task is ready or running, or the job has failed and none is running. */
cv_status cv_crew_run(cv_crew *crew);

/* Elements in a tile. It is a constant of the protocol, since tiles name their messages. */
enum { CV_TILE = 8192 };

typedef cv_status (*cv_tile_work)(cv_ctx *ctx, void *argument, size_t start, size_t count);

/* Covers [0, count) in tiles of `tile` items, each in a fork of its own, several at once. */
cv_status cv_for_tiles(cv_ctx *ctx, size_t count, size_t tile, cv_tile_work work, void *argument);

#endif
