#pragma once

// What the program's handles point to. All of it is guarded by the session's lock.

#include "gpu/client/opencl/session.hpp"

#include <unordered_set>

namespace warproom::gpu::opencl {

/// The ICD's functions, to which the loader finds its way through the first word of each handle.
const cl_icd_dispatch& dispatch_table();

cl_platform_id the_platform();
cl_device_id the_device();
/// A list that may be empty, or else names the device alone. Throws Refused.
void check_devices(cl_uint count, const cl_device_id* devices);

/// An object lives while the program has a reference to it, or another object needs it.
template <class Self, class HandleType, cl_int IfInvalid>
class Object {
public:
    using Handle = HandleType;

    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() { living().erase(this); }

    static std::shared_ptr<Self> make() {
        auto made = std::make_shared<Self>();
        made->self_ = made;
        return made;
    }

    /// Null if it is no such object's.
    static Self* find(const void* handle) {
        const auto found = living().find(static_cast<Object*>(const_cast<void*>(handle)));
        return found != living().end() ? static_cast<Self*>(*found) : nullptr;
    }
    /// Throws Refused.
    static Self& of(Handle handle, cl_int if_invalid = IfInvalid) {
        Self* found = find(handle);
        check(found != nullptr, if_invalid);
        return *found;
    }

    static void retain(Handle handle) { of(handle).give(); }
    static void release(Handle handle) {
        Object& object = of(handle);
        check(object.references_ != 0, IfInvalid);
        if (--object.references_ == 0) {
            std::exchange(object.held_, nullptr);
        }
    }

    Handle handle() { return reinterpret_cast<Handle>(this); }
    std::shared_ptr<Self> shared() const { return self_.lock(); }
    /// Gives the program a reference.
    Handle give() {
        held_ = shared();
        ++references_;
        return handle();
    }
    cl_uint references() const { return references_; }

private:
    friend Self;
    Object() { living().insert(this); }

    static std::unordered_set<Object*>& living() {
        static auto* const all = new std::unordered_set<Object*>; // outlives static destructors
        return *all;
    }

    [[maybe_unused]] const cl_icd_dispatch* dispatch_ = &dispatch_table();
    cl_uint references_ = 0;
    std::weak_ptr<Self> self_;
    std::shared_ptr<Self> held_;
};

/// Names an object of the worker's, which ends with this one.
class Remote {
public:
    Remote() = default;
    Remote(const Remote&) = delete;
    Remote& operator=(const Remote&) = delete;
    ~Remote() {
        try {
            session().post(calls::release, id_);
        } catch (...) { // NOLINT(bugprone-empty-catch): it then ends with the run
        }
    }

    operator const Id&() const { return id_; }

private:
    Id id_ = session().new_id();
};

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
    std::vector<cl_context_properties> properties;
};

struct Queue : Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
    std::shared_ptr<Context> context;
    Remote id;
    cl_command_queue_properties properties = 0;
    std::set<Id> pending;
    /// Of a command that the device refused after its call had returned; the next wait returns it.
    cl_int late_refusal = CL_SUCCESS;
};

struct Buffer : Object<Buffer, cl_mem, CL_INVALID_MEM_OBJECT> {
    struct Mapping {
        std::byte* start = nullptr;
        std::size_t size = 0;
        bool is_written = false;
    };

    ~Buffer();
    /// Where its first byte is when it is mapped.
    std::byte* host_view();

    std::shared_ptr<Context> context;
    std::shared_ptr<Buffer> whole; ///< of a sub-buffer
    Remote id;
    cl_mem_flags flags = 0;
    std::size_t origin = 0;
    std::size_t size = 0;
    std::byte* host_pointer = nullptr; ///< with CL_MEM_USE_HOST_PTR
    std::unique_ptr<void, void (*)(void*)> own_view{nullptr, std::free};
    std::vector<Mapping> mappings;
    std::vector<std::function<void()>> on_destruction;
};

struct Program : Object<Program, cl_program, CL_INVALID_PROGRAM> {
    std::shared_ptr<Context> context;
    Remote id;
    std::optional<std::string> source;
    std::string sent_source; ///< with its included files
    std::string options;
    std::optional<Bytes> binary;                                          ///< once it has been fetched
    std::shared_ptr<const bool> kernels = std::make_shared<const bool>(); ///< shared by each of them
};

struct Kernel : Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
    std::shared_ptr<Program> program;
    std::shared_ptr<const bool> counted;
    Remote id;
    std::map<cl_uint, std::size_t> local_sizes;
    /// The forms of the calls that the device has accepted. One like them needs no answer.
    std::set<Bytes> accepted;
    std::map<Bytes, Bytes> answers; ///< by question
};

/// Answers one of the clGet...Info functions.
struct Answer {
    std::size_t room = 0;
    void* into = nullptr;
    std::size_t* size = nullptr;

    void bytes(ByteView value) const {
        check(into == nullptr || room >= value.size(), CL_INVALID_VALUE);
        if (into != nullptr && !value.empty()) {
            std::memcpy(into, value.data(), value.size());
        }
        if (size != nullptr) {
            *size = value.size();
        }
    }
    template <class Value>
    void operator()(const Value& value) const {
        bytes(std::as_bytes(std::span(&value, 1)));
    }
    void text(const std::string& value) const {
        bytes(std::as_bytes(std::span(value.c_str(), value.size() + 1)));
    }
};

} // namespace warproom::gpu::opencl
