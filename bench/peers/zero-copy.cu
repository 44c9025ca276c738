#include "dot.cuh"

void fill(float* a, float* b, size_t n) {
    for (size_t i = 0; i < n; i++) a[i] = i, b[i] = 2 * float(i);
}

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size"), bytes = n * sizeof(float);
    unsigned blocks = std::min(32u, div_ceil(n, 256));
    {
        std::vector<float> a(n), b(n), sums(blocks, NAN);
        fill(a.data(), b.data(), n);
        float *a_gpu = poisoned<float>(n), *b_gpu = poisoned<float>(n), *sums_gpu = poisoned<float>(blocks);
        measure("copies", [&] {
            CHECK(cudaMemcpy(a_gpu, a.data(), bytes, cudaMemcpyHostToDevice));
            CHECK(cudaMemcpy(b_gpu, b.data(), bytes, cudaMemcpyHostToDevice));
            dot<<<blocks, 256>>>(a_gpu, b_gpu, sums_gpu, n);
            CHECK(cudaMemcpy(sums.data(), sums_gpu, blocks * sizeof(float), cudaMemcpyDeviceToHost));
        }, [&] { return is_dot_product(sums.data(), blocks, n); });
    }

    float *a, *b, *sums;
    for (float** input : {&a, &b})
        CHECK(cudaHostAlloc(input, bytes, cudaHostAllocMapped | cudaHostAllocWriteCombined));
    CHECK(cudaHostAlloc(&sums, blocks * sizeof(float), cudaHostAllocMapped));
    fill(a, b, n);
    std::fill(sums, sums + blocks, NAN);
    for (float** array : {&a, &b, &sums}) CHECK(cudaHostGetDevicePointer(array, *array, 0));
    measure("mapped", [&] { dot<<<blocks, 256>>>(a, b, sums, n); },
            [&] { return is_dot_product(sums, blocks, n); });
}
