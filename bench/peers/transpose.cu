#include "peer.cuh"
#include <cublas_v2.h>

template <class T> __global__ void copy(const T* from, T* to, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) to[y * side + x] = from[y * side + x];
}

template <class T> __global__ void coalesced_read(const T* from, T* to, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) to[x * side + y] = from[y * side + x];
}

template <class T> __global__ void coalesced_write(const T* from, T* to, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) to[y * side + x] = from[x * side + y];
}

template <class T> __global__ void read_only_cache(const T* from, T* to, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) to[y * side + x] = __ldg(&from[x * side + y]);
}

template <class T, int PADDING> __global__ void through_tile(const T* from, T* to, int side) {
    __shared__ T tile[32][32 + PADDING];
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
    for (int down = 0; down < 32; down += 8)
        if (x < side && y + down < side) tile[threadIdx.y + down][threadIdx.x] = from[(y + down) * side + x];
    __syncthreads();
    x = blockIdx.y * 32 + threadIdx.x;
    y = blockIdx.x * 32 + threadIdx.y;
    for (int down = 0; down < 32; down += 8)
        if (x < side && y + down < side) to[(y + down) * side + x] = tile[threadIdx.x][threadIdx.y + down];
}

// Checks `to` against `from`, and spoils it for the next try.
template <class T> bool is_moved(const T* from, T* to, size_t side, bool transposed) {
    bool right = all(side * side, [=] __device__(size_t i) { return to[i] == from[transposed ? i / side + i % side * side : i]; });
    CHECK(cudaMemset(to, 0xff, side * side * sizeof(T)));
    return right;
}

template <class T, class Geam> void measure_all(size_t side, Geam geam) {
    const T* from = from_fn<T>(side * side, [] __device__(size_t i) { return T(random_bits(i)); });
    T* to = poisoned<T>(side * side);
    auto kernel = [&](const char* name, auto move, unsigned tile, dim3 threads, bool transposed = true) {
        dim3 blocks(div_ceil(side, tile), div_ceil(side, tile));
        measure(name, [&] { move<<<blocks, threads>>>(from, to, side); }, [&] { return is_moved(from, to, side, transposed); });
    };
    kernel("copy", copy<T>, 16, dim3(16, 16), false);
    kernel("coalesced-read", coalesced_read<T>, 16, dim3(16, 16));
    kernel("coalesced-write", coalesced_write<T>, 16, dim3(16, 16));
    kernel("read-only", read_only_cache<T>, 16, dim3(16, 16));
    kernel("tile", through_tile<T, 0>, 32, dim3(32, 8));
    kernel("padded-tile", through_tile<T, 1>, 32, dim3(32, 8));

    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    T one = 1, zero = 0;
    measure("cuBLAS", [&] { CHECK(geam(blas, CUBLAS_OP_T, CUBLAS_OP_N, side, side, &one, from, side, &zero, to, side, to, side)); },
            [&] { return is_moved(from, to, side, true); });
}

int main(int argc, char** argv) {
    Flags flags{argc, argv};
    if (flags.text("--type") && strcmp(flags.text("--type"), "f32") == 0) measure_all<float>(flags.number("--size"), cublasSgeam);
    else measure_all<double>(flags.number("--size"), cublasDgeam);
}
