#include "gpu/client/libraries/forwarding.hpp"

#include "gpu/calls/libraries/entry_points.hpp"

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdio>
#include <map>

namespace warproom::gpu::libraries {
namespace {

struct Shared {
    std::mutex mutex;
    std::map<Word, std::shared_ptr<Handle>> handles;
    Word handle_count = 0;
    std::set<std::string> said;
    /// The program may keep a pointer to a table for as long as it runs.
    std::map<std::pair<const Routine*, std::uint64_t>, Bytes> tables;
};

Shared& shared() {
    // Never destroyed: static destructors may still make calls.
    static auto* const instance = new Shared;
    return *instance;
}

void say_once(const std::string& message) {
    const std::lock_guard lock(shared().mutex);
    if (shared().said.insert(message).second) {
        static_cast<void>(std::fprintf(stderr, "warproom: %s\n", message.c_str()));
    }
}

Ticket next_ticket() {
    // Its address tells this library's tickets from those of the other two.
    static std::atomic<std::uint64_t> count = 0;
    return Ticket{(to_word(&count) << 17) + ++count};
}

Bytes encode(const Usage& usage, const Modes& modes, Ticket ticket) {
    Request request{usage.words(), {}, modes, ticket};
    for (const Operand& operand : usage.operands()) {
        Word& pointer = request.words[operand.index];
        if (pointer != 0 && operand.is_sent(modes)) {
            wire::append(request.inputs, from_word<const void*>(pointer), operand.bytes);
        }
        // The worker needs only to know that it is not null, and libcudart would share the memory with it.
        if (pointer != 0 && (operand.is_sent(modes) || operand.is_returned(modes))) {
            pointer = 1;
        }
    }
    return wire::encode(request);
}

void deliver(const Routine& routine, const Usage& usage, const Modes& modes, ByteView outputs) {
    wire::Reader reader(outputs);
    for (const Operand& operand : usage.operands()) {
        const Word pointer = usage.words()[operand.index];
        if (pointer == 0 || !operand.is_returned(modes)) {
            continue;
        }
        const ByteView bytes = reader.take(operand.bytes);
        if (operand.role == Role::table) {
            const std::lock_guard lock(shared().mutex);
            const auto table =
                shared().tables.try_emplace({&routine, usage.variant()}, bytes.begin(), bytes.end());
            *from_word<void**>(pointer) = table.first->second.data();
        } else {
            std::ranges::copy(bytes, from_word<std::byte*>(pointer));
        }
    }
}

/// `question` is the call itself, or asks after one that was batched.
int await_answer(const Routine& routine, const Usage& usage, const Modes& modes, Ticket ticket,
                 const char* function, Bytes question) {
    Bytes outputs;
    for (Bytes reply;; function = collect_answer, question = wire::encode(Collect{ticket, outputs.size()})) {
        if (__cudaWarproomAsk(function, question, &reply) != cudaSuccess) {
            return routine.manner == Manner::creates ? routine.library->unavailable : routine.library->failed;
        }
        const auto answer = wire::decode<Answer>(reply);
        if (!answer.complaint.empty()) {
            say_once(answer.complaint);
        }
        if (answer.status != 0) {
            return answer.status;
        }
        outputs.insert(outputs.end(), answer.piece.begin(), answer.piece.end());
        if (outputs.size() >= answer.output_bytes) {
            deliver(routine, usage, modes, outputs);
            return 0;
        }
    }
}

int ask(const Routine& routine, const Usage& usage, const Modes& modes) {
    const Ticket ticket = next_ticket();
    return await_answer(routine, usage, modes, ticket, routine.name, encode(usage, modes, ticket));
}

int batch(const Routine& routine, const Usage& usage, const Modes& modes, Handle& handle) {
    const std::pair variant(&routine, usage.variant());
    const bool is_certain =
        routine.manner == Manner::destroys || (usage.looks_valid() && handle.proven.contains(variant));
    const Ticket ticket = is_certain ? Ticket{} : next_ticket();
    const Bytes request = encode(usage, modes, ticket);
    if ((routine.manner == Manner::queues ? __cudaWarproomWork(routine.name, handle.stream, request)
                                          : __cudaWarproomSet(routine.name, request)) != cudaSuccess) {
        return routine.library->failed;
    }
    if (is_certain) {
        return 0;
    }
    const int status =
        await_answer(routine, usage, modes, ticket, collect_answer, wire::encode(Collect{ticket}));
    if (status == 0 && usage.looks_valid()) {
        constexpr std::size_t most_proven = 4096;
        if (handle.proven.size() >= most_proven) {
            handle.proven.clear();
        }
        handle.proven.insert(variant);
    }
    return status;
}

/// A result that cuBLAS is to write to the host goes by way of device memory, and is then copied like any
/// other.
int batch_for_host(const Routine& routine, const Usage& usage, Handle& handle) {
    constexpr std::size_t slot = 64;
    std::array<std::byte, 8 * slot> scalars{};
    auto capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(handle.stream, &capture) != cudaSuccess ||
        capture != cudaStreamCaptureStatusNone) {
        cudaStreamSynchronize(handle.stream); // spoils the capture, as the library's own wait does
        return routine.library->failed;
    }
    if (handle.memory == nullptr && cudaMalloc(&handle.memory, scalars.size()) != cudaSuccess) {
        return routine.library->no_memory;
    }
    std::vector<Word> words = usage.words();
    bool has_inputs = false;
    for (const Operand& operand : usage.operands()) {
        if (operand.role == Role::memory || words[operand.index] == 0) {
            continue;
        }
        const std::size_t offset = operand.index * slot;
        if (operand.role != Role::result) {
            std::memcpy(&scalars.at(offset), from_word<const void*>(words[operand.index]), operand.bytes);
            has_inputs = true;
        }
        words[operand.index] = to_word(handle.memory) + offset;
    }
    const auto copy = [&](void* to, const void* from, cudaMemcpyKind kind) {
        return cudaMemcpyAsync(to, from, scalars.size(), kind, handle.stream) == cudaSuccess;
    };
    if (has_inputs && !copy(handle.memory, scalars.data(), cudaMemcpyHostToDevice)) {
        return routine.library->failed;
    }
    Modes modes = handle.modes;
    modes.on_host = false;
    if (const int status = batch(routine, Usage(routine, words), modes, handle)) {
        return status;
    }
    // To pageable memory, it has ended when it returns.
    if (!copy(scalars.data(), handle.memory, cudaMemcpyDeviceToHost)) {
        return routine.library->failed;
    }
    for (const Operand& operand : usage.operands()) {
        if (const Word pointer = usage.words()[operand.index]; pointer != 0 && operand.is_written_scalar()) {
            std::memcpy(from_word<void*>(pointer), &scalars.at(operand.index * slot), operand.bytes);
        }
    }
    return 0;
}

int create(const Routine& routine, std::vector<Word> words) {
    void* const place = from_word<void*>(words[0]);
    if (place == nullptr) {
        return routine.library->bad_value;
    }
    std::unique_lock lock(shared().mutex);
    // A number dressed as a pointer, as libcudart's handles are; cuFFT's are plain numbers.
    const Word count = ++shared().handle_count;
    const Word handle = routine.library->handle_bytes == sizeof(Word) ? 0x3F00'0000'0000 + 16 * count : count;
    lock.unlock();
    words[0] = handle;
    if (const int status = ask(routine, Usage(routine, std::move(words)), {})) {
        return status;
    }
    lock.lock();
    shared().handles[handle] = std::make_shared<Handle>();
    shared().handles[handle]->device = __cudaWarproomDevice();
    std::memcpy(place, &handle, routine.library->handle_bytes);
    return 0;
}

int use(const Routine& routine, const Usage& usage, Handle& handle) {
    if (routine.manner == Manner::asks) {
        handle.proven.clear(); // it may change what the handle can do
        return ask(routine, usage, handle.modes);
    }
    if (routine.manner == Manner::queues && !routine.gives_work(handle.modes)) {
        return ask(routine, usage, handle.modes);
    }
    if (handle.modes.on_host && std::ranges::any_of(usage.operands(), &Operand::is_written_scalar)) {
        return batch_for_host(routine, usage, handle);
    }
    const int status = batch(routine, usage, handle.modes, handle);
    if (routine.manner == Manner::destroys) {
        end_handle(usage.words()[0]);
    }
    return status;
}

} // namespace

