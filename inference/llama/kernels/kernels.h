// What the hook and each set of kernels share. It holds no vector code.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#define GGML_COMMON_DECL_CPP
#include "ggml-common.h"
#include "ggml-cpu.h"
#include "ggml-cpu/traits.h"

// Between these two, functions are compiled for the named instructions.
#define PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define BEGIN_TARGET(features) PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

// A loop over registers must be unrolled, or they become an array in memory.
#define UNROLL PRAGMA(GCC unroll 16)
#define INLINE static inline __attribute__((always_inline))

namespace orangu {

// Kernel computes one kind of operation. Each of ggml's threads calls compute, and all share the scratch memory.
struct Kernel {
    bool (*takes)(const ggml_tensor *op);
    size_t (*scratch_bytes)(const ggml_tensor *op, int threads);
    void (*compute)(const ggml_compute_params *thread, ggml_tensor *op);
};

struct Kernels {
    Kernel product, attention;
};

namespace avx2 { extern const Kernels kernels; }
namespace avxvnni { extern const Kernels kernels; }
namespace avx512 { extern const Kernels kernels; }

// Scratch hands out parts of the scratch memory, each at the start of a cache line. With no memory, it only adds them up.
class Scratch {
  public:
    static constexpr size_t slack = 64;

    explicit Scratch(void *memory = nullptr) : start(aligned(uintptr_t(memory))), next(start) {}

    template <class T> T *take(size_t count) {
        T *part = reinterpret_cast<T *>(next);
        next += aligned(count * sizeof(T));
        return part;
    }

    // take_own takes a part for each thread, and gives this one's.
    template <class T> T *take_own(size_t count, int thread, int threads) {
        size_t bytes = aligned(count * sizeof(T));
        return reinterpret_cast<T *>(take<char>(bytes * threads) + bytes * thread);
    }

    size_t used() const { return next - start; }

  private:
    static uintptr_t aligned(uintptr_t bytes) { return (bytes + slack - 1) / slack * slack; }
    uintptr_t start, next;
};

// Tasks shares out numbered tasks as threads become free, since cores may differ in speed.
class Tasks {
  public:
    // All threads must make one at the same point. What they wrote before that is then seen by all.
    explicit Tasks(const ggml_compute_params *thread) : pool(thread->threadpool) {
        if (thread->ith == 0) ggml_threadpool_chunk_set(pool, 0);
        ggml_barrier(pool);
    }

    int next() { return ggml_threadpool_chunk_add(pool, 1); }

  private:
    ggml_threadpool *pool;
};

constexpr int64_t parts_of(int64_t count, int64_t size) { return (count + size - 1) / size; }

}  // namespace orangu
