// cuRAND's host API.

#include "numbers.cuh"

#include <curand.h>

namespace {

// MT19937 is left out, as it takes the host several seconds to start.
constexpr curandRngType_t types[] = {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A,
                                     CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_PHILOX4_32_10,
                                     CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SCRAMBLED_SOBOL64};

template <class Number>
void print(const char* name, int status, const std::vector<Number>& values) {
    std::printf("  %s -> %d", name, status);
    if (status == 0) {
        std::printf(std::is_integral_v<Number> ? ", %.0f %.0f" : ", %.3g %.3g",
                    static_cast<double>(values.front()), static_cast<double>(values.back()));
    }
    std::printf("\n");
}

template <class Number, class Generate, class... Parameters>
void draw(const char* name, bool is_on_host, Generate generate, curandGenerator_t generator, int count,
          Parameters... parameters) {
    if (is_on_host) {
        std::vector<Number> values(count);
        print(name, generate(generator, values.data(), count, parameters...), values);
    } else {
        const Numbers<Number> numbers(0, count);
        const int status = generate(generator, numbers, count, parameters...);
        print(name, status, numbers.get());
    }
}

template <bool is_on_host>
void generators() {
    for (const curandRngType_t type : types) {
        curandGenerator_t generator = nullptr;
        const int status = (is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
        std::printf("type %d -> %d, seed -> %d\n", type, status,
                    curandSetPseudoRandomGeneratorSeed(generator, 1234));
        draw<unsigned>("bits", is_on_host, curandGenerate, generator, 1000);
        draw<unsigned long long>("long bits", is_on_host, curandGenerateLongLong, generator, 1000);
        draw<float>("uniform", is_on_host, curandGenerateUniform, generator, 1000);
        draw<float>("uniform again", is_on_host, curandGenerateUniform, generator, 1000);
        draw<double>("uniform double", is_on_host, curandGenerateUniformDouble, generator, 1000);
        STATUS(curandDestroyGenerator(generator));
    }
}

void distributions() {
    curandGenerator_t generator = nullptr;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    draw<float>("normal", false, curandGenerateNormal, generator, 1000, 10.0F, 2.0F);
    draw<double>("normal double", false, curandGenerateNormalDouble, generator, 1000, -5.0, 0.5);
    draw<float>("log-normal", false, curandGenerateLogNormal, generator, 1000, 1.0F, 0.25F);
    draw<double>("log-normal double", false, curandGenerateLogNormalDouble, generator, 1000, 1.0, 0.25);
    draw<unsigned>("Poisson", false, curandGeneratePoisson, generator, 1000, 12.5);
    draw<unsigned>("negative Poisson", false, curandGeneratePoisson, generator, 1000, -1.0);
    curandDestroyGenerator(generator);
}

void settings() {
    curandGenerator_t pseudo = nullptr, quasi = nullptr, none = nullptr;
    STATUS(curandCreateGenerator(&none, static_cast<curandRngType_t>(7)));
    curandCreateGenerator(&pseudo, CURAND_RNG_PSEUDO_DEFAULT);
    curandCreateGenerator(&quasi, CURAND_RNG_QUASI_DEFAULT);
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    STATUS(curandSetStream(pseudo, stream));
    for (const unsigned long long seed : {1, 2, 1}) {
        curandSetPseudoRandomGeneratorSeed(pseudo, seed);
        curandSetGeneratorOffset(pseudo, 5);
        curandGenerateSeeds(pseudo);
        draw<unsigned>("bits", false, curandGenerate, pseudo, 100);
    }
    draw<float>("normal", false, curandGenerateNormal, pseudo, 1000, 10.0F, 2.0F);
    draw<float>("odd normal", false, curandGenerateNormal, pseudo, 999, 10.0F, 2.0F);
    STATUS(curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_PSEUDO_LEGACY));
    STATUS(curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_QUASI_DEFAULT));
    STATUS(curandSetQuasiRandomGeneratorDimensions(pseudo, 3));
    STATUS(curandSetQuasiRandomGeneratorDimensions(quasi, 0));
    draw<float>("one dimension", false, curandGenerateUniform, quasi, 100);
    STATUS(curandSetQuasiRandomGeneratorDimensions(quasi, 3));
    draw<float>("not a multiple", false, curandGenerateUniform, quasi, 100);
    draw<float>("three dimensions", false, curandGenerateUniform, quasi, 99);
    draw<float>("no generator", false, curandGenerateUniform, nullptr, 100);
    STATUS(curandDestroyGenerator(nullptr));
    int version = 0;
    STATUS(curandGetVersion(&version));
    std::printf("%d\n", version == CURAND_VERSION);
    SHOW(cudaDeviceSynchronize());
}

void large_answers() {
    curandGenerator_t generator = nullptr;
    curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    draw<unsigned>("bits", true, curandGenerate, generator, 700'001);
    curandDirectionVectors32_t* vectors = nullptr;
    STATUS(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
    std::printf("%u %u\n", vectors[1][5], vectors[19'999][31]);
    STATUS(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
    unsigned long long* constants = nullptr;
    STATUS(curandGetScrambleConstants64(&constants));
    std::printf("%llu %llu\n", constants[0], constants[19'999]);
}

} // namespace

int main(int argc, char** argv) {
    return play(argc, argv,
                {{"on-device", generators<false>},
                 {"on-host", generators<true>},
                 {"distributions", distributions},
                 {"settings", settings},
                 {"large-answers", large_answers}});
}
