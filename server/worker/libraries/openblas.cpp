// cuBLAS on the CPU device. Its functions take the arguments of the BLAS in Fortran, and in the same order.

#include "server/worker/libraries/served_library.hpp"

#include <cctype>

namespace warproom::gpu::libraries {
namespace {

/// Fortran takes every argument by reference.
using References = std::array<void*, 13>;

/// As cublasSgemm_v2 is sgemm_.
std::string fortran_name(const Routine& routine) {
    std::string name = public_name(routine.name).substr(std::string_view("cublas").size());
    name[0] = static_cast<char>(std::tolower(name[0]));
    return name.substr(0, name.find("StridedBatched")) + '_';
}

/// On Linux a C function ignores arguments beyond its own, so one shape of call serves all.
template <class Result>
Result call_with(void* function, const References& references) {
    return std::apply(
        [&](auto... each) { return reinterpret_cast<Result (*)(decltype(each)...)>(function)(each...); },
        references);
}

template <class Result>
void store_result(void* function, const References& references, Word address) {
    const auto result = call_with<Result>(function, references);
    std::memcpy(from_word<void*>(address), &result, sizeof result);
}

/// Passes these parameters of the call, with `words` for their values.
References references_to(std::vector<Word>& words, const Invocation& call,
                         std::span<const std::size_t> parameters) {
    References references{};
    auto* next = references.begin();
    for (const std::size_t index : parameters) {
        if (const char letter = call.usage.letters()[index]) {
            words[index] = static_cast<unsigned char>(letter);
        }
        const bool is_pointer = (call.routine.signature.pointers >> index & 1) != 0;
        *next++ = is_pointer ? from_word<void*>(words[index]) : &words[index];
    }
    return references;
}

void run_plain(void* function, const Invocation& call) {
    constexpr std::array<std::size_t, 13> after_handle{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
    std::vector<Word> words = call.words;
    const References references = references_to(words, call, std::span(after_handle).first(words.size() - 1));
    if (call.usage.operands().back().role != Role::result) {
        call_with<void>(function, references);
    } else if (std::string_view(call.routine.name).starts_with("cublasI")) {
        store_result<int>(function, references, words.back());
    } else if (call.routine.element_bytes == sizeof(float)) {
        store_result<float>(function, references, words.back());
    } else {
        store_result<double>(function, references, words.back());
    }
}

void run_strided_gemm(void* function, const Invocation& call) {
    enum : std::size_t {
        op_a = 1,
        op_b,
        m,
        n,
        k,
        alpha,
        a,
        lda,
        stride_a,
        b,
        ldb,
        stride_b,
        beta,
        c,
        ldc,
        stride_c,
        count
    };
    constexpr std::array<std::size_t, 13> of_gemm{op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
    std::vector<Word> words = call.words;
    for (Word done = 0; done < words[count]; ++done) {
        call_with<void>(function, references_to(words, call, of_gemm));
        words[a] += words[stride_a] * call.routine.element_bytes;
        words[b] += words[stride_b] * call.routine.element_bytes;
        words[c] += words[stride_c] * call.routine.element_bytes;
    }
}

/// The BLAS has no geam. A matrix whose factor is zero need not exist.
template <class Real>
Status run_geam(const Invocation& call) {
    enum : std::size_t { op_a = 1, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc };
    const std::vector<Word>& words = call.words;
    const auto at = [&](std::size_t parameter) { return from_word<Real*>(words[parameter]); };
    if (call.is_stray(alpha) || call.is_stray(beta) || call.is_stray(c) ||
        (*at(alpha) != 0 && call.is_stray(a)) || (*at(beta) != 0 && call.is_stray(b))) {
        return cudaErrorIllegalAddress;
    }
    const Real factor_a = *at(alpha);
    const Real factor_b = *at(beta);
    for (Word column = 0; column < words[n]; ++column) {
        for (Word row = 0; row < words[m]; ++row) {
            const auto term = [&](Real factor, std::size_t op, std::size_t matrix, std::size_t lead) {
                const Word place = words[op] == 0 ? column * words[lead] + row : row * words[lead] + column;
                return factor == 0 ? 0 : factor * at(matrix)[place];
            };
            at(c)[column * words[ldc] + row] = term(factor_a, op_a, a, lda) + term(factor_b, op_b, b, ldb);
        }
    }
    return cudaSuccess;
}

bool lacks_a_scalar(const Invocation& call) {
    return std::ranges::any_of(call.usage.operands(), [&](const Operand& operand) {
        return operand.role != Role::memory && call.words[operand.index] == 0;
    });
}

class OpenBlas final : public ServedLibrary {
public:
    explicit OpenBlas(const Site& site)
        : site_(site),
          library_(cublas, "libopenblas.so.0",
                   "install OpenBLAS there (Debian's package libopenblas0), which the CPU device uses") {}

    int serve(const std::shared_ptr<Invocation>& call, StreamId stream) override {
        if (call->routine.manner == Manner::creates) {
            return 0;
        }
        if (!call->usage.looks_valid() || lacks_a_scalar(*call)) {
            throw Refused{cublas.bad_value, public_name(call->routine.name) +
                                                " was given an illegal size, leading "
                                                "dimension, increment or option. Check its arguments."};
        }
        const std::string_view name = call->routine.name;
        if (name.ends_with("geam")) {
            const auto run =
                call->routine.element_bytes == sizeof(float) ? run_geam<float> : run_geam<double>;
            site_.queue(*call, stream, [=](void*) { return run(*call); });
            return 0;
        }
        const auto run = name.ends_with("StridedBatched") ? run_strided_gemm : run_plain;
        site_.queue(*call, stream, [=, function = library_.find(fortran_name(call->routine))](void*) {
            if (call->strays != 0) {
                return cudaErrorIllegalAddress;
            }
            run(function, *call);
            return cudaSuccess;
        });
        return 0;
    }

    void wipe() override {}

private:
    const Site& site_;
    SharedLibrary library_;
};

} // namespace

std::unique_ptr<ServedLibrary> serve_cublas_with_openblas(const Site& site) {
    return std::make_unique<OpenBlas>(site);
}

} // namespace warproom::gpu::libraries