KeptLastError::KeptLastError() : was_clear_(cudaPeekAtLastError() == cudaSuccess) {}

KeptLastError::~KeptLastError() {
    if (was_clear_) {
        cudaGetLastError();
    }
}

OnItsDevice::OnItsDevice(const Handle& handle) : before_(__cudaWarproomDevice()) {
    __cudaWarproomChoose(handle.device);
}

OnItsDevice::~OnItsDevice() {
    __cudaWarproomChoose(before_);
}

std::shared_ptr<Handle> find_handle(Word handle) {
    const std::lock_guard lock(shared().mutex);
    const auto found = shared().handles.find(handle);
    return found == shared().handles.end() ? nullptr : found->second;
}

void end_handle(Word handle) {
    std::unique_lock lock(shared().mutex);
    const auto ended = shared().handles.extract(handle);
    lock.unlock();
    if (ended && ended.mapped()->memory != nullptr) {
        const KeptLastError kept;
        cudaFree(ended.mapped()->memory);
    }
}

int forward_words(const char* function, std::initializer_list<Word> words) noexcept {
    const Routine& routine = *find_routine(function);
    const KeptLastError kept;
    try {
        if (routine.manner == Manner::creates) {
            return create(routine, words);
        }
        const Usage usage(routine, words);
        if (routine.manner == Manner::tells) {
            return ask(routine, usage, {});
        }
        return with_handle(*routine.library, *words.begin(),
                           [&](Handle& handle) { return use(routine, usage, handle); });
    } catch (const std::bad_alloc&) {
        return routine.library->no_memory;
    } catch (const std::exception& error) {
        say_once(error.what());
        return routine.library->failed;
    }
}

bool give_property(Word property, std::array<int, 3> version, int* value) {
    static_assert(MAJOR_VERSION == 0 && MINOR_VERSION == 1 && PATCH_LEVEL == 2);
    if (property >= version.size() || value == nullptr) {
        return false;
    }
    *value = version[property];
    return true;
}

int refuse_unsupported(const Library& library, const char* function) noexcept {
    say_once(public_name(function) + " is not supported, and gives " + library.unsupported_name +
             ". Warproom's docs/cuda-libraries.md lists what is.");
    return library.unsupported;
}

} // namespace warproom::gpu::libraries
