// Runs your code on one input and prints the results. Changes to this file do not count.

#include "transpose.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(
        argc, argv, {{"rows", 3, 1, 16384}, {"columns", 5, 1, 16384}, {"seed", 1}, {"repeats", 1}});
    const int rows = given["rows"];
    const int columns = given["columns"];
    harness::Numbers numbers(given["seed"]);
    const harness::DeviceArray<float> in("in", numbers.many<float>(rows * columns, 0, 999), columns);
    const harness::DeviceArray<float> out("out", rows * columns, rows);
    harness::run([&] { transpose(in.get(), out.get(), rows, columns); }, given["repeats"]);
    out.print();
}
