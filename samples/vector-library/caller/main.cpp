// Links the Rust library, and checks and times both of its additions. Takes a number of elements.
#include "cbe_vector.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

using Floats = std::vector<float>;

static void check(cbe_status status) {
    if (status != CBE_OK) throw std::runtime_error(cbe_last_error());
}

// The median time of `add` in milliseconds. The first call starts threads and is not counted.
static double time_ms(decltype(cbe_add_cpu)* add, const Floats& a, const Floats& b) {
    Floats c(a.size(), NAN);
    check(add(a.data(), b.data(), c.data(), c.size()));
    for (size_t i = 0; i < c.size(); i++)
        if (c[i] != a[i] + b[i]) throw std::runtime_error("wrong sum at " + std::to_string(i));

    std::vector<double> times(5);
    for (double& time : times) {
        auto start = std::chrono::steady_clock::now();
        check(add(a.data(), b.data(), c.data(), c.size()));
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

static size_t parse_count(const char* text) {
    size_t count = 0;
    auto [end, error] = std::from_chars(text, text + strlen(text), count);
    if (error != std::errc() || *end) throw std::runtime_error("expected a number of elements");
    return count;
}

int main(int argc, char** argv) try {
    cbe_device_info device;
    check(cbe_device(&device));
    size_t n = argc > 1 ? parse_count(argv[1]) : device.is_emulator ? 1 << 20 : 16 << 20;

    Floats a(n), b(n);
    for (size_t i = 0; i < n; i++) a[i] = i % 1000 * 0.5f, b[i] = i % 100003;

    printf("%zu elements on %s\n", n, device.name);
    printf("cbe_add_cpu %10.3f ms\n", time_ms(cbe_add_cpu, a, b));
    printf("cbe_add_gpu %10.3f ms%s\n", time_ms(cbe_add_gpu, a, b),
           device.is_emulator ? " (the emulator's time, which says nothing about a GPU)" : "");
    puts("passed");
} catch (const std::exception& error) {
    fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
