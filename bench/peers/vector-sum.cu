#include "peer.cuh"
#include <cub/device/device_transform.cuh>

__global__ void add_by_block(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_by_thread(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void add_grid_stride(const float* a, const float* b, float* c, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) c[i] = a[i] + b[i];
}

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    float* a = from_fn<float>(n, [] __device__(size_t i) { return random_bits(2 * i) * 0x1p-32f; });
    float* b = from_fn<float>(n, [] __device__(size_t i) { return random_bits(2 * i + 1) * 0x1p-32f; });
    float* c = poisoned<float>(n);
    auto is_sum = [=] __device__(size_t i) { return c[i] == a[i] + b[i]; };
    auto time = [&](const char* name, auto work) {
        CHECK(cudaMemset(c, 0xff, n * sizeof(float)));
        measure(name, work, [&] { return all(n, is_sum); });
    };

    time("blocks", [&] { add_by_block<<<n, 1>>>(a, b, c, n); });
    time("threads", [&] { add_by_thread<<<div_ceil(n, 128), 128>>>(a, b, c, n); });
    time("grid-stride", [&] { add_grid_stride<<<128, 128>>>(a, b, c, n); });
    time("CUB", [&] {
        CHECK(cub::DeviceTransform::Transform(cuda::std::tuple(a, b), c, n, cuda::std::plus<float>{}));
    });
}
