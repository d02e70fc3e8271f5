#include "server/worker/captured_output.hpp"

#include "gpu/calls/frames.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace warproom::gpu {

// A file, not a pipe: the driver prints from inside a synchronising call, when nobody could drain a pipe.
CapturedOutput::CapturedOutput(std::FILE* stream)
    : stream_(stream), original_(::dup(fileno(stream))),
      file_(::memfd_create("device-output", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    static_cast<void>(std::fflush(stream_));
    // A write that does not fit fails whole, so there is room for one more past the limit.
    if (file_ < 0 || ::ftruncate(file_, most_output_bytes + transfer_chunk) != 0 ||
        ::fcntl(file_, F_ADD_SEALS, F_SEAL_GROW) != 0 || ::dup2(file_, fileno(stream_)) < 0) {
        throw system_failure(Cause::internal, "The worker could not capture the device's output");
    }
}

CapturedOutput::~CapturedOutput() {
    static_cast<void>(std::fflush(stream_));
    ::dup2(original_, fileno(stream_));
    std::clearerr(stream_);
    ::close(original_);
    ::close(file_);
}

std::size_t CapturedOutput::waiting() {
    static_cast<void>(std::fflush(stream_));
    return static_cast<std::size_t>(
        std::clamp<off_t>(::lseek(file_, 0, SEEK_CUR), taken_, most_output_bytes) - taken_);
}

bool CapturedOutput::is_full() const {
    return taken_ == most_output_bytes;
}

Bytes CapturedOutput::take(std::size_t count) {
    Bytes text(count);
    if (::pread(file_, text.data(), count, taken_) != static_cast<ssize_t>(count)) {
        throw system_failure(Cause::internal, "The worker could not read the device's output");
    }
    taken_ += static_cast<off_t>(count);
    ::fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, taken_);
    return text;
}

} // namespace warproom::gpu
