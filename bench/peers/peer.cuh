// What every peer shares: flags, device arrays, checks, and the same timing as the samples'.
//
// A peer takes the flags of its sample, and prints one JSON line for each implementation. One that
// has a variant's name is that variant's algorithm and launch shape in CUDA C++.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Ends the program unless a CUDA or cuBLAS call gave 0.
#define CHECK(call) check_status(int(call), #call)
inline void check_status(int status, const char* call) {
    if (status == 0) return;
    fprintf(stderr, "%s failed with %d\n", call, status);
    exit(1);
}

struct Flags {
    int count;
    char** words;
    const char* text(const char* name) const {
        for (int i = 1; i + 1 < count; i++)
            if (strcmp(words[i], name) == 0) return words[i + 1];
        return nullptr;
    }
    size_t number(const char* name, size_t otherwise = 0) const {
        return text(name) ? strtoull(text(name), nullptr, 10) : otherwise;
    }
};

inline int attribute(cudaDeviceAttr which) {
    int value;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

inline unsigned div_ceil(size_t a, size_t b) { return (a + b - 1) / b; }

__device__ inline size_t index_1d() { return threadIdx.x + size_t(blockIdx.x) * blockDim.x; }
__device__ inline size_t count_1d() { return size_t(blockDim.x) * gridDim.x; }

// Well-mixed bits for each number, as random input.
__host__ __device__ inline uint32_t random_bits(uint64_t x) {
    for (int round = 0; round < 3; round++) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + 1;
    return x >> 32;
}

// Device memory that lasts until the program ends, with every bit set.
template <class T> T* poisoned(size_t len) {
    T* values;
    CHECK(cudaMalloc(&values, len * sizeof(T)));
    CHECK(cudaMemset(values, 0xff, len * sizeof(T)));
    return values;
}

template <class T> T* upload(const std::vector<T>& host) {
    T* values = poisoned<T>(host.size());
    CHECK(cudaMemcpy(values, host.data(), host.size() * sizeof(T), cudaMemcpyDefault));
    return values;
}

template <class T> std::vector<T> download(const T* values, size_t len) {
    std::vector<T> host(len);
    CHECK(cudaMemcpy(host.data(), values, len * sizeof(T), cudaMemcpyDefault));
    return host;
}

template <class F> __global__ void for_each_index(size_t len, F body) {
    for (size_t i = index_1d(); i < len; i += count_1d()) body(i);
}

// A device array of value(0), value(1), ...
template <class T, class F> T* from_fn(size_t len, F value) {
    T* values = poisoned<T>(len);
    for_each_index<<<1024, 256>>>(len, [=] __device__(size_t i) { values[i] = value(i); });
    return values;
}

// Whether holds(i) for every i below len.
template <class F> bool all(size_t len, F holds) {
    int* verdict = poisoned<int>(1);
    for_each_index<<<1024, 256>>>(len, [=] __device__(size_t i) { if (!holds(i)) *verdict = 0; });
    return download(verdict, 1)[0] != 0;
}

// Pushes everything out of the L2 cache, by reading four times as much.
inline void empty_cache() {
    static size_t len = 4 * size_t(attribute(cudaDevAttrL2CacheSize)) / sizeof(uint4);
    static uint4* ones = poisoned<uint4>(len);
    uint4* values = ones;
    for_each_index<<<2048, 1024>>>(len, [=] __device__(size_t i) {
        uint4 value = values[i];
        if ((value.x & value.y & value.z & value.w) == 0) values[0].x = 0;
    });
}

// Runs `work` and asks `is_right`, then times `work` as `Run::time` does under `--bench`.
template <class Work, class IsRight> void measure(const char* name, Work work, IsRight is_right, double error = 0) {
    work();
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    if (!is_right()) {
        printf("{\"name\": \"%s\", \"status\": \"failed\", \"reason\": \"wrong result\"}\n", name);
        return;
    }

    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    std::vector<float> times;
    double total = 0, squares = 0;
    while (times.size() < 3 || (times.size() < 41 && total < 150)) {
        empty_cache();
        CHECK(cudaEventRecord(start));
        work();
        CHECK(cudaEventRecord(stop));
        CHECK(cudaEventSynchronize(stop));
        float ms;
        CHECK(cudaEventElapsedTime(&ms, start, stop));
        times.push_back(ms);
        total += ms;
    }
    for (float ms : times) squares += std::pow(ms - total / times.size(), 2);
    std::sort(times.begin(), times.end());
    printf("{\"name\": \"%s\", \"status\": \"passed\", \"kernel_ms\": %g, \"deviation_ms\": %g",
           name, times[times.size() / 2], std::sqrt(squares / times.size()));
    if (error > 0) printf(", \"error\": %g", error);
    puts("}");
}
