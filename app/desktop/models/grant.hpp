#pragma once

#include "core/lab/ids.hpp"

#include <memory>
#include <optional>

class QMimeData;

namespace warproom::desktop {

/// What can be given to a PC: one pool or one device.
struct Grant {
    std::optional<PoolId> pool;
    std::optional<DeviceId> device;

    bool operator==(const Grant&) const = default;
};

/// What a drag carries.
std::unique_ptr<QMimeData> to_mime_data(const Grant& grant);
/// Empty for a drag of anything else.
std::optional<Grant> from_mime_data(const QMimeData* data);

} // namespace warproom::desktop
