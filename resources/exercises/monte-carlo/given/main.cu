// Runs your code on one input and prints the results. Changes to this file do not count.

#include "integrate.cu"

#include <warproom/harness.cuh>

#include <cmath>

int main(int argc, char** argv) {
    const harness::Arguments given(
        argc, argv, {{"n", 1000}, {"dimensions", 2, 1, 100}, {"blocks", 4}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    const int dimensions = given["dimensions"];
    const harness::DeviceArray<double> sums("sums", 2);
    harness::run([&] { integrate(sums.get(), n, dimensions, given["seed"], given["blocks"]); },
                 given["repeats"]);

    const std::vector<double> totals = sums.download();
    const double mean = totals[0] / n;
    const double mean_square = totals[1] / n;
    std::printf("mean of f = %.8g\nmean of its square = %.8g\n", mean, mean_square);

    // This integrand was chosen because its integral is known.
    const double exact = std::pow(std::sqrt(std::acos(-1.0)) / 2 * std::erf(1.0), dimensions);
    const double standard_error = std::sqrt(std::fmax(mean_square - mean * mean, 0.0) / n);
    std::fprintf(stderr, "The estimate is %.6g, give or take %.2g. The integral is %.6g.\n", mean,
                 standard_error, exact);
}
