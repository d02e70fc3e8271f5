// The library on the host and in OpenCL, and the battery.

#include "core/home/installation.hpp"
#include "core/process/capture.hpp"
#include "gpu/workloads/random/battery.hpp"
#include "questions.hpp"

#include <warproom/random_fill.hpp>
#include <warproom/random_opencl.h>

#include <QTest>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <random>

using namespace warproom::random;

static_assert(Generator<Philox> && Generator<Threefry> && Generator<Mrg32k3a> && Generator<TinyMt32> &&
              Generator<Randu>);
static_assert(!Generator<int> && !Generator<std::mt19937> && !Generator<const Philox>);
static_assert(std::uniform_random_bit_generator<Mrg32k3a>);

namespace {

template <class Check>
void for_each_generator(Check check) {
    for (const char* name : generator_names) {
        std::visit(check, make_generator(name, 12345, 3));
    }
}

/// Whether `draw` follows the distribution function, at every one of `places`, within five deviations.
template <class Draw, class Chance>
bool follows(Draw draw, Chance chance_up_to, std::initializer_list<double> places) {
    std::vector<double> values(200000);
    std::ranges::generate(values, draw);
    return std::ranges::all_of(places, [&](double place) {
        const double expected = chance_up_to(place) * static_cast<double>(values.size());
        const auto found = std::ranges::count_if(values, [&](double value) { return value <= place; });
        return std::abs(static_cast<double>(found) - expected) <=
               5 * std::sqrt(expected * (1 - chance_up_to(place)));
    });
}

template <class Value, class G, class Filler>
bool fills_as_it_draws(G start, Filler filler, std::size_t count, HostOptions options) {
    std::vector<Value> expected(count + 2, 7);
    std::vector<Value> found = expected;
    G drawn = start;
    for (std::size_t at = 0; at < count; at += Filler::values_per_draw) {
        filler.draw(drawn, &expected[at]);
    }
    expected[count] = 7;
    fill_on_host(found.data(), count, start, filler, options);
    return found == expected && start == drawn;
}

QStringList failed_tests(const std::vector<TestResult>& results) {
    QStringList names;
    for (const TestResult& result : results) {
        names << (result.failed() ? QStringList(result.name) : QStringList());
    }
    return names;
}

} // namespace

class RandomTest : public QObject {
    Q_OBJECT

    Questions questions_;

private slots:
    void known_answers_match_on_the_host() {
        if (questions_.known().empty()) {
            QSKIP("There is no ../shared/data/random.");
        }
        std::vector<Answer> answers;
        std::ranges::transform(questions_.all(), std::back_inserter(answers), answer_to);
        QCOMPARE(questions_.fault_in(answers), "");
    }

    void opencl_gives_the_same_answers() {
        cl_platform_id platform = nullptr;
        cl_device_id device = nullptr;
        if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) {
            QSKIP("This machine has no OpenCL device.");
        }
        const std::string folder = SOURCE_FOLDER "/tests/gpu/workloads/random/";
        const std::string own = warproom::read_file(folder + "question.h").value() +
                                warproom::read_file(folder + "answer.cl").value();
        const char* sources[]{warproom_random_opencl, own.c_str()};
        cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        cl_program program = clCreateProgramWithSource(context, 2, sources, nullptr, nullptr);
        const cl_int built = clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -Werror", nullptr, nullptr);
        std::string log(1 << 16, '\0');
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
        QVERIFY2(built == CL_SUCCESS, log.c_str());

