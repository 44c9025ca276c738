// The twins of kernels-gpu/src/everyday.rs. The sample's harness gives the reasons for the tolerances.
#include "peer.cuh"
#include <cfloat>

constexpr int THREADS = 256, RADIUS = 2, FILTER = 2 * RADIUS + 1;
constexpr float SOFTENING = 0.01f;

__global__ void saxpy(float a, const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) grey[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

__global__ void convolve(const float* image, const float* weights, float* filtered, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= side || y >= side) return;
    float sum = 0;
    for (int j = 0; j < FILTER; j++) {
        for (int i = 0; i < FILTER; i++) {
            int row = min(max(y + j - RADIUS, 0), side - 1);
            int column = min(max(x + i - RADIUS, 0), side - 1);
            sum += weights[j * FILTER + i] * image[row * side + column];
        }
    }
    filtered[y * side + x] = sum;
}

__global__ void matrix_times_vector(const float* matrix, const float* x, float* y, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int i = 0; i < columns; i++) sum += matrix[row * columns + i] * x[i];
    y[row] = sum;
}

__global__ void sparse_times_vector(const int* starts, const int* columns, const float* values, const float* x,
                                    float* y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; entry++) sum += values[entry] * x[columns[entry]];
    y[row] = sum;
}

__global__ void scan_blocks(const int* values, int* sums, int n) {
    __shared__ int cache[THREADS];
    int i = blockIdx.x * blockDim.x + threadIdx.x, me = threadIdx.x;
    cache[me] = i < n ? values[i] : 0;
    for (int reach = 1; reach < THREADS; reach *= 2) {
        __syncthreads();
        int earlier = me >= reach ? cache[me - reach] : 0;
        __syncthreads();
        cache[me] += earlier;
    }
    if (i < n) sums[i] = cache[me];
}

__global__ void softmax(const float* scores, float* shares, int rows, int columns) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int row = thread / 32, lane = thread % 32;
    if (row >= rows) return;
    const float* mine = scores + row * columns;

    float highest = -INFINITY;
    for (int i = lane; i < columns; i += 32) highest = fmaxf(highest, mine[i]);
    for (int distance = 16; distance > 0; distance /= 2)
        highest = fmaxf(highest, __shfl_xor_sync(0xffffffff, highest, distance));

    float total = 0;
    for (int i = lane; i < columns; i += 32) total += expf(mine[i] - highest);
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_xor_sync(0xffffffff, total, distance);

    for (int i = lane; i < columns; i += 32) shares[row * columns + i] = expf(mine[i] - highest) / total;
}

struct Body {
    float x, y, z, mass;
};

__global__ void gravity(const Body* bodies, float3* accelerations, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Body me = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - me.x, dy = bodies[j].y - me.y, dz = bodies[j].z - me.z;
        float squared = dx * dx + dy * dy + dz * dz + SOFTENING;
        float pull = bodies[j].mass / (squared * sqrtf(squared));
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
    }
    accelerations[i] = make_float3(ax, ay, az);
}

__global__ void nearest_centroid(const float* points, const float* centroids, int* labels, int n, int k, int dimensions) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int nearest = 0;
    float least = INFINITY;
    for (int label = 0; label < k; label++) {
        float squared = 0;
        for (int d = 0; d < dimensions; d++) {
            float gap = points[i * dimensions + d] - centroids[label * dimensions + d];
            squared += gap * gap;
        }
        if (squared < least) {
            least = squared;
            nearest = label;
        }
    }
    labels[i] = nearest;
}

__global__ void binary_search(const int* sorted, int len, const int* keys, int* places, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int key = keys[i], low = 0, high = len;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    places[i] = low;
}

// The rest is the host's: inputs as the sample draws them, launches and checks.

constexpr int COLUMNS = 250, CENTROIDS = 16, DIMENSIONS = 8;

uint32_t draw() {
    static uint64_t draws = 0;
    return random_bits(draws++);
}

template <class T> std::vector<T> below(int len, int limit) {
    std::vector<T> values(len);
    for (T& value : values) value = draw() % limit;
    return values;
}

std::vector<float> odd_numbers(int len) {
    std::vector<float> values(len);
    for (float& value : values) value = 2 * int(draw() % 16) - 15;
    return values;
}

