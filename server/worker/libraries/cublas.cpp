// cuBLAS on a GPU. Each call brings its handle's state, so one real handle serves all of a run's.

#include "server/worker/libraries/served_library.hpp"

#include <cublas_v2.h>
#include <cuda.h>

namespace warproom::gpu::libraries {
namespace {

/// A handle's own workspace, on an H100.
constexpr std::uint64_t handle_bytes = std::uint64_t{66} << 20;

class Cublas final : public ServedLibrary {
public:
    explicit Cublas(const Site& site) : site_(site), library_(cublas) {}

    int serve(const std::shared_ptr<Invocation>& call, StreamId stream) override {
        if (const int status = provide_handle(); status != 0 || call->routine.manner == Manner::creates) {
            return status;
        }
        void* function = library_.find(call->routine.name);
        call->words[0] = to_word(handle_);
        return site_.queue_on_gpu(*call, stream, [&](cudaStream_t native) {
            const int status = adopt(call->modes, native);
            return status != 0 ? status : call->call(function);
        });
    }

    void wipe() override {
        if (handle_ != nullptr) {
            WARPROOM_FUNCTION(library_, cublasDestroy_v2)(std::exchange(handle_, nullptr));
        }
    }

    void warm_up(const std::stop_token& stop) override {
        if (stop.stop_requested() || WARPROOM_FUNCTION(library_, cublasCreate_v2)(&handle_) != 0) {
            return;
        }
        SharedLibrary driver(cublas, "libcuda.so.1", "install NVIDIA's driver");
        CUdeviceptr memory = 0;
        if (WARPROOM_FUNCTION(driver, cuMemAlloc_v2)(&memory, 3 * warm_bytes) == CUDA_SUCCESS) {
            load_kernels(memory, stop);
            WARPROOM_FUNCTION(driver, cuMemFree_v2)(memory);
        }
        wipe();
    }

private:
    static constexpr int warm_order = 256;
    static constexpr std::size_t warm_bytes = sizeof(float) * warm_order * warm_order;

    void load_kernels(CUdeviceptr memory, const std::stop_token& stop) {
        constexpr int n = warm_order;
        auto* const a = reinterpret_cast<float*>(memory);
        auto* const b = a + n * n;
        auto* const c = b + n * n;
        const float one = 1;
        if (!stop.stop_requested()) {
            WARPROOM_FUNCTION(library_, cublasSgemm_v2)
            (handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &one, c, n);
        }
        if (!stop.stop_requested()) {
            WARPROOM_FUNCTION(library_, cublasSaxpy_v2)(handle_, n, &one, a, 1, b, 1);
        }
    }

    int provide_handle() {
        if (handle_ != nullptr) {
            return 0;
        }
        site_.charge(cublas, handle_bytes);
        const int status = WARPROOM_FUNCTION(library_, cublasCreate_v2)(&handle_);
        if (status != 0) {
            handle_ = nullptr;
            site_.give_back(handle_bytes);
        }
        return status;
    }

    int adopt(const Modes& modes, cudaStream_t stream) {
        // Setting the stream also returns the handle to its own workspace.
        int status = set_stream_(handle_, stream);
        const auto also = [&](int next) { status = status != 0 ? status : next; };
        also(set_pointer_mode_(handle_,
                               modes.on_host ? CUBLAS_POINTER_MODE_HOST : CUBLAS_POINTER_MODE_DEVICE));
        also(set_math_mode_(handle_, from_word<cublasMath_t>(modes.math)));
        also(set_atomics_mode_(handle_,
                               modes.atomics != 0 ? CUBLAS_ATOMICS_ALLOWED : CUBLAS_ATOMICS_NOT_ALLOWED));
        if (modes.workspace) {
            also(set_workspace_(handle_, from_word<void*>(modes.workspace->address), modes.workspace->size));
        }
        return status;
    }

    const Site& site_;
    SharedLibrary library_;
    decltype(&cublasSetStream_v2) set_stream_ = WARPROOM_FUNCTION(library_, cublasSetStream_v2);
    decltype(&cublasSetPointerMode_v2) set_pointer_mode_ =
        WARPROOM_FUNCTION(library_, cublasSetPointerMode_v2);
    decltype(&cublasSetMathMode) set_math_mode_ = WARPROOM_FUNCTION(library_, cublasSetMathMode);
    decltype(&cublasSetAtomicsMode) set_atomics_mode_ = WARPROOM_FUNCTION(library_, cublasSetAtomicsMode);
    decltype(&cublasSetWorkspace_v2) set_workspace_ = WARPROOM_FUNCTION(library_, cublasSetWorkspace_v2);
    cublasHandle_t handle_ = nullptr;
};

} // namespace

std::unique_ptr<ServedLibrary> serve_cublas(const Site& site) {
    return std::make_unique<Cublas>(site);
}

} // namespace warproom::gpu::libraries
