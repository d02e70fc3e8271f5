// Replaces what only a GPU has by calls to the kernel library, and makes arithmetic end as it does on a GPU.

#include "gpu/devices/cpu/compiler/device_code.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>

#include <map>
#include <set>

namespace warproom::gpu::cpu {
namespace {

void replace(llvm::Instruction& instruction, llvm::Value* value) {
    if (!instruction.getType()->isVoidTy()) {
        instruction.replaceAllUsesWith(value);
    }
    instruction.eraseFromParent();
}

/// A GPU traps neither on a zero divisor, which gives all ones, nor on the least integer divided by -1.
void lower_division(llvm::BinaryOperator& division) {
    llvm::Value* divisor = division.getOperand(1);
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(divisor);
    if (known != nullptr && !known->isZero() && !known->isMinusOne()) {
        return;
    }
    llvm::IRBuilder<> builder(&division);
    const auto opcode = division.getOpcode();
    llvm::Value* dividend = division.getOperand(0);
    llvm::Value* ones = llvm::Constant::getAllOnesValue(division.getType());
    divisor = builder.CreateFreeze(divisor);
    llvm::Value* by_zero = builder.CreateIsNull(divisor);
    llvm::Value* traps = by_zero;
    if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem) {
        llvm::Value* by_minus_one = builder.CreateICmpEQ(divisor, ones);
        dividend = builder.CreateSelect(by_minus_one, builder.CreateNeg(dividend), dividend);
        traps = builder.CreateOr(by_zero, by_minus_one);
    }
    divisor = builder.CreateSelect(traps, llvm::ConstantInt::get(division.getType(), 1), divisor);
    replace(division, builder.CreateSelect(by_zero, ones, builder.CreateBinOp(opcode, dividend, divisor)));
}

/// A GPU shifts every bit out when the distance is the width or more; a CPU wraps the distance.
void lower_shift(llvm::BinaryOperator& shift) {
    const unsigned width = shift.getType()->getScalarSizeInBits();
    llvm::Value* distance = shift.getOperand(1);
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(distance);
        known != nullptr && known->getValue().ult(width)) {
        return;
    }
    llvm::IRBuilder<> builder(&shift);
    llvm::Value* value = shift.getOperand(0);
    llvm::Value* beyond = shift.getOpcode() == llvm::Instruction::AShr
                              ? builder.CreateAShr(value, width - 1)
                              : llvm::Constant::getNullValue(shift.getType());
    llvm::Value* within = builder.CreateICmpULT(distance, llvm::ConstantInt::get(shift.getType(), width));
    replace(shift,
            builder.CreateSelect(within, builder.CreateBinOp(shift.getOpcode(), value, distance), beyond));
}

/// A GPU converts to the nearest integer of at least 32 bits that there is, and a narrower type takes its low
/// bits.
void lower_float_to_integer(llvm::Instruction& cast) {
    llvm::IRBuilder<> builder(&cast);
    llvm::Type* wide =
        cast.getType()->getWithNewBitWidth(std::max(32U, cast.getType()->getScalarSizeInBits()));
    const auto saturating = cast.getOpcode() == llvm::Instruction::FPToSI ? llvm::Intrinsic::fptosi_sat
                                                                          : llvm::Intrinsic::fptoui_sat;
    replace(cast, builder.CreateTrunc(builder.CreateIntrinsic(wide, saturating, {cast.getOperand(0)}),
                                      cast.getType()));
}

/// A thread that reads memory in these ways may be waiting for another, which must then get its turn.
void lower_memory_access(DeviceCode& code, llvm::Instruction& access) {
    llvm::IRBuilder<> builder(&access);
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (access.isAtomic() && !access.use_empty()) {
        code.call(builder, "kernel_poll");
    } else if (address != nullptr && access.isVolatile() &&
               !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address))) {
        code.call(builder, "kernel_volatile_access", {builder.getInt32(0), address});
    }
}

/// "llvm.nvvm.atomic.add.gen.i.cta.i32.p0" is the library's nvvm_atomic_add_gen_i_i32.
std::string library_name(llvm::StringRef intrinsic) {
    llvm::SmallVector<llvm::StringRef> parts;
    intrinsic.split(parts, '.');
    llvm::erase_if(
        parts, [](auto part) { return part == "llvm" || part == "cta" || part == "sys" || part == "p0"; });
    return llvm::join(parts, "_");
}

void lower_intrinsic(DeviceCode& code, llvm::CallBase& call, llvm::StringRef intrinsic) {
    llvm::IRBuilder<> builder(&call);
    const std::string name = library_name(intrinsic);
    if (name.starts_with("nvvm_ldg_global") || name.starts_with("nvvm_ldu_global")) {
        const llvm::Align alignment(llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->getZExtValue());
        replace(call, builder.CreateAlignedLoad(call.getType(), call.getArgOperand(0), alignment));
    } else if (name == "nvvm_activemask") {
        replace(call, code.call(builder, "kernel_active_lanes", {builder.getInt32(0)}));
    } else if (code.library_function(name) == nullptr) {
        code.refuse(call, "the CPU device does not support the intrinsic " + intrinsic.str());
    } else {
        llvm::Value* result =
            code.call(builder, name, std::vector<llvm::Value*>(call.arg_begin(), call.arg_end()));
        replace(call, call.getType()->isVoidTy() ? nullptr : reinterpret(builder, result, call.getType()));
    }
}

