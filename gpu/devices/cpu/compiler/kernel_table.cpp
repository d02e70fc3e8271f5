// What the device needs to know of each kernel and variable: the records of kernel_abi.hpp.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "gpu/devices/cpu/check_abi.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

namespace warproom::gpu::cpu {
namespace {

using Reachable = llvm::SetVector<const llvm::Constant*>;

/// Every function, variable and constant that running the kernel may use.
Reachable reachable_from(const llvm::Function& kernel) {
    Reachable found;
    const auto add_operands = [&](const llvm::User& user) {
        for (const llvm::Value* operand : user.operand_values()) {
            if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand)) {
                found.insert(llvm::cast<llvm::Constant>(operand));
            }
        }
    };
    found.insert(&kernel);
    for (std::size_t next = 0; next < found.size(); ++next) {
        const auto* function = llvm::dyn_cast<llvm::Function>(found[next]);
        if (function == nullptr) {
            add_operands(*found[next]);
            continue;
        }
        for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
            add_operands(instruction);
            const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            if (call == nullptr || !call->isIndirectCall()) {
                continue;
            }
            for (const llvm::Function& target : *kernel.getParent()) {
                if (target.getFunctionType() == call->getFunctionType() &&
                    target.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true)) {
                    found.insert(&target);
                }
            }
        }
    }
    return found;
}

void replace_by_shared_address(DeviceCode& code, llvm::GlobalVariable& variable, std::uint64_t offset) {
    llvm::convertUsersOfConstantsToInstructions({&variable});
    std::map<llvm::Function*, llvm::Value*> addresses;
    for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
        auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
        if (user == nullptr) {
            continue;
        }
        llvm::Value*& address = addresses[user->getFunction()];
        if (address == nullptr) {
            llvm::BasicBlock& entry = user->getFunction()->getEntryBlock();
            llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
            llvm::Value* start = variable.isDeclaration()
                                     ? code.call(builder, "kernel_dynamic_shared")
                                     : code.call(builder, "kernel_shared", {builder.getInt64(offset)});
            address = builder.CreateAddrSpaceCast(start, variable.getType());
        }
        use.set(address);
    }
}

std::string too_much(const std::string& subject, std::uint64_t bytes, const char* of, std::uint64_t limit) {
    return subject + " has " + std::to_string(bytes) + " bytes of " + of + ", and the limit is " +
           std::to_string(limit);
}

/// Makes the kernel's KernelEntry, `while (kernel_start_thread()) kernel(arguments...);`, and its record.
llvm::Constant* add_entry(DeviceCode& code, Records& records, const Kernel& kernel) {
    llvm::Module& program = code.program();
    const llvm::DataLayout& layout = program.getDataLayout();
    llvm::IRBuilder<> builder(program.getContext());
    auto* entry =
        llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                               llvm::GlobalValue::InternalLinkage, "entry." + kernel.name, program);
    entry->addParamAttr(0, llvm::Attribute::NoAlias);
    entry->addParamAttr(0, llvm::Attribute::ReadOnly);
    entry->addParamAttr(0, llvm::Attribute::getWithAlignment(program.getContext(), llvm::Align(256)));
    const auto add_block = [&] { return llvm::BasicBlock::Create(program.getContext(), "", entry); };
    const std::array blocks = {add_block(), add_block(), add_block(), add_block()};
    const auto [start, test, body, end] = blocks;

    builder.SetInsertPoint(start);
    std::vector<llvm::Value*> arguments;
    std::vector<llvm::Constant*> parameters;
    std::uint64_t offset = 0;
    for (const llvm::Argument& parameter : kernel.function->args()) {
        llvm::Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
        const llvm::Align natural = layout.getABITypeAlign(type);
        offset = llvm::alignTo(offset, parameter.hasByValAttr() ? parameter.getParamAlign().value_or(natural)
                                                                : natural);
        llvm::Value* address = builder.CreatePtrAdd(entry->getArg(0), builder.getInt64(offset));
        arguments.push_back(parameter.hasByValAttr() ? address : builder.CreateLoad(type, address));
        parameters.push_back(
            records.record({records.word(offset), records.word(layout.getTypeAllocSize(type))}));
        offset += layout.getTypeAllocSize(type);
    }
    if (offset > most_argument_bytes) {
        code.reject(kernel.function, too_much("kernel " + llvm::demangle(kernel.name), offset, "parameters",
                                              most_argument_bytes));
    }
    builder.CreateBr(test);
    builder.SetInsertPoint(test);
    builder.CreateCondBr(code.call(builder, "kernel_start_thread"), body, end);
    builder.SetInsertPoint(body);
    builder.CreateCall(kernel.function, arguments)
        ->setAttributes(kernel.function->getAttributes().removeFnAttributes(program.getContext()));
    builder.CreateBr(test);
    builder.SetInsertPoint(end);
    builder.CreateRetVoid();

    return records.record({records.text(kernel.name), entry, records.stored(parameters),
                           records.word(parameters.size()), records.word(kernel.most_threads),
                           records.word(kernel.shared_bytes), records.word(kernel.shared_extent)});
}

