// The run of `warproom doctor`. It prints a line of "name value" as each stage ends, so that a failure has a
// place.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

__global__ void square(unsigned* values) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    values[index] = values[index] * values[index] + index;
}

namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

void report(const char* name, double value) {
    std::printf("%s %.9g\n", name, value);
    std::fflush(stdout);
}

/// Of up to `repeats` tries; a slow network gets fewer.
template <class Action>
double median_seconds(std::size_t repeats, const Action& action) {
    std::vector<double> times;
    for (double total = 0; times.size() < repeats && total < 0.5; total += times.back()) {
        const auto start = std::chrono::steady_clock::now();
        action();
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

// Noise, which no compression can flatter.
std::vector<unsigned> noise(std::size_t count) {
    std::vector<unsigned> values(count);
    std::generate(values.begin(), values.end(), std::mt19937());
    return values;
}

void run_kernel() {
    constexpr unsigned blocks = 64;
    constexpr unsigned threads = 128;
    const std::vector<unsigned> given = noise(blocks * threads);
    std::vector<unsigned> got(given.size());
    const std::size_t bytes = given.size() * sizeof(unsigned);
    unsigned* values = nullptr;
    check(cudaMalloc(&values, bytes));
    check(cudaMemcpy(values, given.data(), bytes, cudaMemcpyHostToDevice));
    square<<<blocks, threads>>>(values);
    check(cudaGetLastError());
    check(cudaMemcpy(got.data(), values, bytes, cudaMemcpyDeviceToHost));
    unsigned wrong = 0;
    for (unsigned index = 0; index < given.size(); ++index) {
        wrong += got[index] != given[index] * given[index] + index;
    }
    report("values", given.size());
    report("wrong", wrong);
    report("round_trip_s", median_seconds(101, [&] {
               check(cudaMemcpy(got.data(), values, sizeof(unsigned), cudaMemcpyDeviceToHost));
           }));
    check(cudaFree(values));
}

void copy_much() {
    std::vector<unsigned> data = noise(2'000'000);
    const std::size_t bytes = data.size() * sizeof(unsigned);
    unsigned* room = nullptr;
    check(cudaMalloc(&room, bytes));
    report("up_bytes_per_s",
           bytes / median_seconds(3, [&] {
               check(cudaMemcpy(room, data.data(), bytes, cudaMemcpyHostToDevice));
               check(cudaMemcpy(data.data(), room, sizeof(unsigned), cudaMemcpyDeviceToHost));
           }));
    report("down_bytes_per_s", bytes / median_seconds(3, [&] {
                                   check(cudaMemcpy(data.data(), room, bytes, cudaMemcpyDeviceToHost));
                               }));
    check(cudaFree(room));
}

} // namespace

int main() {
    check(cudaDeviceSynchronize());
    report("connected", 1);
    run_kernel();
    copy_much();
}
