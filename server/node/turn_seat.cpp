#include "server/node/turn_seat.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <set>

namespace warproom::node {
namespace {

std::mutex boards_mutex;

} // namespace

struct TurnSeat::Board {
    Board() : file(::memfd_create("turns", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
        // Sealed, since a worker that cut it short would crash the node.
        void* memory = MAP_FAILED;
        if (::ftruncate(file.descriptor(), sizeof(TurnBoard)) == 0 &&
            ::fcntl(file.descriptor(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
            memory =
                ::mmap(nullptr, sizeof(TurnBoard), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
        }
        if (memory == MAP_FAILED) {
            throw system_failure(Cause::internal, "Could not make the memory that a device's workers share");
        }
        shared = static_cast<TurnBoard*>(memory);
    }

    Socket file;
    TurnBoard* shared = nullptr;
    std::set<std::uint32_t> taken;
};

TurnSeat::TurnSeat(const std::string& device_key) {
    static auto& boards = *new std::map<std::string, Board>; // seats may outlive main
    const std::scoped_lock lock(boards_mutex);
    board_ = &boards[device_key];
    while (!board_->taken.insert(index_).second) {
        ++index_;
    }
}

TurnSeat::~TurnSeat() {
    const std::scoped_lock lock(boards_mutex);
    board_->taken.erase(index_);
    if (index_ < board_->shared->seats.size()) {
        board_->shared->seats[index_].ticket = 0;
    }
}

void TurnSeat::give_to(const Socket& worker) const {
    worker.send(TakeSeat{index_});
    worker.send_descriptor(board_->file.descriptor());
}

} // namespace warproom::node
