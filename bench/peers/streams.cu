#include "peer.cuh"

__host__ __device__ float average_at(const float* a, const float* b, int i) {
    return ((a[i] + a[i + 1] + a[i + 2]) / 3 + (b[i] + b[i + 1] + b[i + 2]) / 3) / 2;
}

__global__ void average(const float* a, const float* b, float* c, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) c[i] = average_at(a, b, i);
}

struct Lane {
    cudaStream_t stream;
    float *a, *b, *c;
};

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size"), chunk = div_ceil(n, 20), chunks = div_ceil(n, chunk);
    float *a, *b, *c;
    for (float** array : {&a, &b, &c}) CHECK(cudaMallocHost(array, (n + 2) * sizeof(float)));
    for (size_t i = 0; i < n + 2; i++) a[i] = random_bits(2 * i) >> 12, b[i] = random_bits(2 * i + 1) >> 12;
    Lane lanes[2];
    for (Lane& lane : lanes) {
        lane = {0, poisoned<float>(chunk + 2), poisoned<float>(chunk + 2), poisoned<float>(chunk)};
        CHECK(cudaStreamCreate(&lane.stream));
    }

    auto queue = [&](Lane& lane, size_t index, int step) {
        size_t start = index * chunk, len = std::min(chunk, n - start);
        auto copy = [&](float* to, float* from, size_t count) {
            CHECK(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault, lane.stream));
        };
        if (step == 0) copy(lane.a, a + start, len + 2);
        if (step == 1) copy(lane.b, b + start, len + 2);
        if (step == 2) average<<<div_ceil(len, 256), 256, 0, lane.stream>>>(lane.a, lane.b, lane.c, len);
        if (step == 3) copy(c + start, lane.c, len);
    };
    // Queues `together` chunks at a time, step by step.
    auto time = [&](const char* name, size_t streams, size_t together) {
        std::fill(c, c + n, NAN);
        measure(name, [&] {
            for (size_t first = 0; first < chunks; first += together)
                for (int step = 0; step < 4; step++)
                    for (size_t i = first; i < std::min(chunks, first + together); i++)
                        queue(lanes[i % streams], i, step);
        }, [&] {
            for (size_t i = 0; i < n; i++)
                if (!(std::abs(c[i] - average_at(a, b, i)) <= 1e-6f * c[i])) return false;
            return true;
        });
    };
    time("single", 1, 1);
    time("depth-first", 2, 1);
    time("breadth-first", 2, 2);
}
