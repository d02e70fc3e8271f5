// What `warproom bench` runs, locally and forwarded. Each mode prints lines of "name value".

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

__global__ void empty() {}

__global__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

__global__ void twice(int* values) {
    values[threadIdx.x] *= 2;
}

template <class Action>
double seconds_of(const Action& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median, after one call that is not counted.
template <class Measure>
void report(const char* name, int repeats, const Measure& measure) {
    measure();
    std::vector<double> values(repeats);
    std::generate(values.begin(), values.end(), measure);
    std::sort(values.begin(), values.end());
    std::printf("%s %.9g\n", name, values[repeats / 2]);
}

void launches() {
    report("launches", 5, [] {
        return seconds_of([] {
            for (int i = 0; i < 20'000; ++i) {
                empty<<<1, 1>>>();
            }
            check(cudaDeviceSynchronize());
        });
    });
    report("launch_and_synchronize", 5, [] {
        constexpr int count = 2000;
        return seconds_of([] {
                   for (int i = 0; i < count; ++i) {
                       empty<<<1, 1>>>();
                       check(cudaDeviceSynchronize());
                   }
               }) /
               count;
    });
}

void copies() {
    constexpr size_t size = size_t{256} << 20;
    std::vector<std::uint64_t> sent(size / sizeof(std::uint64_t));
    std::vector<std::uint64_t> received(sent.size());
    std::generate(sent.begin(), sent.end(), std::mt19937_64());
    void* block = nullptr;
    check(cudaMalloc(&block, size));
    report("copy_in", 3, [&] {
        return size / seconds_of([&] {
                   check(cudaMemcpy(block, sent.data(), size, cudaMemcpyHostToDevice));
                   check(cudaDeviceSynchronize());
               });
    });
    report("copy_out", 3, [&] {
        return size /
               seconds_of([&] { check(cudaMemcpy(received.data(), block, size, cudaMemcpyDeviceToHost)); });
    });
    check(sent == received ? cudaSuccess : cudaErrorUnknown);
}

template <class Action>
double event_seconds_of(const Action& action) {
    static cudaEvent_t start = nullptr;
    static cudaEvent_t stop = nullptr;
    if (start == nullptr) {
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&stop));
    }
    check(cudaEventRecord(start));
    action();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1000.0;
}

void events() {
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
    const long long millisecond = kilohertz;
    report("kernel_100us", 201, [&] { return event_seconds_of([&] { spin<<<1, 1>>>(millisecond / 10); }); });
    report("kernel_100us_synchronized", 201, [&] {
        return event_seconds_of([&] {
            spin<<<1, 1>>>(millisecond / 10);
            check(cudaDeviceSynchronize());
        });
    });
    report("kernel_10ms", 11, [&] { return event_seconds_of([&] { spin<<<1, 1>>>(10 * millisecond); }); });

    // A transposition on the host, as courses time one to compare with the GPU's.
    constexpr size_t side = 2048;
    std::vector<double> from(side * side, 1.0);
    std::vector<double> to(from.size());
    const auto transpose = [&] {
        for (size_t i = 0; i < from.size(); ++i) {
            to[i] = from[i % side * side + i / side];
        }
    };
    report("host_code", 7, [&] { return event_seconds_of(transpose); });
    // Its speed varies from process to process with where the pages lie, and this ratio does not.
    report("host_code_over_clock", 7, [&] {
        double by_clock = 0;
        const double by_events = event_seconds_of([&] { by_clock = seconds_of(transpose); });
        return by_events / by_clock;
    });
}

void one_of_each() {
    int values[256] = {1};
    int* block = nullptr;
    check(cudaMalloc(&block, sizeof values));
    check(cudaMemcpy(block, values, sizeof values, cudaMemcpyHostToDevice));
    twice<<<1, 256>>>(block);
    check(cudaMemcpy(values, block, sizeof values, cudaMemcpyDeviceToHost));
    check(cudaFree(block));
    check(values[0] == 2 ? cudaSuccess : cudaErrorUnknown);
}

/// Half in and half out, of data that does not compress.
void copy_bytes(size_t bytes) {
    std::vector<std::uint64_t> values(bytes / 2 / sizeof(std::uint64_t));
    std::uint64_t state = 1;
    for (std::uint64_t& value : values) {
        state = state * 6364136223846793005 + 1442695040888963407;
        value = state ^ state >> 32;
    }
    const size_t size = values.size() * sizeof state;
    void* block = nullptr;
    check(cudaMalloc(&block, size));
    check(cudaMemcpy(block, values.data(), size, cudaMemcpyHostToDevice));
    check(cudaMemcpy(values.data(), block, size, cudaMemcpyDeviceToHost));
}

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "launches") {
        launches();
    } else if (mode == "copies") {
        copies();
    } else if (mode == "copy" && argc == 3) {
        copy_bytes(std::stoull(argv[2]));
    } else if (mode == "events") {
        events();
    } else if (mode == "one-of-each") {
        one_of_each();
    } else if (mode == "start-up") {
        check(cudaFree(nullptr));
    } else if (mode == "stay-awake") {
        check(cudaFree(nullptr));
        std::puts("awake");
        std::fflush(stdout);
        std::getchar();
    } else if (mode != "no-cuda") {
        return 2;
    }
    return 0;
}
