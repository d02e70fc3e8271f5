// Every form of the operations against plain loops, bit for bit.

#include "core/home/installation.hpp"
#include "gpu/workloads/compute/lab_engine.hpp"
#include "gpu/workloads/compute/opencl/opencl_engine.hpp"
#include "gpu/workloads/compute/samples.hpp"
#include "tests/support/mixed_lab.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

using namespace warproom;
using compute::Backend;
using compute::Element;
using compute::Shape;

namespace {

template <class Number>
bool has_same_bits(const std::vector<Number>& one, const std::vector<Number>& other) {
    return std::ranges::equal(std::as_bytes(std::span(one)), std::as_bytes(std::span(other)));
}

/// Float.compare's order.
bool comes_before(float one, float other) {
    if (std::isnan(one) || std::isnan(other)) {
        return !std::isnan(one);
    }
    return one != other ? one < other : std::signbit(one) && !std::signbit(other);
}

template <class Real>
bool multiplies_exactly(compute::Device& device, Shape shape, Real scale = 1) {
    const auto [rows, inner, columns] = shape;
    std::vector<Real> a = compute::sample_reals<Real>(rows * inner, 1);
    std::vector<Real> b = compute::sample_reals<Real>(inner * columns, 2);
    for (auto* matrix : {&a, &b}) {
        std::ranges::for_each(*matrix, [&](Real& value) { value *= scale; });
    }
    std::vector<Real> expected(rows * columns);
    for (std::size_t at = 0; at < expected.size(); ++at) {
        for (std::size_t step = 0; step < inner; ++step) {
            expected[at] =
                std::fma(a[at / columns * inner + step], b[step * columns + at % columns], expected[at]);
        }
    }
    std::vector<Real> product(expected.size(), 7);
    device.multiply<Real>(a, b, product, shape);
    return has_same_bits(product, expected);
}

} // namespace

class ComputeTest : public QObject {
    Q_OBJECT

    /// Null where PoCL is missing.
    compute::Device* form() {
        QFETCH_GLOBAL(const QString, name);
        if (!devices_.contains(name)) {
            if (name.contains("OpenCL") && !lab_->device(label_).description.opencl) {
                return nullptr;
            }
            const Backend backend = name == "CPU"    ? Backend::cpu
                                    : name == "CUDA" ? Backend::cuda
                                                     : Backend::opencl;
            devices_.try_emplace(
                name,
                name == "OpenCL for GPUs, on PoCL"
                    ? compute::make_opencl_engine({}, compute::Tuning::for_gpu)
                    : compute::open_engine({.backend = backend, .warproom = installed_program("warproom")}));
        }
        return &devices_.at(name);
    }

    const bool on_gpu_ = qEnvironmentVariableIsSet("WARPROOM_TEST_ON_GPU");
    const std::string label_ = on_gpu_ ? "server/gpu0" : "server/cpu";
    std::optional<TestLab> lab_;
    std::map<QString, compute::Device> devices_;
    compute::Device* device_ = nullptr;

private slots:
    void initTestCase_data() { // NOLINT(readability-identifier-naming): Qt Test's name
        QTest::addColumn<QString>("name");
        QTest::newRow("CUDA") << "CUDA";
        QTest::newRow("OpenCL") << "OpenCL";
        if (!on_gpu_) {
            QTest::newRow("CPU") << "CPU";
            QTest::newRow("OpenCL for GPUs") << "OpenCL for GPUs, on PoCL";
        }
    }
    void initTestCase() {
        if (on_gpu_ && !std::filesystem::exists("/dev/nvidiactl")) {
            QSKIP("This machine has no NVIDIA GPU.");
        }
        lab_.emplace();
        on_gpu_ ? lab_->add_node("server", {"--device", "gpu", "--opencl", "on"})
                : add_node_with_pocl(*lab_, "server");
        give_pool(*lab_, {label_}, {.limits = {.kernel_s = 120, .idle_s = std::nullopt}});
        qputenv(home_variable, lab_->admin_home().root()->c_str());
        qputenv("OCL_ICD_VENDORS", "pocl.icd");
        qputenv("POCL_CACHE_DIR", (lab_->folder() / "pocl").c_str());
    }
    void cleanupTestCase() {
        devices_.clear();
        lab_.reset();
    }
    void init() {
        if (device_ = form(); device_ == nullptr) {
            QSKIP("The device has no OpenCL platform.");
        }
    }

