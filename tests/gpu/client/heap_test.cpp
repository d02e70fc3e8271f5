#include "gpu/client/heap.hpp"

#include <QTest>

#include <random>

using namespace warproom::gpu;

class HeapTest : public QObject {
    Q_OBJECT

private slots:
    void small_blocks_share_a_page_until_the_last_goes() {
        Heap heap;
        const Heap::Block first = heap.allocate(1).value();
        const Heap::Block second = heap.allocate(1000).value();
        QCOMPARE(first.pages_to_map.value().size, heap_page);
        QVERIFY(!second.pages_to_map);
        QCOMPARE(second.address, first.address + 512);
        QVERIFY(!heap.release(first.address).value().pages_to_unmap);
        QCOMPARE(heap.release(second.address).value().pages_to_unmap, first.address);
    }

    void a_spread_heap_leaves_gaps_and_reuses_addresses_last() {
        Heap heap;
        heap.spread_out();
        const Address first = heap.allocate(1024).value().address;
        const Address second = heap.allocate(1024).value().address;
        QVERIFY(second > first + 2048);
        QVERIFY(!heap.release(first).value().pages_to_unmap);
        const Address third = heap.allocate(1024).value().address;
        QVERIFY(third > second);
        QVERIFY(!heap.release(third).value().pages_to_unmap);
        QCOMPARE(heap.release(second).value().pages_to_unmap, first);
        QVERIFY(heap.allocate(1024).value().address > third);
        for (int round = 0; round < 20; ++round) {
            const Heap::Block huge = heap.allocate(heap_size / 8).value();
            QCOMPARE(huge.pages_to_map.value().size, heap_size / 8);
            QCOMPARE(heap.release(huge.address).value().pages_to_unmap, huge.address);
        }
    }

    void refuses_what_cannot_be() {
        Heap heap;
        QVERIFY(!heap.allocate(heap_size + 1));
        QVERIFY(!heap.allocate(~std::uint64_t{0}));
        const Address address = heap.allocate(100).value().address;
        QVERIFY(!heap.allocate(heap_size));
        QVERIFY(heap.blocks().covers(address + 99, 1));
        QVERIFY(!heap.blocks().covers(address + 99, 2));
        QVERIFY(!heap.blocks().covers(address + 1, ~std::uint64_t{0}));
        QVERIFY(!heap.release(address + 1));
        QVERIFY(heap.release(address));
        QVERIFY(!heap.release(address));
    }

    void live_blocks_are_mapped_and_apart_and_nothing_leaks() {
        std::mt19937_64 random(1);
        Heap heap;
        Extents mapped;
        std::vector<Extent> live;
        for (int step = 0; step < 4000 || !live.empty(); ++step) {
            if (step < 4000 && (live.empty() || random() % 5 < 3)) {
                const std::uint64_t most = std::uint64_t{1} << (random() % 24);
                const std::uint64_t size = 1 + random() % most;
                const Heap::Block block = heap.allocate(size).value();
                if (block.pages_to_map) {
                    QVERIFY(!mapped.containing(block.pages_to_map->address));
                    mapped.add(*block.pages_to_map);
                }
                QVERIFY(std::ranges::all_of(live, [&](const Extent& other) {
                    return other.address + other.size <= block.address ||
                           block.address + size <= other.address;
                }));
                live.push_back({block.address, size});
                continue;
            }
            std::swap(live[random() % live.size()], live.back());
            QVERIFY(mapped.covers(live.back().address, live.back().size));
            if (const auto pages = heap.release(live.back().address).value().pages_to_unmap) {
                QVERIFY(mapped.remove(*pages));
            }
            live.pop_back();
        }
        QVERIFY(mapped.sizes().empty());
        QCOMPARE(heap.allocate(heap_size).value().address, heap_start);
    }
};

QTEST_APPLESS_MAIN(HeapTest)
#include "heap_test.moc"
