// What --check adds to device code: a call to the checker, with a Site, before all that it must know of.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "gpu/devices/cpu/check_abi.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace warproom::gpu::cpu {
namespace {

using Kind = Site::Kind;
using Strength = Site::Strength;

bool starts_with_any(llvm::StringRef name, std::initializer_list<const char*> prefixes) {
    return llvm::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Whether the value, within a few steps, decides if the loop ends.
bool ends_loop(const llvm::Instruction& value, const llvm::Loop& loop, int steps = 5) {
    if (llvm::isa<llvm::BranchInst>(value)) {
        return loop.contains(&value) && loop.isLoopExiting(value.getParent());
    }
    return steps > 0 && llvm::any_of(value.users(), [&](const llvm::User* user) {
               return ends_loop(*llvm::cast<llvm::Instruction>(user), loop, steps - 1);
           });
}

/// Setting a bit field reads its word, masks it, and writes it back.
bool begins_bit_field_write(const llvm::LoadInst& load) {
    const llvm::Value* value = &load;
    for (const unsigned opcode : {llvm::Instruction::And, llvm::Instruction::Or}) {
        if (!value->hasOneUse() || llvm::Operator::getOpcode(value->user_back()) != opcode) {
            return false;
        }
        value = value->user_back();
    }
    return llvm::any_of(value->users(), [&](const llvm::User* user) {
        return llvm::getLoadStorePointerOperand(user) == load.getPointerOperand();
    });
}

class Checks {
public:
    explicit Checks(DeviceCode& code)
        : code_(code), layout_(code.program().getDataLayout()), records_(code.program()) {}

    void add_record(const std::vector<Kernel>& kernels) {
        std::vector<llvm::GlobalVariable*> globals;
        llvm::append_range(globals, llvm::make_pointer_range(code_.program().globals()));
        std::vector<llvm::Constant*> variables;
        for (llvm::GlobalVariable* variable : globals) {
            if (const std::uint64_t size = size_of_object(*variable);
                size != 0 && !variable->hasAppendingLinkage()) {
                variables.push_back(records_.record(
                    {records_.text(name_of(*variable)), records_.address(variable), records_.size(size)}));
            }
        }
        std::vector<llvm::Constant*> entries;
        llvm::transform(kernels, std::back_inserter(entries),
                        [&](const Kernel& each) { return describe(each); });
        llvm::GlobalVariable* record = records_.stored(
            {records_.stored(entries), records_.stored(variables), records_.size(variables.size())});
        record->setName(checks_symbol);
        record->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }

    void add_to(llvm::Function& function) {
        const llvm::LoopInfo loops{llvm::DominatorTree(function)};
        std::vector<llvm::Instruction*> instructions;
        llvm::append_range(instructions, llvm::make_pointer_range(llvm::instructions(function)));
        for (llvm::Instruction* instruction : instructions) {
            if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
                check_load(*load, loops.getLoopFor(load->getParent()));
            } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
                check_store(*store);
            } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
                const auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(instruction);
                check_atomic(*instruction,
                             change != nullptr && change->getOperation() == llvm::AtomicRMWInst::Xchg, 0);
            } else if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
                check_bulk(*bulk);
            } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(instruction)) {
                check_call(*call);
            } else if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(instruction);
                       fence != nullptr && fence->getSyncScopeID() != llvm::SyncScope::SingleThread) {
                pass(*instruction, {.kind = Kind::call, .traits = Site::releases});
            } else if (is_written_return(*instruction)) {
                pass(*instruction, {.kind = Kind::leave});
            }
        }
    }

