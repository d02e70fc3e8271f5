#include "gpu/devices/cpu/core.hpp"

#include "core/failure/failure.hpp"
#include "gpu/devices/cpu/checker/block_checker.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace warproom::gpu::cpu {
namespace {

// Within a core's region, stacks and shared memory lie so far from everything else that any 32-bit index
// into an array of words either stays there or faults.
constexpr std::uint64_t stacks_offset = core_region_size / 4;
constexpr std::uint64_t shared_end_offset = core_region_size / 4 * 3;
constexpr std::uint64_t shared_room = 16 << 20;
constexpr std::uint32_t shared_granularity = 1024;

constexpr int interrupt_signal = SIGURG;
constexpr std::array handled_signals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, interrupt_signal};
std::array<struct sigaction, handled_signals.size()> earlier_actions;
thread_local Core* this_core = nullptr;

KernelContext& make_context(Reservation& region) {
    if (!region.open(0, sizeof(KernelContext)) ||
        !region.open(shared_end_offset - shared_room, shared_room)) {
        throw system_failure(Cause::internal, "The CPU device cannot get memory for its cores");
    }
    return *new (region.start()) KernelContext{};
}

std::uint32_t round_up_shared(std::uint32_t size) {
    return size + -size % shared_granularity;
}

Index index_at(std::uint64_t rank, Index size) {
    return {static_cast<std::uint32_t>(rank % size.x), static_cast<std::uint32_t>(rank / size.x % size.y),
            static_cast<std::uint32_t>(rank / size.x / size.y)};
}

std::string source_name(const char* symbol) {
    const std::unique_ptr<char, void (*)(void*)> name(
        std::strncmp(symbol, "_Z", 2) == 0 ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr,
        std::free);
    return name ? name.get() : symbol;
}

} // namespace

FaultSignals::FaultSignals() {
    struct sigaction action{};
    action.sa_sigaction = Core::on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    for (std::size_t each = 0; each < handled_signals.size(); ++each) {
        sigaction(handled_signals[each], &action, &earlier_actions[each]);
    }
}

FaultSignals::~FaultSignals() {
    for (std::size_t each = 0; each < handled_signals.size(); ++each) {
        sigaction(handled_signals[each], &earlier_actions[each], nullptr);
    }
}

Core::Core(std::uint32_t number, SharedByCores& shared)
    : shared_(shared), region_(Reservation::aligned(core_region_size, core_region_size)),
      context_(make_context(region_)),
      runner_(context_, region_, stacks_offset, [this](Status status, const char* problem) {
          interruptible_ = false;
          fail(status, problem);
      }) {
    context_.core = number;
    context_.cores = shared.cores;
    context_.runner = this;
    context_.texture_services = texture_services();
}

Core::~Core() = default;

Fault Core::run(const Launch& launch) {
    if (this_core == nullptr) {
        prepare_this_thread();
    }
    this_core = this;
    thread_ = pthread_self();
    if (!is_paused()) {
        launch_ = &launch;
        describe_launch();
        context_.services = plain_services();
        if (launch.checks != nullptr) {
            begin_checking();
        }
    }
    // The signal mask need not be restored, since no kernel runs after a fault.
    if (sigsetjmp(recovery_, 0) == 0) {
        in_kernel_ = true;
        interruptible_ = true;
        run_blocks();
        interruptible_ = false;
        in_kernel_ = false;
    } else if (signal_.si_signo != interrupt_signal) {
        note_signal();
    }
    if (launch.checks != nullptr && !is_paused()) {
        checker_->end_block();
    }
    return fault_;
}

void Core::interrupt() {
    if (in_kernel_) {
        pthread_kill(thread_, interrupt_signal);
    }
}

void Core::on_signal(int number, siginfo_t* information, void* /*machine*/) {
    Core* const core = this_core;
    if (core != nullptr && (number == interrupt_signal ? core->interruptible_ && core->shared_.stopped
                                                       : core->in_kernel_.load())) {
        core->interruptible_ = false;
        core->in_kernel_ = false;
        core->signal_ = *information;
        siglongjmp(core->recovery_, 1);
    }
    if (number != interrupt_signal) {
        // Not a kernel's doing, so the process must meet the fate that it would have without this handler.
        const auto position = std::ranges::find(handled_signals, number) - handled_signals.begin();
        sigaction(number, &earlier_actions[position], nullptr);
        raise(number);
    }
}

