// Runs your code on one input and prints the results. Changes to this file do not count.

#include "matmul.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv,
                                   {{"part", 1, 1, 2},
                                    {"m", 2, 1, 16384},
                                    {"k", 3, 1, 16384},
                                    {"n", 4, 1, 16384},
                                    {"seed", 1},
                                    {"repeats", 1}});
    const int m = given["m"];
    const int k = given["k"];
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<float> a("a", numbers.many<float>(m * k, -4, 5), k);
    const harness::DeviceArray<float> b("b", numbers.many<float>(k * n, -4, 5), n);
    const harness::DeviceArray<float> c("c", m * n, n);
    harness::run([&] { multiply(given["part"], a.get(), b.get(), c.get(), m, k, n); }, given["repeats"]);
    c.print();
}
