#include "peer.cuh"
#include <cub/device/device_histogram.cuh>
#include <filesystem>
#include <fstream>

__global__ void count_global(const uint8_t* bytes, int n, unsigned* bins) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) atomicAdd(&bins[bytes[i]], 1);
}

__global__ void count_shared(const uint8_t* bytes, int n, unsigned* bins) {
    __shared__ unsigned block_bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) block_bins[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) atomicAdd(&block_bins[bytes[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], block_bins[bin]);
}

int main(int argc, char** argv) {
    const char* path = Flags{argc, argv}.text("--input");
    size_t n = std::filesystem::file_size(path);
    std::vector<uint8_t> host(n);
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(host.data()), n);
    std::vector<unsigned> expected(256);
    for (uint8_t byte : host) expected[byte]++;

    uint8_t* bytes = upload(host);
    unsigned* bins = poisoned<unsigned>(256);
    auto is_right = [&] { return download(bins, 256) == expected; };
    auto clear = [&] { CHECK(cudaMemsetAsync(bins, 0, 256 * sizeof(unsigned))); };
    int blocks = 2 * attribute(cudaDevAttrMultiProcessorCount);
    measure("global", [&] { clear(), count_global<<<blocks, 256>>>(bytes, n, bins); }, is_right);
    measure("shared", [&] { clear(), count_shared<<<blocks, 256>>>(bytes, n, bins); }, is_right);

    size_t scratch_bytes = 0;
    auto with_cub = [&](void* scratch) {
        CHECK(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, bytes, bins, 257, 0, 256, int(n)));
    };
    with_cub(nullptr);
    char* scratch = poisoned<char>(scratch_bytes);
    clear();
    measure("CUB", [&] { with_cub(scratch); }, is_right);
}
