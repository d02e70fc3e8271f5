constexpr int threads = 256;

// One step of the network: element i meets element i ^ mask, and the smaller key takes the lower place.
__global__ void compare_and_swap(int* keys, int n, int mask) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const int partner = i ^ mask;
    // A partner beyond the end counts as infinite, and so is in its place already.
    if (i < partner && partner < n) {
        const int low = keys[i];
        const int high = keys[partner];
        if (low > high) {
            keys[i] = high;
            keys[partner] = low;
        }
    }
}

// `keys` is in device memory, and is sorted in place, smallest first.
void bitonic_sort(int* keys, int n) {
    const int blocks = (n + threads - 1) / threads;
    for (int size = 2; size / 2 < n; size *= 2) {
        compare_and_swap<<<blocks, threads>>>(keys, n, size - 1);
        for (int distance = size / 4; distance > 0; distance /= 2) {
            compare_and_swap<<<blocks, threads>>>(keys, n, distance);
        }
    }
}
