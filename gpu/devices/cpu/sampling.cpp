// How kernels read textures, and read and write surfaces.

#include "gpu/devices/cpu/textures.hpp"

#include <surface_types.h>
#include <texture_types.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warproom::gpu::cpu {
namespace {

using Kind = ElementFormat::Kind;
using Place = std::array<std::int64_t, 3>;

/// An index that stands for the border's colour.
constexpr std::int64_t outside = -1;

float from_half(std::uint32_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<float>(bits & 1023);
    const float magnitude = exponent == 0    ? std::ldexp(fraction, -24)
                            : exponent != 31 ? std::ldexp(fraction + 1024, exponent - 25)
                            : fraction == 0  ? INFINITY
                                             : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

/// The two texels that a coordinate lies between, and the second's share.
struct Neighbours {
    std::array<std::int64_t, 2> indices{};
    float share = 0;
};

class Sampler {
public:
    Sampler(const Picture& picture, const Sampling& sampling) : picture_(picture), sampling_(sampling) {}

    Texel element(std::int64_t index) const {
        return index >= 0 && index < picture_.size[0] ? read({index, 0, 0}) : Texel{};
    }

    Texel sample(const TextureRequest& request) const {
        const bool is_gather = request.kind == TextureRequest::Kind::gather;
        const bool interpolates = sampling_.interpolates || is_gather;
        std::array<Neighbours, 3> around{};
        around[2].indices[0] = std::clamp<std::int64_t>(request.index, 0, picture_.size[2] - 1);
        for (std::uint32_t axis = 0; axis < request.axes; ++axis) {
            around[axis] = locate(request, axis, interpolates);
        }
        const auto corner = [&](unsigned bits) {
            return read({around[0].indices[bits & 1], around[1].indices[bits >> 1 & 1],
                         around[2].indices[bits >> 2]});
        };
        if (is_gather) {
            const std::uint32_t channel = request.channel % 4;
            return {corner(2)[channel], corner(3)[channel], corner(1)[channel], corner(0)[channel]};
        }
        if (!interpolates) {
            return corner(0);
        }
        std::array<double, 4> sums{};
        for (unsigned bits = 0; bits < 1U << request.axes; ++bits) {
            double weight = 1;
            for (std::uint32_t axis = 0; axis < request.axes; ++axis) {
                weight *= (bits >> axis & 1) != 0 ? around[axis].share : 1 - around[axis].share;
            }
            const Texel texel = weight != 0 ? corner(bits) : Texel{};
            for (std::size_t channel = 0; channel < sums.size(); ++channel) {
                sums[channel] += weight * std::bit_cast<float>(texel[channel]);
            }
        }
        Texel blend{};
        std::ranges::transform(sums, blend.begin(), [](double sum) {
            return std::bit_cast<std::uint32_t>(static_cast<float>(sum));
        });
        return blend;
    }

private:
    Neighbours locate(const TextureRequest& request, std::uint32_t axis, bool interpolates) const {
        constexpr double farthest = 0x1p52;
        const bool is_face = request.kind == TextureRequest::Kind::face;
        const std::int64_t size = picture_.size[axis];
        const float given = request.coordinates[axis];
        const float scaled =
            sampling_.normalizes_coordinates || is_face ? given * static_cast<float>(size) : given;
        // Texels have their centres at halves.
        const double position =
            std::clamp(std::isnan(scaled) ? 0.0 : scaled, -farthest, farthest) - (interpolates ? 0.5 : 0);
        const double whole = std::floor(position);
        const int mode = is_face ? int{cudaAddressModeClamp} : sampling_.address_modes[axis];
        const auto first = static_cast<std::int64_t>(whole);
        // A GPU keeps eight bits of the fraction.
        return {{address(first, size, mode), interpolates ? address(first + 1, size, mode) : outside},
                interpolates ? static_cast<float>(std::floor((position - whole) * 256 + 0.5) / 256) : 0};
    }

    std::int64_t address(std::int64_t index, std::int64_t size, int mode) const {
        if (index >= 0 && index < size) {
            return index;
        }
        if (mode == cudaAddressModeBorder) {
            return outside;
        }
        if (!sampling_.normalizes_coordinates || mode == cudaAddressModeClamp) {
            return index < 0 ? 0 : size - 1;
        }
        const std::int64_t period = mode == cudaAddressModeMirror ? 2 * size : size;
        const std::int64_t within = (index % period + period) % period;
        return within < size ? within : period - 1 - within;
    }

    Texel read(const Place& place) const {
        const bool is_border = std::ranges::count(place, outside) != 0;
        const auto& [kind, channel_bytes, channels] = picture_.format;
        Texel texel{};
        for (std::size_t channel = 0; channel < channels; ++channel) {
            if (is_border) {
                texel[channel] = std::bit_cast<std::uint32_t>(sampling_.border[channel]);
                continue;
            }
            const std::byte* bytes =
                picture_.row(place[1], place[2]) + (place[0] * channels + channel) * channel_bytes;
            if (channel_bytes == sizeof texel[channel]) {
                std::memcpy(&texel[channel], bytes, sizeof texel[channel]);
            } else {
                std::memcpy(&texel[channel], bytes, channel_bytes);
                texel[channel] = widen(texel[channel], channel);
            }
        }
        return texel;
    }

    /// Of a channel of 8 or 16 bits.
    std::uint32_t widen(std::uint32_t bits, std::size_t channel) const {
        const Kind kind = picture_.format.kind;
        if (kind == Kind::floating) {
            return std::bit_cast<std::uint32_t>(from_half(bits));
        }
        const int largest =
            (1 << (8 * picture_.format.channel_bytes - (kind == Kind::signed_integer ? 1 : 0))) - 1;
        const int value = static_cast<int>(bits) - (static_cast<int>(bits) > largest ? 2 * (largest + 1) : 0);
        if (!sampling_.normalizes_values) {
            return static_cast<std::uint32_t>(value);
        }
        const float fraction = std::max(static_cast<float>(value) / static_cast<float>(largest), -1.0F);
        const bool is_colour = sampling_.is_srgb && largest == UINT8_MAX && channel < 3;
        return std::bit_cast<std::uint32_t>(is_colour ? from_srgb(fraction) : fraction);
    }

    const Picture& picture_;
    const Sampling& sampling_;
};

} // namespace

Texel fetch(const Picture& picture, const Sampling& sampling, const TextureRequest& request) {
    const Sampler sampler(picture, sampling);
    return request.kind == TextureRequest::Kind::element ? sampler.element(request.index)
                                                         : sampler.sample(request);
}

bool use_surface(const Picture& picture, const SurfaceRequest& request) {
    const Place last = {picture.row_bytes() - request.size, picture.size[1] - 1, picture.size[2] - 1};
    Place place{};
    bool is_within = true;
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
        place[axis] = std::max<std::int64_t>(std::min<std::int64_t>(request.place[axis], last[axis]), 0);
        is_within = is_within && place[axis] == request.place[axis];
    }
    if (last[0] < 0 || (!is_within && request.boundary != cudaBoundaryModeClamp)) {
        if (!request.writes) {
            std::memset(request.value, 0, request.size);
        }
        return request.boundary != cudaBoundaryModeTrap;
    }
    void* bytes = picture.row(place[1], place[2]) + place[0];
    std::memcpy(request.writes ? bytes : request.value, request.writes ? request.value : bytes, request.size);
    return true;
}

} // namespace warproom::gpu::cpu
