// Runs your code on one input and prints the results. Changes to this file do not count.

#include "pipeline.cu"

#include <warproom/harness.cuh>

int scramble_rounds = 0;
std::vector<cudaStream_t> streams_used;

__global__ void scramble_each(unsigned* numbers, int count, int rounds) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        unsigned number = numbers[i];
        for (int round = 0; round < rounds; ++round) {
            number = ((number ^ number >> 7) * 25173 + 13849) & 0xFFFF;
        }
        numbers[i] = number;
    }
}

void scramble(unsigned* numbers, int count, cudaStream_t stream) {
    bool is_new = stream != nullptr;
    for (const cudaStream_t used : streams_used) {
        is_new = is_new && used != stream;
    }
    if (is_new) {
        streams_used.push_back(stream);
    }
    // Two blocks leave most of a GPU free for other streams.
    scramble_each<<<2, 256, 0, stream>>>(numbers, count, scramble_rounds);
}

int main(int argc, char** argv) {
    const harness::Arguments given(
        argc, argv, {{"n", 16}, {"chunks", 2, 1, 16}, {"rounds", 8}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    const std::size_t bytes = n * sizeof(unsigned);
    scramble_rounds = given["rounds"];
    unsigned* in = nullptr;
    unsigned* out = nullptr;
    harness::require(cudaMallocHost(&in, bytes), "Allocating pinned memory");
    harness::require(cudaMallocHost(&out, bytes), "Allocating pinned memory");
    std::memcpy(in, harness::Numbers(given["seed"]).many<unsigned>(n, 0, 65535).data(), bytes);
    std::memset(out, harness::unwritten_byte, bytes);
    const harness::DeviceArray<unsigned> buffer("buffer", n);

    std::vector<unsigned> results;
    const auto work = [&] {
        streams_used.clear();
        pipeline(in, out, buffer.get(), n, given["chunks"]);
        if (results.empty()) {
            results.assign(out, out + n); // before anything else waits for the device
        }
    };
    harness::run(work, given["repeats"]);
    buffer.check_margins();
    harness::print("out", results);
    std::printf("streams used: %zu\n", streams_used.size());
    cudaFreeHost(in);
    cudaFreeHost(out);
}
