#pragma once

#include "gpu/calls/frames.hpp"
#include "gpu/transport/lane.hpp"

#include <map>

namespace warproom::gpu {

/// The program's end of a run's connection: batches calls, receives frames and counts the time spent waiting.
/// No wait outlasts `silence_limit` of hearing nothing; it then throws Failure.
class Connection {
public:
    using Clock = std::chrono::steady_clock;

    /// Takes pages of the device's copy of the host's memory.
    using PagesReceiver = std::function<void(Address, ByteView)>;

    Connection(std::unique_ptr<Channel> channel, PagesReceiver receive_pages)
        : channel_(std::move(channel)), receive_pages_(std::move(receive_pages)) {}

    /// Adds a call to the batch, and sends the batch once it is large.
    void post(std::uint32_t number, ByteView arguments);
    std::uint32_t calls_posted() const { return calls_posted_; }
    /// The bytes that follow an upload or an image. They are not needed after this returns.
    void post_payload(ByteView payload);
    void post_payload_on_lanes(ByteView payload);
    /// Sends the batch and waits for the answer to its last call: a Reply, then the results.
    ByteView exchange();
    void flush();

    DownloadId expect_download(std::span<std::byte> into);
    bool expects_downloads() const { return !downloads_.empty() || !arriving_.empty(); }
    bool expects_download_into(ByteView memory) const;

    /// Which batch is unsent or has downloads to come, counting from 1; 0 if none.
    std::uint32_t unfinished_batch() const;
    /// Does what it can for that batch without waiting on the device.
    void make_progress();

    /// Time spent waiting on Warproom, the network or the device, as opposed to the program's own.
    Nanoseconds waited() const { return waited_; }
    Nanoseconds own_time() const { return Clock::now() - opened_ - waited_; }
    void count_wait(Clock::time_point since) { waited_ += Clock::now() - since; }

    /// Calls carry this time of the program's own, and not the present one, until it is emptied.
    void date_calls(std::optional<Nanoseconds> own_time) { date_ = own_time; }

    Lanes& lanes(Direction direction) { return direction == Direction::up ? up_lanes_ : down_lanes_; }
    /// After this no lane touches the program's memory.
    void close_lanes();
    /// In a forked child, which has none of the threads and must not keep the run alive.
    void disown();

    /// For any thread: returns once the worker has closed its end.
    void await_hang_up() const;
    /// Why the node ended the run, if it did. For a connection that has broken or been closed.
    const std::optional<Fault>& ending();

private:
    struct Arriving {
        ByteView into;
        std::future<void> done;
    };

    void drain();
    void await_lane(std::future<void>& done);
    void await_arrivals();
    std::span<std::byte> next_part_of(DownloadId id, std::size_t size);
    void await(short events, Clock::time_point quiet_since) const;
    void read(std::span<std::byte> into);
    void take_frame(const FrameHeader& header);
    bool take_arrived_frame();

    std::unique_ptr<Channel> channel_;
    PagesReceiver receive_pages_;
    std::uint32_t calls_posted_ = 0;
    Clock::time_point opened_ = Clock::now();
    Nanoseconds waited_{};
    std::optional<Nanoseconds> date_;
    std::uint32_t batch_ = 1;
    Bytes frame_;
    Bytes reply_;
    std::optional<Fault> ending_;
    std::map<DownloadId, std::span<std::byte>> downloads_; ///< what is left of each
    std::uint32_t download_count_ = 0;
    std::deque<Arriving> arriving_; ///< parts of downloads that are on a lane
    Lanes up_lanes_;
    Lanes down_lanes_;
};

} // namespace warproom::gpu
