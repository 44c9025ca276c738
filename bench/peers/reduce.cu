#include "peer.cuh"
#include <cub/device/device_reduce.cuh>

__device__ float pair(const float* values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, half = (n + 1) / 2;
    if (i >= half) return 0;
    float sum = values[i];
    if (i + half < n) sum += values[i + half];
    return sum;
}

__global__ void sum_in_global(const float* values, int n, float* sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < (n + 1) / 2) sums[i] = pair(values, n);
}

__global__ void sum_in_shared(const float* values, int n, float* sums) {
    __shared__ float cache[1024];
    int me = threadIdx.x;
    cache[me] = pair(values, n);
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (me < half) cache[me] += cache[me + half];
    }
    if (me == 0) sums[blockIdx.x] = cache[0];
}

__device__ float over_warp(float sum) {
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

__global__ void sum_by_shuffle(const float* values, int n, float* sums) {
    __shared__ float warp_sums[32];
    int me = threadIdx.x;
    float sum = over_warp(pair(values, n));
    if (me % 32 == 0) warp_sums[me / 32] = sum;
    __syncthreads();
    sum = over_warp(me < blockDim.x / 32 ? warp_sums[me] : 0);
    if (me == 0) sums[blockIdx.x] = sum;
}

__host__ __device__ int value(size_t i) { return 2 * int(random_bits(i) % 16) - 15; }

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    const float* values = from_fn<float>(n, [] __device__(size_t i) { return float(value(i)); });
    int64_t expected = 0;
    for (size_t i = 0; i < n; i++) expected += value(i);

    auto in_passes = [&](const char* name, auto kernel, size_t shrink) {
        std::vector<float*> passes;
        for (size_t len = n; len > 1 || passes.empty();) passes.push_back(poisoned<float>(len = div_ceil(len, shrink)));
        auto work = [&] {
            const float* from = values;
            size_t len = n;
            for (float* sums : passes) {
                kernel<<<div_ceil(len, 512), 256>>>(from, len, sums);
                from = sums, len = div_ceil(len, shrink);
            }
        };
        measure(name, work, [&] { return download(passes.back(), 1)[0] == expected; });
    };
    in_passes("global", sum_in_global, 2);
    in_passes("shared", sum_in_shared, 512);
    in_passes("shuffle", sum_by_shuffle, 512);

    float* total = poisoned<float>(1);
    size_t bytes = 0;
    CHECK(cub::DeviceReduce::Sum(nullptr, bytes, values, total, int(n)));
    char* scratch = poisoned<char>(bytes);
    measure("CUB", [&] { CHECK(cub::DeviceReduce::Sum(scratch, bytes, values, total, int(n))); },
            [&] { return download(total, 1)[0] == expected; });
}
