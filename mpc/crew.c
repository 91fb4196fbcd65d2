#include "mpc/crew.h"

static void help(void *argument);

/* A new fiber starts only when the running ones wait, so one at a time is enough. Where none can
 * be had, the work is merely less parallel. */
static void hire(cv_crew *crew) {
    if (crew->is_hiring || *crew->spare == 0 || !crew->has_ready(crew))
        return;
    if (cv_fiber_spawn(crew->ctx->session->setup.scheduler, help, crew) != CV_OK)
        return;
    crew->is_hiring = true;
    crew->hired++;
    --*crew->spare;
}

static void take_tasks(cv_crew *crew) {
    cv_session *session = crew->ctx->session;
    while (cv_ctx_pause(crew->ctx) == CV_OK && crew->has_ready(crew)) {
        size_t task = crew->take_oldest(crew);
        hire(crew);
        cv_session_fail(session, crew->run(crew, task));
    }
}

static void help(void *argument) {
    cv_crew *crew = argument;
    crew->is_hiring = false;
    take_tasks(crew);
    ++*crew->spare;
    if (--crew->hired == 0)
        cv_fiber_wake(crew->leader);
}

cv_status cv_crew_run(cv_crew *crew) {
    crew->leader = cv_fiber_self();
    take_tasks(crew);
    while (crew->hired > 0)
        cv_fiber_park();
    return cv_error_raise(&crew->ctx->session->failure);
}

typedef struct tiling {
    cv_crew crew;
    cv_family family;
    size_t count, tile, next;
    cv_tile_work work;
    void *argument;
} tiling;

static bool has_tile(const cv_crew *crew) {
    const tiling *tiles = (const tiling *)crew;
    return tiles->next * tiles->tile < tiles->count;
}

static size_t take_tile(cv_crew *crew) {
    return ((tiling *)crew)->next++;
}

static cv_status run_tile(cv_crew *crew, size_t index) {
    tiling *tiles = (tiling *)crew;
    size_t start = index * tiles->tile, count = CV_MIN(tiles->tile, tiles->count - start);
    cv_ctx ctx;
    cv_ctx_fork(tiles->family, index, &ctx);
    ctx.turn += index;
    return cv_ctx_close(&ctx, tiles->work(&ctx, tiles->argument, start, count));
}

cv_status cv_for_tiles(cv_ctx *ctx, size_t count, size_t tile, cv_tile_work work, void *argument) {
    tiling tiles = {
        .crew = {ctx, &ctx->session->spare_tiles, has_tile, take_tile, .run = run_tile},
        .family = cv_ctx_family(ctx),
        .count = count,
        .tile = tile,
        .work = work,
        .argument = argument,
    };
    return cv_crew_run(&tiles.crew);
}
