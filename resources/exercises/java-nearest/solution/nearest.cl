// distances[i] is the squared distance from (x, y) to point i, for each i below n.
__kernel void measure(__global const int* xs, __global const int* ys, __global int* distances, int x, int y,
                      int n) {
    const int i = get_global_id(0);
    if (i < n) {
        const int across = xs[i] - x;
        const int down = ys[i] - y;
        distances[i] = across * across + down * down;
    }
}

// For one work-item.
__kernel void pick(__global const int* values, int from, __global int* answers, int to) {
    answers[to] = values[from];
}
