constexpr int threads = 128;
constexpr int most_objects = 1024;

// In a membrane with this charge, each copy of `object` becomes the first `product_count` products.
struct Rule {
    int charge;
    int object;
    int product_count; // 0, 1 or 2
    int products[2];
};

// Block m is membrane m. It has the charge charges[m], and before[m * objects + o] copies of object o.
// `after` is laid out in the same way, and holds rubbish at first.
__global__ void evolve(const Rule* rules, int rule_count, const int* charges, const int* before, int* after,
                       int objects) {
    __shared__ int made[most_objects];
    const int membrane = blockIdx.x;
    const int charge = charges[membrane];
    for (int object = threadIdx.x; object < objects; object += threads) {
        made[object] = 0;
    }
    __syncthreads();

    for (int object = threadIdx.x; object < objects; object += threads) {
        const int copies = before[membrane * objects + object];
        int chosen = 0;
        while (chosen < rule_count && (rules[chosen].object != object || rules[chosen].charge != charge)) {
            ++chosen;
        }
        if (chosen == rule_count) {
            // Added, not stored: other objects may be turning into this one.
            atomicAdd(&made[object], copies);
            continue;
        }
        for (int index = 0; index < rules[chosen].product_count; ++index) {
            atomicAdd(&made[rules[chosen].products[index]], copies);
        }
    }
    __syncthreads();

    for (int object = threadIdx.x; object < objects; object += threads) {
        after[membrane * objects + object] = made[object];
    }
}

void step(const Rule* rules, int rule_count, const int* charges, const int* before, int* after, int membranes,
          int objects) {
    evolve<<<membranes, threads>>>(rules, rule_count, charges, before, after, objects);
}
