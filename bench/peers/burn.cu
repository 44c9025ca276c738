// cuBLAS SGEMM for `--seconds`, which is the load of gpu-burn: its rate, and the power it draws.

#include "peer.cuh"

#include <chrono>
#include <cublas_v2.h>
#include <dlfcn.h>

// The GPU's power by NVML, or 0 without it.
double watts() {
    static void* nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    static void* card = [] {
        char bus_id[32];
        void* card = nullptr;
        CHECK(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, 0));
        if (nvml && ((int (*)())dlsym(nvml, "nvmlInit_v2"))() == 0)
            ((int (*)(char*, void**))dlsym(nvml, "nvmlDeviceGetHandleByPciBusId_v2"))(bus_id, &card);
        return card;
    }();
    unsigned milliwatts = 0;
    if (card) ((int (*)(void*, unsigned*))dlsym(nvml, "nvmlDeviceGetPowerUsage"))(card, &milliwatts);
    return milliwatts / 1e3;
}

int main(int count, char** words) {
    const double seconds = Flags{count, words}.number("--seconds", 10);
    const size_t n = 8192;
    auto random = [=](size_t first) {
        return from_fn<float>(n * n, [=] __device__(size_t i) { return random_bits(first + i) * 0x1p-32f; });
    };
    float *a = random(0), *b = random(n * n), *c = poisoned<float>(n * n);
    const float one = 1, zero = 0;
    cublasHandle_t cublas;
    CHECK(cublasCreate(&cublas));
    auto multiply = [&] {
        CHECK(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
    };
    multiply();
    watts();
    CHECK(cudaDeviceSynchronize());

    // Each reading is taken while the GPU works, so it costs cuBLAS no time. As in the sample, the
    // first second's are left out.
    auto start = std::chrono::steady_clock::now();
    double elapsed = 0, batches = 0, readings = 0, total_watts = 0;
    const int batch = 4;
    while (elapsed < seconds) {
        for (int i = 0; i < batch; i++) multiply();
        batches++;
        if (elapsed >= 1) total_watts += watts(), readings++;
        CHECK(cudaDeviceSynchronize());
        elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    bool is_right = all(n, [=] __device__(size_t i) {
        double diagonal = 0;
        for (size_t k = 0; k < n; k++) diagonal += double(a[i + k * n]) * b[k + i * n];
        return fabs(c[i + i * n] - diagonal) <= 1e-4 * diagonal;
    });
    printf("{\"name\": \"cuBLAS\", \"status\": \"%s\", \"tflop_per_s\": %g, \"mean_watts\": %g}\n",
           is_right ? "passed" : "failed", 2e-12 * n * n * n * batch * batches / elapsed,
           total_watts / std::max(readings, 1.0));
}
