// Copies and fills, of every shape and between every kind of memory.

#include "gpu/client/session.hpp"

namespace warproom::gpu {
namespace {

/// Rows with gaps between them travel packed, in pieces of about this size.
constexpr std::uint64_t packed_piece = 8 * transfer_chunk;

enum class Place { device, managed, pinned, pageable };

bool is_empty(const Box& box) {
    return box.row_bytes == 0 || box.rows == 0 || box.slices == 0;
}

std::uint64_t bytes_in(const Box& box) {
    return box.row_bytes * box.rows * box.slices;
}

/// From its first byte to its last.
std::uint64_t reach_of(const BoxPlace& place, const Box& box) {
    std::uint64_t reach = 0;
    require(!__builtin_mul_overflow(box.slices - 1, place.slice_rows, &reach) &&
            !__builtin_add_overflow(reach, box.rows - 1, &reach) &&
            !__builtin_mul_overflow(reach, place.pitch, &reach) &&
            !__builtin_add_overflow(reach, box.row_bytes, &reach));
    return reach;
}

bool is_packed(const BoxPlace& place, const Box& box) {
    return place.array == ArrayId{} && reach_of(place, box) == bytes_in(box);
}

BoxPlace packed_at(Address address, const Box& box) {
    return {address, box.row_bytes, box.rows};
}

std::span<std::byte> host_span(const BoxPlace& place, const Box& box) {
    return {pointer_to(place.address), reach_of(place, box)};
}

/// Where a box lies. One that begins in a known block must end in it.
Place locate(Context& context, const BoxPlace& place, const Box& box) {
    if (place.array != ArrayId{}) {
        const ArrayShape& shape = context.arrays.at(place.array).shape;
        const auto fits = [](std::uint64_t start, std::uint64_t size, std::uint64_t whole) {
            return size <= whole && start <= whole - size;
        };
        require(fits(place.corner[0], box.row_bytes, shape.width * shape.format.bytes()) &&
                fits(place.corner[1], box.rows, std::max(shape.height, 1U)) &&
                fits(place.corner[2], box.slices, std::max(shape.depth, 1U)) &&
                place.corner[0] % shape.format.bytes() == 0 && box.row_bytes % shape.format.bytes() == 0);
        return Place::device;
    }
    const Address address = place.address;
    const std::uint64_t reach = reach_of(place, box);
    if (const HostMemory::Block* block = context.host_memory.containing(address)) {
        require(reach <= block->extent.size - (address - block->extent.address));
        using enum HostMemory::Kind;
        return block->kind == managed || block->kind == variable ? Place::managed : Place::pinned;
    }
    if (Devices::is_anothers(address)) {
        if (Devices::holder_of(address)) {
            throw CallError{Session::unsupported(
                "A 3D copy, a symbol copy, a fill or a graph with another device's memory")};
        }
        return Place::pinned;
    }
    const bool is_in_heap = address - heap_start < heap_size;
    if (is_in_heap || context.variable_extents.containing(address)) {
        require((is_in_heap ? context.memory.blocks() : context.variable_extents).covers(address, reach));
        return Place::device;
    }
    require(address != 0);
    return Place::pageable;
}

/// Before the library reads or writes the host's memory in a stream's name.
void bring_to_host(Session& session, const BoxPlace& place, StreamId stream) {
    const HostMemory& memory = session.context().host_memory;
    if (memory.is_stale() && memory.has_device_copy(place.address)) {
        session.wait(Awaited::of(stream));
    }
}

void copy_rows(const BoxPlace& to, const BoxPlace& from, const Box& box) {
    for (std::uint64_t slice = 0; slice < box.slices; ++slice) {
        for (std::uint64_t row = 0; row < box.rows; ++row) {
            std::memmove(pointer_to(to.start_of(slice, row)), pointer_to(from.start_of(slice, row)),
                         box.row_bytes);
        }
    }
}

BoxPlace moved(BoxPlace place, std::uint64_t slice, std::uint64_t row) {
    if (place.array == ArrayId{}) {
        place.address = place.start_of(slice, row);
    } else {
        place.corner[1] += row;
        place.corner[2] += slice;
    }
    return place;
}

/// Calls `move(piece)` for pieces of whole slices or, where one is too large, of whole rows.
template <class Move>
void for_each_piece(const Copy& copy, const Move& move) {
    const Box& box = copy.box;
    const std::uint64_t rows = std::clamp<std::uint64_t>(packed_piece / box.row_bytes, 1, box.rows);
    const std::uint64_t slices =
        std::clamp<std::uint64_t>(packed_piece / (box.row_bytes * box.rows), 1, box.slices);
    for (std::uint64_t slice = 0; slice < box.slices; slice += slices) {
        for (std::uint64_t row = 0; row < box.rows; row += rows) {
            move(Copy{moved(copy.to, slice, row),
                      moved(copy.from, slice, row),
                      {box.row_bytes, std::min(rows, box.rows - row), std::min(slices, box.slices - slice)},
                      copy.is_async});
        }
    }
}

void upload_piece(Session& session, const Copy& copy, StreamId stream) {
    Bytes packed;
    ByteView bytes = host_span(copy.from, copy.box);
    if (!is_packed(copy.from, copy.box)) {
        packed.resize(bytes_in(copy.box));
        copy_rows(packed_at(address_of(packed.data()), copy.box), copy.from, copy.box);
        bytes = packed;
    }
    if (is_packed(copy.to, copy.box)) {
        session.upload(copy.to.address, bytes, stream, !copy.is_async);
        return;
    }
    DeviceMemory& memory = session.context().memory;
    const Address scratch = memory.allocate_in_order(session, bytes.size(), stream);
    session.upload(scratch, bytes, stream, !copy.is_async);
    send_copy(session, {copy.to, packed_at(scratch, copy.box), copy.box}, stream);
    session.note_work(stream);
    memory.release_in_order(session, scratch, stream);
}

void download_piece(Session& session, const Copy& copy, StreamId stream) {
    DeviceMemory& memory = session.context().memory;
    const bool needs_scratch = !is_packed(copy.from, copy.box);
    Address from = copy.from.address;
    if (needs_scratch) {
        from = memory.allocate_in_order(session, bytes_in(copy.box), stream);
        send_copy(session, {packed_at(from, copy.box), copy.from, copy.box}, stream);
        session.note_work(stream);
    }
    if (is_packed(copy.to, copy.box)) {
        session.download(host_span(copy.to, copy.box), from, stream, !copy.is_async);
    } else {
        Bytes packed(bytes_in(copy.box));
        session.await_downloads_into(host_span(copy.to, copy.box));
        session.download(packed, from, stream, true);
        copy_rows(copy.to, packed_at(address_of(packed.data()), copy.box), copy.box);
    }
    if (needs_scratch) {
        memory.release_in_order(session, from, stream);
    }
}

/// Makes `place` the device's copy of managed memory, ready for the device to use.
void use_device_copy(Session& session, BoxPlace& place) {
    HostMemory& memory = session.context().host_memory;
    place.address = memory.device_address(session, place.address);
    memory.publish(session);
}

void end_managed_write(Session& session, StreamId stream, bool is_async) {
    session.note_kernel();
    if (!is_async) {
        session.wait(Awaited::of(stream));
    }
}

void copy_on_device(Session& session, Copy copy, Place to, Place from, StreamId stream) {
    if (to == Place::managed) {
        use_device_copy(session, copy.to);
    }
    if (from == Place::managed) {
        use_device_copy(session, copy.from);
    }
    {
        const Session::Traced traced(session, TraceEntry::Kind::device_copy, "Copy on the device", stream,
                                     bytes_in(copy.box));
        send_copy(session, copy, stream);
    }
    if (to == Place::managed || from == Place::managed) {
        end_managed_write(session, stream, copy.is_async);
    }
}

BoxPlace place_in(Session& session, cudaArray_t array, const cudaPitchedPtr& linear, const cudaPos& corner,
                  const Box& box) {
    require((array == nullptr) != (linear.ptr == nullptr));
    if (array != nullptr) {
        auto& arrays = session.context().arrays;
        return {.array = arrays.id_of(array),
                .corner = {corner.x * arrays.at(array).shape.format.bytes(), corner.y, corner.z}};
    }
    const bool is_one_row = box.rows <= 1 && box.slices <= 1;
    require(is_one_row || linear.pitch >= box.row_bytes, cudaErrorInvalidPitchValue);
    require(box.slices <= 1 || linear.ysize >= box.rows, cudaErrorInvalidPitchValue);
    BoxPlace place{address_of(linear.ptr) + corner.x, linear.pitch, linear.ysize};
    place.address = place.start_of(corner.z, corner.y);
    place.pitch = std::max(place.pitch, box.row_bytes);
    place.slice_rows = std::max(place.slice_rows, box.rows);
    return place;
}

} // namespace

Copy make_copy(Session& session, const BoxPlace& to, const BoxPlace& from, const Box& box,
               cudaMemcpyKind kind) {
    require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (!is_empty(box)) {
        // As with unified addressing, the pointers decide the direction; the kind can only be contradicted.
        const bool says_to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
        const bool says_from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
        const Place target = locate(session.context(), to, box);
        const Place source = locate(session.context(), from, box);
        require(!(says_to_device && target == Place::pageable) &&
                !(says_from_device && source == Place::pageable));
    }
    return {to, from, box};
}

Copy make_copy(Session& session, void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
    const Box box{size};
    return make_copy(session, packed_at(address_of(to), box), packed_at(address_of(from), box), box, kind);
}

Copy make_copy(Session& session, const cudaMemcpy3DParms* parameters) {
    require(parameters != nullptr);
    const auto& [from_array, from_corner, from_linear, to_array, to_corner, to_linear, extent, kind] =
        *parameters;
    cudaArray_t array = from_array != nullptr ? from_array : to_array;
    const std::uint64_t element =
        array != nullptr ? session.context().arrays.at(array).shape.format.bytes() : 1;
    const Box box{extent.width * element, extent.height, extent.depth};
    return make_copy(session, place_in(session, to_array, to_linear, to_corner, box),
                     place_in(session, from_array, from_linear, from_corner, box), box, kind);
}

Fill make_fill(Session& session, const BoxPlace& to, const Box& box, std::uint32_t value,
               std::uint32_t value_bytes) {
    require(is_empty(box) || locate(session.context(), to, box) != Place::pageable);
    return {to, box, value, value == 0 ? 1 : value_bytes};
}

bool is_in_device_memory(Session& session, const BoxPlace& place) {
    Context& context = session.context();
    return place.array != ArrayId{} || context.memory.blocks().containing(place.address) ||
           context.variable_extents.containing(place.address);
}

void send_copy(Session& session, const Copy& copy, StreamId stream) {
    if (is_empty(copy.box)) {
        return;
    }
    if (is_packed(copy.to, copy.box) && is_packed(copy.from, copy.box)) {
        session.send(calls::copy, copy.to.address, copy.from.address, bytes_in(copy.box), stream);
    } else {
        session.send(calls::copy_box, copy.to, copy.from, copy.box, stream);
    }
}

void send_fill(Session& session, const Fill& fill, StreamId stream) {
    const auto value = static_cast<std::uint8_t>(fill.value);
    if (is_empty(fill.box)) {
        return;
    }
    if (is_packed(fill.to, fill.box)) {
        session.send(calls::fill, fill.to.address, value, bytes_in(fill.box), stream);
    } else {
        session.send(calls::fill_box, fill.to, value, fill.box, stream);
    }
}

void perform_copy(Session& session, const Copy& copy, StreamId stream) {
    if (is_empty(copy.box)) {
        return;
    }
    const Place to = locate(session.context(), copy.to, copy.box);
    const Place from = locate(session.context(), copy.from, copy.box);
    if (to <= Place::managed && from <= Place::managed) {
        copy_on_device(session, copy, to, from, stream);
        return;
    }
    bring_to_host(session, copy.to, stream);
    bring_to_host(session, copy.from, stream);
    const bool is_whole = is_packed(copy.to, copy.box) && is_packed(copy.from, copy.box);
    const auto move = [&](auto* move_piece, const Copy& all) {
        is_whole ? move_piece(session, all, stream)
                 : for_each_piece(all, [&](const Copy& piece) { move_piece(session, piece, stream); });
    };
    if (to == Place::device) {
        if (!copy.is_async && session.is_unsettled()) {
            session.wait(Awaited::of(stream));
        }
        session.await_downloads_into(host_span(copy.from, copy.box));
        move(upload_piece, copy);
    } else if (from == Place::device) {
        move(download_piece, {copy.to, copy.from, copy.box, copy.is_async && to != Place::pageable});
    } else {
        session.await_downloads_into(host_span(copy.from, copy.box));
        session.await_downloads_into(host_span(copy.to, copy.box));
        copy_rows(copy.to, copy.from, copy.box);
    }
}

void perform_fill(Session& session, const Fill& fill, StreamId stream) {
    if (is_empty(fill.box)) {
        return;
    }
    const Place place = locate(session.context(), fill.to, fill.box);
    if (fill.value_bytes == 1 && place <= Place::managed) {
        Fill sent = fill;
        if (place == Place::managed) {
            use_device_copy(session, sent.to);
        }
        {
            const Session::Traced traced(session, TraceEntry::Kind::fill, "Fill", stream, bytes_in(fill.box));
            send_fill(session, sent, stream);
        }
        if (place == Place::managed) {
            end_managed_write(session, stream, fill.is_async);
        }
        return;
    }
    // Every row is a copy of this one.
    Bytes row(fill.box.row_bytes);
    for (std::size_t index = 0; index < row.size(); ++index) {
        row[index] = static_cast<std::byte>(fill.value >> (index % fill.value_bytes * 8));
    }
    perform_copy(session, {fill.to, {address_of(row.data())}, fill.box, fill.is_async}, stream);
}

} // namespace warproom::gpu
