// The language: kernel signatures, device variables, C++ in kernels, printf, malloc and the clock.

#include "check.cuh"

#include <cassert>
#include <climits>
#include <cstdint>

struct Empty {};
struct Mixed {
    char letter;
    double real;
    short few[3];
};
struct alignas(64) Wide {
    int value;
};
struct Large {
    int values[900];
};
enum class Colour : unsigned char { red, green };

__device__ int calls;

__global__ void take_nothing() {
    ++calls;
}

__global__ void take_everything(char letter, Mixed mixed, bool yes, Empty, Wide wide, short negative,
                                float4 four, Colour colour, double real, unsigned __int128 huge,
                                Large large) {
    EXPECT(letter == 'w' && yes && negative == -3 && colour == Colour::green && real == 0.1);
    EXPECT(mixed.letter == 'm' && mixed.real == 2.5 && mixed.few[2] == 3);
    EXPECT(wide.value == 64 && four.w == 4 && huge >> 100 == 5 && huge % 1000 == 880);
    // Each thread has its own copy.
    EXPECT(large.values[899] == 899);
    large.values[899 - threadIdx.x % 2] = -1;
    EXPECT(large.values[hidden(898)] + large.values[899] == (threadIdx.x % 2 == 0 ? 897 : 898));
    atomicAdd(&calls, 1);
}

static __global__ void file_local() {
    calls += 10;
}

namespace {
__global__ void __launch_bounds__(64) nameless() {
    atomicAdd(&calls, 100);
}
} // namespace

extern "C" __global__ void with_c_name() {
    calls += 1000;
}

template <class Function, class... Values>
__global__ void apply(Function function, Values... values) {
    calls += function(values...);
}

struct Scale {
    int factor;
    __device__ int operator()(int a, long b) const { return factor * (a + b); }
};

void check_signatures() {
    Large large;
    for (int at = 0; at < 900; ++at) {
        large.values[at] = at;
    }
    take_nothing<<<1, 1>>>();
    take_everything<<<1, 4>>>('w', {'m', 2.5, {1, 2, 3}}, true, {}, {64}, -3, {1, 2, 3, 4}, Colour::green,
                              0.1, static_cast<unsigned __int128>(5) << 100, large);
    file_local<<<1, 1>>>();
    nameless<<<1, 2>>>();
    with_c_name<<<1, 1>>>();
    apply<<<1, 1>>>(Scale{10000}, 1, 2L);
    nameless<<<1, 65>>>();
    CHECK(cudaGetLastError() != cudaSuccess);
    int total = 0;
    cudaMemcpyFromSymbol(&total, calls, sizeof total);
    CHECK(total == 31215);
    finish("signatures");
}

__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ Mixed settings;
static __device__ int counter = 41;
__device__ int* counter_address = &counter;
__device__ const char greeting[] = "hello";
namespace space {
__device__ double table[1000];
}

__global__ void use_variables() {
    EXPECT(weights[hidden(1)] == 2 && weights[3] == 9 && settings.real == 7 && greeting[hidden(4)] == 'o');
    ++*counter_address;
    space::table[999] = counter;
}

void check_variables() {
    const float nine = 9;
    const Mixed mixed{'x', 7, {}};
    cudaMemcpyToSymbol(weights, &nine, sizeof nine, 3 * sizeof(float));
    cudaMemcpyToSymbol(settings, &mixed, sizeof mixed);
    use_variables<<<1, 1>>>();
    int count = 0;
    double table[1000];
    cudaMemcpyFromSymbol(&count, counter, sizeof count);
    cudaMemcpyFromSymbol(table, space::table, sizeof table);
    CHECK(count == 42 && table[0] == 0 && table[999] == 42);
    finish("variables");
}

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const = 0;
};
struct Square : Shape {
    int side;
    __device__ explicit Square(int length) : side(length) {}
    __device__ int area() const override { return side * side; }
};

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ int (*chosen)(int) = fibonacci;

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
}

