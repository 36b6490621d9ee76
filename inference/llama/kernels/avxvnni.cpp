//go:build llama && amd64

#include "kernels.h"

#if __has_include(<avxvnniintrin.h>)
BEGIN_TARGET("avx2,fma,f16c,avxvnni")
namespace orangu::avxvnni {

#include "vectors256.h"

constexpr int dots_that_fit(int) { return INT16_MAX; }

INLINE Ints begin_dots(Ints start) { return start; }

INLINE Ints dot(Ints sums, Ints weights, Ints inputs) {
    return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)weights, (__m256i)inputs);
}

INLINE Ints end_dots(Ints sums, Ints) { return sums; }

#include "operations.h"

}  // namespace orangu::avxvnni
END_TARGET
#else
const orangu::Kernels orangu::avxvnni::kernels = {};
#endif
