#include "peer.cuh"
#include <cublas_v2.h>

enum Access { COPY, COALESCED_READ, COALESCED_WRITE, READ_ONLY };

template <class T, Access ACCESS> __global__ void by_element(const T* from, T* to, unsigned side) {
    unsigned x = threadIdx.x + blockIdx.x * blockDim.x, y = threadIdx.y + blockIdx.y * blockDim.y;
    if (x >= side || y >= side) return;
    unsigned own = x + y * side, mirror = y + x * side;
    if (ACCESS == COPY) to[own] = from[own];
    if (ACCESS == COALESCED_READ) to[mirror] = from[own];
    if (ACCESS == COALESCED_WRITE) to[own] = from[mirror];
    if (ACCESS == READ_ONLY) to[own] = __ldg(&from[mirror]);
}

template <class T, int PADDING> __global__ void through_tile(const T* from, T* to, unsigned side) {
    __shared__ T tile[32][32 + PADDING];
    unsigned left = blockIdx.x * 32, top = blockIdx.y * 32, lane = threadIdx.x;
    for (unsigned turn = 0, row = threadIdx.y; turn < 4; turn++, row += 8)
        if (left + lane < side && top + row < side) tile[row][lane] = from[left + lane + (top + row) * side];
    __syncthreads();
    for (unsigned turn = 0, row = threadIdx.y; turn < 4; turn++, row += 8)
        if (top + lane < side && left + row < side) to[top + lane + (left + row) * side] = tile[lane][row];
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
    kernel("copy", by_element<T, COPY>, 16, dim3(16, 16), false);
    kernel("coalesced-read", by_element<T, COALESCED_READ>, 16, dim3(16, 16));
    kernel("coalesced-write", by_element<T, COALESCED_WRITE>, 16, dim3(16, 16));
    kernel("read-only", by_element<T, READ_ONLY>, 16, dim3(16, 16));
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
