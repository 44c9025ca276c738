#include "peer.cuh"

struct Grid {
    int side, pitch;
};

constexpr float SPEED = 0.25f;

__global__ void apply_sources(const float* sources, float* field, int side, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    int i = x + y * pitch;
    if (sources[i] != 0) field[i] = sources[i];
}

__global__ void blend_global(const float* field, float* next, int side, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    int i = x + y * pitch;
    int left = i - 1, right = i + 1, below = i - pitch, above = i + pitch;
    if (x == 0) left++;
    if (x == side - 1) right--;
    if (y == 0) below += pitch;
    if (y == side - 1) above -= pitch;
    float own = field[i];
    next[i] = own + SPEED * (field[below] + field[above] + field[right] + field[left] - 4 * own);
}

__global__ void blend_texture_1d(cudaTextureObject_t field, float* next, int side, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    int i = x + y * pitch;
    int left = i - 1, right = i + 1, below = i - pitch, above = i + pitch;
    if (x == 0) left++;
    if (x == side - 1) right--;
    if (y == 0) below += pitch;
    if (y == side - 1) above -= pitch;
    float own = tex1Dfetch<float>(field, i);
    float around = tex1Dfetch<float>(field, below) + tex1Dfetch<float>(field, above) +
                   tex1Dfetch<float>(field, right) + tex1Dfetch<float>(field, left);
    next[i] = own + SPEED * (around - 4 * own);
}

__global__ void blend_texture_2d(cudaTextureObject_t field, float* next, int side, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    float own = tex2D<float>(field, x, y);
    float around = tex2D<float>(field, x, y - 1) + tex2D<float>(field, x, y + 1) +
                   tex2D<float>(field, x + 1, y) + tex2D<float>(field, x - 1, y);
    next[x + y * pitch] = own + SPEED * (around - 4 * own);
}

// The book's sources, stretched to the grid. With `start`, the hot corner too.
float* plate(Grid grid, bool start) {
    return from_fn<float>(size_t(grid.pitch) * grid.side, [=] __device__(size_t i) {
        int x = i % grid.pitch * 1024 / grid.side, y = i / grid.pitch * 1024 / grid.side;
        if (start && x < 200 && y >= 800) return 1.0f;
        if (x > 300 && x < 600 && y > 310 && y <= 600) return 1.0f;
        if (x == 100 && y == 100) return 0.50005f;
        bool point = (x == 100 && y == 700) || (x == 300 && y == 300) || (x == 700 && y == 200);
        return point || (x / 100 == 4 && y / 100 == 8) ? 0.0001f : 0.0f;
    });
}

cudaTextureObject_t texture_of(float* field, Grid grid, bool is_2d) {
    cudaResourceDesc resource = {};
    size_t row_bytes = grid.pitch * sizeof(float), side = grid.side;
    auto format = cudaCreateChannelDesc<float>();
    resource.resType = is_2d ? cudaResourceTypePitch2D : cudaResourceTypeLinear;
    if (is_2d) resource.res.pitch2D = {field, format, side, side, row_bytes};
    else resource.res.linear = {field, format, row_bytes * side};
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

// One frame in double precision, with a launch for each step and none of the code above.
const double* reference(Grid grid, const float* sources) {
    size_t len = size_t(grid.pitch) * grid.side;
    const float* start = plate(grid, true);
    double* field = from_fn<double>(len, [=] __device__(size_t i) { return start[i]; });
    double* next = poisoned<double>(len);
    for (int step = 0; step < 90; step++, std::swap(field, next))
        for_each_index<<<1024, 256>>>(len, [=] __device__(size_t i) {
            auto at = [&](size_t j) { return sources[j] != 0 ? sources[j] : field[j]; };
            int x = unsigned(i) % grid.pitch, y = unsigned(i) / grid.pitch, last = grid.side - 1;
            next[i] = (at(i - (x > 0)) + at(i + (x < last)) + at(i - (y > 0) * grid.pitch) + at(i + (y < last) * grid.pitch)) / 4;
        });
    return field;
}

bool is_close(const float* field, const double* expected, Grid grid) {
    return all(size_t(grid.pitch) * grid.side, [=] __device__(size_t i) {
        return int(i % grid.pitch) >= grid.side || fabs(field[i] - expected[i]) < 1e-5;
    });
}

int main(int argc, char** argv) {
    int side = Flags{argc, argv}.number("--size");
    int row = attribute(cudaDevAttrTexturePitchAlignment) / sizeof(float);
    Grid grid = {side, int(div_ceil(side, row)) * row};
    size_t len = size_t(grid.pitch) * side;
    const float *sources = plate(grid, false), *start = plate(grid, true);
    const double* expected = reference(grid, sources);
    float* fields[2] = {poisoned<float>(len), poisoned<float>(len)};
    dim3 blocks(div_ceil(side, 16), div_ceil(side, 16)), threads(16, 16);

    auto frame = [&](const char* name, auto kernel, auto first, auto second) {
        CHECK(cudaMemcpy(fields[0], start, len * sizeof(float), cudaMemcpyDefault));
        auto work = [&] {
            for (int step = 0; step < 90; step++) {
                apply_sources<<<blocks, threads>>>(sources, fields[step % 2], side, grid.pitch);
                kernel<<<blocks, threads>>>(step % 2 ? second : first, fields[1 - step % 2], side, grid.pitch);
            }
        };
        measure(name, work, [&] { return is_close(fields[0], expected, grid); });
    };
    frame("global", blend_global, fields[0], fields[1]);
    frame("texture-1d", blend_texture_1d, texture_of(fields[0], grid, false), texture_of(fields[1], grid, false));
    frame("texture-2d", blend_texture_2d, texture_of(fields[0], grid, true), texture_of(fields[1], grid, true));
}
