#include "peer.cuh"

constexpr unsigned BUCKETS = 1024, END = ~0u;

struct Node {
    unsigned key, value, next;
};

__global__ void insert_with_locks(const unsigned* keys, const unsigned* values, Node* nodes, unsigned* heads,
                                  int* locks, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        unsigned key = keys[i], value = values[i], bucket = key % BUCKETS;
        while (atomicCAS(&locks[bucket], 0, 1) != 0) {}
        __threadfence();
        unsigned next = heads[bucket];
        heads[bucket] = i;
        __threadfence();
        atomicExch(&locks[bucket], 0);
        nodes[i] = {key, value, next};
    }
}

__global__ void insert_by_exchange(const unsigned* keys, const unsigned* values, Node* nodes, unsigned* heads, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        unsigned key = keys[i], value = values[i];
        nodes[i] = {key, value, atomicExch(&heads[key % BUCKETS], i)};
    }
}

// Walks every chain: each node is in its own bucket with its own value, and none is missing.
bool is_table(const unsigned* keys, const unsigned* values, const Node* nodes, const unsigned* heads, size_t n) {
    size_t* lengths = from_fn<size_t>(BUCKETS, [=] __device__(size_t bucket) {
        size_t length = 0;
        for (unsigned i = heads[bucket]; i != END && length <= n; i = nodes[i].next, length++)
            if (i >= n || keys[i] % BUCKETS != bucket || nodes[i].key != keys[i] || nodes[i].value != values[i]) return n + 1;
        return length;
    });
    size_t found = 0;
    for (size_t length : download(lengths, BUCKETS)) found += length;
    return found == n;
}

int main(int argc, char** argv) {
    size_t n = Flags{argc, argv}.number("--size");
    unsigned* keys = from_fn<unsigned>(n, [] __device__(size_t i) { return random_bits(2 * i); });
    unsigned* values = from_fn<unsigned>(n, [] __device__(size_t i) { return random_bits(2 * i + 1); });
    Node* nodes = poisoned<Node>(n);
    unsigned* heads = poisoned<unsigned>(BUCKETS);
    int* locks = upload(std::vector<int>(BUCKETS));
    auto clear = [&] { CHECK(cudaMemsetAsync(heads, 0xff, BUCKETS * sizeof(unsigned))); };
    auto is_right = [&] { return is_table(keys, values, nodes, heads, n); };

    measure("locks", [&] { clear(), insert_with_locks<<<60, 256>>>(keys, values, nodes, heads, locks, n); }, is_right);

    int each;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, insert_by_exchange, 256, 0));
    unsigned blocks = std::min<unsigned>(div_ceil(n, 256), each * attribute(cudaDevAttrMultiProcessorCount));
    measure("exchange", [&] { clear(), insert_by_exchange<<<blocks, 256>>>(keys, values, nodes, heads, n); }, is_right);
}
