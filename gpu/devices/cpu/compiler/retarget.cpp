#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "core/failure/failure.hpp"
#include "gpu/devices/cpu/check_abi.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>
#include <set>

namespace warproom::gpu::cpu {
namespace {

constexpr const char* refusal_mark = "warproom.refused";

std::unique_ptr<llvm::Module> checked(std::unique_ptr<llvm::Module> module,
                                      const llvm::SMDiagnostic& problem) {
    if (!module) {
        throw Failure(Cause::internal, "Cannot read " + problem.getFilename().str() + ": " +
                                           problem.getMessage().str() +
                                           ". The CPU device needs clang 19 exactly.");
    }
    return module;
}

std::unique_ptr<llvm::Module> read_device_half(const Path& file, llvm::LLVMContext& context) {
    llvm::SMDiagnostic problem;
    auto half = checked(llvm::parseIRFile(file.string(), problem, context), problem);
    // With -rdc, clang 19 renames a static variable that the host uses, but not in the kernels before that
    // use.
    for (llvm::GlobalVariable& variable : half->globals()) {
        llvm::GlobalVariable* stale = half->getNamedGlobal(variable.getName().split("__static__").first);
        if (stale != nullptr && stale != &variable && stale->isDeclaration()) {
            stale->replaceAllUsesWith(&variable);
        }
    }
    return half;
}

/// For the oldest processor of this kind, since the program may run on another machine than this.
std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& triple) {
    static std::once_flag once;
    std::call_once(once, [] {
        llvm::InitializeNativeTarget();
        llvm::InitializeNativeTargetAsmPrinter();
    });
    std::string problem;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
    if (target == nullptr) {
        throw Failure(Cause::internal, "LLVM cannot compile for this processor: " + problem);
    }
    llvm::TargetOptions options;
    options.TrapUnreachable = true;
    return std::unique_ptr<llvm::TargetMachine>(
        target->createTargetMachine(triple, "generic", "", options, llvm::Reloc::PIC_));
}

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, llvm::StringRef pipeline) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graph;
    llvm::ModuleAnalysisManager modules;
    llvm::PipelineTuningOptions tuning;
    tuning.SLPVectorization = true;
    llvm::PassBuilder builder(&machine, tuning);
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(module, modules);
}

void forget_target(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (const char* attribute : {"target-cpu", "target-features", "tune-cpu", "frame-pointer"}) {
            function.removeFnAttr(attribute);
        }
    }
    for (const char* name : {"llvm.module.flags", "nvvm.annotations", "nvvmir.version"}) {
        if (llvm::NamedMDNode* node = module.getNamedMetadata(name)) {
            module.eraseNamedMetadata(node);
        }
    }
}

/// Lanes that diverge meet again at the earliest place in the source that any of them has yet to pass. So
/// every call that waits for the warp gets a number, in source order.
void number_places(llvm::Module& program, llvm::TargetMachine& machine) {
    const std::array waits = {"kernel_active_lanes", "kernel_volatile_access"};
    std::set<llvm::Function*> waiting;
    std::vector<llvm::Function*> unvisited;
    llvm::transform(waits, std::back_inserter(unvisited),
                    [&](auto name) { return program.getFunction(name); });
    std::erase(unvisited, nullptr);
    if (unvisited.empty()) {
        return;
    }
    while (!unvisited.empty()) {
        llvm::Function* callee = unvisited.back();
        unvisited.pop_back();
        for (llvm::User* user : callee->users()) {
            auto* call = llvm::dyn_cast<llvm::CallBase>(user);
            if (call != nullptr && waiting.insert(call->getFunction()).second) {
                unvisited.push_back(call->getFunction());
            }
        }
    }
    for (llvm::Function* function : waiting) {
        if (!function->hasFnAttribute(llvm::Attribute::NoInline)) {
            function->addFnAttr(llvm::Attribute::AlwaysInline);
        }
    }
    run_passes(program, machine, "always-inline");
    std::uint32_t place = 0;
    for (llvm::Function& function : program) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (call != nullptr && llvm::is_contained(waits, call->getCalledOperand()->getName())) {
                call->setArgOperand(0, llvm::ConstantInt::get(call->getArgOperand(0)->getType(), ++place));
            }
        }
    }
}

/// Each atomicAdd and its like then has the line of its own call. Nothing else is optimised yet, so that
/// accesses are checked as they were written, and a struct is still copied in one piece.
void inline_toolkit(DeviceCode& code, const std::vector<Kernel>& kernels, llvm::TargetMachine& machine) {
    for (llvm::Function& function : code.program()) {
        const llvm::DISubprogram* source = function.getSubprogram();
        if (!function.isDeclaration() && (source == nullptr || code.is_system(source->getFilename())) &&
            !function.hasFnAttribute(llvm::Attribute::NoInline) &&
            llvm::none_of(kernels, [&](const Kernel& kernel) { return kernel.function == &function; })) {
            function.addFnAttr(llvm::Attribute::AlwaysInline);
        }
    }
    run_passes(code.program(), machine, "function(mem2reg),always-inline,function(mem2reg),globaldce");
}

