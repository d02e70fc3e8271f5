// The runtime functions that copy and fill.

#include "gpu/client/copy_across.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

/// Submits the Copy or Fill that `make` gives.
template <class Make>
cudaError_t in_order(Order stream, const Make& make) {
    return Session::call_on(Devices::of_handle(stream.value_or(nullptr)), [&](Session& session) {
        auto operation = make(session);
        operation.is_async = stream.has_value();
        submit(session, stream.value_or(nullptr), operation);
    });
}

cudaError_t copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind, Order stream) {
    if (Devices::are_several() && involves_other_device({to}, {from}, stream)) {
        return copy_across({to, size}, {from, size}, {size}, kind, stream);
    }
    return in_order(stream, [&](Session& session) { return make_copy(session, to, from, size, kind); });
}

/// The address of a part of a variable, for a copy whose only sensible kind with the host is `host_kind`.
void* part_of(Session& session, const void* symbol, Extent part, cudaMemcpyKind kind,
              cudaMemcpyKind host_kind) {
    const Variable variable = variable_at(session, symbol);
    require(part.size == 0 || (part.address <= variable.size && part.size <= variable.size - part.address));
    require(kind == host_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return pointer_to(variable.address + part.address);
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, Extent part, cudaMemcpyKind kind,
                           Order stream) {
    return in_order(stream, [&](Session& session) {
        return make_copy(session, part_of(session, symbol, part, kind, cudaMemcpyHostToDevice), from,
                         part.size, kind);
    });
}

cudaError_t copy_from_symbol(void* to, const void* symbol, Extent part, cudaMemcpyKind kind, Order stream) {
    return in_order(stream, [&](Session& session) {
        return make_copy(session, to, part_of(session, symbol, part, kind, cudaMemcpyDeviceToHost), part.size,
                         kind);
    });
}

Side corner(cudaArray_const_t array, std::size_t x, std::size_t y) {
    return {.array = array, .x = x, .y = y};
}

cudaError_t copy_2d(const Side& to, const Side& from, const Box& box, cudaMemcpyKind kind, Order stream) {
    if (Devices::are_several() && involves_other_device(to, from, stream)) {
        return copy_across(to, from, box, kind, stream);
    }
    return in_order(stream, [&](Session& session) {
        return make_copy(session, to.place(session, box), from.place(session, box), box, kind);
    });
}

/// The old copies take an array as one long row: the rest of a row, whole rows, and the start of one.
cudaError_t copy_along(Side array, const void* linear, std::size_t size, cudaMemcpyKind kind,
                       bool is_to_array) {
    std::size_t row = 0;
    Status status = Session::call_on(Devices::of_handle(*array.array), [&](Session& session) {
        const ArrayShape& shape = session.context().arrays.at(*array.array).shape;
        row = shape.width * shape.format.bytes();
        const std::size_t rows = std::max(shape.height, 1U);
        require(array.x < row && array.y < rows && size <= (rows - array.y) * row - array.x);
    });
    for (std::size_t done = 0; status == cudaSuccess && done < size;) {
        const std::size_t left = size - done;
        const Box box =
            array.x != 0 || left < row ? Box{std::min(left, row - array.x)} : Box{row, left / row};
        const Side rows{static_cast<const std::byte*>(linear) + done, row};
        status = is_to_array ? copy_2d(array, rows, box, kind, {}) : copy_2d(rows, array, box, kind, {});
        done += box.row_bytes * box.rows;
        array.x = 0;
        array.y += box.rows;
    }
    return status;
}

cudaError_t fill(const BoxPlace& to, int value, const Box& box, Order stream) {
    const OnDevice scope(stream ? Devices::current()
                                : Devices::holder_of(to.address).value_or(Devices::current()));
    return in_order(stream, [&](Session& session) {
        require(to.pitch >= box.row_bytes && (box.slices <= 1 || to.slice_rows >= box.rows));
        return make_fill(session, to, box, static_cast<std::uint8_t>(value));
    });
}

cudaError_t fill_3d(const cudaPitchedPtr& to, int value, const cudaExtent& extent, Order stream) {
    return fill({address_of(to.ptr), to.pitch, to.ysize}, value, {extent.width, extent.height, extent.depth},
                stream);
}

} // namespace
} // namespace warproom::gpu

using namespace warproom::gpu;
using std::size_t;

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
    return copy(to, from, size, kind, {});
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return copy(to, from, size, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t size,
                                cudaStream_t stream) {
    for (const int device : {to_device, from_device}) {
        if (const Status status = Session::check_device(device)) {
            return status;
        }
    }
    return copy_2d({.pointer = to, .pitch = size, .named_device = to_device},
                   {.pointer = from, .pitch = size, .named_device = from_device}, {size},
                   cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t size) {
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    return copy_to_symbol(symbol, from, {offset, size}, kind, {});
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_to_symbol(symbol, from, {offset, size}, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    return copy_from_symbol(to, symbol, {offset, size}, kind, {});
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_from_symbol(to, symbol, {offset, size}, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return Session::call([&](Session& session) {
        require(pointer != nullptr);
        *pointer = pointer_to(variable_at(session, symbol).address);
    });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    return Session::call([&](Session& session) {
        require(size != nullptr);
        *size = variable_at(session, symbol).size;
    });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
    return copy_2d({to, to_pitch}, {from, from_pitch}, {width, height}, kind, {});
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_2d({to, to_pitch}, {from, from_pitch}, {width, height}, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return in_order({}, [&](Session& session) { return make_copy(session, parameters); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return in_order(stream, [&](Session& session) { return make_copy(session, parameters); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return copy_2d(corner(to, x, y), {from, pitch}, {width, height}, kind, {});
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_2d(corner(to, x, y), {from, pitch}, {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
    return copy_2d({to, pitch}, corner(from, x, y), {width, height}, kind, {});
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
    return copy_2d({to, pitch}, corner(from, x, y), {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
    return copy_2d(corner(to, to_x, to_y), corner(from, from_x, from_y), {width, height}, kind, {});
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
    return copy_along(corner(to, x, y), from, size, kind, true);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
    return copy_along(corner(from, x, y), to, size, kind, false);
}

cudaError_t cudaMemset(void* pointer, int value, size_t size) {
    return fill({address_of(pointer), size}, value, {size}, {});
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t size, cudaStream_t stream) {
    return fill({address_of(pointer), size}, value, {size}, stream);
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t height) {
    return fill({address_of(pointer), pitch}, value, {width, height}, {});
}

cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return fill({address_of(pointer), pitch}, value, {width, height}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return fill_3d(to, value, extent, {});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
    return fill_3d(to, value, extent, stream);
}

} // extern "C"
