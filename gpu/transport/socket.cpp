#include "gpu/transport/socket.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <memory>

namespace warproom {
namespace {

using Clock = std::chrono::steady_clock;

bool should_retry() {
    return errno == EAGAIN || errno == EINTR;
}

Socket open_socket(int family) {
    const int descriptor = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        throw system_failure(Cause::unreachable, "Could not open a socket");
    }
    return Socket(descriptor);
}

struct UnixAddress {
    explicit UnixAddress(const std::string& path) {
        if (path.empty() || path.size() >= sizeof address.sun_path) {
            throw Failure(Cause::bad_input,
                          "'" + path + "' cannot name a socket. Use a path of 1 to 107 characters.");
        }
        path.copy(address.sun_path, path.size());
        if (path.front() == '@') {
            address.sun_path[0] = '\0';
        }
        size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());
    }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

    sockaddr_un address{.sun_family = AF_UNIX};
    socklen_t size = 0;
};

/// One byte, with room for one descriptor beside it.
struct DescriptorParcel {
    char byte = 0;
    iovec content{&byte, 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
    msghdr message{
        .msg_iov = &content, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

/// 0, or the error number.
int connect_within(const Socket& socket, const addrinfo& address, Socket::Timeout timeout) {
    if (::connect(socket.descriptor(), address.ai_addr, address.ai_addrlen) == 0) {
        return 0;
    }
    if (errno != EINPROGRESS) {
        return errno;
    }
    if (socket.wait(POLLOUT, timeout) == 0) {
        return ETIMEDOUT;
    }
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket.descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

} // namespace

Socket::Socket(int descriptor) : descriptor_(descriptor) {
    ::fcntl(descriptor, F_SETFL, O_NONBLOCK);
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

Socket& Socket::operator=(Socket&& other) noexcept {
    Socket taken(std::move(other));
    std::swap(descriptor_, taken.descriptor_);
    return *this;
}

Socket::~Socket() {
    if (is_open()) {
        ::close(descriptor_);
    }
}

Socket Socket::connect_tcp(const std::string& host, int port, Timeout timeout) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
        throw Failure(Cause::unreachable, "Could not look up '" + host + "': " + ::gai_strerror(error) + ".");
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(found, ::freeaddrinfo);
    int error = 0;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        const int descriptor = ::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (descriptor < 0) {
            error = errno;
            continue;
        }
        Socket socket(descriptor);
        error = connect_within(socket, *address, timeout);
        if (error == 0) {
            socket.send_at_once();
            return socket;
        }
    }
    throw system_failure(Cause::unreachable, "Could not connect to " + host + ":" + std::to_string(port),
                         error);
}

Socket Socket::connect_unix(const std::string& path) {
    const UnixAddress address(path);
    Socket socket = open_socket(AF_UNIX);
    if (::connect(socket.descriptor_, address.get(), address.size) != 0) {
        throw system_failure(Cause::unreachable, "Could not connect to " + path);
    }
    return socket;
}

Socket Socket::listen_unix(const std::string& path) {
    const UnixAddress address(path);
    Socket socket = open_socket(AF_UNIX);
    if (::bind(socket.descriptor_, address.get(), address.size) != 0 ||
        ::listen(socket.descriptor_, SOMAXCONN) != 0) {
        throw system_failure(Cause::unreachable, "Could not listen on " + path);
    }
    return socket;
}

std::pair<Socket, Socket> Socket::make_pair() {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw system_failure(Cause::unreachable, "Could not open a socket pair");
    }
    return {Socket(ends[0]), Socket(ends[1])};
}

std::optional<Socket> Socket::accept(Timeout timeout) const {
    if (wait(POLLIN, timeout) == 0) {
        return std::nullopt;
    }
    const int accepted = ::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
    if (accepted >= 0) {
        return Socket(accepted);
    }
    if (should_retry() || errno == ECONNABORTED) {
        return std::nullopt;
    }
    throw system_failure(Cause::unreachable, "Could not accept a connection");
}

void Socket::send_at_once() const {
    const int on = 1;
    ::setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

short Socket::wait(short events, std::chrono::microseconds timeout) const {
    const auto deadline = Clock::now() + timeout;
    pollfd watched{descriptor_, events, 0};
    for (;;) {
        const auto left =
            std::max<std::int64_t>(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0);
        const timespec limit{left / 1'000'000'000, left % 1'000'000'000};
        if (::ppoll(&watched, 1, timeout.count() < 0 ? nullptr : &limit, nullptr) >= 0) {
            return watched.revents;
        }
        if (errno != EINTR) {
            throw system_failure(Cause::unreachable, "Could not wait on a socket");
        }
    }
}

std::size_t Socket::write_some(ByteView data) const {
    const ssize_t written = ::send(descriptor_, data.data(), data.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (written < 0 && !should_retry()) {
        throw system_failure(Cause::unreachable, "The connection broke");
    }
    return written < 0 ? 0 : static_cast<std::size_t>(written);
}

std::size_t Socket::read_some(std::span<std::byte> into) const {
    const ssize_t received = ::recv(descriptor_, into.data(), into.size(), MSG_DONTWAIT);
    if (received == 0) {
        throw Failure(Cause::unreachable, "The other side closed the connection.");
    }
    if (received < 0 && !should_retry()) {
        throw system_failure(Cause::unreachable, "The connection broke");
    }
    return received < 0 ? 0 : static_cast<std::size_t>(received);
}

void Socket::await(short events, Clock::time_point start, Timeout timeout) const {
    const auto spent = std::chrono::duration_cast<Timeout>(Clock::now() - start);
    if (wait(events, timeout == no_limit ? no_limit : std::max(timeout - spent, Timeout(0))) == 0) {
        throw Failure(Cause::unreachable, "The other side did not answer in time.");
    }
}

void Socket::write_all(ByteView data, Timeout timeout) const {
    const auto start = Clock::now();
    while (!data.empty()) {
        const std::size_t written = write_some(data);
        if (written == 0) {
            await(POLLOUT, start, timeout);
        }
        data = data.subspan(written);
    }
}

void Socket::read_all(std::span<std::byte> into, Timeout timeout) const {
    const auto start = Clock::now();
    while (!into.empty()) {
        const std::size_t received = read_some(into);
        if (received == 0) {
            await(POLLIN, start, timeout);
        }
        into = into.subspan(received);
    }
}

Bytes Socket::receive_message(Timeout timeout) const {
    std::uint32_t size = 0;
    read_all(std::as_writable_bytes(std::span(&size, 1)), timeout);
    if (size > largest_message) {
        throw wire::Reader::malformed();
    }
    Bytes message(size);
    read_all(message, timeout);
    return message;
}

void Socket::send_descriptor(int passed) const {
    DescriptorParcel parcel;
    cmsghdr* header = CMSG_FIRSTHDR(&parcel.message);
    *header = {.cmsg_len = CMSG_LEN(sizeof passed), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), &passed, sizeof passed);
    if (::sendmsg(descriptor_, &parcel.message, MSG_NOSIGNAL) != 1) {
        throw system_failure(Cause::unreachable, "Could not pass on a connection");
    }
}

Socket Socket::receive_socket(Timeout timeout) const {
    await(POLLIN, Clock::now(), timeout);
    DescriptorParcel parcel;
    const bool arrived = ::recvmsg(descriptor_, &parcel.message, MSG_CMSG_CLOEXEC) == 1;
    const cmsghdr* header = arrived ? CMSG_FIRSTHDR(&parcel.message) : nullptr;
    if (header == nullptr || header->cmsg_type != SCM_RIGHTS) {
        throw Failure(Cause::unreachable, "The connection that was to be passed on did not arrive.");
    }
    int passed = -1;
    std::memcpy(&passed, CMSG_DATA(header), sizeof passed);
    return Socket(passed);
}

} // namespace warproom
