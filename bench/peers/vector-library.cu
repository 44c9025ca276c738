#include "peer.cuh"

__global__ void add(const float* a, const float* b, float* c, size_t n) {
    size_t i = index_1d();
    if (i < n) c[i] = a[i] + b[i];
}

// What a first CUDA library does on each call: allocate, copy, launch, copy, free.
void add_plainly(const float* a, const float* b, float* c, size_t n) {
    size_t bytes = n * sizeof(float);
    float *a_gpu, *b_gpu, *c_gpu;
    for (float** array : {&a_gpu, &b_gpu, &c_gpu}) CHECK(cudaMalloc(array, bytes));
    CHECK(cudaMemcpy(a_gpu, a, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(b_gpu, b, bytes, cudaMemcpyHostToDevice));
    add<<<div_ceil(n, 256), 256>>>(a_gpu, b_gpu, c_gpu, n);
    CHECK(cudaMemcpy(c, c_gpu, bytes, cudaMemcpyDeviceToHost));
    for (float* array : {a_gpu, b_gpu, c_gpu}) CHECK(cudaFree(array));
}

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    std::vector<float> a(n), b(n), c(n, NAN);
    for (size_t i = 0; i < n; i++) a[i] = random_bits(2 * i) >> 12, b[i] = random_bits(2 * i + 1) >> 12;
    measure("plain", [&] { add_plainly(a.data(), b.data(), c.data(), n); }, [&] {
        for (size_t i = 0; i < n; i++)
            if (c[i] != a[i] + b[i]) return false;
        return true;
    });
}
