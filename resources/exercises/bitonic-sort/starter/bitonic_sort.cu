constexpr int threads = 256;

// One step of the network: element i meets element i ^ mask, and the smaller key takes the lower place.
__global__ void compare_and_swap(int* keys, int n, int mask) {
    // TODO
}

// `keys` is in device memory, and is sorted in place, smallest first.
void bitonic_sort(int* keys, int n) {
    // TODO: launch the steps.
}
