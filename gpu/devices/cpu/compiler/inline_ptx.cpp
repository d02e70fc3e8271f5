// The toolkit's headers write half precision, cooperative groups and CUB with inline PTX in their source.
// Moves, loads and stores become IR here; every other instruction is a function of the kernel library.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include "gpu/devices/cpu/compiler/ptx_parser.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <bit>
#include <map>

namespace warproom::gpu::cpu {
namespace {

using Form = PtxOperand::Form;
using Values = std::vector<llvm::Value*>;

/// Every register is a 64-bit local variable, whose bits an instruction reads as the type that it needs.
class Translation {
public:
    Translation(DeviceCode& code, llvm::CallBase& call) : code_(code), call_(call), builder_(&call) {}

    void run() {
        const auto& assembly = *llvm::cast<llvm::InlineAsm>(call_.getCalledOperand());
        const PtxCode ptx = parse_ptx(assembly.getAsmString());
        for (const std::string& name : ptx.registers) {
            declare(name);
        }
        bind_operands(assembly);
        for (const PtxInstruction& instruction : ptx.instructions) {
            now_ = &instruction;
            if (!instruction.guard.empty()) {
                llvm::Value* holds = reinterpret(builder_, read(instruction.guard), builder_.getInt1Ty());
                builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(holds, &call_, false));
            }
            translate();
            builder_.SetInsertPoint(&call_);
        }
        if (assembly.getConstraintString().find("~{memory}") != std::string::npos) {
            builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
        }
        replace_call();
    }

private:
    static std::string operand_name(std::size_t number) { return "$" + std::to_string(number); }

    [[noreturn]] void give_up(const std::string& term = {}) const {
        throw UnsupportedPtx(term.empty() ? now_->text : now_->text + " with " + term);
    }

    void declare(const std::string& name) {
        llvm::BasicBlock& entry = call_.getFunction()->getEntryBlock();
        registers_[name] = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder_.getInt64Ty());
        write(name, builder_.getInt64(0));
    }

    void bind_operands(const llvm::InlineAsm& assembly) {
        unsigned argument = 0;
        for (const auto [number, constraint] : llvm::enumerate(assembly.ParseConstraints())) {
            if (constraint.isIndirect) {
                throw UnsupportedPtx(assembly.getAsmString());
            }
            declare(operand_name(number));
            if (constraint.Type == llvm::InlineAsm::isInput) {
                // "+r" arrives as an output, and an input whose constraint is that output's number.
                const std::string& kind = constraint.Codes.front();
                llvm::Value* value = call_.getArgOperand(argument++);
                write(operand_name(number), value);
                write(llvm::isDigit(kind.front()) ? "$" + kind : "_", value);
            }
        }
    }

    void replace_call() {
        llvm::Type* type = call_.getType();
        if (type->isStructTy()) {
            llvm::Value* all = llvm::PoisonValue::get(type);
            for (unsigned each = 0; each < type->getStructNumElements(); ++each) {
                llvm::Value* one =
                    reinterpret(builder_, read(operand_name(each)), type->getStructElementType(each));
                all = builder_.CreateInsertValue(all, one, each);
            }
            call_.replaceAllUsesWith(all);
        } else if (!type->isVoidTy()) {
            call_.replaceAllUsesWith(reinterpret(builder_, read(operand_name(0)), type));
        }
        call_.eraseFromParent();
    }

    std::uint64_t number(llvm::StringRef term) const {
        const bool is_negative = term.consume_front("-");
        std::uint64_t bits = 0;
        double real = 0;
        if (term.consume_front_insensitive("0f") || term.consume_front_insensitive("0d")) {
            if (!is_negative && !term.getAsInteger(16, bits)) {
                return bits;
            }
        } else if (term.contains('.') && llvm::to_float(term, real) && !now_->types.empty()) {
            real = is_negative ? -real : real;
            return now_->types.back() == "f64" ? std::bit_cast<std::uint64_t>(real)
                                               : std::bit_cast<std::uint32_t>(static_cast<float>(real));
        } else if (!term.rtrim("Uu").getAsInteger(0, bits)) {
            return is_negative ? -bits : bits;
        }
        give_up(term.str());
    }

    llvm::Value* read(const std::string& term) {
        if (const auto found = registers_.find(term); found != registers_.end()) {
            return builder_.CreateLoad(builder_.getInt64Ty(), found->second);
        }
        if (term.starts_with('!')) {
            return builder_.CreateXor(read(term.substr(1)), 1);
        }
        std::string special = "nvvm_read_ptx_sreg_" + (term == "WARP_SZ" ? "warpsize" : term.substr(1));
        std::ranges::replace(special, '.', '_');
        if (code_.library_function(special) != nullptr) {
            return reinterpret(builder_, code_.call(builder_, special), builder_.getInt64Ty());
        }
        return builder_.getInt64(number(term));
    }

    void write(const std::string& term, llvm::Value* value) {
        if (term == "_") {
            return;
        }
        if (!registers_.contains(term)) {
            give_up(term);
        }
        builder_.CreateStore(reinterpret(builder_, value, builder_.getInt64Ty()), registers_[term]);
    }

    /// A result that is narrower than its register keeps its sign.
    void write_result(const std::string& term, llvm::Value* value) {
        const bool is_signed = !now_->types.empty() && now_->types.front().starts_with('s') &&
                               value->getType()->isIntegerTy() && !value->getType()->isIntegerTy(1);
        write(term, is_signed ? builder_.CreateSExt(value, builder_.getInt64Ty()) : value);
    }

