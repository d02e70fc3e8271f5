// Runs your code on one input and prints the results. Changes to this file do not count.

#include "square.cu"

#include <warproom/harness.cuh>

int main(int argc, char** argv) {
    const harness::Arguments given(argc, argv, {{"n", 0, 0}, {"seed", 1}});
    // n numbers from the seed, or else those on stdin.
    std::vector<float> input = harness::Numbers(given["seed"]).many<float>(given["n"], -99, 99);
    for (float value = 0; given["n"] == 0 && std::scanf("%f", &value) == 1;) {
        input.push_back(value);
    }
    const int n = static_cast<int>(input.size());
    const harness::DeviceArray<float> values("values", input);
    const harness::DeviceArray<float> squares("squares", input.size());
    harness::run([&] { square_all(values.get(), squares.get(), n); });
    squares.print();
}
