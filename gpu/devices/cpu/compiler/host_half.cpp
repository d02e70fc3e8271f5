// What clang leaves undone in host code: the image, __managed__ variables, and the lines that --check names.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "core/failure/failure.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

namespace warproom::gpu::cpu {
namespace {

/// prelude.cuh puts __managed__ variables there.
constexpr const char* managed_section = ".warproom_managed";

/// The host function that `<<<...>>>` calls.
bool is_launcher(const llvm::Function& function) {
    return function.getName().contains("__device_stub__");
}

/// Empty unless the call leads into the CUDA runtime.
std::string runtime_function(const llvm::Function& callee) {
    if (is_launcher(callee)) {
        return "cudaLaunchKernel";
    }
    llvm::StringRef name = callee.getName();
    if (name.starts_with("_ZN6thrust") || name.starts_with("_ZN3cub")) {
        return "Thrust"; // what it allocates is then put down to this line
    }
    // The toolkit wraps cudaMalloc and others in templates, whose symbols begin as "_ZL10cudaMalloc".
    if (std::size_t length = 0;
        (name.consume_front("_ZL") || name.consume_front("_Z")) && !name.consumeInteger(10, length)) {
        name = name.take_front(length);
    }
    return name.starts_with("cuda") ? name.str() : "";
}

void mark_call_sites(llvm::Module& program, const std::vector<Path>& system_folders) {
    auto* pointer = llvm::PointerType::get(program.getContext(), 0);
    auto* site = llvm::cast<llvm::GlobalVariable>(program.getOrInsertGlobal(call_site_symbol, pointer));
    site->setInitializer(llvm::ConstantPointerNull::get(pointer));
    site->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    site->setThreadLocal(true);

    Records records(program);
    for (llvm::Function& function : program) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            const llvm::DILocation* at = instruction.getDebugLoc().get();
            if (call == nullptr || call->getCalledFunction() == nullptr || at == nullptr ||
                is_launcher(function) || is_system_file(at->getFilename(), system_folders)) {
                continue;
            }
            if (const std::string name = runtime_function(*call->getCalledFunction()); !name.empty()) {
                const std::string text = (call->use_empty() ? "" : "=") + name + " " +
                                         std::to_string(at->getLine()) + " " + at->getFilename().str();
                llvm::IRBuilder<> builder(&instruction);
                builder.CreateStore(records.text(text), builder.CreateThreadLocalAddress(site));
            }
        }
    }
}

void embed(llvm::Module& program, const HostJob& job) {
    const auto placeholder = llvm::find_if(program.globals(), [](const llvm::GlobalVariable& each) {
        return each.getSection() == ".nv_fatbin" || each.getSection() == "__nv_relfatbin";
    });
    if (placeholder == program.global_end()) {
        return;
    }
    llvm::Constant* bytes = llvm::ConstantDataArray::getString(program.getContext(), job.embedded);
    auto* embedded =
        new llvm::GlobalVariable(program, bytes->getType(), true, placeholder->getLinkage(), bytes);
    embedded->setAlignment(llvm::Align(8));
    placeholder->replaceAllUsesWith(embedded);
    placeholder->eraseFromParent();
    // clang names these after the file alone, and two folders may have files of one name.
    for (llvm::GlobalValue& value : program.global_values()) {
        if (value.getName().starts_with("__cudaRegisterLinkedBinary")) {
            value.setName(job.hook);
        } else if (value.getName().starts_with("__fatbinwrap")) {
            value.setLinkage(llvm::GlobalValue::InternalLinkage);
        }
    }
}

/// As with nvcc, the runtime is given a pointer to fill in, and is asked to do so at the first use.
void define_accessor(llvm::Function& accessor, llvm::CallBase& registration) {
    llvm::Module& program = *accessor.getParent();
    llvm::IRBuilder<> builder(&registration);
    llvm::PointerType* pointer = builder.getPtrTy();
    const auto new_pointer = [&] {
        return new llvm::GlobalVariable(program, pointer, false, llvm::GlobalValue::InternalLinkage,
                                        llvm::ConstantPointerNull::get(pointer));
    };
    llvm::GlobalVariable* handle = new_pointer();
    llvm::GlobalVariable* address = new_pointer();
    builder.CreateStore(registration.getArgOperand(0), handle);
    registration.setArgOperand(1, address);
    registration.setCalledFunction(
        program.getOrInsertFunction("__cudaRegisterManagedVar", registration.getFunctionType()));

    const auto add_block = [&] { return llvm::BasicBlock::Create(program.getContext(), "", &accessor); };
    const std::array blocks = {add_block(), add_block(), add_block()};
    const auto [start, first_use, end] = blocks;
    llvm::IRBuilder<> body(start);
    body.CreateCondBr(body.CreateIsNull(body.CreateLoad(pointer, address)), first_use, end);
    body.SetInsertPoint(first_use);
    body.CreateCall(program.getOrInsertFunction("__cudaInitModule", body.getInt8Ty(), pointer),
                    body.CreateLoad(pointer, handle));
    body.CreateBr(end);
    body.SetInsertPoint(end);
    body.CreateRet(body.CreateLoad(pointer, address));
}

