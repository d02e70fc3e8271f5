#include "gpu/calls/page_hash.hpp"
#include "gpu/client/mirror.hpp"

#include <QTest>

#include <random>

using namespace warproom;
using namespace warproom::gpu;

namespace {

/// Both copies, and what the library and the worker do between them.
struct Pair {
    explicit Pair(std::size_t size) : host(size), device(size), mirror(host, 0) {}

    std::size_t publish(bool is_exact) {
        std::size_t sent = 0;
        for (const Extent change : mirror.take_host_changes(is_exact)) {
            std::memcpy(device.data() + change.address, mirror.agreed(change).data(), change.size);
            sent += change.size;
        }
        return sent;
    }

    std::size_t refresh() {
        std::size_t fetched = 0;
        for (std::size_t start = 0; start < device.size(); start += mirror_page) {
            const ByteView page =
                ByteView(device).subspan(start, std::min(mirror_page, device.size() - start));
            if (page_hash(page) != wire::decode<std::uint64_t>(mirror.hashes({start, page.size()}))) {
                mirror.merge(start, page);
                fetched += page.size();
            }
        }
        return fetched;
    }

    Bytes host;
    Bytes device;
    Mirror mirror;
};

} // namespace

class MirrorTest : public QObject {
    Q_OBJECT

private slots:
    // Blocks of 512 bytes belong to one side or the other until the next refresh, as allocations do.
    void loses_no_write_of_either_side() {
        constexpr std::size_t block = 512;
        std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
        for (const std::size_t size : {1, 700, 4096, 20'001}) {
            Pair pair(size);
            Bytes expected(size);
            for (int round = 0; round < 200; ++round) {
                const auto owners = random();
                for (int write = 0; write < 30; ++write) {
                    const std::size_t at = random() % size;
                    Bytes& side = (owners >> (at / block % 32) & 1) != 0 ? pair.host : pair.device;
                    side[at] = expected[at] = static_cast<std::byte>(random());
                    if (random() % 8 == 0) {
                        random() % 2 == 0 ? pair.publish(true) : pair.refresh();
                    }
                }
                pair.refresh();
                pair.publish(false);
                QVERIFY(pair.host == expected && pair.device == expected);
                QCOMPARE(pair.refresh() + pair.publish(false), 0U);
            }
        }
    }

    void refuses_pages_beyond_its_end() {
        Pair pair(100);
        QVERIFY_THROWS_EXCEPTION(Failure, pair.mirror.merge(0, Bytes(101)));
        QVERIFY_THROWS_EXCEPTION(Failure, pair.mirror.merge(mirror_page, Bytes(1)));
    }
};

QTEST_APPLESS_MAIN(MirrorTest)
#include "mirror_test.moc"
