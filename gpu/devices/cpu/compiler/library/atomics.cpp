// Atomics and fences that LLVM has no instruction for. Every scope is the whole machine.

#include "gpu/devices/cpu/compiler/library/library.hpp"

namespace warproom::gpu::cpu {
namespace {

template <class Value, class Change>
Value update(Value* address, Change change) {
    kernel_poll();
    Value old;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    Value changed;
    do {
        changed = change(old);
    } while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    return old;
}

Half add_halves(U32 left, U32 right) {
    return to_half(widen(static_cast<Half>(left & 0xffff)) + widen(static_cast<Half>(right & 0xffff)));
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define ATOMIC(name, Value, result)                                                                          \
    Value name(Value* address, Value value) {                                                                \
        return update(address, [=]([[maybe_unused]] Value old) -> Value { return result; });                 \
    }
#define COMPARE_AND_SWAP(name, Value)                                                                        \
    Value name(Value* address, Value expected, Value value) {                                                \
        return update(address, [=](Value old) { return old == expected ? value : old; });                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Each has two names: clang's intrinsic for atomicAdd_block and its like, and the PTX instruction.
#define BOTH_ATOMICS(operation, bits, kind, Value, result)                                                   \
    ATOMIC(nvvm_atomic_##operation##_gen_i_i##bits, Value, result)                                           \
    ATOMIC(ptx_atom_##operation##_##kind##bits, Value, result)

#define INTEGER_ATOMICS(bits)                                                                                \
    BOTH_ATOMICS(add, bits, u, U##bits, old + value)                                                         \
    BOTH_ATOMICS(exch, bits, b, U##bits, value)                                                              \
    BOTH_ATOMICS(and, bits, b, U##bits, (old & value))                                                       \
    BOTH_ATOMICS(or, bits, b, U##bits, old | value)                                                          \
    BOTH_ATOMICS(xor, bits, b, U##bits, old ^ value)                                                         \
    BOTH_ATOMICS(min, bits, s, S##bits, value < old ? value : old)                                           \
    BOTH_ATOMICS(max, bits, s, S##bits, value > old ? value : old)                                           \
    ATOMIC(ptx_atom_add_s##bits, U##bits, old + value)                                                       \
    ATOMIC(ptx_atom_min_u##bits, U##bits, value < old ? value : old)                                         \
    ATOMIC(ptx_atom_max_u##bits, U##bits, value > old ? value : old)                                         \
    COMPARE_AND_SWAP(nvvm_atomic_cas_gen_i_i##bits, U##bits)                                                 \
    COMPARE_AND_SWAP(ptx_atom_cas_b##bits, U##bits)

extern "C" {

// clang-format off
INTEGER_ATOMICS(32)
INTEGER_ATOMICS(64)
BOTH_ATOMICS(inc, 32, u, U32, old >= value ? 0 : old + 1)
BOTH_ATOMICS(dec, 32, u, U32, old == 0 || old > value ? value : old - 1)
ATOMIC(nvvm_atomic_load_inc_32, U32, old >= value ? 0 : old + 1)
ATOMIC(nvvm_atomic_load_dec_32, U32, old == 0 || old > value ? value : old - 1)
ATOMIC(nvvm_atomic_add_gen_f_f32, float, old + value)
ATOMIC(nvvm_atomic_add_gen_f_f64, double, old + value)
ATOMIC(ptx_atom_add_f32, float, old + value)
ATOMIC(ptx_atom_add_f64, double, old + value)
ATOMIC(ptx_atom_add_f16, U16, static_cast<U16>(add_halves(old, value)))
ATOMIC(ptx_atom_add_f16x2, U32,
       static_cast<U32>(add_halves(old >> 16, value >> 16)) << 16 | static_cast<U32>(add_halves(old, value)))
// clang-format on

/// Both __threadfence_block and __threadfence_system, since the name has lost its scope.
void nvvm_membar() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
void nvvm_membar_gl() {
    nvvm_membar();
}
void ptx_membar() {
    nvvm_membar();
}
void ptx_fence() {
    nvvm_membar();
}

} // extern "C"
} // namespace warproom::gpu::cpu
