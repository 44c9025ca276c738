#include "dot.cuh"

__device__ float sum_of_warp(float sum) {
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

// This block's share of the dot product, in thread 0.
__device__ float sum_of_block(const float* a, const float* b, int n) {
    __shared__ float warp_sums[32];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
    sum = sum_of_warp(sum);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    return sum_of_warp(threadIdx.x < blockDim.x / 32 ? warp_sums[threadIdx.x] : 0);
}

__global__ void dot_with_lock(const float* a, const float* b, int* lock, float* total, int n) {
    float sum = sum_of_block(a, b, n);
    if (threadIdx.x != 0) return;
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total += sum;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void dot_by_last_block(const float* a, const float* b, float* sums, unsigned* done, float* total, int n) {
    float sum = sum_of_block(a, b, n);
    if (threadIdx.x != 0) return;
    sums[blockIdx.x] = sum;
    __threadfence();
    if (atomicAdd(done, 1) != gridDim.x - 1) return;
    __threadfence();
    sum = 0;
    for (int block = 0; block < gridDim.x; block++) sum += sums[block];
    *total = sum;
}

__global__ void dot_with_atomic_add(const float* a, const float* b, float* total, int n) {
    float sum = sum_of_block(a, b, n);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    float* a = from_fn<float>(n, [] __device__(size_t i) { return float(i); });
    float* b = from_fn<float>(n, [] __device__(size_t i) { return 2 * float(i); });
    unsigned blocks = std::min(32u, div_ceil(n, 256));
    int* lock = upload(std::vector<int>{0});
    unsigned* done = poisoned<unsigned>(1);
    float *sums = poisoned<float>(blocks), *total;

    auto time = [&](const char* name, auto work) {
        total = poisoned<float>(1);
        measure(name, work, [&] { return is_dot_product(total, 1, n); });
    };
    time("lock", [&] {
        CHECK(cudaMemset(total, 0, sizeof *total));
        dot_with_lock<<<blocks, 256>>>(a, b, lock, total, n);
    });
    time("last-block", [&] {
        CHECK(cudaMemset(done, 0, sizeof *done));
        dot_by_last_block<<<blocks, 256>>>(a, b, sums, done, total, n);
    });
    time("atomic-add", [&] {
        CHECK(cudaMemset(total, 0, sizeof *total));
        dot_with_atomic_add<<<blocks, 256>>>(a, b, total, n);
    });
}