__global__ void use_cpp() {
    const int own = threadIdx.x;
    Shape* shape = new Square(own);
    EXPECT(hidden(shape)->area() == own * own);
    delete shape;
    EXPECT(chosen(hidden(10)) == 55 && side() == 1);
}

// Apart from the recursion above, which leaves a GPU unable to size the stack for this array.
__global__ void use_large_stack() {
    const int own = threadIdx.x;
    int local[5000];
    for (int at = 0; at < 5000; ++at) {
        local[at] = at + own;
    }
    __syncthreads();
    const auto look_up = [&](int at) { return local[hidden(at)]; };
    EXPECT(look_up(4999) == 4999 + own);
    assert(own < 64);
}

/// C++ leaves these undefined, but programs lean on what a GPU does.
__global__ void do_undefined_arithmetic(int* sink) {
    sink[0] = hidden(7) / hidden(0);
    sink[1] = hidden(7U) % hidden(0U);
    sink[2] = hidden(INT_MIN) / hidden(-1);
    sink[3] = static_cast<int>(hidden(LLONG_MIN) % hidden(-1LL) + hidden(7LL) / hidden(0LL));
    EXPECT(hidden(7) / hidden(-1) == -7 && hidden(7) % hidden(-1) == 0 && hidden(-7) / hidden(2) == -3);
    EXPECT(hidden(1U << hidden(32)) == 0 && hidden(hidden(-8) >> hidden(40)) == -1);
    EXPECT(static_cast<int>(hidden(1e20F)) == INT_MAX && static_cast<unsigned>(hidden(-2.0F)) == 0);
}

__global__ void allocate(int** lists) {
    int* list = static_cast<int*>(malloc(100 * sizeof(int)));
    EXPECT(list != nullptr && reinterpret_cast<std::uintptr_t>(list) % 16 == 0);
    memset(list, 0, 100 * sizeof(int));
    list[99] = blockIdx.x * blockDim.x + threadIdx.x;
    lists[list[99]] = list;
}

__global__ void release(int** lists) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    EXPECT(lists[own][0] == 0 && lists[own][99] == own);
    free(lists[own]);
}

__global__ void reuse_heap() {
    EXPECT(hidden(malloc(1 << 30)) == nullptr);
    for (int round = 0; round < 40; ++round) {
        void* memory = hidden(malloc(1 << 20));
        EXPECT(memory != nullptr);
        free(memory);
    }
    free(nullptr);
}

__global__ void watch_clock() {
    const long long start = clock64();
    const clock_t first = clock();
    while (clock64() - start < 100000) {
    }
    EXPECT(clock() != first);
}

__global__ void print_formats() {
    const int count = printf("%d %5u|%-5x|%#o %c %lld %lu %hd\n", -1, 2U, 255, 8, 'c', -(1LL << 40),
                             1UL << 63, static_cast<short>(-4));
    printf("%f %8.3f %e %g %+.0f%% %s|%8s|%.2s\n", 1.5F, 3.14159, 1e-10, 1e20, 99.5, "text", "right", "cut");
    printf("%d arguments, then %d\n", count, printf("none\n"));
}

__global__ void print_in_order() {
    printf("thread %d before\n", threadIdx.x);
    __syncthreads();
    printf("thread %d after\n", threadIdx.x);
}

int main() {
    check_signatures();
    check_variables();

    use_cpp<<<2, 64>>>();
    use_large_stack<<<2, 64>>>();
    CHECK(side() == 0);
    finish("C++");

    const DeviceArray<int> sink(4);
    do_undefined_arithmetic<<<1, 1>>>(sink.data());
    finish("arithmetic that does not trap");

    const DeviceArray<int*> lists(8 * 32);
    allocate<<<8, 32>>>(lists.data());
    release<<<8, 32>>>(lists.data());
    reuse_heap<<<1, 1>>>();
    finish("malloc");

    watch_clock<<<1, 1>>>();
    finish("clock");

    print_formats<<<1, 1>>>();
    cudaDeviceSynchronize();
    print_in_order<<<1, 3>>>();
    cudaDeviceSynchronize();
    finish("printf");
    return failures != 0;
}
