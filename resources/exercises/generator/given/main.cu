// Runs your code on one input and prints the results. Changes to this file do not count.

#include "pcg32.cu"

#include <warproom/harness.cuh>

constexpr int words_each = 4; // column i of `words` is stream i

__global__ void draw(std::uint32_t* words, float* uniforms, int streams, std::uint64_t seed,
                     std::uint64_t skip) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < streams) {
        // The library now takes your generator wherever it takes one of its own.
        Pcg32 stream = warproom::random::thread_stream<Pcg32>(seed);
        stream.discard(skip);
        for (int index = 0; index < words_each; ++index) {
            words[index * streams + i] = stream.next();
        }
        uniforms[i] = warproom::random::uniform(stream);
    }
}

int main(int argc, char** argv) {
    const harness::Arguments given(
        argc, argv, {{"streams", 1, 1, 1 << 24}, {"skip", 0, 0, 1LL << 62}, {"seed", 1, 0, 1LL << 62}});
    const int streams = given["streams"];
    const harness::DeviceArray<std::uint32_t> words("words", words_each * streams, streams);
    const harness::DeviceArray<float> uniforms("uniforms", streams);
    harness::run([&] {
        draw<<<(streams + 63) / 64, 64>>>(words.get(), uniforms.get(), streams, given["seed"], given["skip"]);
    });
    words.print();
    uniforms.print();
}
