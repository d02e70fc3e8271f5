constexpr int threads = 256;

__global__ void add_up(const int* values, int* total, int n) {
    // TODO: sum this block's share of the values, and add that to *total.
}

// Both pointers are to device memory. *total holds rubbish at first.
void sum(const int* values, int* total, int n) {
    // TODO: prepare *total, and launch add_up.
}
