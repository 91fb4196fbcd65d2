/* Lets the compiler make a loop twice from one source, for AVX2 and for any CPU. The loader picks.
 */
#ifndef CV_RUNTIME_VECTORIZE_H
#define CV_RUNTIME_VECTORIZE_H

/* ThreadSanitizer is not yet set up when the loader picks. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CV_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define CV_VECTORIZED
#endif

/* Before a loop in which no step reads what an earlier one wrote. */
#ifdef __clang__
#define CV_INDEPENDENT_STEPS
#else
#define CV_INDEPENDENT_STEPS _Pragma("GCC ivdep")
#endif

#endif
