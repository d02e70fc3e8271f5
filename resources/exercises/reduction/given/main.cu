// Runs your code on one input and prints the results. Changes to this file do not count.

#include "reduction.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 8, 1, 20000000}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<int> values("values", numbers.many<int>(n, 1, 99));
    const harness::DeviceArray<int> total("total", 1);
    harness::run([&] { sum(values.get(), total.get(), n); }, given["repeats"]);
    total.print();
}
