// Included before every CUDA source: clang's view of the toolkit, and what that view lacks beside nvcc's.
#pragma once
#pragma clang system_header

#define WARPROOM_CPU_DEVICE 1
// nvcc's. CUB then makes its kernels for this architecture alone.
#define __CUDA_ARCH_LIST__ 750

// clang 19 compiles these as signed comparisons. On a CPU every scope is the same anyway.
#define __nvvm_atom_cta_max_gen_ui __nvvm_atom_max_gen_ui
#define __nvvm_atom_cta_min_gen_ui __nvvm_atom_min_gen_ui
#define __nvvm_atom_sys_max_gen_ui __nvvm_atom_max_gen_ui
#define __nvvm_atom_sys_min_gen_ui __nvvm_atom_min_gen_ui
#define __nvvm_atom_cta_max_gen_ull __nvvm_atom_max_gen_ull
#define __nvvm_atom_cta_min_gen_ull __nvvm_atom_min_gen_ull
#define __nvvm_atom_sys_max_gen_ull __nvvm_atom_max_gen_ull
#define __nvvm_atom_sys_min_gen_ull __nvvm_atom_min_gen_ull

// textures.cuh stands for these.
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__
#define __TEXTURE_INDIRECT_FUNCTIONS_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__

#include <__clang_cuda_runtime_wrapper.h>

#include "textures.cuh"

// nvcc includes these in every program, and many rely on it.
#include <math.h>
#include <new>
#include <time.h>

// nvcc gives host code these too.
#define WARPROOM_HOST_MIN_MAX(Result, Left, Right)                                                           \
    inline Result min(Left left, Right right) {                                                              \
        return right < left || left != left ? right : left;                                                  \
    }                                                                                                        \
    inline Result max(Left left, Right right) {                                                              \
        return left < right || left != left ? right : left;                                                  \
    }
#define WARPROOM_HOST_MIN_MAX_FOR(Narrow, Wide)                                                              \
    WARPROOM_HOST_MIN_MAX(Narrow, Narrow, Narrow)                                                            \
    WARPROOM_HOST_MIN_MAX(Wide, Wide, Wide)                                                                  \
    WARPROOM_HOST_MIN_MAX(Wide, Narrow, Wide)                                                                \
    WARPROOM_HOST_MIN_MAX(Wide, Wide, Narrow)
WARPROOM_HOST_MIN_MAX_FOR(int, unsigned)
WARPROOM_HOST_MIN_MAX_FOR(long, unsigned long)
WARPROOM_HOST_MIN_MAX_FOR(long long, unsigned long long)
WARPROOM_HOST_MIN_MAX_FOR(float, double)

// clang would ignore it. To the device it is an ordinary variable; host_half.cpp knows it by its section.
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __device__
#else
#define __managed__ __device__ __attribute__((section(".warproom_managed")))
#endif

// clang declares these and does not define them.
static __device__ inline double nan(const char*) {
    return __builtin_nan("");
}
static __device__ inline float nanf(const char*) {
    return __builtin_nanf("");
}

// Loads and stores with hints for a GPU's caches.
#define WARPROOM_HINTED_LOAD(name)                                                                           \
    template <class Value>                                                                                   \
    __device__ inline Value name(const Value* address) {                                                     \
        asm volatile("" ::: "memory");                                                                       \
        return *address;                                                                                     \
    }
#define WARPROOM_HINTED_STORE(name)                                                                          \
    template <class Value, class Given>                                                                      \
    __device__ inline void name(Value* address, Given value) {                                               \
        *address = value;                                                                                    \
    }
WARPROOM_HINTED_LOAD(__ldca)
WARPROOM_HINTED_LOAD(__ldcg)
WARPROOM_HINTED_LOAD(__ldcs)
WARPROOM_HINTED_LOAD(__ldcv)
WARPROOM_HINTED_LOAD(__ldlu)
WARPROOM_HINTED_STORE(__stcg)
WARPROOM_HINTED_STORE(__stcs)
WARPROOM_HINTED_STORE(__stwb)
WARPROOM_HINTED_STORE(__stwt)

__device__ inline unsigned short __usAtomicCAS(unsigned short* address, unsigned short expected,
                                               unsigned short value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}

// A GPU has these from compute capability 8.0 on, but a course's kernels should run at home too.
#define WARPROOM_REDUCTION(Value, operation, type)                                                           \
    __device__ inline Value __reduce_##operation##_sync(unsigned lanes, Value value) {                       \
        asm volatile("redux.sync." #operation "." #type " %0, %0, %1;" : "+r"(value) : "r"(lanes));          \
        return value;                                                                                        \
    }
WARPROOM_REDUCTION(int, add, s32)
#ifdef __CUDA_ARCH__
WARPROOM_REDUCTION(int, min, s32)
WARPROOM_REDUCTION(int, max, s32)
WARPROOM_REDUCTION(unsigned, add, u32)
WARPROOM_REDUCTION(unsigned, min, u32)
WARPROOM_REDUCTION(unsigned, max, u32)
WARPROOM_REDUCTION(unsigned, and, b32)
WARPROOM_REDUCTION(unsigned, or, b32)
WARPROOM_REDUCTION(unsigned, xor, b32)
#endif

#undef WARPROOM_HOST_MIN_MAX
#undef WARPROOM_HOST_MIN_MAX_FOR
#undef WARPROOM_HINTED_LOAD
#undef WARPROOM_HINTED_STORE
#undef WARPROOM_REDUCTION
