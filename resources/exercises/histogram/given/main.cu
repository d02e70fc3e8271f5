// Runs your code on one input and prints the results. Changes to this file do not count.

#include "histogram.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv,
                                   {{"n", 16}, {"bins", 4, 1, 1024}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    const int bins = given["bins"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<int> values("values", numbers.many<int>(n, 0, bins - 1));
    const harness::DeviceArray<int> counts("counts", bins);
    harness::run([&] { histogram(values.get(), counts.get(), n, bins); }, given["repeats"]);
    counts.print();
}
