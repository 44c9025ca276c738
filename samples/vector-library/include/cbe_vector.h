/* Vector addition on the CPU and on an NVIDIA GPU. Any thread may call any function at any time. */
#ifndef CBE_VECTOR_H
#define CBE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cbe_status {
    CBE_OK = 0,
    CBE_INVALID_ARGUMENT = 1, /* a null or misaligned pointer, a partial overlap, or too many elements */
    CBE_NO_DEVICE = 2,        /* the device that CBE_DEVICE asks for cannot be used */
    CBE_DEVICE_ERROR = 3,     /* a CUDA call failed; the contents of c are unspecified */
    CBE_INTERNAL_ERROR = 4    /* a fault in the library; the contents of c are unspecified */
} cbe_status;

/* c[i] = a[i] + b[i] for each i below n.
 *
 * The arrays are in host memory. c may be a or b, but must not partly overlap them. When n is 0 the
 * pointers may be null. Both functions return when c is complete. */
cbe_status cbe_add_cpu(const float *a, const float *b, float *c, size_t n);
cbe_status cbe_add_gpu(const float *a, const float *b, float *c, size_t n);

typedef struct cbe_device_info {
    const char *name; /* valid until the process ends */
    bool is_emulator; /* if so, results are right and times mean nothing */
} cbe_device_info;

/* Says where cbe_add_gpu runs.
 *
 * The first call of either function starts CUDA, on the device that the environment variable
 * CBE_DEVICE names: auto (the default), gpu, gpu:N or emulator. `auto` takes the emulator only on a
 * machine with no NVIDIA GPU and no driver.
 *
 * The library works in that device's primary context, and leaves the calling thread's current
 * context as it was. Do not call it after cudaDeviceReset, nor in the child of a fork. */
cbe_status cbe_device(cbe_device_info *info);

/* Why this thread's latest failed call failed, or "". Valid until the thread's next call. */
const char *cbe_last_error(void);

#ifdef __cplusplus
}
#endif
#endif
