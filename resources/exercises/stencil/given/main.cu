// Runs your code on one input and prints the results. Changes to this file do not count.

#include "stencil.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 20}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<float> in("in", numbers.many<float>(n, 0, 99));
    const harness::DeviceArray<float> out("out", n);
    harness::run([&] { smooth(in.get(), out.get(), n); }, given["repeats"]);
    out.print();
}
