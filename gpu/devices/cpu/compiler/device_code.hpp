#pragma once

// What the stages of `retarget` share. Only they include LLVM's headers.

#include "gpu/devices/cpu/compiler/retarget.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace warproom::gpu::cpu {

// NVPTX's address spaces. They stay in the IR, since a CPU's code generator treats them all alike.
inline constexpr unsigned shared_space = 3;
inline constexpr unsigned constant_space = 4;

struct Kernel {
    std::string name;
    llvm::Function* function = nullptr;
    std::uint32_t most_threads = 0;
    std::uint32_t shared_bytes = 0;
    std::uint32_t shared_extent = 0;
};

/// A program's device code, on its way to the CPU.
class DeviceCode {
public:
    DeviceCode(llvm::Module& program, const llvm::Module& library, std::vector<Path> system_folders)
        : program_(program), library_(library), system_folders_(std::move(system_folders)) {}

    llvm::Module& program() { return program_; }

    /// Null if the kernel library does not define it.
    const llvm::Function* library_function(llvm::StringRef name) const;
    /// Calls a function that the library defines, converting each argument's bits to the parameter's type.
    llvm::CallInst* call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value*> arguments = {});

    /// Replaces the call by a mark, which becomes an error unless the optimiser finds that it never runs.
    void refuse(llvm::CallBase& call, const std::string& problem);
    /// An error in any case. `where` may be null.
    void reject(const llvm::Function* where, const std::string& problem);
    /// One diagnostic a line.
    std::string errors() const;

private:
    std::string source_line(const llvm::Instruction& instruction) const;

    llvm::Module& program_;
    const llvm::Module& library_;
    std::vector<Path> system_folders_;
    std::vector<std::string> refusals_;
    std::string rejections_;
};

/// The same bits as another type: cut short, or filled with zeros.
llvm::Value* reinterpret(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type);

/// Replaces every instruction that a CPU lacks, or does differently.
void lower_instructions(DeviceCode& code);
/// Replaces one piece of inline PTX, or refuses it.
void lower_inline_ptx(DeviceCode& code, llvm::CallBase& call);

/// The functions that clang marked as kernels.
std::vector<Kernel> find_kernels(llvm::Module& program);
/// Gives each __shared__ variable its place in the block's shared memory.
void place_shared_variables(DeviceCode& code, std::vector<Kernel>& kernels);
/// Adds the ModuleRecord, with an entry for each kernel, and makes it the only visible symbol.
void add_module_record(DeviceCode& code, const std::vector<Kernel>& kernels);

} // namespace warproom::gpu::cpu
