#include "server/worker/libraries/invocation.hpp"

#include "server/worker/libraries/shared_library.hpp"

namespace warproom::gpu::libraries {
namespace {

/// Reserved on the host and on the GPU, and the last part of the heap that a run would fill.
constexpr Address nowhere = heap_start + heap_size - heap_page;

/// Some calls say their scalars' type only among their arguments, which may disagree with each other.
constexpr std::size_t least_held_bytes = 64;
constexpr std::uint64_t most_returned_bytes = std::uint64_t{1} << 30;

const std::vector<Word>& words_of(const Request& request, const Routine& routine) {
    return request.words.size() == routine.signature.arity ? request.words : throw wire::Reader::malformed();
}

} // namespace

Invocation::Invocation(const Routine& called, const Request& request, const Device& device)
    : routine(called), usage(called, words_of(request, called)), modes(request.modes), words(usage.words()),
      held_(words.size()) {
    std::uint32_t unbound = routine.signature.pointers;
    if (routine.manner != Manner::tells) {
        handle = std::exchange(words[0], 0);
    }
    wire::Reader inputs(request.inputs);
    for (const Operand& operand : usage.operands()) {
        unbound &= ~(1U << operand.index);
        if (operand.is_written_scalar() && modes.on_host) {
            throw wire::Reader::malformed();
        }
        if (!operand.is_sent(modes) && !operand.is_returned(modes)) {
            bind_to_device(operand.index, operand.bytes, device);
        } else if (operand.bytes > most_returned_bytes) {
            throw Refused{routine.library->no_memory,
                          std::string(routine.name) +
                              " can bring back at most 1 GiB in one call. Make several smaller calls."};
        } else if (words[operand.index] != 0) {
            Bytes& held = held_[operand.index];
            held.resize(std::max<std::size_t>(operand.bytes, least_held_bytes));
            if (operand.is_sent(modes)) {
                std::ranges::copy(inputs.take(operand.bytes), held.begin());
            }
            words[operand.index] = to_word(held.data());
        }
    }
    // Whatever the rules leave out, the type of the function does not.
    for (std::size_t index = 0; index < words.size(); ++index) {
        if ((unbound >> index & 1) != 0 && words[index] != 0) {
            words[index] = nowhere;
        }
    }
    if (modes.workspace && !device.holds(modes.workspace->address, modes.workspace->size)) {
        modes.workspace = Variable{nowhere, std::min(modes.workspace->size, heap_page)};
    }
}

void Invocation::bind_to_device(std::size_t index, std::uint64_t bytes, const Device& device) {
    Word& address = words[index];
    // An operand that runs off its end is left to fault on a GPU, where its size is sometimes only a guess.
    if (address != 0 && !device.holds(address, 1)) {
        address = nowhere;
    }
    if (bytes == 0) {
        return;
    }
    if (address == nowhere || !device.holds(address, bytes)) {
        strays |= 1U << index;
    } else if ((routine.signature.writable >> index & 1) != 0) {
        written.push_back({address, bytes});
    }
}

Bytes Invocation::take_outputs() {
    Bytes outputs;
    for (const Operand& operand : usage.operands()) {
        Bytes& held = held_[operand.index];
        if (!operand.is_returned(modes) || held.empty()) {
            continue;
        }
        if (operand.role == Role::table) {
            wire::append(outputs, from_word<const void*>(wire::Reader(held).read<Word>()), operand.bytes);
        } else if (outputs.empty()) {
            outputs = std::move(held);
            outputs.resize(operand.bytes);
        } else {
            wire::append(outputs, held.data(), operand.bytes);
        }
    }
    return outputs;
}

} // namespace warproom::gpu::libraries
