#include "core/home/files.hpp"
#include "gpu/devices/cpu/cpu_device.hpp"
#include "gpu/devices/image.hpp"
#include "tests/support/test_service.hpp"

#include <QTemporaryDir>
#include <QTest>

#include <fcntl.h>

#include <atomic>

using namespace warproom;
using namespace warproom::gpu;

namespace {

constexpr ModuleId module{1};
constexpr StreamId default_stream{};

template <class... Values>
Bytes packed(Values... values) {
    Bytes bytes;
    (wire::append(bytes, &values, sizeof values), ...);
    return bytes;
}

LaunchShape shape(std::uint32_t blocks, std::uint32_t threads, std::uint32_t shared_bytes = 0) {
    return {{blocks, 1, 1}, {threads, 1, 1}, shared_bytes};
}

} // namespace

class CpuDeviceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        const Path program = folder_.filePath("kernels").toStdString();
        const Captured compiled =
            run_and_capture({.program = COMPILER, .arguments = {TEST_FOLDER "/kernels.cu", "-o", program}});
        QVERIFY2(compiled.status.succeeded(), compiled.errors.c_str());
        const std::string content = read_file(program).value();
        const std::size_t object = content.find("\177ELF", 1);
        QVERIFY(object != std::string::npos);
        ImageHeader header;
        std::memcpy(&header, &content[object - sizeof header], sizeof header);
        QCOMPARE(header.magic, cpu_image_magic);
        wire::append(image_, &content[object - sizeof header], sizeof header + header.content_size);
    }

    void init() {
        device_ = open_cpu_device();
        QCOMPARE(device_->load_module(module, image_), cudaSuccess);
        QCOMPARE(device_->map(heap_start, heap_page), cudaSuccess);
    }

    void cleanup() { device_.reset(); }

    void says_that_it_is_a_cpu() {
        const DeviceFacts facts = device_->facts();
        QVERIFY(facts.name.starts_with("CPU"));
        QCOMPARE(facts.attributes.at(cudaDevAttrWarpSize), 32);
        QCOMPARE(facts.attributes.at(cudaDevAttrMultiProcessorCount), describe_cpu_device().processors);
        QVERIFY(!device_->is_reusable());
    }

    void keeps_account_of_memory() {
        MemoryInfo info;
        QCOMPARE(device_->memory_info(info), cudaSuccess);
        QCOMPARE(info.free, info.total - heap_page);
        QCOMPARE(device_->map(heap_start + heap_page, info.total), cudaErrorMemoryAllocation);
        QCOMPARE(device_->map(heap_start + heap_page, heap_page), cudaSuccess);
        QCOMPARE(device_->fill(heap_start, 1, 2 * heap_page, default_stream), cudaSuccess);
        QCOMPARE(device_->copy(heap_start, heap_start + heap_page - 2, 4, default_stream), cudaSuccess);
        QCOMPARE(read_int(heap_start), 0x01010101);
        QCOMPARE(device_->unmap(heap_start), cudaSuccess);
        QCOMPARE(device_->map(heap_start, heap_page), cudaSuccess);
        QCOMPARE(read_int(heap_start), 0);
    }

    void refuses_bad_ranges_and_handles() {
        const auto staging = device_->allocate_staging(16);
        QCOMPARE(device_->map(heap_start, heap_page), cudaErrorInvalidValue);
        QCOMPARE(device_->map(heap_start - heap_page, heap_page), cudaErrorInvalidValue);
        QCOMPARE(device_->map(heap_start + heap_page, 100), cudaErrorInvalidValue);
        QCOMPARE(device_->unmap(heap_start + 8), cudaErrorInvalidValue);
        QCOMPARE(device_->upload(heap_start + heap_page - 8, staging, default_stream), cudaErrorInvalidValue);
        QCOMPARE(device_->download(staging, reinterpret_cast<Address>(this), default_stream),
                 cudaErrorInvalidValue);
        QCOMPARE(device_->fill(heap_start + 8, 0, UINT64_MAX, default_stream), cudaErrorInvalidValue);
        QCOMPARE(device_->fill(variable("counter"), 0, 5, default_stream), cudaErrorInvalidValue);
        QCOMPARE(device_->upload(heap_start, staging, StreamId{9}), cudaErrorInvalidResourceHandle);
        QCOMPARE(device_->destroy_stream(default_stream), cudaErrorInvalidResourceHandle);
        QCOMPARE(device_->record_event(EventId{9}, default_stream), cudaErrorInvalidResourceHandle);
        QCOMPARE(device_->synchronize(), cudaSuccess);
    }

    void refuses_bad_launches() {
        QCOMPARE(launch("missing", shape(1, 1), {}), cudaErrorInvalidDeviceFunction);
        QCOMPARE(device_->launch(KernelId{99}, shape(1, 1), default_stream, {}),
                 cudaErrorInvalidDeviceFunction);
        QCOMPARE(launch("count", shape(1, 1), packed(1, 2)), cudaErrorInvalidValue);
        for (const LaunchShape& bad : {shape(0, 1), shape(1, 0), shape(1, 1025), shape(1, 1, 1 << 20)}) {
            QCOMPARE(launch("count", bad, packed(1)), cudaErrorInvalidValue);
        }
        QCOMPARE(read_int(variable("counter")), 7);
    }

    void refuses_bad_images() {
        constexpr ModuleId other{2};
        QCOMPARE(device_->load_module(other, {}), cudaErrorInvalidKernelImage);
        QCOMPARE(device_->load_module(other, ByteView(image_).first(500)), cudaErrorInvalidKernelImage);
        QCOMPARE(device_->load_module(other, packed(ImageHeader{.magic = cuda_image_magic})),
                 cudaErrorNoKernelImageForDevice);
        Bytes cut_short = packed(ImageHeader{.content_size = 1000});
        wire::append(cut_short, &image_[sizeof(ImageHeader)], 1000);
        QCOMPARE(device_->load_module(other, cut_short), cudaErrorInvalidKernelImage);
        QCOMPARE(device_->load_module(other, image_), cudaSuccess);
    }

    void wiping_resets_variables() {
        QCOMPARE(launch("count", shape(10, 100), packed(2)), cudaSuccess);
        QCOMPARE(read_int(variable("counter")), 2007);
        QCOMPARE(device_->wipe(), cudaSuccess);
        QCOMPARE(device_->fill(heap_start, 0, 1, default_stream), cudaErrorInvalidValue);
        QCOMPARE(device_->load_module(module, image_), cudaSuccess);
        QCOMPARE(read_int(variable("counter")), 7);
    }

    void answers_while_a_kernel_runs() {
        constexpr StreamId idle{1};
        constexpr EventId after{1};
        QCOMPARE(device_->create_stream(idle, cudaStreamNonBlocking), cudaSuccess);
        QCOMPARE(device_->create_event(after, 0), cudaSuccess);
        QCOMPARE(launch("wait_for_flag", shape(4, 4), packed(heap_start)), cudaSuccess);
        QCOMPARE(device_->record_event(after, default_stream), cudaSuccess);
        QCOMPARE(device_->query(), cudaErrorNotReady);
        QCOMPARE(device_->query_event(after), cudaErrorNotReady);
        QCOMPARE(device_->query_stream(idle), cudaSuccess);
        QCOMPARE(device_->wait_for_event(idle, after), cudaSuccess);
        QCOMPARE(device_->query_stream(idle), cudaErrorNotReady);
        std::atomic_ref(*reinterpret_cast<int*>(heap_start)) = 1;
        QCOMPARE(device_->synchronize_stream(idle), cudaSuccess);
        QCOMPARE(device_->query(), cudaSuccess);
    }

    void closes_during_an_endless_kernel() {
        QCOMPARE(launch("meet", shape(100'000, 1), packed(heap_start)), cudaSuccess);
        QVERIFY(eventually([] { return std::atomic_ref(*reinterpret_cast<int*>(heap_start)) > 0; }));
        device_.reset();
    }

    void uses_every_core() {
        const int cores = describe_cpu_device().processors;
        QCOMPARE(launch("meet", shape(cores, 1), packed(heap_start)), cudaSuccess);
        QVERIFY(eventually([&] { return device_->query() == cudaSuccess; }));
        QCOMPARE(read_int(heap_start), cores);
    }

    void blocks_that_wait_for_each_other_take_turns() {
        KernelFacts facts;
        std::int32_t per_core = 0;
        QCOMPARE(device_->find_kernel(facts, KernelId{1}, module, "meet"), cudaSuccess);
        QCOMPARE(device_->occupancy(per_core, KernelId{1}, 300, 0), cudaSuccess);
        QVERIFY(per_core >= 1 && per_core <= 3);
        const auto meet = [&](std::uint32_t blocks, Address counter) {
            return device_->launch_with({.is_cooperative = true}, KernelId{1}, shape(blocks, 1),
                                        default_stream, packed(counter));
        };
        QCOMPARE(meet(1 << 20, heap_start), cudaErrorCooperativeLaunchTooLarge);
        QCOMPARE(meet(64, heap_start), cudaSuccess);
        QCOMPARE(meet(3, heap_start + 4), cudaSuccess);
        QCOMPARE(read_int(heap_start), 64);
        QCOMPARE(read_int(heap_start + 4), 3);
        // Nobody sets this flag, so the device closes while they take turns.
        QCOMPARE(launch("wait_for_flag", shape(8, 4), packed(heap_start + 8)), cudaSuccess);
        device_.reset();
    }

    void refuses_bad_arrays_and_textures() {
        constexpr ArrayId array{1};
        constexpr ElementFormat integers{ElementFormat::Kind::signed_integer, 4, 1};
        std::uint64_t texture = 0;
        QCOMPARE(device_->create_array(array, {{integers.kind, 3, 1}, 4}), cudaErrorInvalidChannelDescriptor);
        QCOMPARE(device_->create_array(array, {integers, 4, 0, 4}), cudaErrorInvalidValue);
        QCOMPARE(device_->create_array(array, {integers, 16384, 16384, 16384}), cudaErrorMemoryAllocation);
        QCOMPARE(device_->create_array(array, {integers, 4, 2}), cudaSuccess);
        const auto copy = [&](const BoxPlace& from, std::uint64_t corner_row) {
            return device_->copy_box({.array = array, .corner = {0, corner_row, 0}}, from, {16, 2},
                                     default_stream);
        };
        QCOMPARE(copy({heap_start, 16}, 0), cudaSuccess);
        QCOMPARE(copy({heap_start, 16}, 1), cudaErrorInvalidValue);
        QCOMPARE(copy({heap_start, 16}, UINT64_MAX), cudaErrorInvalidValue);
        QCOMPARE(copy({heap_start, heap_page}, 0), cudaErrorInvalidValue);
        QCOMPARE(copy({heap_start, UINT64_MAX}, 0), cudaErrorInvalidValue);
        QCOMPARE(device_->create_texture(texture, {array}, {.interpolates = true}),
                 cudaErrorInvalidFilterSetting);
        QCOMPARE(device_->create_texture(texture, {{}, heap_start, integers, heap_page}, {}),
                 cudaErrorInvalidValue);
        QCOMPARE(device_->destroy_array(array), cudaSuccess);
        QCOMPARE(device_->create_surface(texture, array), cudaErrorInvalidResourceHandle);
    }

    void events_span_the_work_between_them() {
        constexpr EventId start{1};
        constexpr EventId end{2};
        float elapsed = 0;
        QCOMPARE(device_->create_event(start, 0), cudaSuccess);
        QCOMPARE(device_->create_event(end, 0), cudaSuccess);
        QCOMPARE(device_->elapsed_milliseconds(elapsed, start, end), cudaErrorInvalidResourceHandle);
        const auto before = std::chrono::steady_clock::now();
        QCOMPARE(launch("sleep_for", shape(1, 1), packed(30'000'000LL)), cudaSuccess);
        QCOMPARE(device_->record_event(start, default_stream), cudaSuccess);
        QCOMPARE(launch("sleep_for", shape(1, 1), packed(20'000'000LL)), cudaSuccess);
        QCOMPARE(device_->record_event(end, default_stream), cudaSuccess);
        QCOMPARE(device_->synchronize_event(end), cudaSuccess);
        const std::chrono::duration<float, std::milli> whole = std::chrono::steady_clock::now() - before;
        QCOMPARE(device_->elapsed_milliseconds(elapsed, start, end), cudaSuccess);
        QVERIFY(elapsed >= 20 && elapsed <= whole.count() - 30);
    }

    void prints_in_order_and_loses_nothing() {
        const auto printed = [&](int lines) {
            const Path file = folder_.filePath(QString::number(lines)).toStdString();
            std::fflush(stdout);
            const Descriptor ours(dup(STDOUT_FILENO));
            dup2(Descriptor(open(file.c_str(), O_WRONLY | O_CREAT, 0600)).get(), STDOUT_FILENO);
            launch("print_in_pieces", shape(50, 40), packed(lines));
            device_->synchronize();
            dup2(ours.get(), STDOUT_FILENO);
            return QString::fromStdString(read_file(file).value()).split('\n', Qt::SkipEmptyParts);
        };
        const auto expected = [](int lines) {
            QStringList all;
            for (int each = 0; each < 50 * 40 * lines; ++each) {
                all << QString("block %1 thread %2 line %3")
                           .arg(each / lines / 40)
                           .arg(each / lines % 40)
                           .arg(each % lines);
            }
            return all;
        };
        QCOMPARE(printed(2), expected(2));

        // Past a mebibyte, blocks take turns, but only between lines.
        QStringList much = printed(50);
        QStringList all = expected(50);
        much.sort();
        all.sort();
        QCOMPARE(much, all);
    }

    void survives_a_mistake_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* kernel, Status status, const char* words) {
            QTest::newRow(kernel) << int{status} << words;
        };
        row("overrun_allocation", cudaErrorIllegalAddress,
            "0x200004000000, which is outside every allocation");
        row("overrun_after_barrier", cudaErrorIllegalAddress, "0x200004000000");
        row("overrun_shared", cudaErrorIllegalAddress, "shared memory");
        row("overrun_variable", cudaErrorIllegalAddress, "used the address");
        row("overflow_stack", cudaErrorIllegalAddress, "overflowed its stack");
        row("jump_wildly", cudaErrorIllegalAddress, "0x200000000000");
        row("print_bad_string", cudaErrorIllegalAddress, "0x200004000000");
        row("use_no_texture", cudaErrorIllegalAddress, "never created");
        row("free_twice", cudaErrorIllegalAddress, "free already");
        row("deadlock", cudaErrorLaunchFailure, "deadlock");
    }

    void survives_a_mistake() {
        QFETCH(int, status);
        QFETCH(QString, words);
        const std::string kernel = QTest::currentDataTag();
        QCOMPARE(launch(kernel, shape(1000, 64), packed(heap_start, 1 << 24)), cudaSuccess);
        QVERIFY(eventually([&] { return device_->query() != cudaErrorNotReady; }));
        QCOMPARE(int{device_->synchronize()}, status);
        const std::string detail = device_->fault_detail();
        for (const std::string& part :
             {kernel, std::string("thread [37,0,0] of block [0,0,0]"), words.toStdString()}) {
            QVERIFY2(mentions(detail, part), detail.c_str());
        }
        QCOMPARE(int{launch("count", shape(1, 1), packed(1))}, status);
        QCOMPARE(int{device_->map(heap_start + heap_page, heap_page)}, status);
        QCOMPARE(int{device_->create_stream(StreamId{1}, 0)}, status);
        QCOMPARE(int{device_->wipe()}, status);
    }

    void survives_a_smashed_stack() {
        QCOMPARE(launch("smash_stack", shape(1, 64), packed(heap_start, 1 << 24)), cudaSuccess);
        QCOMPARE(device_->synchronize(), cudaErrorIllegalAddress);
    }

private:
    Status launch(const std::string& name, const LaunchShape& launch_shape, const Bytes& arguments) {
        KernelFacts facts;
        const Status status = device_->find_kernel(facts, KernelId{1}, module, name);
        return status != cudaSuccess ? status
                                     : device_->launch(KernelId{1}, launch_shape, default_stream, arguments);
    }

    Address variable(const std::string& name) {
        Variable found;
        device_->find_variable(found, module, name);
        return found.address;
    }

    /// -1 if it cannot be read.
    int read_int(Address address) {
        int value = -1;
        const auto staging = device_->allocate_staging(sizeof value);
        if (device_->download(staging, address, default_stream) == cudaSuccess &&
            device_->synchronize() == cudaSuccess) {
            std::memcpy(&value, staging.data(), sizeof value);
        }
        return value;
    }

    QTemporaryDir folder_;
    Bytes image_;
    std::unique_ptr<gpu::Device> device_;
};

QTEST_APPLESS_MAIN(CpuDeviceTest)
#include "cpu_device_test.moc"
