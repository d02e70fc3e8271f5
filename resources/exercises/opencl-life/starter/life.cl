// A work-group is SIDE by SIDE work-items.
#define SIDE 8

// One generation. Cell (x, y) is now[y * width + x]: 1 if it is alive, and 0 if not. The board wraps around.
__kernel void next_generation(__global const uchar* now, __global uchar* next, int width, int height) {
    // TODO
}
