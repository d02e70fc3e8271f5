// Runs your code on one input and prints the results. Changes to this file do not count.

#include "vector_add.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 8}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<float> a("a", numbers.many<float>(n, 0, 99));
    const harness::DeviceArray<float> b("b", numbers.many<float>(n, 0, 99));
    const harness::DeviceArray<float> sum("sum", n);
    harness::run([&] { vector_add(a.get(), b.get(), sum.get(), n); }, given["repeats"]);
    sum.print();
}