private:
    static std::string name_of(const llvm::GlobalVariable& variable) {
        return variable.isExternallyInitialized() ? name_in_source(variable.getName()) : "(a constant)";
    }

    llvm::Constant* stored(const Site& site, const SourceLine& where, const std::string& object = "") {
        llvm::IRBuilder<> numbers(code_.program().getContext());
        return records_.stored(
            {records_.text(where.file), records_.text(object), records_.size(site.object_size),
             records_.word(where.line), records_.word(site.vector_size),
             numbers.getInt8(static_cast<std::uint8_t>(site.kind)),
             numbers.getInt8(static_cast<std::uint8_t>(site.strength)), numbers.getInt16(site.traits)});
    }

    llvm::Constant* describe(const Kernel& kernel) {
        std::vector<llvm::Constant*> shared;
        shared.reserve(kernel.shared.size());
        for (const auto& [name, offset, size] : kernel.shared) {
            shared.push_back(
                records_.record({records_.text(name), records_.word(offset), records_.word(size)}));
        }
        const llvm::DISubprogram* source = kernel.function->getSubprogram();
        const SourceLine start =
            source == nullptr ? SourceLine{} : SourceLine{source->getFilename().str(), source->getLine()};
        return records_.record({records_.text(source == nullptr ? kernel.name : source->getName().str()),
                                stored({.kind = Kind::call}, start), records_.stored(shared),
                                records_.size(shared.size())});
    }

    /// 0 unless it is a variable, whole.
    std::uint64_t size_of_object(const llvm::Value& base) const {
        if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&base)) {
            return local->getAllocationSize(layout_).value_or(llvm::TypeSize::getFixed(0));
        }
        if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&base)) {
            const bool is_placed = !variable->isDeclaration() && variable->getAddressSpace() != shared_space;
            return is_placed ? layout_.getTypeAllocSize(variable->getValueType()).getFixedValue() : 0;
        }
        const auto* parameter = llvm::dyn_cast<llvm::Argument>(&base);
        return parameter != nullptr ? parameter->getPassPointeeByValueCopySize(layout_) : 0;
    }

    std::uint32_t vector_size(const llvm::Value& address) const {
        const auto* field = llvm::dyn_cast<llvm::GEPOperator>(&address);
        auto* type =
            field != nullptr ? llvm::dyn_cast<llvm::StructType>(field->getSourceElementType()) : nullptr;
        const bool is_vector = type != nullptr && type->hasName() &&
                               (type->getName().ends_with("2") || type->getName().ends_with("4"));
        return is_vector ? static_cast<std::uint32_t>(layout_.getTypeAllocSize(type)) : 0;
    }

    bool is_in_toolkit(const llvm::Instruction& instruction) const {
        return instruction.getDebugLoc() && code_.is_system(instruction.getDebugLoc()->getFilename());
    }

    /// In the IR it looks like the end of an `if`, so the source must tell.
    bool is_written_return(const llvm::Instruction& instruction) {
        const llvm::DILocation* at = instruction.getDebugLoc().get();
        if (!llvm::isa<llvm::BranchInst>(instruction) || at == nullptr || is_in_toolkit(instruction)) {
            return false;
        }
        auto [source, is_new] = sources_.try_emplace(at->getFilename().str());
        auto& [text, lines] = source->second;
        if (is_new) {
            text = read_file(source->first).value_or("");
            llvm::StringRef(text).split(lines, '\n');
        }
        llvm::StringRef rest =
            at->getLine() - 1 < lines.size() ? lines[at->getLine() - 1].substr(at->getColumn() - 1) : "";
        return rest.consume_front("return") && rest.ltrim().starts_with(";");
    }

    void pass(llvm::Instruction& instruction, const Site& site) {
        llvm::IRBuilder<> builder(&instruction);
        code_.call(builder, "kernel_pass", {stored(site, code_.source_line(instruction))});
    }

    /// Sends the operand, which is an address, through the checker.
    void check(llvm::Use& address, Site site, llvm::Value* size, llvm::Value* value = nullptr) {
        auto& instruction = *llvm::cast<llvm::Instruction>(address.getUser());
        llvm::Value* base = llvm::getUnderlyingObject(address, 0);
        site.object_size = size_of_object(*base);
        std::int64_t offset = 0;
        const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(size);
        if (bytes != nullptr && site.strength == Strength::plain &&
            llvm::GetPointerBaseWithConstantOffset(address, offset, layout_) == base && offset >= 0 &&
            offset + bytes->getZExtValue() <= site.object_size) {
            return;
        }
        site.vector_size = vector_size(*address);
        site.traits |= is_in_toolkit(instruction) ? Site::in_toolkit : 0;
        const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(base);
        llvm::Constant* record =
            stored(site, code_.source_line(instruction), variable != nullptr ? name_of(*variable) : "");
        llvm::IRBuilder<> builder(&instruction);
        llvm::Value* checked =
            code_.call(builder, "kernel_check_access",
                       {record, address, base, size, value != nullptr ? value : records_.size(0)});
        address.set(reinterpret(builder, checked, address->getType()));
    }

    llvm::Value* size_of(llvm::Type* type) { return records_.size(layout_.getTypeStoreSize(type)); }

    /// The toolkit's inline PTX comes out as volatile, whatever order it asks for.
    Strength strength_of(const llvm::Instruction& access) const {
        return access.isAtomic() || (access.isVolatile() && is_in_toolkit(access)) ? Strength::atomic
               : access.isVolatile()                                               ? Strength::marked_volatile
                                                                                   : Strength::plain;
    }

    void check_load(llvm::LoadInst& load, const llvm::Loop* loop) {
        const bool polls = load.isVolatile() && loop != nullptr && ends_loop(load, *loop);
        Site site{.kind = Kind::read, .strength = polls ? Strength::atomic : strength_of(load)};
        site.traits |= load.getType()->isAggregateType() ? Site::aggregate : 0;
        site.traits |= begins_bit_field_write(load) ? Site::bit_field : 0;
        check(load.getOperandUse(0), site, size_of(load.getType()));
    }

    void check_store(llvm::StoreInst& store) {
        llvm::Type* type = store.getValueOperand()->getType();
        const bool fits = !type->isAggregateType() && layout_.getTypeStoreSize(type) <= sizeof(std::uint64_t);
        Site site{.kind = Kind::write, .strength = strength_of(store)};
        site.traits |= fits ? Site::gives_bits : 0;
        site.traits |= llvm::isReleaseOrStronger(store.getOrdering()) ? Site::releases : 0;
        check(store.getOperandUse(1), site, size_of(type), fits ? store.getValueOperand() : nullptr);
    }

    void check_atomic(llvm::Instruction& atomic, bool is_exchange, std::uint16_t traits) {
        const Kind kind = is_exchange && atomic.use_empty() ? Kind::write : Kind::update;
        check(atomic.getOperandUse(0), {.kind = kind, .strength = Strength::atomic, .traits = traits},
              size_of(atomic.getOperand(1)->getType()));
    }

    void check_bulk(llvm::MemIntrinsic& bulk) {
        const bool is_copy = llvm::isa<llvm::MemTransferInst>(bulk);
        Site write{.kind = Kind::write};
        if (is_copy) {
            check(bulk.getOperandUse(1), {.kind = Kind::read, .traits = Site::aggregate}, bulk.getLength());
            write.traits = Site::gives_bytes;
        }
        check(bulk.getOperandUse(0), write, bulk.getLength(), is_copy ? bulk.getOperand(1) : nullptr);
    }

    void check_call(llvm::CallBase& call) {
        const llvm::StringRef name = call.getCalledOperand()->getName();
        for (llvm::Use& argument : call.args()) {
            if (llvm::Type* type = call.getParamByValType(argument.getOperandNo())) {
                check(argument, {.kind = Kind::read, .traits = Site::aggregate}, size_of(type));
            } else if (name.starts_with("__nv_") && argument->getType()->isPointerTy() &&
                       !name.contains("nan")) {
                // sincos, modf, frexp and remquo give a result through a pointer.
                const bool gives_int = name.contains("frexp") || name.contains("remquo");
                check(argument, {.kind = Kind::write},
                      gives_int ? records_.size(sizeof(int)) : size_of(call.getArgOperand(0)->getType()));
            }
        }
        if (starts_with_any(name, {"nvvm_atomic_", "ptx_atom_"})) {
            // libcu++'s atomics are PTX, and order memory unless they are told not to.
            check_atomic(call, name.contains("exch"), name.starts_with("ptx") ? Site::releases : 0);
        } else if (starts_with_any(name, {"nvvm_membar", "ptx_membar", "ptx_fence"})) {
            pass(call, {.kind = Kind::call, .traits = Site::releases});
        } else if (name.starts_with("nvvm_barrier0")) {
            pass(call, {.kind = Kind::syncthreads});
        } else if (name == "ptx_exit") {
            pass(call, {.kind = Kind::leave});
        } else if (starts_with_any(name,
                                   {"nvvm_bar", "nvvm_shfl", "nvvm_vote", "nvvm_match", "ptx_bar", "ptx_shfl",
                                    "ptx_vote", "ptx_redux", "ptx_trap", "kernel_print", "kernel_allocate",
                                    "kernel_release", "kernel_fail_assertion", "kernel_fetch",
                                    "kernel_sample", "kernel_gather", "kernel_use_surface"})) {
            pass(call, {.kind = Kind::call});
        }
    }

    DeviceCode& code_;
    const llvm::DataLayout& layout_;
    Records records_;
    std::map<std::string, std::pair<std::string, llvm::SmallVector<llvm::StringRef>>> sources_;
};

} // namespace

void add_checks(DeviceCode& code, const std::vector<Kernel>& kernels) {
    Checks checks(code);
    checks.add_record(kernels);
    for (llvm::Function& function : code.program()) {
        if (!function.isDeclaration() && !function.getName().starts_with("entry.")) {
            // These may have been true of it before it called the checker.
            function.removeFnAttr(llvm::Attribute::Memory);
            checks.add_to(function);
        }
    }
}

} // namespace warproom::gpu::cpu
