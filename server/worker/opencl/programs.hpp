#pragma once

#include "server/worker/opencl/buffers.hpp"

namespace warproom::gpu::opencl {

/// A run's programs and kernels. The members throw Refused.
class Programs {
public:
    Programs(const Context& context, const Buffers& buffers)
        : context_(context), api_(context.api), buffers_(buffers) {}

    /// Takes the place of any program with this id.
    void create(Id id, const std::string& source);
    void load(Id id, ByteView binary);
    void build(Id id, const std::string& options);
    void compile(Id id, const std::string& options, const std::vector<Header>& headers);
    /// A link that fails may still make a program, for its log.
    void link(bool& is_made, Id id, const std::string& options, const std::vector<Id>& parts);
    void create_kernel(Id id, Id program, const std::string& name);
    void set_argument(Id id, cl_uint index, const Argument& argument);
    void get_info(Bytes& answer, const Question& question);
    void release(Id id);

    /// Refused if one of its arguments has been released.
    cl_kernel kernel_to_launch(Id id) const;

private:
    struct Kernel {
        Owned<cl_kernel> handle;
        std::map<cl_uint, Id> buffers;                     ///< by argument
        std::map<cl_uint, bool> is_known_to_take_a_buffer; ///< by argument, once asked
    };

    cl_program program(Id id) const { return find_in(programs_, id, CL_INVALID_PROGRAM).get(); }
    cl_kernel kernel(Id id) const { return find_in(kernels_, id, CL_INVALID_KERNEL).handle.get(); }
    bool takes_buffer(Kernel& kernel, cl_uint index) const;
    Bytes binary_of(cl_program built) const;

    const Context& context_;
    const cl_icd_dispatch& api_;
    const Buffers& buffers_;
    std::map<Id, Owned<cl_program>> programs_;
    std::map<Id, Kernel> kernels_;
};

} // namespace warproom::gpu::opencl
