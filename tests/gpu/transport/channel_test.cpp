#include "core/protocol/data_path.hpp"
#include "gpu/transport/lane.hpp"
#include "gpu/transport/packer.hpp"
#include "gpu/transport/tls_stream.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <random>

using namespace warproom;
using namespace std::chrono_literals;
using Side = Channel::Side;

namespace {

constexpr SecretKey key{std::byte{1}};

struct Ends {
    explicit Ends(const SecretKey& program_key = key) {
        auto sockets = Socket::make_pair();
        auto accepting = std::async(
            std::launch::async, [&] { worker.emplace(Side::worker, std::move(sockets.first), key, 30s); });
        program.emplace(Side::program, std::move(sockets.second), program_key, 30s);
        accepting.get();
    }

    std::optional<Channel> worker;
    std::optional<Channel> program;
};

Bytes random_bytes(std::size_t size) {
    std::mt19937 random(1);
    Bytes bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
    return bytes;
}

/// The packer times a sample, and a busy machine can spoil one.
bool eventually_packs(Packer& packer, const Bytes& piece) {
    for (int tries = 0; tries < 1000; ++tries) {
        if (const ByteView packed = packer.pack(piece); !packed.empty()) {
            Bytes unpacked(piece.size(), std::byte{1});
            Packer::unpack(packed, unpacked);
            return packed.size() < piece.size() / 100 && unpacked == piece;
        }
    }
    return false;
}

} // namespace

class ChannelTest : public QObject {
    Q_OBJECT

private slots:
    void carries_bytes_however_they_are_cut() {
        Ends ends;
        std::mt19937 random(2);
        Bytes sent = random_bytes(9'000'000);
        for (std::size_t start = 0; start < sent.size(); start += 1'000'000) {
            std::fill_n(&sent[start], 600'000, std::byte{7}); // these stretches are compressed
        }
        Bytes received(sent.size());
        const auto piece = [&](std::size_t left) {
            const std::size_t most = std::size_t{2} << (random() % 19);
            return std::min<std::size_t>(left, 1 + random() % most);
        };
        ByteView unsent = sent;
        for (std::span<std::byte> missing = received; !missing.empty();) {
            const std::size_t size = piece(unsent.size());
            ends.program->queue(unsent.first(size));
            unsent = unsent.subspan(size);
            if (random() % 3 == 0) {
                ends.program->send_some();
            }
            missing = missing.subspan(ends.worker->receive_some(missing.first(piece(missing.size()))));
        }
        QVERIFY(received == sent);
    }

    void compresses_only_when_that_is_quicker_than_the_link() {
        constexpr std::size_t piece = Packer::largest_piece;
        const Packer::Seconds compressing(piece / 500e6);
        Packer packer;
        const auto send_at = [&packer](double bytes_per_second) {
            for (int count = 0; count < 100; ++count) {
                packer.note_sent(piece, Packer::Seconds(piece / bytes_per_second));
            }
        };
        QVERIFY(!packer.pays(piece, piece / 2, compressing));
        send_at(125e6);
        QVERIFY(packer.pays(piece, piece / 2, compressing));
        QVERIFY(!packer.pays(piece, piece - piece / 8, compressing));
        QVERIFY(packer.pack(random_bytes(piece)).empty());
        const Bytes zeros(piece);
        QVERIFY(eventually_packs(packer, zeros));
        send_at(1.25e9);
        QVERIFY(!packer.pays(piece, piece / 2, compressing));
    }

    void refuses_a_piece_that_is_not_what_it_says_data() {
        QTest::addColumn<std::vector<std::uint32_t>>("words");
        QTest::newRow("empty") << std::vector<std::uint32_t>{0, 0};
        QTest::newRow("too large") << std::vector<std::uint32_t>{1U << 30U, 4, 0};
        QTest::newRow("larger when packed") << std::vector<std::uint32_t>{4, 8, 0, 0};
        QTest::newRow("not LZ4") << std::vector<std::uint32_t>{100, 4, 0xFFFF'FFFF};
    }
    void refuses_a_piece_that_is_not_what_it_says() {
        QFETCH(std::vector<std::uint32_t>, words);
        auto sockets = Socket::make_pair();
        auto accepting = std::async(std::launch::async, [&] {
            return std::make_unique<Channel>(Side::worker, std::move(sockets.first), key, 30s);
        });
        TlsStream sender(Side::program, std::move(sockets.second), key, 30s);
        const auto receiver = accepting.get();
        sender.queue(std::as_bytes(std::span(words)));
        QVERIFY(sender.send_some());
        Bytes bytes(200);
        VERIFY_REFUSED(protocol, "malformed", receiver->receive_some(bytes));
    }

    void shows_nothing_in_clear() {
        Ends ends;
        const std::string secret(200, 's');
        ends.program->queue(std::as_bytes(std::span(secret)));
        QVERIFY(ends.program->send_some());
        std::string seen(1000, '\0');
        QVERIFY(ends.worker->socket().read_some(std::as_writable_bytes(std::span(seen))) > secret.size());
        QVERIFY(seen.find("ssssssss") == std::string::npos);
    }

    void refuses_another_key() {
        VERIFY_REFUSED(unreachable, "encrypted connection", Ends(SecretKey{std::byte{2}}));
    }

    void gives_up_on_a_silent_peer() {
        auto sockets = Socket::make_pair();
        VERIFY_REFUSED(unreachable, "in time", Channel(Side::worker, std::move(sockets.first), key, 20ms));
    }

    void reports_a_closed_peer_without_a_signal() {
        Ends ends;
        ends.worker.reset();
        Bytes bytes(10);
        ends.program->queue(bytes);
        VERIFY_REFUSED(unreachable, "broke", ends.program->send_some());
        VERIFY_REFUSED(unreachable, "closed", ends.program->receive_some(bytes));
    }

    void a_lane_carries_chunks_and_can_be_abandoned() {
        const Bytes sent = random_bytes(1'000'000);
        Bytes received(sent.size());
        auto sockets = Socket::make_pair();
        Lane receiver(Side::worker, std::move(sockets.first), key);
        std::optional<Lane> sender(std::in_place, Side::program, std::move(sockets.second), key);
        sender->send(sent);
        receiver.receive(received).get();
        QVERIFY(received == sent);

        std::future<void> never = receiver.receive(received);
        sender.reset();
        VERIFY_REFUSED(unreachable, "closed", never.get());
    }

    void a_message_cut_short_or_too_long_is_refused() {
        const Bytes whole = wire::encode(AdmissionReply(Admission{.host = "server", .ticket = "sealed"}));
        QCOMPARE(std::get<Admission>(wire::decode<AdmissionReply>(whole)).ticket, "sealed");
        for (std::size_t size = 0; size < whole.size(); ++size) {
            VERIFY_REFUSED(protocol, "malformed", wire::decode<AdmissionReply>(ByteView(whole).first(size)));
        }
        const auto sockets = Socket::make_pair();
        sockets.first.write_all(wire::encode(Socket::largest_message + 1), 1s);
        VERIFY_REFUSED(protocol, "malformed", sockets.second.receive<Knock>(1s));
    }
};

QTEST_APPLESS_MAIN(ChannelTest)
#include "channel_test.moc"