        std::vector<Question> asked = questions_.all();
        asked.push_back({.generator = ask_mrg32k3a, .seed = 0xAAAAAAAA55555555});
        std::vector<Answer> answers(asked.size());
        const std::size_t count = asked.size();
        const std::size_t group = 1;
        cl_mem in =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(Question), asked.data(), nullptr);
        cl_mem out =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(Answer), answers.data(), nullptr);
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
        cl_kernel kernel = clCreateKernel(program, "answer_all", nullptr);
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
        clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
        QCOMPARE(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, &group, 0, nullptr, nullptr),
                 CL_SUCCESS);
        clEnqueueReadBuffer(queue, out, CL_TRUE, 0, count * sizeof(Answer), answers.data(), 0, nullptr,
                            nullptr);
        clReleaseKernel(kernel);
        clReleaseCommandQueue(queue);
        clReleaseMemObject(in);
        clReleaseMemObject(out);
        clReleaseProgram(program);
        clReleaseContext(context);

        QCOMPARE(answers.back().exact.outputs[0], 0U); // refused
        answers.pop_back();
        QCOMPARE(questions_.fault_in(answers), "");
    }

    void blocks_are_those_of_random123() {
        std::mt19937 seeded(1);
        const auto word = [&] { return static_cast<std::uint32_t>(seeded()); };
        for (int trial = 0; trial < 1000; ++trial) {
            const philox4x32_ctr_t c{{word(), word(), word(), word()}};
            const threefry4x32_key_t k{{word(), word(), word(), word()}};
            const philox4x32_key_t short_key{{k[0], k[1]}};
            const wr_block counter{{c[0], c[1], c[2], c[3]}};
            QVERIFY(
                std::ranges::equal(wr_philox_block(counter, k[0], k[1]).word, philox4x32(c, short_key).v));
            QVERIFY(std::ranges::equal(wr_threefry_block(counter, {{k[0], k[1], k[2], k[3]}}).word,
                                       threefry4x32(c, k).v));
        }
    }

    void skipping_is_stepping() {
        for_each_generator([](auto stepped) {
            auto skipped = stepped;
            for (const std::uint64_t count : {0, 1, 2, 3, 4, 5, 127, 128, 1000, 100003}) {
                skipped.discard(count);
                for (std::uint64_t step = 0; step < count; ++step) {
                    stepped.next();
                }
                QVERIFY2(skipped == stepped, stepped.name);
            }
        });
    }

    void streams_lie_as_far_apart_as_promised() {
        Mrg32k3a mrg(9, 4);
        TinyMt32 tiny(9, 4);
        for (int half = 0; half < 1 << 13; ++half) {
            mrg.discard(1ULL << 63);
        }
        tiny.discard(1ULL << 63);
        tiny.discard(1ULL << 63);
        QVERIFY(mrg == Mrg32k3a(9, 4, 1));
        mrg.advance(wr_mrg_repeat(wr_mrg_one_substream(), WARPROOM_MRG_SUBSTREAMS - 1));
        QVERIFY(mrg == Mrg32k3a(9, 5));
        QVERIFY(tiny == TinyMt32(9, 5));
        QCOMPARE(Randu(1).next(), 65539U);
    }

    void what_would_be_degenerate_or_overlap_is_refused() {
        wr_tinymt_parameters mixed = wr_tinymt_standard_parameters();
        mixed.mat1 ^= 1;
        Philox philox;
        for (const auto& attempt : std::initializer_list<std::function<void()>>{
                 [] { Mrg32k3a(0xAAAAAAAA55555555).next(); },
                 [] { Mrg32k3a(0xAAAAAAAA55555555 ^ WARPROOM_MRG_MODULUS_1).next(); },
                 [] { Mrg32k3a(wr_mrg_state{{{{1, 2, 3}}, {{4, 5, WARPROOM_MRG_MODULUS_1}}}}).next(); },
                 [] { Mrg32k3a(1, WARPROOM_MRG_STREAMS); }, [] { Mrg32k3a(1, 0, 1ULL << 51); },
                 [] { TinyMt32(1ULL << 32).next(); }, [] { TinyMt32(1, (1ULL << 63) - 1); },
                 [&] { TinyMt32(mixed, 1); }, [] { Randu(0).next(); }, [] { Randu(2).next(); },
                 [] { Randu(1, 512); }, [&] { below(philox, 0); }, [&] { between(philox, 2, 1); },
                 [&] { poisson(philox, -1); }, [&] { poisson(philox, NAN); }}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, attempt());
        }
    }

    void a_saved_state_resumes() {
        for_each_generator([]<class G>(G generator) {
            generator.discard(7);
            const std::string line = save(generator);
            QCOMPARE(resume<G>(" " + line + "\r\n").next(), generator.next());
            std::string changed = line;
            changed[line.find(' ') + 3] ^= 1;
            for (const std::string& bad :
                 {changed, line.substr(0, line.size() - 9), line + " 0", "x" + line, std::string()}) {
                QVERIFY_THROWS_EXCEPTION(std::invalid_argument, resume<G>(bad));
            }
        });
    }

    void distributions_have_their_shapes() {
        const auto flat = [](double x) { return x; };
        const auto bell = [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; };
        const auto decay = [](double x) { return 1 - std::exp(-x); };
        for (const char* name : {Philox::name, Mrg32k3a::name}) {
            std::visit(
                [&](auto g) {
                    QVERIFY(follows([&] { return uniform(g); }, flat, {0.001, 0.3, 0.5, 0.999}));
                    QVERIFY(follows([&] { return uniform<double>(g); }, flat, {0.001, 0.3, 0.5, 0.999}));
                    QVERIFY(follows([&] { return normal(g); }, bell, {-3, -1, 0, 0.5, 2, 3}));
                    QVERIFY(
                        follows([&] { return normal_pair<double>(g).second; }, bell, {-3, -1, 0, 0.5, 2, 3}));
                    QVERIFY(
                        follows([&] { return std::normal_distribution()(g); }, bell, {-3, -1, 0, 0.5, 2, 3}));
                    QVERIFY(follows([&] { return exponential(g); }, decay, {0.01, 1, 3, 7}));
                    QVERIFY(follows([&] { return exponential<double>(g); }, decay, {0.01, 1, 3, 7}));
                    QVERIFY(follows([&] { return between(g, -2, 3); }, [](double x) { return (x + 3) / 6; },
                                    {-3, -2, 0, 2, 3}));
                    // Without rejection, one remainder would come up twice as often as each of the others.
                    QVERIFY(follows([&] { return below(g, 0xC0000000) % 3; },
                                    [](double x) { return (x + 1) / 3; }, {0, 1}));
                    for (const double mean : {0.3, 9.9, 10.0, 47.0, 1e4}) {
                        const auto up_to = [mean](double last) {
                            double sum = 0;
                            for (int k = 0; k <= last; ++k) {
                                sum += std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
                            }
                            return sum;
                        };
                        const double step = std::sqrt(mean);
                        QVERIFY(follows([&] { return poisson(g, mean); }, up_to,
                                        {mean - 2 * step, mean - step, mean, mean + 3 * step}));
                    }
                },
                make_generator(name, 3));
        }
    }

    void filling_is_drawing_whatever_the_threads_and_vectors() {
        for_each_generator([](auto generator) {
            generator.discard((std::uint64_t{4} << 32) - 1001); // a counter's lowest word is about to carry
            for (const Vectors vectors : {Vectors::none, Vectors::avx2, Vectors::avx512}) {
                for (const std::size_t count : {0, 1, 5001, vectors == Vectors::avx2 ? 800001 : 2}) {
                    QVERIFY(fills_as_it_draws<std::uint32_t>(generator, Outputs{}, count, {3, vectors}));
                    QVERIFY(fills_as_it_draws<float>(generator, Uniform{}, count, {3, vectors}));
                    QVERIFY(fills_as_it_draws<double>(generator, Normal{1, 2}, count, {3, vectors}));
                }
            }
        });
    }

    void a_generator_that_breaks_the_rules_is_told_which() {
        const std::string source = R"(#include <warproom/random.hpp>
            struct Mine : warproom::random::GeneratorBase<Mine> {
                static constexpr const char* name = "mine";
                Mine(std::uint64_t, std::uint64_t);
                std::uint32_t next();
                std::uint32_t state;
            };
            float draw(Mine& mine) { return uniform(mine); })";
        for (const char* standard : {"-std=c++17", "-std=c++20"}) {
            const warproom::Captured compiled = warproom::run_and_capture(
                {.program = CXX_COMPILER,
                 .arguments = {standard, "-fsyntax-only", "-I", warproom::shared_data_folder() / "include",
                               "-xc++", "-"}},
                source);
            const auto errors = QString::fromStdString(compiled.errors);
            QVERIFY2(errors.count("error:") == 1 && errors.contains("A generator needs discard("),
                     qPrintable(errors));
        }
    }

    void a_sequence_takes_each_stream_in_turn() {
        Sequence sequence({.generator = "mrg32k3a", .seed = 8, .stream = 5, .offset = 2, .streams = 3});
        std::vector streams{Mrg32k3a(8, 5), Mrg32k3a(8, 6), Mrg32k3a(8, 7)};
        for (Mrg32k3a& stream : streams) {
            stream.discard(2);
        }
        for (std::size_t at = 0; const std::size_t count : {1, 1, 7, 0, 2, 100}) {
            for (const std::uint32_t output : sequence.outputs(count)) {
                QCOMPARE(output, streams[at++ % 3].next());
            }
        }
        Mrg32k3a twin(8);
        for (const std::uint32_t word : Sequence({.generator = "mrg32k3a", .seed = 8}).bits(200000)) {
            QCOMPARE(word, bits(twin));
        }
    }

    void the_battery_tells_good_from_bad() {
        for (const char* name : {Philox::name, Threefry::name, Mrg32k3a::name, TinyMt32::name}) {
            QCOMPARE(failed_tests(Battery({.generator = name}).run()), QStringList());
            QCOMPARE(failed_tests(Battery({.generator = name, .streams = 64}).run()), QStringList());
        }
        const QStringList of_randu = failed_tests(Battery({.generator = "randu"}).run());
        QVERIFY(of_randu.contains("serial triples") && of_randu.contains("birthday spacings") &&
                of_randu.contains("matrix rank"));
        QCOMPARE(failed_tests(Battery({.streams = 16, .shared_seed = true}).run()).size(), 7);
    }

    void the_batterys_p_values_are_uniform() {
        for (const TestResult& result : Battery({}).run_repeatedly(60)) {
            QVERIFY2(result.p_value > 0.001, result.name);
        }
    }
};

QTEST_GUILESS_MAIN(RandomTest)
#include "random_test.moc"
