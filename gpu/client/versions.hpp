#pragma once

#include <cuda_runtime_api.h>

/// CUDA 13 gave some functions the parameters of what CUDA 12 calls NAME_v2 or NAME_v3. This is the name of
/// that form in the toolkit at hand; api_cuda_12.cpp has the older forms.
#if CUDART_VERSION >= 13000
#define LATEST(name, suffix_in_12) name
#else
#define LATEST(name, suffix_in_12) name##suffix_in_12
#endif
