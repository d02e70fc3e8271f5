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
    // TODO
}

void step(const Rule* rules, int rule_count, const int* charges, const int* before, int* after, int membranes,
          int objects) {
    evolve<<<membranes, threads>>>(rules, rule_count, charges, before, after, objects);
}
