#include "peer.cuh"

__host__ __device__ float shade(int x, int y, int side, int tick) {
    float dx = x - side / 2, dy = y - side / 2;
    float distance = sqrtf(dx * dx + dy * dy) / 10;
    return 128 + 127 * cosf(distance - tick / 7.0f) / (distance + 1);
}

__global__ void draw_ripple(uchar4* pixels, int side, int tick) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    uint8_t grey = shade(x, y, side, tick);
    pixels[x + y * side] = make_uchar4(grey, grey, grey, 255);
}

int main(int argc, char** argv) {
    size_t side = Flags{argc, argv}.number("--size");
    uchar4* pixels = poisoned<uchar4>(side * side);
    dim3 tiles(div_ceil(side, 16), div_ceil(side, 16));
    measure("book", [&] { draw_ripple<<<tiles, dim3(16, 16)>>>(pixels, side, 1); }, [&] {
        auto host = download(pixels, side * side);
        for (size_t i = 0; i < host.size(); i += 97)
            if (std::abs(host[i].x - int(shade(i % side, i / side, side, 1))) > 1) return false;
        return true;
    });
}
