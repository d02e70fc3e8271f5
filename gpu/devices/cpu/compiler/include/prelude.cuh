// Included before every CUDA source: clang's view of the toolkit, and what that view lacks beside nvcc's.
#pragma once
#pragma clang system_header

#define WARPROOM_CPU_DEVICE 1

// clang 19 compiles these as signed comparisons. On a CPU every scope is the same anyway.
#define __nvvm_atom_cta_max_gen_ui __nvvm_atom_max_gen_ui
#define __nvvm_atom_cta_min_gen_ui __nvvm_atom_min_gen_ui
#define __nvvm_atom_sys_max_gen_ui __nvvm_atom_max_gen_ui
#define __nvvm_atom_sys_min_gen_ui __nvvm_atom_min_gen_ui
#define __nvvm_atom_cta_max_gen_ull __nvvm_atom_max_gen_ull
#define __nvvm_atom_cta_min_gen_ull __nvvm_atom_min_gen_ull
#define __nvvm_atom_sys_max_gen_ull __nvvm_atom_max_gen_ull
#define __nvvm_atom_sys_min_gen_ull __nvvm_atom_min_gen_ull

#include <__clang_cuda_runtime_wrapper.h>

// clang would ignore it, and host and device would each have a variable of their own.
#undef __managed__
#define __managed__ _Pragma("GCC error \"the CPU device does not support __managed__ variables\"")
