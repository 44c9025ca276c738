#include "peer.cuh"

struct Sphere {
    float x, y, z, radius, red, green, blue;
};

constexpr int MAX_CONSTANT = 2048;
__constant__ Sphere SCENE[MAX_CONSTANT];

__host__ __device__ inline uchar4 trace(const Sphere* scene, int spheres, float x, float y) {
    float height = -INFINITY, red = 0, green = 0, blue = 0;
    for (int i = 0; i < spheres; i++) {
        const Sphere& sphere = scene[i];
        float dx = x - sphere.x, dy = y - sphere.y;
        float rise_squared = sphere.radius * sphere.radius - (dx * dx + dy * dy);
        if (rise_squared <= 0) continue;
        float rise = sqrtf(rise_squared);
        if (sphere.z + rise <= height) continue;
        height = sphere.z + rise;
        float light = rise / sphere.radius;
        red = sphere.red * light, green = sphere.green * light, blue = sphere.blue * light;
    }
    return make_uchar4(int(255 * red), int(255 * green), int(255 * blue), 255);
}

__global__ void trace_global(const Sphere* scene, int spheres, uchar4* pixels, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) pixels[x + y * side] = trace(scene, spheres, x - side / 2, y - side / 2);
}

__global__ void trace_constant(int spheres, uchar4* pixels, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side) pixels[x + y * side] = trace(SCENE, spheres, x - side / 2, y - side / 2);
}

int main(int argc, char** argv) {
    Flags flags{argc, argv};
    int side = flags.number("--size"), spheres = flags.number("--spheres", 20);
    std::vector<Sphere> scene;
    uint64_t draws = 0;
    auto unit = [&] { return random_bits(draws++) / 4294967296.0f; };
    auto length = [&](float span, float least) { return (span * unit() + least) * side / 1024; };
    for (int i = 0; i < spheres; i++)
        scene.push_back({length(1000, -500), length(1000, -500), length(1000, -500), length(100, 20), unit(), unit(), unit()});

    size_t len = size_t(side) * side;
    uchar4* pixels = poisoned<uchar4>(len);
    // nvcc fuses multiplies and adds as it likes. So a channel may be a shade off, and a rare pixel on
    // an outline may show another sphere.
    auto is_right = [&] {
        auto host = download(pixels, len);
        CHECK(cudaMemset(pixels, 0xff, len * sizeof(uchar4)));
        size_t looked = 0, differ = 0;
        for (size_t i = 0; i < len; i += len / 5000 + 1, looked++) {
            uchar4 expected = trace(scene.data(), spheres, int(i % side) - side / 2, int(i / side) - side / 2);
            uchar4 got = host[i];
            differ += std::abs(got.x - expected.x) > 1 || std::abs(got.y - expected.y) > 1 ||
                      std::abs(got.z - expected.z) > 1 || got.w != expected.w;
        }
        return differ <= looked / 1000;
    };

    dim3 blocks(div_ceil(side, 16), div_ceil(side, 16)), threads(16, 16);
    const Sphere* on_device = upload(scene);
    measure("global", [&] { trace_global<<<blocks, threads>>>(on_device, spheres, pixels, side); }, is_right);
    if (spheres > MAX_CONSTANT) return 0;
    CHECK(cudaMemcpyToSymbol(SCENE, scene.data(), spheres * sizeof(Sphere)));
    measure("constant", [&] { trace_constant<<<blocks, threads>>>(spheres, pixels, side); }, is_right);
}
