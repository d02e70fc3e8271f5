// Wrong: every rule that fits is applied, and not just the first.

constexpr int threads = 128;
constexpr int most_objects = 1024;

struct Rule {
    int charge;
    int object;
    int product_count; // 0, 1 or 2
    int products[2];
};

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
        bool stays = true;
        for (const Rule* rule = rules; rule != rules + rule_count; ++rule) {
            if (rule->object == object && rule->charge == charge) {
                stays = false;
                for (int index = 0; index < rule->product_count; ++index) {
                    atomicAdd(&made[rule->products[index]], copies);
                }
            }
        }
        if (stays) {
            atomicAdd(&made[object], copies);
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
