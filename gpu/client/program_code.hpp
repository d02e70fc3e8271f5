#pragma once

#include "core/lab/device_kind.hpp"
#include "gpu/calls/frames.hpp"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace warproom::gpu {

struct Member;

struct Module {
    ModuleId id{};
    ByteView image; ///< empty if it is of no known kind
    std::uint64_t variable_bytes = 0;
    std::vector<const Member*> managed_variables;
    std::vector<std::pair<void**, void*>> managed_pointers; ///< the program's, and what each must point to
    std::optional<ImageHash> hash;

    const ImageHash& content_hash();
};

/// A kernel or a variable of a module.
struct Member {
    Module* module = nullptr;
    std::string name;
    std::uint32_t index = 0; ///< unique in the program
    const void* host_function = nullptr;
    std::span<std::byte> managed_memory; ///< where the host has a __managed__ variable
};

/// The modules, kernels and variables that the compiler's start-up code registers. Registering only takes
/// notes; nothing is read, hashed or sent until the program uses it.
class ProgramCode {
public:
    /// Never destroyed: unregistering goes on during exit.
    static ProgramCode& instance();

    Module& add_module(const void* wrapper);
    void remove_module(Module& module);
    void add_kernel(Module& module, const void* host_function, const char* name);
    void add_variable(Module& module, const void* host_variable, const char* name);
    /// Returns the host's memory for it, which lasts as long as the process.
    void* add_managed_variable(Module& module, const char* name, std::size_t size);

    /// By its host function or by its handle, which is its own address. Null if there is none.
    const Member* find_kernel(const void* key) const;
    const Member* find_variable(const void* host_variable) const;

    std::optional<DeviceKind> built_for() const;
    /// The nearest thing to the program's start that the library sees.
    std::chrono::steady_clock::time_point started() const { return started_; }

private:
    using Index = std::unordered_map<const void*, const Member*>;

    Member& add_member(Module& module, const char* name);
    const Member* find(const Index& index, const void* key) const;

    mutable std::mutex mutex_;
    std::deque<Module> modules_;
    std::deque<Member> members_;
    Index kernels_;
    Index variables_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

} // namespace warproom::gpu