// Whether holds(i, results[i]) for every i below len, on the CPU.
template <class T, class F> bool each(const T* results, int len, F holds) {
    std::vector<T> host = download(results, len);
    for (int i = 0; i < len; i++)
        if (!holds(i, host[i])) return false;
    return true;
}

void time_saxpy(int n) {
    auto x = odd_numbers(n), y = odd_numbers(n);
    float *x_gpu = upload(x), *y_gpu = upload(y);
    auto is_right = [&](int i, float result) { return result == 2.5f * x[i] + y[i]; };
    measure("saxpy", [&] { saxpy<<<div_ceil(n, THREADS), THREADS>>>(2.5f, x_gpu, y_gpu, n); },
            [&] { return each(y_gpu, n, is_right); });
}

void time_grey(int n) {
    auto rgb = below<unsigned char>(3 * n, 256);
    unsigned char *rgb_gpu = upload(rgb), *grey = poisoned<unsigned char>(n);
    auto is_right = [&](int i, int level) {
        return std::abs(level - (299 * rgb[3 * i] + 587 * rgb[3 * i + 1] + 114 * rgb[3 * i + 2]) / 1000) <= 1;
    };
    measure("grey", [&] { to_grey<<<div_ceil(n, THREADS), THREADS>>>(rgb_gpu, grey, n); },
            [&] { return each(grey, n, is_right); });
}

void time_convolve(int side) {
    auto image = odd_numbers(side * side), weights = odd_numbers(FILTER * FILTER);
    float *image_gpu = upload(image), *weights_gpu = upload(weights), *filtered = poisoned<float>(side * side);
    auto inside = [&](int at) { return std::clamp(at - RADIUS, 0, side - 1); };
    auto is_right = [&](int pixel, float result) {
        int x = pixel % side, y = pixel / side;
        float sum = 0;
        for (int j = 0; j < FILTER; j++)
            for (int i = 0; i < FILTER; i++) sum += weights[j * FILTER + i] * image[inside(y + j) * side + inside(x + i)];
        return result == sum;
    };
    dim3 tiles(div_ceil(side, 16), div_ceil(side, 16));
    measure("convolve", [&] { convolve<<<tiles, dim3(16, 16)>>>(image_gpu, weights_gpu, filtered, side); },
            [&] { return each(filtered, side * side, is_right); });
}

void time_matvec(int rows) {
    auto matrix = odd_numbers(rows * COLUMNS), x = odd_numbers(COLUMNS);
    float *matrix_gpu = upload(matrix), *x_gpu = upload(x), *y = poisoned<float>(rows);
    auto is_right = [&](int row, float result) {
        float sum = 0;
        for (int i = 0; i < COLUMNS; i++) sum += matrix[row * COLUMNS + i] * x[i];
        return result == sum;
    };
    measure("matvec", [&] { matrix_times_vector<<<div_ceil(rows, THREADS), THREADS>>>(matrix_gpu, x_gpu, y, rows, COLUMNS); },
            [&] { return each(y, rows, is_right); });
}

void time_sparse(int rows) {
    std::vector<int> starts = {0};
    for (int more : below<int>(rows, 31)) starts.push_back(starts.back() + 1 + more);
    auto columns = below<int>(starts.back(), rows);
    auto values = odd_numbers(starts.back()), x = odd_numbers(rows);
    int *starts_gpu = upload(starts), *columns_gpu = upload(columns);
    float *values_gpu = upload(values), *x_gpu = upload(x), *y = poisoned<float>(rows);
    auto is_right = [&](int row, float result) {
        float sum = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; entry++) sum += values[entry] * x[columns[entry]];
        return result == sum;
    };
    int blocks = div_ceil(rows, THREADS);
    measure("sparse", [&] { sparse_times_vector<<<blocks, THREADS>>>(starts_gpu, columns_gpu, values_gpu, x_gpu, y, rows); },
            [&] { return each(y, rows, is_right); });
}

void time_scan(int n) {
    auto values = below<int>(n, 1000), expected = values;
    for (int i = 0; i < n; i++)
        if (i % THREADS != 0) expected[i] += expected[i - 1];
    int *values_gpu = upload(values), *sums = poisoned<int>(n);
    measure("scan", [&] { scan_blocks<<<div_ceil(n, THREADS), THREADS>>>(values_gpu, sums, n); },
            [&] { return download(sums, n) == expected; });
}

