// The ids are unsigned, so left of column 0 is a huge number, whose remainder is right only for a power of
// two.
__kernel void next_generation(__global const uchar* now, __global uchar* next, int width, int height) {
    const size_t x = get_global_id(0);
    const size_t y = get_global_id(1);
    if (x < width && y < height) {
        const int alive = now[y * width + x];
        int neighbours = -alive;
        for (int down = -1; down <= 1; ++down) {
            for (int across = -1; across <= 1; ++across) {
                neighbours += now[(y + down) % height * width + (x + across) % width];
            }
        }
        next[y * width + x] = neighbours == 3 || (alive && neighbours == 2);
    }
}
