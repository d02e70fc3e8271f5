// Reading, writing, copying, filling and mapping. The arguments are checked here, so that none but a copy
// within one buffer waits for an answer.

#include "gpu/client/opencl/entries.hpp"
#include "gpu/client/opencl/events.hpp"

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

using std::size_t;

constexpr cl_mem_flags unreadable = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags unwritable = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

/// The arguments that place a box in some memory.
struct Layout {
    const size_t* origin = nullptr;
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
};

Triple triple_at(const size_t* values) {
    check(values != nullptr, CL_INVALID_VALUE);
    return {values[0], values[1], values[2]};
}

/// sum + one * other
size_t add_product(size_t sum, size_t one, size_t other) {
    size_t product = 0;
    check(!__builtin_mul_overflow(one, other, &product) && !__builtin_add_overflow(sum, product, &sum),
          CL_INVALID_VALUE);
    return sum;
}

size_t offset_of(const Place& place, const Triple& at) {
    return add_product(add_product(at[0], at[1], place.row_pitch), at[2], place.slice_pitch);
}

/// With its pitches filled in, if the box lies within `size` bytes.
Place checked_place(const Layout& layout, const Triple& region, size_t size, Id buffer = {}) {
    check(std::ranges::count(region, 0) == 0, CL_INVALID_VALUE);
    const size_t row_pitch = layout.row_pitch != 0 ? layout.row_pitch : region[0];
    const size_t slice = add_product(0, region[1], row_pitch);
    const Place place{buffer, triple_at(layout.origin), row_pitch,
                      layout.slice_pitch != 0 ? layout.slice_pitch : slice};
    check(row_pitch >= region[0] && place.slice_pitch >= slice && place.slice_pitch % row_pitch == 0,
          CL_INVALID_VALUE);
    const size_t extent = offset_of(place, {region[0], region[1] - 1, region[2] - 1});
    check(add_product(offset_of(place, place.origin), extent, 1) <= size, CL_INVALID_VALUE);
    return place;
}

Place place_in(const Buffer& buffer, const Layout& layout, const Triple& region) {
    return checked_place(layout, region, buffer.size, buffer.id);
}

HostBox box_in(const void* memory, const Layout& layout, const Triple& region) {
    check(memory != nullptr, CL_INVALID_VALUE);
    const Place place = checked_place(layout, region, SIZE_MAX);
    return {static_cast<std::byte*>(const_cast<void*>(memory)) + offset_of(place, place.origin), region,
            place.row_pitch, place.slice_pitch};
}

/// Cuts a transfer into boxes of a chunk at most, so that the network and the device work side by side.
template <class Visit>
void for_each_part(const Place& place, const HostBox& host, Visit visit) {
    const Triple& all = host.region;
    Triple step{std::min(all[0], transfer_chunk)};
    step[1] = std::min(all[1], transfer_chunk / step[0]);
    step[2] = std::min(all[2], transfer_chunk / (step[0] * step[1]));
    for (size_t z = 0; z < all[2]; z += step[2]) {
        for (size_t y = 0; y < all[1]; y += step[1]) {
            for (size_t x = 0; x < all[0]; x += step[0]) {
                Place there = place;
                there.origin = {place.origin[0] + x, place.origin[1] + y, place.origin[2] + z};
                HostBox here = host;
                here.start += z * host.slice_pitch + y * host.row_pitch + x;
                here.region = {std::min(step[0], all[0] - x), std::min(step[1], all[1] - y),
                               std::min(step[2], all[2] - z)};
                visit(there, here);
            }
        }
    }
}

void download(Submission& submission, const Buffer& buffer, const Place& place, const HostBox& host) {
    const std::shared_ptr<Buffer> held = buffer.shared();
    for_each_part(place, host, [&](const Place& there, const HostBox& here) {
        session().post(calls::read, submission.next(), there, here.region);
        submission.last().buffer = held;
        expect_read(submission.last(), here);
    });
}