void time_softmax(int rows) {
    int n = rows * COLUMNS;
    auto scores = odd_numbers(n);
    std::vector<double> totals(rows);
    for (int i = 0; i < n; i++) totals[i / COLUMNS] += std::exp(double(scores[i]));
    float *scores_gpu = upload(scores), *shares = poisoned<float>(n);
    auto is_right = [&](int i, float share) {
        double expected = std::exp(double(scores[i])) / totals[i / COLUMNS];
        return std::abs(share - expected) <= 16 * FLT_EPSILON * expected;
    };
    measure("softmax", [&] { softmax<<<div_ceil(rows * 32, THREADS), THREADS>>>(scores_gpu, shares, rows, COLUMNS); },
            [&] { return each(shares, n, is_right); });
}

void time_gravity(int n) {
    auto unit = [] { return (draw() >> 8) * 0x1p-24f; };
    std::vector<Body> bodies(n);
    for (Body& body : bodies) body = {unit(), unit(), unit(), unit()};
    std::vector<double3> expected;
    double largest = 0;
    for (Body me : bodies) {
        double3 sum = {0, 0, 0};
        for (Body other : bodies) {
            double dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            double squared = dx * dx + dy * dy + dz * dz + SOFTENING, pull = other.mass / (squared * std::sqrt(squared));
            sum = {sum.x + pull * dx, sum.y + pull * dy, sum.z + pull * dz};
        }
        expected.push_back(sum);
        largest = std::max({largest, std::abs(sum.x), std::abs(sum.y), std::abs(sum.z)});
    }
    auto close = [&](double a, double b) { return std::abs(a - b) <= (n + 16) * FLT_EPSILON * largest; };
    auto is_right = [&](int i, float3 a) {
        return close(a.x, expected[i].x) && close(a.y, expected[i].y) && close(a.z, expected[i].z);
    };
    Body* bodies_gpu = upload(bodies);
    float3* accelerations = poisoned<float3>(n);
    measure("gravity", [&] { gravity<<<div_ceil(n, THREADS), THREADS>>>(bodies_gpu, accelerations, n); },
            [&] { return each(accelerations, n, is_right); });
}

void time_centroid(int n) {
    auto points = odd_numbers(n * DIMENSIONS), centroids = odd_numbers(CENTROIDS * DIMENSIONS);
    float *points_gpu = upload(points), *centroids_gpu = upload(centroids);
    int *labels = poisoned<int>(n), blocks = div_ceil(n, THREADS);
    auto is_right = [&](int i, int label) {
        float squared[CENTROIDS] = {};
        for (int j = 0; j < CENTROIDS * DIMENSIONS; j++) {
            float gap = points[i * DIMENSIONS + j % DIMENSIONS] - centroids[j];
            squared[j / DIMENSIONS] += gap * gap;
        }
        return label == std::min_element(squared, squared + CENTROIDS) - squared;
    };
    measure("centroid", [&] { nearest_centroid<<<blocks, THREADS>>>(points_gpu, centroids_gpu, labels, n, CENTROIDS, DIMENSIONS); },
            [&] { return each(labels, n, is_right); });
}

void time_search(int len, int n, int limit) {
    auto sorted = below<int>(len, limit), keys = below<int>(n, limit);
    std::sort(sorted.begin(), sorted.end());
    int *sorted_gpu = upload(sorted), *keys_gpu = upload(keys), *places = poisoned<int>(n);
    auto is_right = [&](int i, int place) {
        return place == std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin();
    };
    measure("search", [&] { binary_search<<<div_ceil(n, THREADS), THREADS>>>(sorted_gpu, len, keys_gpu, places, n); },
            [&] { return each(places, n, is_right); });
}

int main(int argc, char** argv) {
    int n = Flags{argc, argv}.number("--size"), root = std::sqrt(n);
    time_saxpy(n);
    time_grey(n);
    time_convolve(root);
    time_matvec(div_ceil(n, COLUMNS));
    time_sparse(div_ceil(n, 16));
    time_scan(n);
    time_softmax(div_ceil(n, COLUMNS));
    time_gravity(2 * root);
    time_centroid(div_ceil(n, 16));
    time_search(div_ceil(n, 16), div_ceil(n, 8), n);
}
