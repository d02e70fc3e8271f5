#pragma once

#include "core/lab/ids.hpp"

#include <map>

namespace warproom::placement {

/// How long a byte takes between a lab PC and each device, as runs have found it.
class TransferRates {
public:
    void learn(DeviceId device, double bytes, double seconds) {
        // The time of smaller copies is mostly round trips.
        if (bytes >= 8e6) {
            devices_[device].add(bytes, seconds);
            lab_.add(bytes, seconds);
        }
    }

    /// A device that has moved little is taken to be on a link like the others', before its own `copy_gb_s`.
    double seconds_a_byte(DeviceId device, double copy_gb_s) const {
        const double unlearned = lab_.rate(first_seconds_a_byte) + 1 / (copy_gb_s * 1e9);
        const auto own = devices_.find(device);
        return own != devices_.end() ? own->second.rate(unlearned) : unlearned;
    }

private:
    static constexpr double first_seconds_a_byte = 1e-9;

    struct Traffic {
        double bytes = 0;
        double seconds = 0;

        void add(double more_bytes, double more_seconds) {
            constexpr double kept = 0.9;
            bytes = bytes * kept + more_bytes;
            seconds = seconds * kept + more_seconds;
        }
        double rate(double expected) const {
            constexpr double expected_bytes = 16e6;
            return (seconds + expected * expected_bytes) / (bytes + expected_bytes);
        }
    };

    std::map<DeviceId, Traffic> devices_;
    Traffic lab_;
};

} // namespace warproom::placement