    void sorts_ints_of_any_count() {
        // Around a vector, a thread's keys, a tile, the CPU's tile, and a stage of two passes across tiles.
        std::vector<std::size_t> counts{0,    1,    2,    7,      9,      33,     1000,
                                        8191, 8192, 8193, 24'577, 65'536, 65'545, 270'001};
        for (const int draw : compute::sample_ints(4, 7)) {
            counts.push_back(static_cast<unsigned>(draw) % 150'000);
        }
        if (on_gpu_) {
            counts.insert(counts.end(), {1 << 20, (1 << 24) + 5, 100'000'003});
        }
        for (const std::size_t count : counts) {
            std::vector<int> keys = compute::sample_ints(count, count);
            for (std::size_t at = 2; at < count; at += 5) {
                keys[at] = std::array{INT32_MAX, INT32_MIN, 0}[at % 3];
            }
            std::vector<int> expected = keys;
            std::ranges::sort(expected);
            device_->sort(std::span(keys));
            QVERIFY2(keys == expected, std::to_string(count).c_str());
        }
    }

    void sorts_floats_as_java_does_and_keeps_every_bit() {
        for (const std::size_t count : {20U, 40'003U}) {
            std::vector<int> bits = compute::sample_ints(count);
            const unsigned special[]{0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00000,
                                     0xffc00000, 0x7f800001, 0xff800001, 0x7fffffff, 0xffffffff,
                                     1,          0x80000001, 0x80000000, 0};
            std::ranges::copy(special, bits.begin());
            std::vector<float> keys(count);
            std::memcpy(keys.data(), bits.data(), count * sizeof(float));
            device_->sort(std::span(keys));
            QVERIFY(std::ranges::is_sorted(keys, comes_before));
            std::vector<int> after(count);
            std::memcpy(after.data(), keys.data(), count * sizeof(float));
            std::ranges::sort(bits);
            std::ranges::sort(after);
            QVERIFY(after == bits);
        }
    }

    void multiplies_matrices_of_any_shape() {
        // Small and large tiles, each whole and not; more than the CPU's block; and nothing at all.
        std::vector<Shape> shapes{{1, 1, 1},    {3, 5, 2},    {64, 32, 64},   {65, 17, 63},
                                  {1, 300, 70}, {70, 259, 1}, {256, 16, 512}, {250, 19, 515},
                                  {0, 4, 4},    {4, 0, 4},    {4, 4, 0}};
        if (on_gpu_) {
            shapes.insert(shapes.end(), {{2048, 40, 2048}, {2001, 43, 2099}});
        }
        for (const Shape shape : shapes) {
            const QString sides = QString("%1x%2x%3").arg(shape.rows).arg(shape.inner).arg(shape.columns);
            QVERIFY2(multiplies_exactly<float>(*device_, shape), qPrintable(sides));
            QVERIFY2(multiplies_exactly<double>(*device_, shape), qPrintable(sides));
        }
    }

    void padding_keeps_the_sign_of_a_sum_that_underflows() {
        QVERIFY(multiplies_exactly<float>(*device_, {9, 3, 9}, 1e-30F));
    }

    void a_buffer_begins_as_zeros_and_keeps_a_transfer_of_many_parts() {
        const std::vector<int> values = compute::sample_ints(9'000'001);
        const compute::Buffer buffer = device_->allocate(Element::int32, values.size());
        std::vector<int> back(values.size(), 1);
        device_->read(buffer, std::as_writable_bytes(std::span(back)));
        QCOMPARE(std::ranges::count(back, 0), std::ssize(back));
        device_->write(buffer, std::as_bytes(std::span(values)));
        device_->read_into(buffer, back.size() * sizeof(int),
                           [&](std::size_t at, std::span<const std::byte> part) {
                               std::ranges::copy(part, std::as_writable_bytes(std::span(back)).begin() +
                                                           static_cast<long>(at));
                           });
        QVERIFY(back == values);

        // A transfer that its caller gives up leaves the next one whole.
        const auto give_up = [](std::size_t, std::span<const std::byte>) {
            throw Failure(Cause::internal, "enough");
        };
        VERIFY_REFUSED(internal, "enough", device_->read_into(buffer, back.size() * sizeof(int), give_up));
        std::ranges::fill(back, 0);
        device_->read(buffer, std::as_writable_bytes(std::span(back)));
        QVERIFY(back == values);
        device_->release(buffer);
    }

    void refuses_what_does_not_fit() {
        const compute::Buffer six = device_->allocate(Element::float32, 6);
        const compute::Buffer four = device_->allocate(Element::float32, 4);
        const compute::Buffer doubles = device_->allocate(Element::float64, 4);
        VERIFY_REFUSED(bad_input, "is to have 3 x 3 elements, and has 4",
                       device_->multiply(six, six, four, {3, 2, 3}));
        VERIFY_REFUSED(bad_input, "all be of floats", device_->multiply(six, six, doubles, {2, 3, 2}));
        VERIFY_REFUSED(bad_input, "of its own", device_->multiply(four, four, four, {2, 2, 2}));
        VERIFY_REFUSED(bad_input, "Only ints and floats", device_->sort(doubles));
        VERIFY_REFUSED(bad_input, "equally long", device_->write(six, std::vector<std::byte>(4)));
        device_->release(six);
        VERIFY_REFUSED(bad_input, "has been released", device_->sort(six));
    }
};

QTEST_GUILESS_MAIN(ComputeTest)
#include "compute_test.moc"
