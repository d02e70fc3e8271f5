// The library's side of the tests that need a device. `answers` turns questions on stdin into answers on
// stdout. The other modes print what is wrong, and nothing if all is well.

#include "answer.hpp"

#include <warproom/random_fill.hpp>

#include <cmath>

using namespace warproom::random;

namespace {

void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorName(error));
        std::exit(1);
    }
}

/// Copies `values` to the device, and back once `work` has had them.
template <class Value, class Work>
void on_device(std::vector<Value>& values, Work work) {
    Value* copy = nullptr;
    check(cudaMalloc(&copy, values.size() * sizeof(Value)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
    work(copy);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), copy, values.size() * sizeof(Value), cudaMemcpyDeviceToHost));
    check(cudaFree(copy));
}

__global__ void answer_all(const Question* questions, Answer* answers) {
    answers[blockIdx.x] = answer_to(questions[blockIdx.x]);
}

void give_answers() {
    std::vector<Question> questions;
    for (Question question; std::fread(&question, sizeof question, 1, stdin) == 1;) {
        questions.push_back(question);
    }
    std::vector<Answer> answers(questions.size());
    on_device(questions, [&](const Question* asked) {
        on_device(answers, [&](Answer* out) { answer_all<<<questions.size(), 1>>>(asked, out); });
    });
    std::fwrite(answers.data(), sizeof(Answer), answers.size(), stdout);
}

/// With guards on both sides, and with the array and the generator both in and out of step with a packet.
template <class Value, class G, class Filler>
void check_fill(Filler filler, double tolerance, std::size_t largest) {
    for (const std::size_t count : {std::size_t{0}, std::size_t{1}, std::size_t{2050}, largest}) {
        for (const unsigned shift : {0, 1}) {
            G generator(77, 3);
            generator.discard(shift);
            G twin = generator;
            std::vector<Value> found(count + 8, 7);
            std::vector<Value> expected = found;
            on_device(found,
                      [&](Value* out) { check(fill_on_device(out + 4 - shift, count, generator, filler)); });
            detail::draw_each(expected.data() + 4 - shift, count, twin, filler);
            const auto is_close = [&](double left, double right) {
                return std::fabs(left - right) <= tolerance;
            };
            if (generator != twin || !std::equal(found.begin(), found.end(), expected.begin(), is_close)) {
                std::printf("%s fills %zu values of %zu bytes wrongly\n", G::name, count, sizeof(Value));
            }
        }
    }
}

void check_fills(std::size_t largest) {
    check_fill<float, Philox>(Uniform{}, 0, largest);
    check_fill<float, Philox>(Normal{}, 1e-5, largest);
    check_fill<double, Philox>(Normal{3, 0.5}, 1e-13, largest);
    check_fill<double, Threefry>(Uniform{}, 0, largest);
    check_fill<float, Mrg32k3a>(Uniform{}, 0, largest);
    check_fill<double, Mrg32k3a>(Uniform{}, 0, largest);
    check_fill<std::uint32_t, TinyMt32>(Outputs{}, 0, largest);
    check_fill<float, Randu>(Exponential{}, 1e-5, largest);
}

__global__ void draw_one_each(std::uint32_t* out, unsigned width) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * width + x] = thread_stream(5).next();
}

template <class G>
__global__ void go_on(G* streams) {
    streams[blockIdx.x].next();
}

/// Streams made in bulk, moved on by a kernel, and resumed on the host.
template <class G, class Make, class Expected>
void check_made_streams(unsigned count, Make make, Expected expected) {
    std::vector<G> streams(count);
    on_device(streams, [&](G* out) {
        check(make(out, count));
        go_on<<<count, 1>>>(out);
    });
    for (unsigned at = 0; at < count; at += 1 + at / 50) {
        G twin = expected(at);
        twin.next();
        if (streams[at] != twin) {
            std::printf("stream %u of %s is wrong\n", at, G::name);
        }
    }
}

void check_streams(unsigned largest) {
    for (const dim3 block : {dim3(64, 1), dim3(8, 8), dim3(1, 16)}) {
        std::vector<std::uint32_t> found(64 * 16);
        on_device(found, [&](std::uint32_t* out) {
            draw_one_each<<<dim3(64 / block.x, 16 / block.y), block>>>(out, 64);
        });
        for (unsigned at = 0; at < found.size(); ++at) {
            if (found[at] != Philox(5, at).next()) {
                std::printf("thread %u is wrong in blocks of %u by %u\n", at, block.x, block.y);
            }
        }
    }
    check_made_streams<TinyMt32>(
        300, [](auto* out, unsigned count) { return make_streams(out, count, 5); },
        [](unsigned at) { return TinyMt32(5, at); });
    check_made_streams<Mrg32k3a>(
        largest, [](auto* out, unsigned count) { return make_streams(out, count, 5); },
        [](unsigned at) { return Mrg32k3a(5, at); });
    check_made_streams<Mrg32k3a>(
        largest, [](auto* out, unsigned count) { return make_substreams(out, count, 5, 2); },
        [](unsigned at) { return Mrg32k3a(5, 2, at); });
}

} // namespace

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
#ifdef WARPROOM_CPU_DEVICE
    const unsigned largest = 300'001;
#else
    const unsigned largest = 20'000'001; // so that each of a GPU's threads has several stretches
#endif
    if (mode == "answers") {
        give_answers();
    } else if (mode == "fills") {
        check_fills(largest);
    } else if (mode == "streams") {
        check_streams(largest / 10);
    } else {
        return 2;
    }
}
