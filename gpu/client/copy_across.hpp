#pragma once

// Copies that involve a device other than their stream's.

#include "gpu/client/session.hpp"

namespace warproom::gpu {

/// Empty for the functions without "Async".
using Order = std::optional<cudaStream_t>;

/// One side of a 2D copy: rows in linear memory, or a corner of an array, in bytes and rows.
struct Side {
    const void* pointer = nullptr;
    std::size_t pitch = 0;
    std::optional<cudaArray_const_t> array;
    std::size_t x = 0;
    std::size_t y = 0;
    std::optional<int> named_device; ///< by cudaMemcpyPeer: a variable's address does not tell it

    BoxPlace place(Session& session, const Box& box) const {
        if (array) {
            return {.array = session.context().arrays.id_of(*array), .corner = {x, y, 0}};
        }
        require(pitch >= box.row_bytes, cudaErrorInvalidPitchValue);
        return {address_of(pointer), pitch, box.rows};
    }
};

bool involves_other_device(const Side& to, const Side& from, Order stream);
/// Waits for the stream, and has ended when it returns. Between two devices it goes through this PC's memory.
Status copy_across(const Side& to, const Side& from, const Box& box, cudaMemcpyKind kind, Order stream);

} // namespace warproom::gpu
