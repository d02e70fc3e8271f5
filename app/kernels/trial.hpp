#pragma once

#include "gpu/workloads/compute/device.hpp"

namespace warproom::compute {

/// A sort or a multiplication of made-up numbers.
struct Task {
    Element element = Element::int32;
    std::optional<Shape> shape; ///< empty for a sort
    std::size_t count = 0;      ///< of keys

    /// "sort 1000 ints", "multiply 2x3x4 floats"
    std::string text() const;
    /// Keys sorted, or floating-point operations.
    double work() const;
};

struct Timing {
    double kernel_s = 0;
    double total_s = 0; ///< with allocation and transfers, but not the wait for the device or its start
    bool is_right = false;
};

/// Holds a task's input and its answer, worked out here, so that several devices can be tried on it.
class Trial {
public:
    explicit Trial(const Task& task);

    /// The medians of that many repeats. A first, which may compile kernels, is not counted.
    Timing time_on(Device& device, int repeats) const;

private:
    template <class Number>
    void prepare();
    template <class Number>
    Timing time_once(Device& device) const;

    Task task_;
    std::tuple<std::vector<int>, std::vector<float>, std::vector<double>> a_, b_, answer_;
};

} // namespace warproom::compute
