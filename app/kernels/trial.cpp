#include "app/kernels/trial.hpp"

#include "gpu/workloads/compute/samples.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace warproom::compute {
namespace {

/// Of a product, all elements are checked up to this many, and beyond that as many spread over it.
constexpr std::size_t most_checked = 4096;

std::size_t checked_place(std::size_t number, std::size_t count) {
    // A prime stride from the last element reaches every row and column, edges included.
    return count <= most_checked ? number : count - 1 - number * 2'147'483'659U % count;
}

template <class Work>
auto with_type(Element element, const Work& work) {
    return element == Element::int32 ? work(0) : element == Element::float32 ? work(0.0F) : work(0.0);
}

} // namespace

std::string Task::text() const {
    const std::string type = element == Element::int32     ? " ints"
                             : element == Element::float32 ? " floats"
                                                           : " doubles";
    return !shape ? "sort " + std::to_string(count) + type
                  : "multiply " + std::to_string(shape->rows) + "x" + std::to_string(shape->inner) + "x" +
                        std::to_string(shape->columns) + type;
}

double Task::work() const {
    return shape ? 2.0 * shape->rows * shape->inner * shape->columns : static_cast<double>(count);
}

Trial::Trial(const Task& task) : task_(task) {
    with_type(task.element, [this]<class Number>(Number /*type*/) { this->prepare<Number>(); });
}

template <class Number>
void Trial::prepare() {
    auto& a = std::get<std::vector<Number>>(a_);
    auto& b = std::get<std::vector<Number>>(b_);
    auto& answer = std::get<std::vector<Number>>(answer_);
    if constexpr (std::same_as<Number, int>) {
        a = sample_ints(task_.count);
    } else if (!task_.shape) {
        a = sample_reals<Number>(task_.count);
    } else {
        const std::size_t inner = task_.shape->inner;
        const std::size_t columns = task_.shape->columns;
        const std::size_t count = task_.shape->rows * columns;
        a = sample_reals<Number>(task_.shape->rows * inner);
        b = sample_reals<Number>(inner * columns, 2);
        answer.resize(std::min(count, most_checked));
        for (std::size_t number = 0; number < answer.size(); ++number) {
            const std::size_t place = checked_place(number, count);
            for (std::size_t step = 0; step < inner; ++step) {
                answer[number] = std::fma(a[place / columns * inner + step],
                                          b[step * columns + place % columns], answer[number]);
            }
        }
        return;
    }
    answer = a;
    std::ranges::sort(answer);
}

template <class Number>
Timing Trial::time_once(Device& device) const {
    const auto& a = std::get<std::vector<Number>>(a_);
    const auto& answer = std::get<std::vector<Number>>(answer_);
    std::vector<Number> result =
        task_.shape ? std::vector<Number>(std::size_t{task_.shape->rows} * task_.shape->columns) : a;
    Timing timing;
    const auto start = std::chrono::steady_clock::now();
    timing.kernel_s =
        task_.shape ? device.multiply<Number>(a, std::get<std::vector<Number>>(b_), result, *task_.shape)
                    : device.sort(std::span(result));
    timing.total_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    timing.is_right = true;
    for (std::size_t number = 0; number < answer.size(); ++number) {
        timing.is_right &=
            result[task_.shape ? checked_place(number, result.size()) : number] == answer[number];
    }
    return timing;
}

Timing Trial::time_on(Device& device, int repeats) const {
    std::vector<double> kernels;
    std::vector<double> totals;
    bool is_right = true;
    for (int repeat = 0; repeat <= repeats; ++repeat) {
        const Timing timing = with_type(
            task_.element, [&]<class Number>(Number /*type*/) { return this->time_once<Number>(device); });
        is_right = is_right && timing.is_right;
        if (repeat > 0) {
            kernels.push_back(timing.kernel_s);
            totals.push_back(timing.total_s);
        }
    }
    std::ranges::sort(kernels);
    std::ranges::sort(totals);
    return {kernels[kernels.size() / 2], totals[totals.size() / 2], is_right};
}

} // namespace warproom::compute