    llvm::Value* read(const PtxOperand& operand) {
        llvm::Value* value = read(operand.terms.front());
        if (operand.form == Form::single && operand.terms.size() == 1) {
            return value;
        }
        if (operand.form != Form::address) {
            give_up();
        }
        for (const std::string& offset : llvm::drop_begin(operand.terms)) {
            value = builder_.CreateAdd(value, read(offset));
        }
        return now_->is_shared ? code_.call(builder_, "kernel_shared_address", {value})
                               : reinterpret(builder_, value, builder_.getPtrTy());
    }

    llvm::Value* pack(const PtxOperand& operand, unsigned width) {
        auto* type = llvm::FixedVectorType::get(builder_.getIntNTy(width), operand.terms.size());
        llvm::Value* all = llvm::PoisonValue::get(type);
        for (const auto [position, term] : llvm::enumerate(operand.terms)) {
            all = builder_.CreateInsertElement(all, builder_.CreateTrunc(read(term), type->getElementType()),
                                               position);
        }
        return all;
    }

    void unpack(const PtxOperand& operand, llvm::Value* all) {
        for (const auto [position, term] : llvm::enumerate(operand.terms)) {
            write_result(term, builder_.CreateExtractElement(all, position));
        }
    }

    void translate() {
        const std::string& opcode = now_->opcode;
        if (opcode != "mov" && opcode != "ld" && opcode != "st") {
            call_library();
            return;
        }
        if (now_->operands.size() != 2 || now_->types.size() != 1 || !now_->variants.empty()) {
            give_up();
        }
        const PtxOperand& to = now_->operands[0];
        const PtxOperand& from = now_->operands[1];
        const unsigned width = ptx_type_width(now_->types.front());
        const auto vector_for = [&](unsigned element_width) {
            return llvm::FixedVectorType::get(builder_.getIntNTy(element_width), to.terms.size());
        };
        if (opcode == "mov" && width % to.terms.size() == 0 && width % from.terms.size() == 0) {
            llvm::Value* value = pack(from, width / from.terms.size());
            unpack(to, builder_.CreateBitCast(value, vector_for(width / to.terms.size())));
        } else if (opcode == "ld" && from.form == Form::address) {
            if (now_->is_ordered) {
                code_.call(builder_, "kernel_poll");
            }
            unpack(to, builder_.CreateLoad(vector_for(width), read(from), /*isVolatile=*/true));
            order(llvm::AtomicOrdering::Acquire);
        } else if (opcode == "st" && to.form == Form::address) {
            order(llvm::AtomicOrdering::Release);
            builder_.CreateStore(pack(from, width), read(to), /*isVolatile=*/true);
        } else {
            give_up();
        }
    }

    void order(llvm::AtomicOrdering ordering) {
        if (now_->is_ordered) {
            builder_.CreateFence(ordering);
        }
    }

    /// Null if the library has no such function for these arguments.
    llvm::Value* try_call(const std::vector<std::string>& types, Values arguments) {
        std::vector<std::string> words = {"ptx", now_->opcode == "red" ? "atom" : now_->opcode};
        llvm::append_range(words, now_->variants);
        llvm::append_range(words, types);
        std::string name = llvm::join(words, "_");
        if (now_->modifiers != 0 || code_.library_function(name) == nullptr) {
            name += "_modified";
            arguments.push_back(builder_.getInt32(now_->modifiers));
        }
        const llvm::Function* function = code_.library_function(name);
        return function != nullptr && function->arg_size() == arguments.size()
                   ? code_.call(builder_, name, arguments)
                   : nullptr;
    }

    /// An instruction on f16x2 is the one on f16, for each half.
    llvm::Value* try_call_on_halves(const Values& arguments) {
        if (now_->types.empty() || now_->types.back() != "f16x2" || now_->opcode == "setp") {
            return nullptr;
        }
        std::vector<std::string> types = now_->types;
        for (std::string& type : types) {
            type = type == "f16x2" ? "f16" : "u16";
        }
        Values high_halves;
        llvm::transform(arguments, std::back_inserter(high_halves),
                        [&](auto* each) { return builder_.CreateLShr(each, 16); });
        llvm::Value* low = try_call(types, arguments);
        if (low == nullptr) {
            return nullptr;
        }
        llvm::Value* high = reinterpret(builder_, try_call(types, high_halves), builder_.getInt32Ty());
        return builder_.CreateOr(reinterpret(builder_, low, high->getType()), builder_.CreateShl(high, 16));
    }

    void call_library() {
        // Barriers, fences and the like have no type, and no result either.
        const bool has_result = !now_->types.empty() && now_->opcode != "red" && now_->opcode != "nanosleep";
        if (has_result && now_->operands.empty()) {
            give_up();
        }
        Values arguments;
        for (const PtxOperand& operand : llvm::drop_begin(now_->operands, has_result ? 1 : 0)) {
            arguments.push_back(read(operand));
        }
        llvm::Value* result = try_call(now_->types, arguments);
        result = result != nullptr ? result : try_call_on_halves(arguments);
        if (result == nullptr) {
            give_up();
        }
        if (!has_result) {
            return;
        }
        const PtxOperand& to = now_->operands.front();
        if (to.form == Form::pair && now_->opcode == "shfl") {
            write(to.terms.back(), builder_.CreateLShr(result, 32));
        } else if (to.form != Form::single) {
            give_up();
        }
        write_result(to.terms.front(), result);
    }

    DeviceCode& code_;
    llvm::CallBase& call_;
    llvm::IRBuilder<> builder_;
    std::map<std::string, llvm::Value*> registers_;
    const PtxInstruction* now_ = nullptr;
};

} // namespace

void lower_inline_ptx(DeviceCode& code, llvm::CallBase& call) {
    try {
        Translation(code, call).run();
    } catch (const UnsupportedPtx& error) {
        code.refuse(call,
                    "the CPU device does not support the inline PTX '" + std::string(error.what()) + "'");
    }
}

} // namespace warproom::gpu::cpu
