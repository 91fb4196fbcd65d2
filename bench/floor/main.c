/* covey-floor [WORKLOAD...]: measures three throwaway daemons. docs/benchmarks.md has the method.
 */
#include <string.h>
#include <uv.h>

#include "bench/floor/floor.h"
#include "bench/floor/measure.h"
#include "runtime/cpu.h"

enum { EXIT_MET = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

static void print_machine(void) {
    uv_cpu_info_t *cpus = NULL;
    int count = 0;
    bool is_known = uv_cpu_info(&cpus, &count) == 0 && count > 0;
    printf("covey %s on %s, %u cores, %s\n", covey_version(),
           is_known ? cpus[0].model : "an unknown CPU", cv_floor_cores(), cv_cpu_describe());
    printf("Three daemons on loopback; medians of %d runs after %d to warm up.\n", CV_TIMED_RUNS,
           CV_WARM_UP_RUNS);
    uv_free_cpu_info(cpus, count);
}

/* Returns whether `value` is within `limit`, where 0 sets none. */
static bool print_figure(const char *label, int decimals, double value, unsigned limit) {
    bool is_met = limit == 0 || value <= limit;
    printf("  %-18s %12.*f", label, decimals, value);
    if (limit != 0)
        printf("   target <= %-5u %s", limit, is_met ? "met" : "MISSED");
    printf("\n");
    return is_met;
}

/* Returns whether the targets that do not depend on the machine are met. */
static bool report(const cv_workload *workload, const cv_measurement *got) {
    double bytes_each = (double)got->bytes / (double)workload->elements;
    printf("  %-18s %12s\n", "results", "correct");
    (void)print_figure("seconds", 6, got->seconds, 0);
    bool is_met = print_figure("rounds", 0, (double)got->rounds, workload->max_rounds);
    (void)print_figure("bytes", 0, (double)got->bytes, 0);
    is_met &= print_figure("bytes an element", 2, bytes_each, workload->max_bytes_each);
    if (workload->max_ratio != 0) {
        bool in_trips = workload->floor == CV_FLOOR_ROUND_TRIPS;
        (void)print_figure("floor, seconds", 6, got->floor, 0);
        (void)print_figure(in_trips ? "round trips each" : "ratio to floor", 2,
                           got->seconds / got->floor, workload->max_ratio);
    }
    return is_met;
}

static bool run(const cv_workload *workload, covey_cluster *cluster) {
    cv_measurement got;
    printf("\n%s: %s\n", workload->name, workload->title);
    (void)fflush(stdout);
    if (cv_measure(workload, cluster, &got) == CV_OK)
        return report(workload, &got);
    (void)fprintf(stderr, "covey-floor: %s: %s\n", workload->name, cv_message());
    return false;
}

static bool choose(const char *name, bool chosen[CV_WORKLOAD_COUNT]) {
    for (size_t i = 0; i < CV_WORKLOAD_COUNT; i++)
        if (strcmp(name, cv_workloads[i].name) == 0)
            return chosen[i] = true;
    (void)fprintf(stderr,
                  "covey-floor: no workload is named \"%s\"; give none for all, or any of\n", name);
    for (size_t i = 0; i < CV_WORKLOAD_COUNT; i++)
        (void)fprintf(stderr, "  %-9s %s\n", cv_workloads[i].name, cv_workloads[i].title);
    return false;
}

static int cluster_failure(void) {
    (void)fprintf(stderr, "covey-floor: %s\n", covey_message());
    return EXIT_FAILED;
}

int main(int argc, char **argv) {
    bool chosen[CV_WORKLOAD_COUNT] = {false}, is_met = true;
    for (int i = 1; i < argc; i++)
        if (!choose(argv[i], chosen))
            return EXIT_USAGE;
    covey_cluster *cluster;
    if (covey_cluster_throwaway(NULL, &cluster) != COVEY_OK)
        return cluster_failure();
    print_machine();
    for (size_t i = 0; i < CV_WORKLOAD_COUNT; i++)
        if (argc == 1 || chosen[i])
            is_met &= run(&cv_workloads[i], cluster);
    if (covey_cluster_close(cluster) != COVEY_OK)
        return cluster_failure();
    return is_met ? EXIT_MET : EXIT_FAILED;
}
