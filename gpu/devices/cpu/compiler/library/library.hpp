#pragma once

// The kernel library is what device code calls in place of a GPU's instructions. The compiler finds each
// function by its name, and refuses a program that needs one which is not here:
//
//   __nv_sinf                 what clang's CUDA headers call
//   nvvm_vote_all_sync        the intrinsic llvm.nvvm.vote.all.sync
//   ptx_add_f16               the inline PTX instruction add.f16
//   kernel_start_thread       called by code that the compiler adds

#include "gpu/devices/cpu/kernel_abi.hpp"

#include <bit>

namespace warproom::gpu::cpu {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

inline KernelContext& context() {
    return *reinterpret_cast<KernelContext*>(reinterpret_cast<U64>(__builtin_frame_address(0)) &
                                             -core_region_size);
}

/// How a function returns a value together with a predicate.
inline U64 with_predicate(U32 value, bool predicate) {
    return U64{predicate} << 32 | value;
}

/// Called before a read that may be part of a wait for another thread.
extern "C" void kernel_poll();

} // namespace warproom::gpu::cpu
