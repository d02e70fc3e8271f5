#pragma once

#include "gpu/devices/cuda/driver.hpp"
#include "gpu/devices/device_types.hpp"

namespace warproom::gpu {

/// The runtime's error numbers are the driver's.
inline Status status_of(CUresult result) {
    return static_cast<Status>(result);
}

/// Calls `use` with the driver's handle for `id`.
template <class Table, class Use>
Status with_handle(Table& table, typename Table::key_type id, const Use& use) {
    const auto found = table.find(id);
    return found == table.end() ? cudaErrorInvalidResourceHandle : static_cast<Status>(use(found->second));
}

/// Makes a handle with `create`, unless `id` has one.
template <class Table, class Create>
Status add_handle(Table& table, typename Table::key_type id, unsigned flags, const Create& create) {
    typename Table::mapped_type made = nullptr;
    const Status status = table.contains(id) ? cudaErrorInvalidValue : status_of(create(&made, flags));
    if (status == cudaSuccess) {
        table[id] = made;
    }
    return status;
}

/// Keeps the first failure of a series of calls that must all be made.
struct FirstFailure {
    Status status = cudaSuccess;

    void operator()(Status next) { status = status == cudaSuccess ? next : status; }
    void operator()(CUresult next) { (*this)(status_of(next)); }
};

} // namespace warproom::gpu