void Core::prepare_this_thread() {
    // Whoever gave the thread its earlier stack, such as a sanitizer, frees what it finds there at the end.
    thread_local struct SignalStack {
        std::vector<char> bytes = std::vector<char>(static_cast<std::size_t>(SIGSTKSZ) + (32 << 10));
        stack_t earlier{};
        ~SignalStack() { sigaltstack(&earlier, nullptr); }
    } own;
    const stack_t stack{.ss_sp = own.bytes.data(), .ss_flags = 0, .ss_size = own.bytes.size()};
    sigaltstack(&stack, &own.earlier);
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : handled_signals) {
        sigaddset(&signals, number);
    }
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void Core::describe_launch() {
    const auto& [grid, block, dynamic_bytes] = launch_->shape;
    context_.grid_size = {grid[0], grid[1], grid[2]};
    if (block != std::array{context_.block_size.x, context_.block_size.y, context_.block_size.z}) {
        context_.block_size = {block[0], block[1], block[2]};
        for (std::uint32_t rank = 0; rank < launch_->block_threads(); ++rank) {
            context_.thread_indices[rank] = index_at(rank, context_.block_size);
        }
    }
    // Shared memory ends where the mapping does, so that running off its end faults.
    context_.dynamic_shared = region_.start() + shared_end_offset - round_up_shared(dynamic_bytes);
    context_.shared = context_.dynamic_shared - round_up_shared(launch_->kernel->shared_extent);
    context_.dynamic_shared_bytes = dynamic_bytes;
    context_.grid = launch_->is_cooperative ? &shared_.grid : nullptr;
    context_.total_shared_bytes =
        static_cast<std::uint32_t>(context_.dynamic_shared - context_.shared) + dynamic_bytes;
}

void Core::run_blocks() {
    if (is_paused() && !shared_.stopped) {
        run_block();
    }
    const std::uint64_t blocks = launch_->blocks();
    // Taking blocks in order means that one which waits for an earlier one never waits for ever.
    const std::uint64_t batch =
        launch_->blocks_per_core > 1 ? 1 : std::clamp<std::uint64_t>(blocks / (shared_.cores * 32), 1, 64);
    while (!is_paused()) {
        const std::uint64_t first = shared_.next_block.fetch_add(batch, std::memory_order_relaxed);
        if (first >= blocks) {
            return;
        }
        for (std::uint64_t block = first; block < std::min(first + batch, blocks); ++block) {
            if (shared_.stopped) {
                return;
            }
            block_ = block;
            context_.block_index = index_at(block, context_.grid_size);
            run_block();
        }
    }
}

void Core::run_block() {
    if (is_paused()) {
        runner_.resume();
    } else {
        if (launch_->checks != nullptr) {
            checker_->begin_block(block_);
        }
        runner_.run(launch_->kernel->entry, launch_->arguments.data(), launch_->block_threads(),
                    launch_->blocks_per_core > 1);
    }
    if (launch_->checks != nullptr && !is_paused()) {
        end_checked_block();
    }
}

void Core::fail(Status status, const std::string& problem) {
    note_fault(status, problem);
    runner_.abandon();
}

void Core::note_fault(Status status, const std::string& problem) {
    shared_.stopped = true;
    fault_ = {status, "In kernel " + source_name(launch_->kernel->name) + ", thread " +
                          text_of(context_.thread_indices[context_.rank % most_block_threads]) +
                          " of block " + text_of(context_.block_index) + " " + problem};
    if (launch_->checks != nullptr) {
        checker_->note_fault(status, fault_.detail);
    }
}

void Core::note_signal() {
    const auto address = reinterpret_cast<Address>(signal_.si_addr);
    const std::uint64_t region_offset = address - reinterpret_cast<Address>(region_.start());
    std::string problem = "used the address " + address_text(signal_.si_addr) + ", which ";
    if (signal_.si_signo != SIGSEGV && signal_.si_signo != SIGBUS) {
        problem = "reached the address " + address_text(signal_.si_addr) +
                  ", which holds no valid code. Look for a "
                  "function that ends without returning its value, or a bad function pointer.";
    } else if (signal_.si_code == SI_KERNEL) {
        problem = "used an address that is misaligned for its type, or is not an address at all.";
    } else if (address < heap_page) {
        problem += "comes from a null pointer.";
    } else if (address - (heap_start - heap_size) < 2 * heap_size) {
        problem += "is outside every allocation.";
    } else if (region_offset < core_region_size) {
        problem += region_offset < core_region_size / 2 ? "is outside its local variables."
                                                        : "is outside the block's shared memory.";
    } else {
        problem += "is not device memory that it may use. Is it a host pointer?";
    }
    note_fault(cudaErrorIllegalAddress, problem);
}

} // namespace warproom::gpu::cpu