void upload(Submission& submission, const Place& place, const HostBox& host) {
    // The bytes are taken now, and an earlier command may be about to bring them.
    await_reads_into(host.extent());
    Bytes packed;
    for_each_part(place, host, [&](const Place& there, const HostBox& here) {
        ByteView content = here.extent();
        if (content.size() != here.size()) {
            packed.clear();
            here.for_each_row([&](ByteView row) { wire::append(packed, row.data(), row.size()); });
            content = packed;
        }
        session().post(calls::write, submission.next(), there, here.region, content);
        session().count_copy(content.size(), 0);
    });
    session().flush(false);
}

struct Transfer {
    cl_mem buffer = nullptr;
    Layout in_buffer;
    const void* memory = nullptr;
    Layout in_memory;
    Triple region{};
};

void transfer(cl_command_queue queue, cl_command_type type, cl_bool blocks, const Transfer& what,
              const Ordering& ordering) {
    const bool is_read = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT;
    Submission submission(queue, type, ordering);
    const Buffer& buffer = submission.buffer(what.buffer);
    check((buffer.flags & (is_read ? unreadable : unwritable)) == 0, CL_INVALID_OPERATION);
    const HostBox host = box_in(what.memory, what.in_memory, what.region);
    const Place place = place_in(buffer, what.in_buffer, what.region);
    is_read ? download(submission, buffer, place, host) : upload(submission, place, host);
    submission.finish(blocks != 0);
}

template <cl_command_type Type, class Memory>
void transfer_row(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                  Memory* memory, cl_uint count, const cl_event* after, cl_event* event) {
    const Triple origin{offset};
    const Triple corner{};
    transfer(queue, Type, blocks, {buffer, {origin.data()}, memory, {corner.data()}, {size, 1, 1}},
             {count, after, event});
}

template <cl_command_type Type, class Memory>
void transfer_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                  const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                  size_t host_row_pitch, size_t host_slice_pitch, Memory* memory, cl_uint count,
                  const cl_event* after, cl_event* event) {
    transfer(queue, Type, blocks,
             {buffer,
              {origin, row_pitch, slice_pitch},
              memory,
              {host_origin, host_row_pitch, host_slice_pitch},
              triple_at(region)},
             {count, after, event});
}

constexpr auto read_row = transfer_row<CL_COMMAND_READ_BUFFER, void>;
constexpr auto write_row = transfer_row<CL_COMMAND_WRITE_BUFFER, const void>;
constexpr auto read_box = transfer_box<CL_COMMAND_READ_BUFFER_RECT, void>;
constexpr auto write_box = transfer_box<CL_COMMAND_WRITE_BUFFER_RECT, const void>;

void copy(Submission submission, cl_mem source, const Layout& from, cl_mem target, const Layout& to,
          const Triple& region) {
    const Buffer& one = submission.buffer(source);
    const Buffer& other = submission.buffer(target);
    const Place there = place_in(one, from, region);
    const Place here = place_in(other, to, region);
    const bool may_overlap =
        (one.whole ? one.whole.get() : &one) == (other.whole ? other.whole.get() : &other);
    session().post(calls::copy, submission.next(), there, here, region);
    if (may_overlap) {
        submission.confirm();
    }
    submission.finish();
}

void copy_row(cl_command_queue queue, cl_mem source, cl_mem target, size_t from, size_t to, size_t size,
              cl_uint count, const cl_event* after, cl_event* event) {
    copy({queue, CL_COMMAND_COPY_BUFFER, {count, after, event}}, source, {Triple{from}.data()}, target,
         {Triple{to}.data()}, {size, 1, 1});
}

void copy_box(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* from, const size_t* to,
              const size_t* region, size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch,
              size_t to_slice_pitch, cl_uint count, const cl_event* after, cl_event* event) {
    copy({queue, CL_COMMAND_COPY_BUFFER_RECT, {count, after, event}}, source,
         {from, from_row_pitch, from_slice_pitch}, target, {to, to_row_pitch, to_slice_pitch},
         triple_at(region));
}

