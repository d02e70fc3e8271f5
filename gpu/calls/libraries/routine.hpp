#pragma once

// The vocabulary of cublas.def, curand.def and cufft.def. Their entries are:
//
// CALL(function, manner, devices, (parameters), rules...)
//     A function that is forwarded as it stands. It needs no other code.
// REAL(single, double, devices, (parameters), rules...)
//     Two CALLs that queue work, for numbers of 4 and of 8 bytes.
// STEP(function, manner, devices, (parameters), rules...)
//     Travels in the same way, but the function that programs call is written by hand.
// HANDWRITTEN(function, devices)
//     A function that the client answers by itself or builds from others.
//
// The types of the parameters come from NVIDIA's header. The rules are calls on `is`, a Usage.

#include "gpu/calls/libraries/messages.hpp"

#include <string_view>

namespace warproom::gpu::libraries {

/// The first parameter is a handle, except with `tells`.
enum class Manner {
    queues,   ///< batched; gives the device work
    sets,     ///< batched
    destroys, ///< batched; ends the handle
    creates,  ///< answered; makes the handle
    asks,     ///< answered
    tells,    ///< answered
};

enum class Devices { gpu, all };

struct Argument {
    std::size_t index = 0;
    std::int64_t value = 0;

    operator std::int64_t() const { return value; }
};

enum class Role {
    memory, ///< on the device
    input,  ///< in the program's own memory
    output,
    table,  ///< the library points it at constants of its own
    scalar, ///< cuBLAS's, which lie where the pointer mode says
    result,
    update,
    numbers, ///< cuRAND's, which lie where the generator is
};

struct Operand {
    std::size_t index = 0;
    Role role = Role::memory;
    std::uint64_t bytes = 0;

    /// Its bytes travel with the call.
    bool is_sent(const Modes& modes) const {
        return role == Role::input || (role == Role::scalar && modes.on_host);
    }
    /// Its bytes travel with the answer.
    bool is_returned(const Modes& modes) const {
        return role == Role::output || role == Role::table || (role == Role::numbers && modes.on_host);
    }
    /// Such a call always runs in cuBLAS's device pointer mode, so that it need not be waited for.
    bool is_written_scalar() const { return role == Role::result || role == Role::update; }
};

struct Routine;

/// What one call does with its arguments, as its routine's rules say. Client and worker both work this out.
///
/// Only NVIDIA's library knows every status that it may give. So the program waits for the first call of
/// each variant and for any that looks wrong, and later calls like one that succeeded are batched.
class Usage {
public:
    /// There are as many words as the routine has parameters.
    Usage(const Routine& routine, std::vector<Word> words);

    const std::vector<Word>& words() const { return words_; }
    const std::vector<Operand>& operands() const { return operands_; }
    bool looks_valid() const { return looks_valid_; }
    std::uint64_t variant() const { return variant_; }
    /// How the BLAS in Fortran spells each enumerator, by parameter; 0 for any other.
    const std::string& letters() const { return letters_; }

    template <std::size_t Count>
    std::array<Argument, Count> arguments() const {
        std::array<Argument, Count> all;
        for (std::size_t index = 0; index < Count; ++index) {
            all[index] = {index, static_cast<std::int64_t>(words_[index])};
        }
        return all;
    }

    // The rules.
    void expected(bool condition) { looks_valid_ = looks_valid_ && condition; }
    /// The status may depend on these.
    void variant(std::initializer_list<std::int64_t> values);
    void sizes(std::initializer_list<std::int64_t> values);
    /// Brings a count into this range, so that the library cannot be made to read past an input.
    void clamped(Argument count, std::int64_t least, std::int64_t most);

    /// The operands that follow are counted in elements of this size.
    void of_bytes(std::uint64_t size) { element_bytes_ = size; }
    void operand(Role role, Argument pointer, std::int64_t elements = 1);
    void memory(Argument pointer, std::int64_t elements = 1) { operand(Role::memory, pointer, elements); }
    void input(Argument pointer, std::int64_t elements) { operand(Role::input, pointer, elements); }
    void output(Argument pointer) { operand(Role::output, pointer); }
    void scalar(Argument pointer, std::int64_t elements = 1) { operand(Role::scalar, pointer, elements); }
    void result(Argument pointer) { operand(Role::result, pointer); }
    void update(Argument pointer, std::int64_t elements = 1) { operand(Role::update, pointer, elements); }
    void numbers(Argument pointer, Argument count, std::uint64_t size);

    void operation(Argument which) { choice(which, "NTC"); }
    void triangle(Argument which) { choice(which, "LU"); }
    void side(Argument which) { choice(which, "LR"); }
    void diagonal(Argument which) { choice(which, "NU"); }
    /// Level 1 takes any length and step.
    void any_vector(Argument pointer, std::int64_t length, std::int64_t step);
    void vector(Argument pointer, std::int64_t length, std::int64_t step);
    /// `rows` and `columns` are as it is used, after any transposition.
    void matrix(Argument pointer, std::int64_t lead, std::int64_t rows, std::int64_t columns,
                bool is_transposed = false);
    void packed(Argument pointer, std::int64_t order) { memory(pointer, order * (order + 1) / 2); }
    /// The last operand is the first of `count`.
    void strided(std::int64_t stride, std::int64_t count);

private:
    void choice(Argument which, std::string_view letters);

    std::vector<Word> words_;
    std::vector<Operand> operands_;
    std::string letters_;
    std::uint64_t element_bytes_;
    std::uint64_t variant_ = 0;
    bool looks_valid_ = true;
};

struct Library {
    const char* name;
    const char* file; ///< its soname
    std::size_t handle_bytes;
    bool has_host_handles;
    const char* unsupported_name;
    // Its statuses for what Warproom finds wrong.
    int unsupported;
    int unavailable;
    int bad_handle;
    int bad_value;
    int no_memory;
    int failed;
};

/// Each exists only if the toolkit had that library when Warproom was built.
extern const Library cublas;
extern const Library curand;
extern const Library cufft;

/// What a function's type says. Each mask has a bit for each parameter.
struct Signature {
    std::size_t arity = 0;
    std::uint32_t narrow = 0; ///< 4 bytes long
    std::uint32_t pointers = 0;
    std::uint32_t writable = 0;
    int (*invoke)(void* function, const Word* words) = nullptr;
};

struct Routine {
    const Library* library;
    const char* name;
    Manner manner;
    Devices devices;
    Signature signature;
    std::uint64_t element_bytes;
    void (*apply_rules)(Usage& is);

    /// A host generator works like a question, and every other call as its manner says.
    bool gives_work(const Modes& modes) const {
        return manner == Manner::queues && !(modes.on_host && library->has_host_handles);
    }
};

/// Null if there is none.
const Routine* find_routine(std::string_view name);

/// As programs write it: cuBLAS's header turns cublasSgemm into cublasSgemm_v2.
inline std::string public_name(std::string_view name) {
    return std::string(name.substr(0, name.find("_v2")));
}

} // namespace warproom::gpu::libraries
