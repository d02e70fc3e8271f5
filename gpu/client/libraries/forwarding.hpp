#pragma once

// What Warproom's libcublas, libcurand and libcufft share. Each has a copy of its own.

#include "gpu/calls/libraries/routine.hpp"

#include <library_types.h>

#include <memory>
#include <mutex>
#include <set>

namespace warproom::gpu::libraries {

/// A cuBLAS handle, a generator or a plan.
struct Handle {
    int device = 0;
    std::recursive_mutex mutex; ///< guards the rest
    cudaStream_t stream = nullptr;
    Modes modes;
    void* memory = nullptr; ///< on the device, from cudaMalloc: for cuBLAS's results, or cuFFT's work area
    bool allocates = true;  ///< cuFFT's work area
    /// The variants of routines that have succeeded, and are batched from now on.
    std::set<std::pair<const Routine*, std::uint64_t>> proven;
};

/// Null if the program has no such handle.
std::shared_ptr<Handle> find_handle(Word handle);
/// Forgets the handle, and frees its memory.
void end_handle(Word handle);

/// While this lives, the thread's current device is the handle's.
class OnItsDevice {
public:
    explicit OnItsDevice(const Handle& handle);
    OnItsDevice(const OnItsDevice&) = delete;
    OnItsDevice& operator=(const OnItsDevice&) = delete;
    ~OnItsDevice();

private:
    int before_;
};

/// Runs `body(Handle&)` alone on that handle, and gives its status.
template <class Body>
int with_handle(const Library& library, Word handle, const Body& body) {
    const std::shared_ptr<Handle> found = find_handle(handle);
    if (!found) {
        return library.bad_handle;
    }
    const std::lock_guard lock(found->mutex);
    const OnItsDevice scope(*found);
    return body(*found);
}

/// Carries out an entry of a table, and gives the library's status.
int forward_words(const char* function, std::initializer_list<Word> words) noexcept;

template <class... Arguments>
int forward(const char* function, const Arguments&... arguments) noexcept {
    return forward_words(function, {to_word(arguments)...});
}

/// For the functions named GetProperty. False if there is no such property.
bool give_property(Word property, std::array<int, 3> version, int* value);

/// NVIDIA's libraries have a runtime of their own, so what fails in them is not the program's last error.
class KeptLastError {
public:
    KeptLastError();
    KeptLastError(const KeptLastError&) = delete;
    KeptLastError& operator=(const KeptLastError&) = delete;
    ~KeptLastError();

private:
    bool was_clear_;
};

} // namespace warproom::gpu::libraries
