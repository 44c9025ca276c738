// The promises of cbe_vector.h, tested from C++. Exits with 0 if all are kept.
#include "cbe_vector.h"

#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <string>
#include <thread>
#include <vector>

// Stands for the caller's own libcuda. The library's calls must not be bound to it.
extern "C" int cuInit(unsigned) { abort(); }
extern "C" int cuCtxSetCurrent(void*) { abort(); }

using Add = decltype(cbe_add_cpu)*;

static void adds(Add add, size_t n, float offset) {
    // An element in, so that the arrays are aligned to 4 bytes only. The last one must stay.
    std::vector<float> a(n + 2), b(n + 2, offset), c(n + 2, -1);
    for (size_t i = 1; i <= n; i++) a[i] = i;
    assert(add(&a[1], &b[1], &c[1], n) == CBE_OK);
    assert(add(&a[1], &b[1], &b[1], n) == CBE_OK);
    assert(add(&a[1], &a[1], &a[1], n) == CBE_OK);
    for (size_t i = 1; i <= n; i++) assert(c[i] == i + offset && b[i] == c[i] && a[i] == 2 * i);
    assert(c[0] == -1 && c[n + 1] == -1);
}

static void refuses(cbe_status status, const char* why) {
    assert(status == CBE_INVALID_ARGUMENT && cbe_last_error() == std::string(why));
}

int main() {
    // Several threads at once, even for the first call.
    std::vector<std::thread> threads;
    for (size_t n : {1, 257, 131073, 400001, 400003})
        for (Add add : {cbe_add_gpu, cbe_add_cpu}) threads.emplace_back(adds, add, n, threads.size());
    for (auto& thread : threads) thread.join();

    for (Add add : {cbe_add_gpu, cbe_add_cpu}) {
        float x[4] = {1, 2, 3, 4};
        assert(add(nullptr, nullptr, nullptr, 0) == CBE_OK);
        refuses(add(x, nullptr, x, 1), "b is null");
        refuses(add(x, x, (float*)((char*)x + 9), 1), "c is misaligned");
        refuses(add(x, x, x + 1, 2), "a and c overlap in part");
        assert(add(x, x, x, SIZE_MAX) == CBE_INVALID_ARGUMENT);
        assert(add(x, x, x + 2, 2) == CBE_OK && x[2] == 2 && x[3] == 4);
    }
    refuses(cbe_device(nullptr), "info is null");
    std::thread([] { assert(*cbe_last_error() == 0); }).join();

    // Nor may the caller's calls be bound to the library.
    void* library = dlopen("libcbe_vector.so", RTLD_NOW | RTLD_NOLOAD);
    assert(library && dlsym(library, "cbe_device"));
    assert(!dlsym(library, "cuInit") && !dlsym(library, "cuLaunchKernel"));
}