std::vector<llvm::Constant*> describe_variables(DeviceCode& code, Records& records) {
    llvm::Module& program = code.program();
    std::vector<llvm::Constant*> variables;
    std::uint64_t constant_bytes = 0;
    for (llvm::GlobalVariable& variable : program.globals()) {
        if (variable.hasExternalWeakLinkage()) {
            // threadIdx and its like, whose addresses serve only as `this`.
            variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
            variable.setLinkage(llvm::GlobalValue::InternalLinkage);
        } else if (variable.getAddressSpace() == shared_space) {
            continue;
        } else if (variable.isDeclaration() && variable.isConstantUsed()) {
            code.reject(nullptr, "the device variable " + llvm::demangle(variable.getName()) +
                                     " is not defined. If another file defines it, compile with -rdc=true");
        } else if (variable.isExternallyInitialized() && !variable.isDeclaration()) {
            const std::uint64_t size = program.getDataLayout().getTypeAllocSize(variable.getValueType());
            constant_bytes += variable.getAddressSpace() == constant_space ? size : 0;
            variable.setConstant(false);
            variables.push_back(records.record(
                {records.text(variable.getName()), records.address(&variable), records.size(size)}));
        }
    }
    if (constant_bytes > most_constant_bytes) {
        code.reject(nullptr,
                    too_much("the program", constant_bytes, "__constant__ variables", most_constant_bytes));
    }
    return variables;
}

} // namespace

std::vector<Kernel> find_kernels(llvm::Module& program) {
    llvm::MapVector<llvm::Function*, std::map<std::string, std::uint64_t>> annotations;
    for (const llvm::MDNode* node : program.getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
        auto* function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(node->getOperand(0));
        for (unsigned at = 1; function != nullptr && at + 1 < node->getNumOperands(); at += 2) {
            if (const auto* value = llvm::mdconst::dyn_extract<llvm::ConstantInt>(node->getOperand(at + 1))) {
                const std::string key = llvm::cast<llvm::MDString>(node->getOperand(at))->getString().str();
                annotations[function][key] = value->getZExtValue();
            }
        }
    }
    std::vector<Kernel> kernels;
    for (auto& [function, values] : annotations) {
        if (values.contains("kernel") && !function->isDeclaration()) {
            const std::uint64_t bound = values.emplace("maxntidx", most_block_threads).first->second;
            kernels.push_back(
                {function->getName().str(), function,
                 static_cast<std::uint32_t>(std::min<std::uint64_t>(bound, most_block_threads))});
        }
    }
    return kernels;
}

std::string name_in_source(llvm::StringRef symbol) {
    symbol.consume_front("program.");
    const std::string name = llvm::demangle(symbol.split("__static__").first.split(".static.").first);
    return name.substr(name.find_last_of(':') + 1);
}

void place_shared_variables(DeviceCode& code, std::vector<Kernel>& kernels, std::uint32_t gap) {
    llvm::Module& program = code.program();
    llvm::removeFromUsedLists(program, [](llvm::Constant* /*any*/) { return true; });
    std::vector<Reachable> reachable;
    llvm::transform(kernels, std::back_inserter(reachable),
                    [](auto& each) { return reachable_from(*each.function); });

    for (llvm::GlobalVariable& variable : program.globals()) {
        if (variable.getAddressSpace() != shared_space) {
            continue;
        }
        // A function may be called by several kernels, so its variables have one offset in all of them.
        std::vector<Kernel*> users;
        std::uint64_t offset = 0;
        for (auto [kernel, uses] : llvm::zip(kernels, reachable)) {
            if (uses.contains(&variable) && !variable.isDeclaration()) {
                users.push_back(&kernel);
                offset = std::max<std::uint64_t>(offset, kernel.shared_extent);
            } else if (uses.contains(&variable)) {
                kernel.shared.push_back({name_in_source(variable.getName()), SharedVariableRecord::dynamic});
            }
        }
        // Programs read arrays through wider types, such as float4, without asking for the alignment.
        offset = llvm::alignTo(offset, std::max(variable.getAlign().valueOrOne(), llvm::Align(16)));
        const std::uint64_t size = program.getDataLayout().getTypeAllocSize(variable.getValueType());
        for (Kernel* kernel : users) {
            kernel->shared_extent = static_cast<std::uint32_t>(offset + size + gap);
            kernel->shared.push_back({name_in_source(variable.getName()), static_cast<std::uint32_t>(offset),
                                      static_cast<std::uint32_t>(size)});
            kernel->shared_bytes =
                static_cast<std::uint32_t>(std::min<std::uint64_t>(kernel->shared_bytes + size, UINT32_MAX));
        }
        replace_by_shared_address(code, variable, offset);
    }
    for (const Kernel& kernel : kernels) {
        if (kernel.shared_bytes > most_shared_bytes) {
            code.reject(kernel.function,
                        too_much("kernel " + llvm::demangle(kernel.name), kernel.shared_bytes,
                                 "__shared__ variables", most_shared_bytes));
        }
    }
}

void add_module_record(DeviceCode& code, const std::vector<Kernel>& kernels) {
    llvm::Module& program = code.program();
    Records records(program);
    const std::vector<llvm::Constant*> variables = describe_variables(code, records);
    // The program's own names must not be taken for the kernel library's or the C library's.
    for (llvm::GlobalObject& object : program.global_objects()) {
        if (!object.isDeclaration() && !object.hasAppendingLinkage()) {
            object.setName("program." + object.getName());
            object.setLinkage(llvm::GlobalValue::InternalLinkage);
            object.setComdat(nullptr);
        }
    }
    std::vector<llvm::Constant*> entries;
    llvm::transform(kernels, std::back_inserter(entries),
                    [&](auto& each) { return add_entry(code, records, each); });
    llvm::GlobalVariable* module =
        records.stored({records.word(abi_version), records.word(entries.size()),
                        records.word(variables.size()), records.stored(entries), records.stored(variables)});
    module->setName(module_symbol);
    module->setLinkage(llvm::GlobalValue::ExternalLinkage);

    llvm::GlobalVariable* end = records.stored({records.word(0)});
    end->setName("warproom.end");
    end->setSection(end_section);
    llvm::appendToCompilerUsed(program, {end});
}

} // namespace warproom::gpu::cpu