void lower_call(DeviceCode& code, llvm::CallBase& call) {
    call.removeFnAttr(llvm::Attribute::Convergent);
    const llvm::Function* callee = call.getCalledFunction();
    if (call.isInlineAsm()) {
        lower_inline_ptx(code, call);
    } else if (callee == nullptr || !callee->isDeclaration()) {
        return;
    } else if (callee->getName().starts_with("llvm.nvvm.")) {
        lower_intrinsic(code, call, callee->getName());
    } else if (callee->getIntrinsicID() == llvm::Intrinsic::trap) {
        llvm::IRBuilder<> builder(&call);
        replace(call, code.call(builder, "ptx_trap"));
    } else if (!callee->isIntrinsic() && code.library_function(callee->getName()) == nullptr) {
        llvm::StringRef name = callee->getName();
        const bool is_lacked = name.consume_front("__warproom_lacks_");
        code.refuse(call, is_lacked || name.starts_with("cuda") || name.starts_with("__")
                              ? "the CPU device does not support " + llvm::demangle(name) + " in device code"
                              : "the device function " + llvm::demangle(name) +
                                    " is not defined. If another file defines it, compile with -rdc=true");
    }
}

/// Programs fill local arrays through float4 and its like, which a GPU's registers never mind.
void align_for_vectors(llvm::AllocaInst& local) {
    if (local.getAllocatedType()->isAggregateType()) {
        local.setAlignment(std::max(local.getAlign(), llvm::Align(16)));
    }
}

void lower(DeviceCode& code, llvm::Instruction& instruction) {
    if (instruction.isIntDivRem()) {
        lower_division(llvm::cast<llvm::BinaryOperator>(instruction));
    } else if (instruction.isShift()) {
        lower_shift(llvm::cast<llvm::BinaryOperator>(instruction));
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
        lower_float_to_integer(instruction);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        lower_call(code, *call);
    } else if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        align_for_vectors(*local);
    } else {
        lower_memory_access(code, instruction);
    }
}

bool has_large_frame(const llvm::Function& function) {
    std::uint64_t bytes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
            const auto size = local->getAllocationSize(function.getDataLayout());
            bytes += size ? size->getFixedValue() : UINT32_MAX;
        }
    }
    return bytes > 4096;
}

/// Other functions cannot use up the reserve below a stack's limit, and are spared the check.
void check_stack_where_it_may_overflow(DeviceCode& code) {
    std::set<const llvm::Function*> recursive;
    const llvm::CallGraph graph(code.program());
    for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
        for (const llvm::CallGraphNode* node : *group) {
            recursive.insert(group.hasCycle() ? node->getFunction() : nullptr);
        }
    }
    for (llvm::Function& function : code.program()) {
        const bool is_entry = function.getName().starts_with("entry.");
        if (!function.isDeclaration() && !is_entry &&
            (recursive.contains(&function) || function.hasAddressTaken() || has_large_frame(function))) {
            llvm::IRBuilder<> builder(&function.getEntryBlock(),
                                      function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
            code.call(builder, "kernel_check_stack", {builder.CreateStackSave()});
        }
    }
}

/// These have the C library's names, and must not reach the C library.
void rename_c_functions(llvm::Module& program) {
    const std::map<const char*, const char*> names = {{"vprintf", "kernel_print"},
                                                      {"malloc", "kernel_allocate"},
                                                      {"free", "kernel_release"},
                                                      {"__assertfail", "kernel_fail_assertion"},
                                                      {"__cxa_pure_virtual", "ptx_trap"}};
    for (const auto& [name, replacement] : names) {
        if (llvm::Function* function = program.getFunction(name)) {
            function->setName(replacement);
        }
    }
}

} // namespace

llvm::Value* reinterpret(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type) {
    if (value->getType() == type) {
        return value;
    }
    if (value->getType()->isPointerTy() && type->isPointerTy()) {
        return builder.CreateAddrSpaceCast(value, type);
    }
    const auto integer_like = [&](llvm::Type* other) {
        return builder.getIntNTy(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(other));
    };
    if (auto* pair = llvm::dyn_cast<llvm::StructType>(type)) {
        // A value and a predicate, which the library returns as the halves of 64 bits.
        llvm::Value* low = reinterpret(builder, value, pair->getElementType(0));
        llvm::Value* high = reinterpret(builder, builder.CreateLShr(value, 32), pair->getElementType(1));
        return builder.CreateInsertValue(builder.CreateInsertValue(llvm::PoisonValue::get(pair), low, 0),
                                         high, 1);
    }
    llvm::Value* bits = builder.CreateBitOrPointerCast(value, integer_like(value->getType()));
    return builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, integer_like(type)), type);
}

void lower_instructions(DeviceCode& code) {
    rename_c_functions(code.program());
    std::vector<llvm::Instruction*> instructions;
    for (llvm::Function& function : code.program()) {
        function.removeFnAttr(llvm::Attribute::Convergent);
        llvm::append_range(instructions, llvm::make_pointer_range(llvm::instructions(function)));
    }
    for (llvm::Instruction* instruction : instructions) {
        lower(code, *instruction);
    }
    check_stack_where_it_may_overflow(code);
}

} // namespace warproom::gpu::cpu
