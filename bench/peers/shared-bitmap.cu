#include "peer.cuh"

__host__ __device__ float shade(int x, int y) {
    const float step = 6.2831853f / 128;
    return 255.0f / 4 * (sinf(x * step) + 1) * (sinf(y * step) + 1);
}

__global__ void draw_with_barrier(uchar4* pixels, int side) {
    __shared__ float tile[16][16];
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = shade(x, y);
    __syncthreads();
    if (x < side && y < side) pixels[x + y * side] = make_uchar4(0, tile[15 - threadIdx.y][15 - threadIdx.x], 0, 255);
}

int main(int argc, char** argv) {
    size_t side = Flags{argc, argv}.number("--size");
    uchar4* pixels = poisoned<uchar4>(side * side);
    dim3 tiles(div_ceil(side, 16), div_ceil(side, 16));
    measure("barrier", [&] { draw_with_barrier<<<tiles, dim3(16, 16)>>>(pixels, side); }, [&] {
        auto host = download(pixels, side * side);
        for (size_t i = 0; i < host.size(); i += 97)
            if (std::abs(host[i].y - int(shade(i % side ^ 15, i / side ^ 15))) > 1) return false;
        return true;
    });
}
