// Who a thread is, how it waits for others, and what it asks of the device.

#include "gpu/devices/cpu/compiler/library/library.hpp"

namespace warproom::gpu::cpu {
namespace {

U32 lane() {
    return context().rank % warp_size;
}

WarpResult exchange(WarpOperation operation, U32 lanes, U64 operand) {
    return context().services.exchange(context(), operation, lanes, operand);
}

U32 barrier(U32 number, U32 threads, bool vote) {
    return context().services.barrier(context(), number, threads, vote);
}

bool is_shared(const void* address) {
    return reinterpret_cast<U64>(address) - reinterpret_cast<U64>(context().shared) <
           context().total_shared_bytes;
}

bool is_local(const void* address) {
    const U64 region = reinterpret_cast<U64>(&context());
    return reinterpret_cast<U64>(address) - region < core_region_size && !is_shared(address);
}

enum class Shuffle { idx, up, down, bfly };

/// PTX's shfl. `bounds` holds the last lane of a segment, and above it the bits that number the segments.
U64 shuffle(Shuffle mode, U32 lanes, U32 value, U32 operand, U32 bounds) {
    const auto own = static_cast<S32>(lane());
    const auto distance = static_cast<S32>(operand % warp_size);
    const auto segment_bits = static_cast<S32>((bounds >> 8) % warp_size);
    const S32 first = own & segment_bits;
    const S32 limit = first | (static_cast<S32>(bounds % warp_size) & ~segment_bits);
    const S32 source = mode == Shuffle::idx    ? first | (distance & ~segment_bits)
                       : mode == Shuffle::up   ? own - distance
                       : mode == Shuffle::down ? own + distance
                                               : own ^ distance;
    const bool is_within = mode == Shuffle::up ? source >= limit : source <= limit;
    const U64 request = static_cast<U64>(is_within ? source : own) << 32 | value;
    return with_predicate(exchange(WarpOperation::shuffle, lanes, request).value, is_within);
}

U64 match_all(U32 lanes, U64 value) {
    const WarpResult equal = exchange(WarpOperation::match, lanes, value);
    return equal.value == equal.lanes ? with_predicate(equal.lanes, true) : 0;
}

} // namespace

extern "C" {

bool kernel_start_thread() {
    KernelContext& block = context();
    if (block.started >= block.start_limit) {
        return false;
    }
    // The fences keep `rank` true at every access, for the report of a fault.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    block.rank = block.started++;
    block.patience = full_patience;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

void* kernel_shared(U64 offset) {
    return context().shared + offset;
}
void* kernel_dynamic_shared() {
    return context().dynamic_shared;
}

/// PTX addresses shared memory by the low half of its addresses.
void* kernel_shared_address(U32 low) {
    return reinterpret_cast<void*>((reinterpret_cast<U64>(context().shared) - 1) >> 32 << 32 | low);
}

void kernel_check_stack(const char* stack_pointer) {
    if (stack_pointer < context().stack_limit) {
        context().services.overflow_stack(context());
    }
}

void* kernel_check_access(const Site* site, void* address, const void* base, U64 size, U64 value) {
    return context().check_services.access(context(), *site, address, base, size, value);
}
void kernel_pass(const Site* site) {
    context().check_services.pass(context(), *site);
}

void kernel_poll() {
    if (--context().patience == 0) {
        context().services.yield(context());
    }
}

U32 kernel_active_lanes(U32 place) {
    return context().services.converge(context(), place);
}

/// Much teaching material counts on a warp moving in step through volatile shared memory.
void kernel_volatile_access(U32 place, const void* address) {
    if (is_shared(address)) {
        kernel_active_lanes(place);
    } else {
        kernel_poll();
    }
}

int kernel_print(const char* format, const void* arguments) {
    return context().services.print(context(), format, arguments);
}
void* kernel_allocate(U64 size) {
    return context().services.allocate(context(), size);
}
void kernel_release(void* memory) {
    context().services.release(context(), memory);
}

void kernel_fail_assertion(const char* text, const char* file, U32 line, const char* function,
                           U64 /*char_size*/) {
    context().services.fail_assertion(context(), text, file, line, function);
}

void ptx_trap() {
    context().services.trap(context());
}
void ptx_exit() {
    context().services.exit_thread(context());
}
void ptx_brkpt() {
    ptx_trap();
}

void ptx_nanosleep_u32(U32 nanoseconds) {
    constexpr U32 longest = 1'000'000;
    const U64 end = context().services.nanoseconds() + (nanoseconds < longest ? nanoseconds : longest);
    do {
        context().services.yield(context());
    } while (context().services.nanoseconds() < end);
}

#define SPECIAL_REGISTER(name, value)                                                                        \
    U32 nvvm_read_ptx_sreg_##name() {                                                                        \
        return value;                                                                                        \
    }
#define INDEX_REGISTERS(name, index)                                                                         \
    SPECIAL_REGISTER(name##_x, (index).x)                                                                    \
    SPECIAL_REGISTER(name##_y, (index).y)                                                                    \
    SPECIAL_REGISTER(name##_z, (index).z)

// clang-format off
INDEX_REGISTERS(tid, context().thread_indices[context().rank])
INDEX_REGISTERS(ntid, context().block_size)
INDEX_REGISTERS(ctaid, context().block_index)
INDEX_REGISTERS(nctaid, context().grid_size)
SPECIAL_REGISTER(warpsize, warp_size)
SPECIAL_REGISTER(laneid, lane())
SPECIAL_REGISTER(warpid, context().rank / warp_size)
SPECIAL_REGISTER(nwarpid, most_block_threads / warp_size)
SPECIAL_REGISTER(smid, context().core)
SPECIAL_REGISTER(nsmid, context().cores)
SPECIAL_REGISTER(lanemask_eq, 1U << lane())
SPECIAL_REGISTER(lanemask_lt, (1U << lane()) - 1)
SPECIAL_REGISTER(lanemask_le, (2U << lane()) - 1)
SPECIAL_REGISTER(lanemask_ge, ~0U << lane())
SPECIAL_REGISTER(lanemask_gt, ~1U << lane())
SPECIAL_REGISTER(dynamic_smem_size, context().dynamic_shared_bytes)
SPECIAL_REGISTER(total_smem_size, context().total_shared_bytes)
SPECIAL_REGISTER(envreg1, static_cast<U32>(reinterpret_cast<U64>(context().grid) >> 32))
SPECIAL_REGISTER(envreg2, static_cast<U32>(reinterpret_cast<U64>(context().grid)))
SPECIAL_REGISTER(clock, static_cast<U32>(context().services.nanoseconds()))
// clang-format on

U64 nvvm_read_ptx_sreg_clock64() {
    return context().services.nanoseconds();
}
U64 nvvm_read_ptx_sreg_globaltimer() {
    return context().services.nanoseconds();
}

bool nvvm_isspacep_shared(const void* address) {
    return is_shared(address);
}
bool nvvm_isspacep_local(const void* address) {
    return is_local(address);
}
bool nvvm_isspacep_global(const void* address) {
    return !is_shared(address) && !is_local(address);
}

void nvvm_barrier0() {
    barrier(0, 0, false);
}
U32 nvvm_barrier0_popc(U32 vote) {
    return barrier(0, 0, vote != 0);
}
U32 nvvm_barrier0_and(U32 vote) {
    return barrier(0, 0, vote == 0) == 0;
}
U32 nvvm_barrier0_or(U32 vote) {
    return barrier(0, 0, vote != 0) != 0;
}
void nvvm_bar_sync(U32 number) {
    barrier(number, 0, false);
}
void nvvm_barrier_sync(U32 number) {
    barrier(number, 0, false);
}
void nvvm_barrier_sync_cnt(U32 number, U32 threads) {
    barrier(number, threads, false);
}
void nvvm_bar_warp_sync(U32 lanes) {
    exchange(WarpOperation::synchronize, lanes, 0);
}

U32 nvvm_vote_ballot_sync(U32 lanes, bool vote) {
    return exchange(WarpOperation::ballot, lanes, vote).value;
}
bool nvvm_vote_all_sync(U32 lanes, bool vote) {
    return nvvm_vote_ballot_sync(lanes, !vote) == 0;
}
bool nvvm_vote_any_sync(U32 lanes, bool vote) {
    return nvvm_vote_ballot_sync(lanes, vote) != 0;
}
bool nvvm_vote_uni_sync(U32 lanes, bool vote) {
    return match_all(lanes, vote) != 0;
}

U32 nvvm_match_any_sync_i32(U32 lanes, U32 value) {
    return exchange(WarpOperation::match, lanes, value).value;
}
U32 nvvm_match_any_sync_i64(U32 lanes, U64 value) {
    return exchange(WarpOperation::match, lanes, value).value;
}
U64 nvvm_match_all_sync_i32p(U32 lanes, U32 value) {
    return match_all(lanes, value);
}
U64 nvvm_match_all_sync_i64p(U32 lanes, U64 value) {
    return match_all(lanes, value);
}

void ptx_bar(U32 number) {
    barrier(number, 0, false);
}
void ptx_bar_warp(U32 lanes) {
    nvvm_bar_warp_sync(lanes);
}
U32 ptx_vote_ballot_b32(bool vote, U32 lanes) {
    return nvvm_vote_ballot_sync(lanes, vote);
}
bool ptx_vote_all_pred(bool vote, U32 lanes) {
    return nvvm_vote_all_sync(lanes, vote);
}
bool ptx_vote_any_pred(bool vote, U32 lanes) {
    return nvvm_vote_any_sync(lanes, vote);
}

#define SHUFFLE(mode)                                                                                        \
    U64 nvvm_shfl_sync_##mode##_i32(U32 lanes, U32 value, U32 operand, U32 bounds) {                         \
        return shuffle(Shuffle::mode, lanes, value, operand, bounds);                                        \
    }                                                                                                        \
    U64 nvvm_shfl_sync_##mode##_f32(U32 lanes, U32 value, U32 operand, U32 bounds) {                         \
        return shuffle(Shuffle::mode, lanes, value, operand, bounds);                                        \
    }                                                                                                        \
    U64 ptx_shfl_##mode##_b32(U32 value, U32 operand, U32 bounds, U32 lanes) {                               \
        return shuffle(Shuffle::mode, lanes, value, operand, bounds);                                        \
    }
#define REDUCTION(name, operation)                                                                           \
    U32 ptx_redux_##name(U32 value, U32 lanes) {                                                             \
        return exchange(WarpOperation::operation, lanes, value).value;                                       \
    }

// clang-format off
SHUFFLE(idx)
SHUFFLE(up)
SHUFFLE(down)
SHUFFLE(bfly)
REDUCTION(add_s32, add)
REDUCTION(add_u32, add)
REDUCTION(min_s32, least_signed)
REDUCTION(max_s32, greatest_signed)
REDUCTION(min_u32, least_unsigned)
REDUCTION(max_u32, greatest_unsigned)
REDUCTION(and_b32, all_bits)
REDUCTION(or_b32, any_bits)
REDUCTION(xor_b32, odd_bits)
// clang-format on

} // extern "C"
} // namespace warproom::gpu::cpu
