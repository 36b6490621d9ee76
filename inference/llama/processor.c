//go:build llama

// Runs before any vectorised code, so that a processor that lacks what the
// compiler was told to use gets a sentence and not an illegal instruction.

#include <stdio.h>
#include <unistd.h>

#if defined(__x86_64__)
#if !defined(__AVX2__) && !defined(ORANGU_NATIVE)
#error "this would build the scalar engine; use the Makefile's flags"
#endif
#define BASELINE __attribute__((target("arch=x86-64")))
#define NEED(feature) if (!__builtin_cpu_supports(feature)) return feature;
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#define BASELINE
#else
#define BASELINE
#endif

BASELINE static const char *missing_feature(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
#ifdef __AVX2__
    NEED("avx2")
#endif
#ifdef __FMA__
    NEED("fma")
#endif
#ifdef __BMI2__
    NEED("bmi2")
#endif
#ifdef __AVX512F__
    NEED("avx512f")
#endif
#ifdef __AVX512VNNI__
    NEED("avx512vnni")
#endif
#ifdef __AVX512VBMI__
    NEED("avx512vbmi")
#endif
#ifdef __AVX512BF16__
    NEED("avx512bf16")
#endif
#if defined(__GNUC__) && __GNUC__ >= 12
#ifdef __AVXVNNI__
    NEED("avxvnni")
#endif
#ifdef __AVX512FP16__
    NEED("avx512fp16")
#endif
#endif
#elif defined(__aarch64__) && defined(__linux__) && defined(__ARM_FEATURE_DOTPROD)
    if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP)) return "dotprod";
#endif
    return NULL;
}

BASELINE __attribute__((constructor(101))) static void check_processor(void) {
    const char *feature = missing_feature();
    if (feature) {
        fprintf(stderr, "orangu: this build needs a processor with %s, which this one lacks; "
                        "run `make install` on this machine to build one that fits it.\n", feature);
        _exit(2);
    }
}
