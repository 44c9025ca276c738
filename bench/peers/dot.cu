#include "dot.cuh"
#include <cublas_v2.h>

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    float* a = from_fn<float>(n, [] __device__(size_t i) { return float(i); });
    float* b = from_fn<float>(n, [] __device__(size_t i) { return 2 * float(i); });

    unsigned blocks = std::min(32u, div_ceil(n, 256));
    float* sums = poisoned<float>(blocks);
    measure("book", [&] { dot<<<blocks, 256>>>(a, b, sums, n); },
            [&] { return is_dot_product(sums, blocks, n); });

    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    CHECK(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    float* total = poisoned<float>(1);
    measure("cuBLAS", [&] { CHECK(cublasSdot(blas, n, a, 1, b, 1, total)); },
            [&] { return is_dot_product(total, 1, n); });
}
