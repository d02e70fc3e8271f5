#pragma once

#include "gpu/devices/cpu/compiler/ptx_modifiers.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace warproom::gpu::cpu {

/// Its message quotes the PTX at fault.
struct UnsupportedPtx : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The terms are registers ("$0", "r"), special registers ("%laneid") and numbers.
struct PtxOperand {
    enum class Form {
        single,
        vector,  ///< {a, b}
        pair,    ///< value|predicate
        address, ///< [base+offset]
    };

    Form form = Form::single;
    std::vector<std::string> terms;
};

/// "@!p atom.relaxed.add.u32 d, [a], b". Modifiers that mean nothing on a CPU are dropped.
struct PtxInstruction {
    std::string text;
    std::string guard; ///< "!p"; empty if it always runs
    std::string opcode;
    std::vector<std::string> variants; ///< "add"
    std::vector<std::string> types;
    Modifiers modifiers = 0;
    bool is_ordered = false; ///< other threads may be watching the memory
    bool is_shared = false;  ///< its address is a 32-bit one within shared memory
    std::vector<PtxOperand> operands;
};

struct PtxCode {
    std::vector<std::string> registers;
    std::vector<PtxInstruction> instructions;
};

/// Reads straight-line code, as LLVM holds it for an `asm` statement. Throws UnsupportedPtx.
PtxCode parse_ptx(const std::string& text);

/// 16 for "f16", 32 for "f16x2", 1 for "pred"; 0 for what is not a type.
unsigned ptx_type_width(const std::string& type);

} // namespace warproom::gpu::cpu
