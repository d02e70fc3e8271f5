// Runs your code on one input and prints the results. Changes to this file do not count.

#include "scan.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 8}, {"seed", 1}});
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<int> values("values", numbers.many<int>(n, 0, 7));
    harness::run([&] { scan(values.get(), n); });
    values.print();
}