void fill(cl_command_queue queue, cl_mem handle, const void* pattern, size_t pattern_size, size_t offset,
          size_t size, cl_uint count, const cl_event* after, cl_event* event) {
    Submission submission(queue, CL_COMMAND_FILL_BUFFER, {count, after, event});
    const Buffer& buffer = submission.buffer(handle);
    check(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16) &&
              offset % pattern_size == 0 && size % pattern_size == 0 &&
              add_product(offset, size, 1) <= buffer.size,
          CL_INVALID_VALUE);
    if (size == 0) {
        submission.post_nothing();
    } else {
        session().post(calls::fill, submission.next(), buffer.id,
                       ByteView(static_cast<const std::byte*>(pattern), pattern_size), offset, size);
    }
    submission.finish();
}

void* map(cl_command_queue queue, cl_mem handle, cl_bool blocks, cl_map_flags flags, size_t offset,
          size_t size, cl_uint count, const cl_event* after, cl_event* event) {
    Submission submission(queue, CL_COMMAND_MAP_BUFFER, {count, after, event});
    const auto buffer = submission.buffer(handle).shared();
    const Place place = place_in(*buffer, {Triple{offset}.data()}, {size, 1, 1});
    const bool is_invalidated = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    check(is_invalidated || (flags & ~(CL_MAP_READ | CL_MAP_WRITE)) == 0, CL_INVALID_VALUE);
    const bool is_written = flags != CL_MAP_READ;
    check(((flags & CL_MAP_READ) == 0 || (buffer->flags & unreadable) == 0) &&
              (!is_written || (buffer->flags & unwritable) == 0),
          CL_INVALID_OPERATION);
    std::byte* start = buffer->host_view() + offset;
    is_invalidated ? submission.post_nothing()
                   : download(submission, *buffer, place, {start, {size, 1, 1}, size, size});
    submission.finish(blocks != 0);
    buffer->mappings.push_back({start, size, is_written});
    return start;
}

void unmap(cl_command_queue queue, cl_mem handle, void* start, cl_uint count, const cl_event* after,
           cl_event* event) {
    Submission submission(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {count, after, event});
    const auto buffer = submission.buffer(handle).shared();
    const auto found = std::ranges::find(buffer->mappings, start, &Buffer::Mapping::start);
    check(found != buffer->mappings.end(), CL_INVALID_VALUE);
    const auto [first, size, is_written] = *found;
    buffer->mappings.erase(found);
    if (is_written) {
        const Triple origin{static_cast<size_t>(first - buffer->host_view())};
        upload(submission, {buffer->id, origin, size, size}, {first, {size, 1, 1}, size, size});
    } else {
        submission.post_nothing();
    }
    submission.finish();
}

void migrate(cl_command_queue queue, cl_uint buffer_count, const cl_mem* buffers,
             cl_mem_migration_flags flags, cl_uint count, const cl_event* after, cl_event* event) {
    Submission submission(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, after, event});
    check(buffer_count != 0 && buffers != nullptr &&
              (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) == 0,
          CL_INVALID_VALUE);
    for (cl_mem buffer : std::span(buffers, buffer_count)) {
        submission.buffer(buffer);
    }
    submission.post_nothing();
    submission.finish();
}

} // namespace

PROVIDE(clEnqueueReadBuffer, read_row)
PROVIDE(clEnqueueReadBufferRect, read_box)
PROVIDE(clEnqueueWriteBuffer, write_row)
PROVIDE(clEnqueueWriteBufferRect, write_box)
PROVIDE(clEnqueueCopyBuffer, copy_row)
PROVIDE(clEnqueueCopyBufferRect, copy_box)
PROVIDE(clEnqueueFillBuffer, fill)
PROVIDE(clEnqueueMapBuffer, map)
PROVIDE(clEnqueueUnmapMemObject, unmap)
PROVIDE(clEnqueueMigrateMemObjects, migrate)

} // namespace warproom::gpu::opencl