/// Has host code ask a function where the variable is. False if an initialiser needs to know.
bool reach_through_accessor(llvm::GlobalVariable& variable) {
    auto* accessor = llvm::Function::Create(llvm::FunctionType::get(variable.getType(), false),
                                            llvm::GlobalValue::ExternalLinkage,
                                            variable.getName() + ".managed", variable.getParent());
    llvm::convertUsersOfConstantsToInstructions({&variable});
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
        auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
        auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(user);
        if (user == nullptr) {
            return false;
        }
        if (call != nullptr && call->getCalledOperand()->getName() == "__cudaRegisterVar") {
            define_accessor(*accessor, *call);
            accessor->setLinkage(variable.getLinkage());
            continue;
        }
        auto* choice = llvm::dyn_cast<llvm::PHINode>(user);
        llvm::IRBuilder<> builder(choice != nullptr ? choice->getIncomingBlock(use)->getTerminator() : user);
        use.set(builder.CreateCall(accessor));
    }
    return true;
}

bool is_library_function(llvm::StringRef name) {
    return (name.consume_front("cublas") || name.consume_front("curand") || name.consume_front("cufft")) &&
           !name.empty() && llvm::isUpper(name.front());
}

std::string place_of(const llvm::User& user, const llvm::Module& program) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&user);
    const llvm::DILocation* at = instruction != nullptr ? instruction->getDebugLoc().get() : nullptr;
    return at != nullptr ? SourceLine{at->getFilename().str(), at->getLine()}.text()
                         : program.getSourceFileName();
}

std::string refuse_missing_functions(const llvm::Module& program, const Path& served_functions) {
    const std::string served = "\n" + read_file(served_functions).value_or("") + "\n";
    std::string errors;
    for (const llvm::Function& function : program) {
        llvm::StringRef name = function.getName();
        if (function.isDeclaration() && !function.use_empty() && is_library_function(name) &&
            served.find("\n" + name.str() + "\n") == std::string::npos) {
            name.consume_back("_v2");
            errors += place_of(*function.user_back(), program) + ": error: the CPU device does not support " +
                      name.str() + ". Run this program on a GPU\n";
        }
    }
    return errors;
}

void write_bitcode(const llvm::Module& program, const Path& file) {
    std::error_code error;
    llvm::raw_fd_ostream stream(file.string(), error);
    if (!error) {
        llvm::WriteBitcodeToFile(program, stream);
        stream.close();
        error = stream.error();
        stream.clear_error();
    }
    if (error) {
        throw system_failure(Cause::internal, "Cannot write " + file.string(), error.value());
    }
}

} // namespace

std::string finish_host_half(const HostJob& job) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const auto program = llvm::parseIRFile(job.bitcode.string(), problem, context);
    if (!program) {
        throw Failure(Cause::internal, "Cannot read " + job.bitcode.string() + ": " +
                                           problem.getMessage().str() +
                                           ". The CPU device needs clang 19 exactly.");
    }
    std::string errors = refuse_missing_functions(*program, job.served_functions);
    if (job.checked) {
        mark_call_sites(*program, job.system_folders);
    }
    for (llvm::GlobalVariable& variable : program->globals()) {
        if (variable.getSection() == managed_section && !reach_through_accessor(variable)) {
            errors += program->getSourceFileName() + ": error: the address of the __managed__ variable " +
                      name_in_source(variable.getName()) + " is not a constant. Take it within a function\n";
        }
    }
    embed(*program, job);
    if (!job.keeps_lines) {
        llvm::StripDebugInfo(*program);
    }
    write_bitcode(*program, job.bitcode);
    return errors;
}

} // namespace warproom::gpu::cpu
