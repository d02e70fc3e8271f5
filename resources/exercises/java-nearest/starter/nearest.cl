// distances[i] is the squared distance from (x, y) to point i, for each i below n.
__kernel void measure(__global const int* xs, __global const int* ys, __global int* distances, int x, int y,
                      int n) {
    // TODO
}
