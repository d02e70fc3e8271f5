#include "gpu/client/copy_across.hpp"

#include "gpu/client/streams.hpp"

namespace warproom::gpu {
namespace {

constexpr std::uint64_t staged_bytes = 16 * transfer_chunk;

/// Empty for the host's memory.
std::optional<int> device_of(const Side& side) {
    if (side.array) {
        return Devices::of_handle(*side.array);
    }
    const Address address = address_of(side.pointer);
    return Devices::owner_of(address) ? Devices::holder_of(address) : side.named_device;
}

Side moved(Side side, std::uint64_t byte, std::uint64_t row) {
    if (side.array) {
        side.x += byte;
        side.y += row;
    } else {
        side.pointer = pointer_to(address_of(side.pointer) + row * side.pitch + byte);
    }
    return side;
}

Status copy_on(int device, const Side& to, const Side& from, const Box& box, cudaMemcpyKind kind) {
    return Session::call_on(device, [&](Session& session) {
        Copy copy = make_copy(session, to.place(session, box), from.place(session, box), box, kind);
        copy.is_async = false;
        perform(session, copy, StreamId{});
    });
}

/// So that a copy which is refused has written nothing.
Status check_on(int device, const Side& side, const Box& box) {
    return Session::call_on(device, [&](Session& session) {
        const BoxPlace place = side.place(session, box);
        make_copy(session, place, place, box, cudaMemcpyDeviceToDevice);
    });
}

Status copy_through_host(int target, const Side& to, int source, const Side& from, const Box& box) {
    Status status = check_on(target, to, box);
    status = status != cudaSuccess ? status : check_on(source, from, box);
    if (status != cudaSuccess || box.row_bytes == 0 || box.rows == 0) {
        return status;
    }
    const std::uint64_t width = std::min(box.row_bytes, staged_bytes);
    const std::uint64_t rows = std::min(box.rows, staged_bytes / width);
    const std::unique_ptr<std::byte[]> memory(new (std::nothrow) std::byte[width * rows]);
    if (!memory) {
        return Session::note_error(cudaErrorMemoryAllocation);
    }
    for (std::uint64_t row = 0; status == cudaSuccess && row < box.rows; row += rows) {
        for (std::uint64_t byte = 0; status == cudaSuccess && byte < box.row_bytes; byte += width) {
            const Box piece{std::min(width, box.row_bytes - byte), std::min(rows, box.rows - row)};
            const Side stage{memory.get(), piece.row_bytes};
            status = copy_on(source, stage, moved(from, byte, row), piece, cudaMemcpyDefault);
            if (status == cudaSuccess) {
                status = copy_on(target, moved(to, byte, row), stage, piece, cudaMemcpyDefault);
            }
        }
    }
    return status;
}

} // namespace

bool involves_other_device(const Side& to, const Side& from, Order stream) {
    const int own = Devices::of_handle(stream.value_or(nullptr));
    return device_of(to).value_or(own) != own || device_of(from).value_or(own) != own;
}

Status copy_across(const Side& to, const Side& from, const Box& box, cudaMemcpyKind kind, Order stream) {
    cudaStream_t handle = stream.value_or(nullptr);
    Status status = Session::call_on(Devices::of_handle(handle), [&](Session& session) {
        require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
        const StreamId id = stream_to_use(session, handle);
        if (session.context().graphs.capture_of(id) != nullptr) {
            throw CallError{Session::unsupported("A captured copy with another device's memory")};
        }
        await_host_calls(session, id);
        session.wait(Awaited::of(id));
    });
    if (status != cudaSuccess) {
        return status;
    }
    const std::optional<int> target = device_of(to);
    const std::optional<int> source = device_of(from);
    const int last = target.value_or(source.value_or(0));
    status = source.value_or(last) != last ? copy_through_host(last, to, source.value_or(last), from, box)
                                           : copy_on(last, to, from, box, kind);
    // Whatever is given to any stream from now on must find it done.
    return status != cudaSuccess
               ? status
               : Session::call_on(last, [](Session& session) { session.wait(Awaited::of(StreamId{})); });
}

} // namespace warproom::gpu
