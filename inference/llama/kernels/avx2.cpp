//go:build llama && amd64

#include "kernels.h"

BEGIN_TARGET("avx2,fma,f16c")
namespace orangu::avx2 {

#include "vectors256.h"

// AVX2 multiplies bytes into sums of 16 bits. Those hold only so many products, and none of 8-bit weights.
constexpr int dots_that_fit(int largest_weight) { return INT16_MAX / (2 * largest_weight * INT8_MAX); }

INLINE Ints begin_dots(Ints) { return Ints{}; }

INLINE Ints dot(Ints sums, Ints weights, Ints inputs) {
    __m256i added = _mm256_add_epi16((__m256i)sums, _mm256_maddubs_epi16((__m256i)weights, (__m256i)inputs));
    // Without this the compiler regroups the additions, and runs out of registers.
    asm("" : "+x"(added));
    return (Ints)added;
}

INLINE Ints end_dots(Ints sums, Ints start) { return (Ints)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1)) + start; }

#include "operations.h"

}  // namespace orangu::avx2
END_TARGET
