#pragma once

// What the stages of `retarget` share. Only they include LLVM's headers.

#include "core/protocol/findings.hpp"
#include "gpu/devices/cpu/compiler/retarget.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace warproom::gpu::cpu {

// NVPTX's address spaces. They stay in the IR, since a CPU's code generator treats them all alike.
inline constexpr unsigned shared_space = 3;
inline constexpr unsigned constant_space = 4;

struct Kernel {
    struct SharedVariable {
        std::string name;
        std::uint32_t offset = 0; ///< as in SharedVariableRecord
        std::uint32_t size = 0;
    };

    std::string name;
    llvm::Function* function = nullptr;
    std::uint32_t most_threads = 0;
    std::uint32_t shared_bytes = 0;
    std::uint32_t shared_extent = 0;
    std::vector<SharedVariable> shared;
};

/// Whether it is the toolkit's or the system's, and not the program's own.
inline bool is_system_file(llvm::StringRef file, const std::vector<Path>& system_folders) {
    return llvm::any_of(system_folders, [&](const Path& folder) { return file.starts_with(folder.c_str()); });
}

/// Builds constants that are laid out as the records are.
class Records {
public:
    explicit Records(llvm::Module& program) : program_(program), builder_(program.getContext()) {}

    llvm::Constant* word(std::uint64_t value) { return builder_.getInt32(static_cast<std::uint32_t>(value)); }
    llvm::Constant* size(std::uint64_t value) { return builder_.getInt64(value); }
    llvm::Constant* text(llvm::StringRef value) {
        llvm::Constant*& known = texts_[value];
        return known = known != nullptr ? known : builder_.CreateGlobalString(value, "", 0, &program_);
    }
    llvm::Constant* address(llvm::Constant* pointer) {
        return llvm::ConstantExpr::getPointerCast(pointer, builder_.getPtrTy());
    }

    llvm::Constant* record(llvm::ArrayRef<llvm::Constant*> fields) {
        return llvm::ConstantStruct::getAnon(program_.getContext(), fields);
    }

    llvm::GlobalVariable* stored(llvm::ArrayRef<llvm::Constant*> fields) {
        llvm::Constant* value = record(fields);
        return new llvm::GlobalVariable(program_, value->getType(), true, llvm::GlobalValue::InternalLinkage,
                                        value);
    }

private:
    llvm::Module& program_;
    llvm::IRBuilder<> builder_;
    llvm::StringMap<llvm::Constant*> texts_;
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

    bool is_system(llvm::StringRef file) const { return is_system_file(file, system_folders_); }
    /// The nearest line of the program's own, looking through the callers of the toolkit's functions.
    SourceLine source_line(const llvm::Instruction& instruction) const;

private:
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
/// "tile", for the symbol of a variable that is declared so.
std::string name_in_source(llvm::StringRef symbol);
/// Gives each __shared__ variable its place in the block's shared memory, with `gap` bytes after it.
void place_shared_variables(DeviceCode& code, std::vector<Kernel>& kernels, std::uint32_t gap);
/// Adds the ModuleRecord, with an entry for each kernel, and makes it the only visible symbol.
void add_module_record(DeviceCode& code, const std::vector<Kernel>& kernels);

/// Has every access, barrier and warp call tell the checker, and adds the ChecksRecord. The code must have
/// been lowered, and the toolkit's functions inlined.
void add_checks(DeviceCode& code, const std::vector<Kernel>& kernels);

} // namespace warproom::gpu::cpu
