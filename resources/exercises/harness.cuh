#pragma once

// For a CUDA exercise's main(): adds to harness.hpp arrays that watch the device's memory, and timed runs.

#include "harness.hpp"

namespace harness {

/// Ends the program if a CUDA call has failed. `what` completes "... failed".
inline void require(cudaError_t status, const char* what) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s failed: %s (%s).\n", what, cudaGetErrorString(status),
                     cudaGetErrorName(status));
        std::exit(1);
    }
}

/// An array in device memory, between two margins. What a kernel reads from an input's margin is huge, and
/// what it writes to a margin ends the program. Under `warproom run --check` there are none, and results are
/// not filled in beforehand, since either would hide a mistake from the check.
template <class T>
class DeviceArray {
public:
    /// For results.
    DeviceArray(const char* name, std::size_t count, std::size_t columns = 0)
        : DeviceArray(name, count, columns, unwritten_byte) {}

    /// For an input. A small one is shown on stderr, to work the answer out from.
    DeviceArray(const char* name, const std::vector<T>& values, std::size_t columns = 0)
        : DeviceArray(name, values.size(), columns, 0x7F) {
        require(cudaMemcpy(get(), values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice), "A copy in");
        if constexpr (std::is_arithmetic_v<T>) {
            if (count_ <= 24) {
                print_all(stderr, name, values, columns);
            }
        }
    }

    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;
    ~DeviceArray() { cudaFree(memory_); }

    T* get() const { return memory_ + margin_; }

    std::vector<T> download() const {
        check_margins();
        return copy_of(get(), count_);
    }

    void print() const { harness::print(name_, download(), columns_); }

    void check_margins() const {
        for (const std::size_t start : {margin_ + count_, std::size_t{0}}) {
            const std::vector<T> margin = copy_of(memory_ + start, margin_);
            for (std::size_t index = 0; index < margin_; ++index) {
                if (!is_filled_with(margin[index], filling_)) {
                    std::fprintf(stderr, "Something wrote to %s[%lld], but %s has %zu elements.\n", name_,
                                 static_cast<long long>(start + index - margin_), name_, count_);
                    std::exit(1);
                }
            }
        }
    }

private:
    DeviceArray(const char* name, std::size_t count, std::size_t columns, int filling)
        : name_(name), count_(count), columns_(columns), filling_(filling),
          margin_(std::getenv("WARPROOM_CHECK_FOLDER") != nullptr ? 0 : 16384) {
        const std::size_t bytes = (count + 2 * margin_) * sizeof(T);
        require(cudaMalloc(&memory_, bytes), "Allocating device memory");
        if (margin_ != 0) {
            require(cudaMemset(memory_, filling, bytes), "Filling device memory");
        }
    }

    static std::vector<T> copy_of(const T* first, std::size_t count) {
        std::vector<T> values(count);
        if (count != 0) {
            require(cudaMemcpy(values.data(), first, count * sizeof(T), cudaMemcpyDeviceToHost),
                    "A copy out");
        }
        return values;
    }

    const char* name_;
    std::size_t count_;
    std::size_t columns_;
    int filling_;
    std::size_t margin_;
    T* memory_ = nullptr;
};

/// Calls the student's `work`, and waits for its kernels. On a GPU it then calls it `repeats` - 1 times more,
/// so that kernels outweigh copies in a timed test, and tells the student on stderr how long each took.
template <class Work>
void run(const Work& work, long long repeats = 1) {
    const auto wait = [] {
        require(cudaGetLastError(), "A launch, or another CUDA call of yours,");
        require(cudaDeviceSynchronize(), "A kernel");
    };
    work();
    wait();
    if (repeats == 1) {
        return;
    }
#ifdef WARPROOM_CPU_DEVICE
    std::fputs("The CPU device's timings say nothing about a GPU's, so it ran once.\n", stderr);
#else
    cudaEvent_t events[2];
    for (cudaEvent_t& event : events) {
        require(cudaEventCreate(&event), "Making an event");
    }
    cudaEventRecord(events[0]);
    for (long long repeat = 1; repeat < repeats; ++repeat) {
        work();
    }
    cudaEventRecord(events[1]);
    wait();
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, events[0], events[1]), "Reading the time");
    std::fprintf(stderr, "%.4f ms a call\n", milliseconds / static_cast<float>(repeats - 1));
#endif
}

} // namespace harness
