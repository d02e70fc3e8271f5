// Runs your code on one input and prints the results. Changes to this file do not count.

#include "bitonic_sort.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 8}, {"largest", 99}, {"seed", 1}, {"repeats", 1}});
    const int n = given["n"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<int> keys("keys", numbers.many<int>(n, -given["largest"], given["largest"]));
    harness::run([&] { bitonic_sort(keys.get(), n); }, given["repeats"]);
    keys.print();
}
