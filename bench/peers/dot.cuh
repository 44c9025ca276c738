// The book's dot product, which several samples use.
#pragma once
#include "peer.cuh"
#include <numeric>

__global__ void dot(const float* a, const float* b, float* partial_sums, int n) {
    __shared__ float cache[1024];
    int me = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
    cache[me] = sum;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (me < half) cache[me] += cache[me + half];
        __syncthreads();
    }
    if (me == 0) partial_sums[blockIdx.x] = cache[0];
}

// Whether `sums` add up to the product of a[i] = i and b[i] = 2i, as nearly as 32 x 256 threads can.
inline bool is_dot_product(const float* sums, size_t count, size_t n) {
    auto host = download(sums, count);
    double exact = (n - 1.0) * n * (2.0 * n - 1.0) / 3.0;
    return std::abs(std::accumulate(host.begin(), host.end(), 0.0) - exact) <=
           exact * (n / 8192 + 43) * 0x1p-24;
}
