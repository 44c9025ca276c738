#include "peer.cuh"

// nvcc fuses multiplies and adds as it likes here, as it does for the book. The set is chaotic, so
// about one pixel in a thousand comes out differently from the exact picture.
__host__ __device__ bool is_inside(int x, int y, int side) {
    float half = side / 2.0f;
    float re = 1.5f * (half - x) / half, im = 1.5f * (half - y) / half;
    for (int step = 0; step < 200; step++) {
        float next = re * re - im * im - 0.8f;
        im = 2 * re * im + 0.156f;
        re = next;
        if (re * re + im * im > 1000) return false;
    }
    return true;
}

__device__ uchar4 colour(int x, int y, int side) {
    return make_uchar4(is_inside(x, y, side) ? 255 : 0, 0, 0, 255);
}

__global__ void draw_by_block(uchar4* pixels, int side) {
    int x = blockIdx.x, y = blockIdx.y;
    pixels[x + y * side] = colour(x, y, side);
}

__global__ void draw_by_tile(uchar4* pixels, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) pixels[x + y * side] = colour(x, y, side);
}

int main(int argc, char** argv) {
    size_t side = Flags{argc, argv}.number("--size");
    uchar4* pixels = poisoned<uchar4>(side * side);
    auto is_right = [&] {
        auto host = download(pixels, side * side);
        CHECK(cudaMemset(pixels, 0xff, side * side * sizeof(uchar4)));
        size_t looked = 0, differ = 0;
        for (size_t i = 0; i < host.size(); i += 97, looked++)
            differ += host[i].y != 0 || (host[i].x == 255) != is_inside(i % side, i / side, side);
        return differ <= looked / 200 + 1;
    };

    dim3 tiles(div_ceil(side, 16), div_ceil(side, 16));
    measure("book", [&] { draw_by_block<<<dim3(side, side), 1>>>(pixels, side); }, is_right);
    measure("tiles", [&] { draw_by_tile<<<tiles, dim3(16, 16)>>>(pixels, side); }, is_right);
}
