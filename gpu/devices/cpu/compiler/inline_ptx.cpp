#include "gpu/devices/cpu/compiler/device_code.hpp"

#include <llvm/IR/InlineAsm.h>

namespace warproom::gpu::cpu {

void lower_inline_ptx(DeviceCode& code, llvm::CallBase& call) {
    const std::string& text = llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString();
    code.refuse(call, "the CPU device does not support the inline PTX '" + text + "'");
}

} // namespace warproom::gpu::cpu
