// A work-group is SIDE by SIDE work-items.
#define SIDE 8

// One generation. Cell (x, y) is now[y * width + x]: 1 if it is alive, and 0 if not. The board wraps around.
__kernel void next_generation(__global const uchar* now, __global uchar* next, int width, int height) {
    __local uchar tile[SIDE + 2][SIDE + 2];
    const int left = get_group_id(0) * SIDE - 1;
    const int top = get_group_id(1) * SIDE - 1;
    const int column = get_local_id(0);
    const int row = get_local_id(1);
    for (int slot = row * SIDE + column; slot < (SIDE + 2) * (SIDE + 2); slot += SIDE * SIDE) {
        const int across = slot % (SIDE + 2);
        const int down = slot / (SIDE + 2);
        tile[down][across] = now[(top + down + height) % height * width + (left + across + width) % width];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        const int alive = tile[row + 1][column + 1];
        int neighbours = -alive;
        for (int down = 0; down < 3; ++down) {
            for (int across = 0; across < 3; ++across) {
                neighbours += tile[row + down][column + across];
            }
        }
        next[y * width + x] = neighbours == 3 || (alive && neighbours == 2);
    }
}
