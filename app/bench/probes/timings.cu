// What `warproom bench timings` runs, locally and forwarded. It prints a line of "name seconds" for each span
// that it times with events, and fails if any data come back wrong.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

__host__ __device__ unsigned scrambled(unsigned value, int rounds) {
    for (int round = 0; round < rounds; ++round) {
        value = (value ^ value >> 15) * 2654435761U + 1;
    }
    return value;
}

__global__ void scramble(unsigned* values, int rounds) {
    const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    values[index] = scrambled(values[index], rounds);
}

template <class Action>
void time_span(const std::string& name, const Action& action) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaEventRecord(start));
    action();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    std::printf("%s %.9g\n", name.c_str(), milliseconds / 1000.0);
}

/// In, a kernel and out, in that many parts, each on a stream of its own. With no streams, by blocking
/// copies.
void round_trip(const unsigned* in, unsigned* block, unsigned* out, size_t count, int rounds,
                const std::vector<cudaStream_t>& streams) {
    if (streams.empty()) {
        check(cudaMemcpy(block, in, count * sizeof *in, cudaMemcpyHostToDevice));
        scramble<<<count / 256, 256>>>(block, rounds);
        check(cudaMemcpy(out, block, count * sizeof *in, cudaMemcpyDeviceToHost));
    }
    for (size_t index = 0; index < streams.size(); ++index) {
        const size_t part = count / streams.size();
        const size_t first = index * part;
        check(cudaMemcpyAsync(block + first, in + first, part * sizeof *in, cudaMemcpyHostToDevice,
                              streams[index]));
        scramble<<<part / 256, 256, 0, streams[index]>>>(block + first, rounds);
        check(cudaMemcpyAsync(out + first, block + first, part * sizeof *in, cudaMemcpyDeviceToHost,
                              streams[index]));
    }
}

void copies(size_t mebibytes, int rounds, int repeats) {
    const size_t count = (mebibytes << 20) / sizeof(unsigned);
    std::vector<unsigned> pageable(2 * count);
    unsigned* pinned = nullptr;
    unsigned* block = nullptr;
    check(cudaMallocHost(&pinned, 2 * count * sizeof *pinned));
    check(cudaMalloc(&block, count * sizeof *block));
    std::vector<cudaStream_t> streams(8);
    for (cudaStream_t& stream : streams) {
        check(cudaStreamCreate(&stream));
    }
    const struct {
        const char* name;
        unsigned* host;
        std::vector<cudaStream_t> streams;
    } ways[] = {{"pageable", pageable.data(), {}},
                {"pinned", pinned, {}},
                {"one_stream", pinned, std::vector<cudaStream_t>(8, streams[0])},
                {"eight_streams", pinned, streams}};
    unsigned seed = 0;
    for (const auto& way : ways) {
        for (int repeat = 0; repeat < repeats; ++repeat) {
            for (size_t index = 0; index < count; ++index) {
                way.host[index] = scrambled(++seed, 2);
            }
            time_span(way.name + ("_" + std::to_string(mebibytes)) + "MiB",
                      [&] { round_trip(way.host, block, way.host + count, count, rounds, way.streams); });
            for (size_t index = 0; index < count; index += 1021) {
                check(way.host[count + index] == scrambled(way.host[index], rounds) ? cudaSuccess
                                                                                    : cudaErrorUnknown);
            }
        }
    }
    check(cudaFree(block));
    check(cudaFreeHost(pinned));
}

/// Kernels of about 100 us and 10 ms on an H100, with pauses in which others can take the device. In a pause
/// the program computes, or it sleeps, after which a local launch is slow and unsteady.
void kernels(int seconds) {
    using Clock = std::chrono::steady_clock;
    constexpr size_t count = size_t{1} << 20;
    unsigned* block = nullptr;
    check(cudaMalloc(&block, count * sizeof *block));
    scramble<<<count / 256, 256>>>(block, 1);
    const struct {
        const char* name;
        int rounds;
        bool sleeps;
    } spans[] = {
        {"short_kernel", 700, false}, {"short_kernel_after_sleep", 700, true}, {"long_kernel", 70'000, true}};
    for (const auto end = Clock::now() + std::chrono::seconds(seconds); Clock::now() < end;) {
        for (const auto& span : spans) {
            for (const auto until = Clock::now() + std::chrono::milliseconds(10); Clock::now() < until;) {
                if (span.sleeps) {
                    std::this_thread::sleep_until(until);
                }
            }
            time_span(span.name, [&] { scramble<<<count / 256, 256>>>(block, span.rounds); });
        }
    }
}

int main(int argc, char** argv) {
    if (argc == 5 && argv[1] == std::string("copies")) {
        copies(std::atoi(argv[2]), std::atoi(argv[3]), std::atoi(argv[4]));
    } else if (argc == 3 && argv[1] == std::string("kernels")) {
        kernels(std::atoi(argv[2]));
    } else {
        return 2;
    }
    return 0;
}
