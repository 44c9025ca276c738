#include "peer.cuh"

struct Grid {
    int side, pitch;
};

#define MY_CELL                                        \
    int x = threadIdx.x + blockIdx.x * blockDim.x;     \
    int y = threadIdx.y + blockIdx.y * blockDim.y;     \
    if (x >= grid.side || y >= grid.side) return;      \
    unsigned i = x + y * unsigned(grid.pitch)

template <class Read> __device__ float blend(Read at) {
    float own = at(0, 0);
    return own + 0.25f * (at(0, -1) + at(0, 1) + at(1, 0) + at(-1, 0) - 4 * own);
}

// The place of a neighbour, or of the cell itself at the edge.
__device__ unsigned neighbour(Grid grid, int x, int y, int right, int up) {
    auto move = [&](int at, int by) { return by < 0 ? max(at - 1, 0) : by > 0 ? min(at + 1, grid.side - 1) : at; };
    return move(x, right) + move(y, up) * unsigned(grid.pitch);
}

__global__ void apply_sources(const float* sources, float* field, Grid grid) {
    MY_CELL;
    if (sources[i] != 0) field[i] = sources[i];
}

__global__ void blend_global(const float* field, float* next, Grid grid) {
    MY_CELL;
    next[i] = blend([&](int right, int up) { return field[neighbour(grid, x, y, right, up)]; });
}

__global__ void blend_texture_1d(cudaTextureObject_t field, float* next, Grid grid) {
    MY_CELL;
    next[i] = blend([&](int right, int up) { return tex1Dfetch<float>(field, neighbour(grid, x, y, right, up)); });
}

__global__ void blend_texture_2d(cudaTextureObject_t field, float* next, Grid grid) {
    MY_CELL;
    next[i] = blend([&](int right, int up) { return tex2D<float>(field, x + right, y + up); });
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
                apply_sources<<<blocks, threads>>>(sources, fields[step % 2], grid);
                kernel<<<blocks, threads>>>(step % 2 ? second : first, fields[1 - step % 2], grid);
            }
        };
        measure(name, work, [&] { return is_close(fields[0], expected, grid); });
    };
    frame("global", blend_global, fields[0], fields[1]);
    frame("texture-1d", blend_texture_1d, texture_of(fields[0], grid, false), texture_of(fields[1], grid, false));
    frame("texture-2d", blend_texture_2d, texture_of(fields[0], grid, true), texture_of(fields[1], grid, true));
}
