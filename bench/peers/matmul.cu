#include "peer.cuh"
#include <cublas_v2.h>

__global__ void naive(const float* a, const float* b, float* c, int n) {
    int x = threadIdx.x + blockIdx.x * blockDim.x, y = threadIdx.y + blockIdx.y * blockDim.y;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void shared_tiles(const float* a, const float* b, float* c, int n) {
    __shared__ float left[16][16], right[16][16];
    int column = threadIdx.x, row = threadIdx.y, x = column + blockIdx.x * 16, y = row + blockIdx.y * 16;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[row][column] = y < n && start + column < n ? a[y * n + start + column] : 0;
        right[row][column] = x < n && start + row < n ? b[(start + row) * n + x] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[row][k] * right[k][column];
        __syncthreads();
    }
    if (x < n && y < n) c[y * n + x] = sum;
}

// The sample's input: values from -1 to 1, each scaled by a power of two.
const float* random_matrix(size_t n, uint64_t seed, int spread) {
    return from_fn<float>(n * n, [=] __device__(size_t i) {
        int exponent = int(random_bits(~(i + seed)) % (2 * spread + 1)) - spread;
        return ldexpf(int(random_bits(i + seed)), exponent - 31);
    });
}

// The sample's measure, on 32 rows: the root of the mean square of each error over its products' size.
double error_of(const float* a, const float* b, const float* c, size_t n) {
    const double* squares = from_fn<double>(32 * n, [=] __device__(size_t i) {
        size_t x = i % n, y = i / n * (n - 1) / 31;
        double sum = 0, size = 0;
        for (size_t k = 0; k < n; k++) {
            double product = double(a[y * n + k]) * b[k * n + x];
            sum += product, size += fabs(product);
        }
        return pow((c[y * n + x] - sum) / size, 2);
    });
    double total = 0;
    for (double square : download(squares, 32 * n)) total += square;
    return sqrt(total / (32 * n));
}

int main(int argc, char** argv) {
    Flags flags{argc, argv};
    int n = flags.number("--size"), spread = flags.number("--spread");
    const float *a = random_matrix(n, 0, spread), *b = random_matrix(n, 1ull << 40, spread);
    float* c = poisoned<float>(size_t(n) * n);
    auto time = [&](const char* name, double most_error, auto work) {
        CHECK(cudaMemset(c, 0xff, size_t(n) * n * sizeof(float)));
        work();
        double error = error_of(a, b, c, n);
        measure(name, work, [&] { return error < most_error; }, error);
    };

    dim3 blocks(div_ceil(n, 16), div_ceil(n, 16)), threads(16, 16);
    time("naive", 1e-6, [&] { naive<<<blocks, threads>>>(a, b, c, n); });
    time("shared", 1e-6, [&] { shared_tiles<<<blocks, threads>>>(a, b, c, n); });

    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    float one = 1, zero = 0;
    // cuBLAS goes by columns, so it is given the factors the other way round.
    auto sgemm = [&] { CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n)); };
    time("cuBLAS", 1e-6, sgemm);
    CHECK(cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH));
    time("cuBLAS TF32", 1e-3, sgemm);
}