void link_library(llvm::Module& program, std::unique_ptr<llvm::Module> library) {
    if (llvm::Linker::linkModules(program, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
        throw Failure(Cause::internal, "The kernel library does not link. Build or install Warproom again.");
    }
    forget_target(program);
    for (llvm::GlobalObject& object : program.global_objects()) {
        if (!object.isDeclaration() && object.getName() != module_symbol &&
            object.getName() != checks_symbol && !object.hasAppendingLinkage()) {
            object.setLinkage(llvm::GlobalValue::InternalLinkage);
            object.setComdat(nullptr);
        }
    }
}

void write_object(llvm::Module& program, llvm::TargetMachine& machine, const Path& file) {
    std::error_code error;
    llvm::raw_fd_ostream stream(file.string(), error);
    llvm::legacy::PassManager passes;
    if (!error && !machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
        passes.run(program);
        stream.close();
        error = stream.error();
        stream.clear_error();
    }
    if (error) {
        throw system_failure(Cause::internal, "Cannot write " + file.string(), error.value());
    }
}

void collect_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
    if (diagnostic->getSeverity() == llvm::DS_Error) {
        llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
        llvm::DiagnosticPrinterRawOStream printer(stream << "error: ");
        diagnostic->print(printer);
        stream << '\n';
    }
}

} // namespace

const llvm::Function* DeviceCode::library_function(llvm::StringRef name) const {
    const llvm::Function* function = library_.getFunction(name);
    return function == nullptr || function->isDeclaration() ? nullptr : function;
}

llvm::CallInst* DeviceCode::call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                                 llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::FunctionType* type = library_function(name)->getFunctionType();
    std::vector<llvm::Value*> converted;
    for (const auto [argument, parameter] : llvm::zip(arguments, type->params())) {
        converted.push_back(reinterpret(builder, argument, parameter));
    }
    return builder.CreateCall(program_.getOrInsertFunction(name, type), converted);
}

void DeviceCode::refuse(llvm::CallBase& call, const std::string& problem) {
    llvm::IRBuilder<> builder(&call);
    const auto mark = program_.getOrInsertFunction(refusal_mark, builder.getVoidTy(), builder.getInt64Ty());
    builder.CreateCall(mark, builder.getInt64(refusals_.size()))->setCannotMerge();
    refusals_.push_back(source_line(call).text() + ": error: " + problem + "\n");
    if (!call.getType()->isVoidTy()) {
        call.replaceAllUsesWith(llvm::Constant::getNullValue(call.getType()));
    }
    call.eraseFromParent();
}

void DeviceCode::reject(const llvm::Function* where, const std::string& problem) {
    const llvm::DISubprogram* source = where == nullptr ? nullptr : where->getSubprogram();
    rejections_ += source == nullptr ? program_.getSourceFileName()
                                     : SourceLine{source->getFilename().str(), source->getLine()}.text();
    rejections_ += ": error: " + problem + "\n";
}

std::string DeviceCode::errors() const {
    std::set<std::uint64_t> marks;
    if (const llvm::Function* mark = program_.getFunction(refusal_mark)) {
        for (const llvm::User* user : mark->users()) {
            const auto* number = llvm::dyn_cast<llvm::ConstantInt>(user->getOperand(0));
            marks.insert(number == nullptr ? 0 : number->getZExtValue());
        }
    }
    std::string text = rejections_;
    for (const std::uint64_t number : marks) {
        if (text.find(refusals_[number]) == std::string::npos) {
            text += refusals_[number];
        }
    }
    return text;
}

SourceLine DeviceCode::source_line(const llvm::Instruction& instruction) const {
    SourceLine fallback{program_.getSourceFileName(), 1};
    llvm::SetVector<const llvm::Instruction*> sites;
    sites.insert(&instruction);
    for (std::size_t next = 0; next < sites.size(); ++next) {
        for (const llvm::DILocation* at = sites[next]->getDebugLoc().get(); at != nullptr;
             at = at->getInlinedAt()) {
            fallback = {at->getFilename().str(),
                        at->getLine() != 0 ? at->getLine() : at->getScope()->getSubprogram()->getLine()};
            if (!is_system(fallback.file)) {
                return fallback;
            }
        }
        for (const llvm::User* user : sites[next]->getFunction()->users()) {
            if (const auto* caller = llvm::dyn_cast<llvm::Instruction>(user)) {
                sites.insert(caller);
            }
        }
    }
    return fallback;
}

std::string retarget(const RetargetJob& job) {
    llvm::LLVMContext context;
    std::string llvm_errors;
    context.setDiagnosticHandlerCallBack(collect_error, &llvm_errors);
    llvm::SMDiagnostic problem;
    auto library = checked(llvm::getLazyIRFileModule(job.kernel_library.string(), problem, context), problem);
    const auto machine = make_machine(library->getTargetTriple());

    const auto program = read_device_half(job.bitcode.front(), context);
    for (const Path& file : llvm::drop_begin(job.bitcode)) {
        if (llvm::Linker::linkModules(*program, read_device_half(file, context))) {
            return llvm_errors;
        }
    }
    std::vector<Kernel> kernels = find_kernels(*program);
    forget_target(*program);
    program->setTargetTriple(library->getTargetTriple());
    program->setDataLayout(library->getDataLayout());

    DeviceCode code(*program, *library, job.system_folders);
    place_shared_variables(code, kernels, job.checked ? shared_gap : 0);
    add_module_record(code, kernels);
    lower_instructions(code);
    if (job.checked) {
        inline_toolkit(code, kernels, *machine);
        add_checks(code, kernels);
    }
    llvm::StripDebugInfo(*program);
    number_places(*program, *machine);
    link_library(*program, std::move(library));
    if (llvm::raw_string_ostream stream(llvm_errors); llvm::verifyModule(*program, &stream)) {
        throw Failure(Cause::internal,
                      "A bug in Warproom made invalid code of this program:\n" + llvm_errors);
    }
    run_passes(*program, *machine, "default<O2>");
    if (std::string errors = code.errors(); !errors.empty()) {
        return errors;
    }
    write_object(*program, *machine, job.object);
    return llvm_errors;
}

} // namespace warproom::gpu::cpu
