// A checked program's host code says where each of its CUDA calls is, for "allocated here" and the like.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "core/failure/failure.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

namespace warproom::gpu::cpu {
namespace {

/// The host function that `<<<...>>>` calls.
bool is_launcher(const llvm::Function& function) {
    return function.getName().contains("__device_stub__");
}

/// Empty unless the call leads into the CUDA runtime.
std::string runtime_function(const llvm::Function& callee) {
    if (is_launcher(callee)) {
        return "cudaLaunchKernel";
    }
    // The toolkit wraps cudaMalloc and others in templates, whose symbols begin as "_ZL10cudaMalloc".
    llvm::StringRef name = callee.getName();
    if (std::size_t length = 0;
        (name.consume_front("_ZL") || name.consume_front("_Z")) && !name.consumeInteger(10, length)) {
        name = name.take_front(length);
    }
    return name.starts_with("cuda") ? name.str() : "";
}

} // namespace

void mark_call_sites(const Path& bitcode, const std::vector<Path>& system_folders) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const auto program = llvm::parseIRFile(bitcode.string(), problem, context);
    if (!program) {
        throw Failure(Cause::internal, "Cannot read " + bitcode.string() + ": " + problem.getMessage().str() +
                                           ". The CPU device needs clang 19 exactly.");
    }
    auto* pointer = llvm::PointerType::get(context, 0);
    auto* site = llvm::cast<llvm::GlobalVariable>(program->getOrInsertGlobal(call_site_symbol, pointer));
    site->setInitializer(llvm::ConstantPointerNull::get(pointer));
    site->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
    site->setThreadLocal(true);

    Records records(*program);
    for (llvm::Function& function : *program) {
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

    std::error_code error;
    llvm::raw_fd_ostream stream(bitcode.string(), error);
    if (!error) {
        llvm::WriteBitcodeToFile(*program, stream);
        stream.close();
        error = stream.error();
        stream.clear_error();
    }
    if (error) {
        throw system_failure(Cause::internal, "Cannot write " + bitcode.string(), error.value());
    }
}

} // namespace warproom::gpu::cpu
