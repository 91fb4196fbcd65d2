/* Time, rounds and bytes by op and by source line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "client/profile/profile.h"

enum { MOST_ROWS = 15 };

typedef struct row {
    const char *name;
    double seconds;
    uint64_t runs, rounds, bytes;
} row;

typedef struct table {
    const char *heading;
    row *rows;
    size_t count;
    bool has_times;
} table;

static double seconds_of(const Covey__V1__Profile *profile) {
    double sum = 0;
    for (size_t i = 0; i < profile->n_sites; i++)
        sum += profile->sites[i]->seconds;
    return sum;
}

static const Covey__V1__Profile *slowest(const cv_profiles *profiles) {
    const Covey__V1__Profile *found = profiles->of[0];
    for (unsigned k = 1; k < profiles->count; k++)
        if (seconds_of(profiles->of[k]) > seconds_of(found))
            found = profiles->of[k];
    return found;
}

double cv_profiles_seconds(const cv_profiles *profiles) {
    return seconds_of(slowest(profiles));
}

/* An op's rounds run from when the last party has its operands to when the last has its results. */
static row row_of_site(const cv_profiles *profiles, const Covey__V1__Profile *timed, size_t index,
                       cv_prices prices) {
    row sum = {.runs = timed->sites[index]->runs};
    uint64_t before = 0, after = 0;
    for (unsigned k = 0; k < profiles->count; k++) {
        const Covey__V1__ProfileSite *site = profiles->of[k]->sites[index];
        before = CV_MAX(before, site->rounds_before);
        after = CV_MAX(after, site->rounds_after);
        sum.bytes += site->bytes;
    }
    sum.rounds = after - before;
    sum.seconds = prices.second * timed->sites[index]->seconds + prices.round * (double)sum.rounds +
                  prices.byte * (double)sum.bytes;
    return sum;
}

static void add_to(row *sum, const row *more) {
    sum->seconds += more->seconds;
    sum->runs += more->runs;
    sum->rounds += more->rounds;
    sum->bytes += more->bytes;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const row *)a)->name, ((const row *)b)->name);
}

static int by_cost(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return by_name(a, b);
}

/* Merges the rows of one name, sorts, and sums up all past the costliest in one. */
static void condense(table *self) {
    qsort(self->rows, self->count, sizeof(row), by_name);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (kept > 0 && by_name(&self->rows[kept - 1], &self->rows[i]) == 0)
            add_to(&self->rows[kept - 1], &self->rows[i]);
        else
            self->rows[kept++] = self->rows[i];
    }
    qsort(self->rows, kept, sizeof(row), by_cost);
    for (size_t i = MOST_ROWS; i < kept; i++) {
        add_to(&self->rows[MOST_ROWS - 1], &self->rows[i]);
        self->rows[MOST_ROWS - 1].name = "(all others)";
    }
    self->count = CV_MIN(kept, MOST_ROWS);
}

static cv_status print(table *self, cv_bytes *out) {
    condense(self);
    double all = 0;
    for (size_t i = 0; i < self->count; i++)
        all += self->rows[i].seconds;
    CV_TRY(cv_bytes_printf(out, "\n%10s %5s %10s %14s %10s  %s\n", "time", "", "rounds", "bytes",
                           "runs", self->heading));
    for (const row *at = self->rows; at < self->rows + self->count; at++) {
        if (self->has_times)
            CV_TRY(cv_bytes_printf(out, "%10s %4.0f%%", cv_amount_of_time(at->seconds).text,
                                   all > 0 ? 100 * at->seconds / all : 0));
        else
            CV_TRY(cv_bytes_printf(out, "%10s %5s", "-", ""));
        CV_TRY(cv_bytes_printf(out, " %10" PRIu64 " %14" PRIu64 " %10" PRIu64 "  %s\n", at->rounds,
                               at->bytes, at->runs, at->name));
    }
    return CV_OK;
}

static void add_row(table *self, row cost, const char *name) {
    cost.name = name;
    self->rows[self->count++] = cost;
}

static cv_status tabulate(const cv_profiles *profiles, cv_prices prices, cv_arena *arena,
                          cv_bytes *out) {
    const Covey__V1__Profile *timed = slowest(profiles);
    row *rows = cv_arena_alloc(arena, 2 * (timed->n_sites + 1), sizeof *rows);
    CV_REQUIRE_MEMORY(rows);
    table ops = {"op", rows, .has_times = timed->has_times};
    table lines = {"source line", rows + timed->n_sites + 1, .has_times = timed->has_times};
    uint64_t bytes = 0;
    for (size_t i = 0; i < timed->n_sites; i++) {
        row cost = row_of_site(profiles, timed, i, prices);
        if (cost.runs == 0)
            continue;
        cv_place_text place = cv_place_name(timed->sites[i]->file, timed->sites[i]->line);
        const char *name = cv_arena_string(arena, place.text, strlen(place.text));
        CV_REQUIRE_MEMORY(name);
        add_row(&ops, cost, timed->sites[i]->op);
        add_row(&lines, cost, name);
        bytes += cost.bytes;
    }
    if (bytes < profiles->stats.bytes) {
        row keeping = {.runs = 1, .bytes = profiles->stats.bytes - bytes};
        add_row(&ops, keeping, "(storing results)");
        add_row(&lines, keeping, "(storing results)");
    }
    CV_TRY(print(&ops, out));
    return print(&lines, out);
}

cv_status cv_profiles_tabulate(const cv_profiles *profiles, cv_prices prices, cv_bytes *out) {
    cv_arena arena = {0};
    cv_status status = tabulate(profiles, prices, &arena, out);
    cv_arena_free(&arena);
    return status;
}
