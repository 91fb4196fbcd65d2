#include "runtime/cpu.h"

static unsigned present, in_use;

#ifdef __x86_64__
#include <cpuid.h>

/* The compiler's test for AVX2 also asks whether the kernel saves the wide registers. */
__attribute__((constructor)) static void detect(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("aes"))
        present |= CV_CPU_AESNI;
    if (__builtin_cpu_supports("avx2"))
        present |= CV_CPU_AVX2;
    unsigned eax, ebx, ecx, edx;
    if (present == (CV_CPU_AESNI | CV_CPU_AVX2) &&
        __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ecx & bit_VAES) != 0)
        present |= CV_CPU_VAES;
    in_use = present;
}
#endif

unsigned cv_cpu_features(void) {
    return in_use;
}

void cv_cpu_restrict(unsigned allowed) {
    in_use = present & allowed;
}

const char *cv_cpu_describe(void) {
    static const char *const names[] = {"portable", "aesni",      "avx2",      "aesni avx2",
                                        "vaes",     "aesni vaes", "avx2 vaes", "aesni avx2 vaes"};
    return names[in_use];
}
