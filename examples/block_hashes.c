/* Hashes each 4 KiB block of the standard input with xxHash, as it comes, on the device. It prints the blocks' offsets
 * and hashes, and checks them against direct calls.
 *
 *     block_hashes < FILE */
#include <inttypes.h>
#include <nam.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK = 4096, BATCH = 4096 };

static NAM void hash_block(const nam_space *space, nam_slice(uint8_t) bytes, uint64_t *hash) {
    size_t start = space->x * BLOCK, rest = bytes.len - start;
    *hash = XXH3_64bits(bytes.ptr + start, rest < BLOCK ? rest : BLOCK);
}

static bool hash_batch(nam_device *gpu, nam_slice(uint8_t) host, size_t offset) {
    static uint64_t hashes[BATCH];
    size_t blocks = (host.len + BLOCK - 1) / BLOCK;
    nam_vec(uint8_t) in = nam_vec_from(gpu, uint8_t, host.ptr, host.len);
    nam_vec(uint64_t) out = nam_vec_new(gpu, uint64_t, blocks);
    nam_flow *flow = nam_flow_begin(gpu);
    nam_run(flow, hash_block, nam_gpu_x(blocks), in.slice, out.cells);
    bool right = !nam_flow_end(flow) && !nam_read(out, hashes);
    nam_vec_free(&in);
    nam_vec_free(&out);

    for (size_t i = 0; right && i < blocks; i++) {
        nam_space point = nam_cpu_x(i, blocks);
        uint64_t direct;
        hash_block(&point, host, &direct);
        right = hashes[i] == direct;
        printf("%12zu %016" PRIx64 "%s\n", offset + i * BLOCK, hashes[i], right ? "" : " differs from a direct call");
    }
    return right;
}

int main(void) {
    static uint8_t bytes[BATCH * BLOCK];
    nam_device *gpu = nam_open(NULL);
    bool right = gpu != NULL;
    for (size_t offset = 0, count; right && (count = fread(bytes, 1, sizeof bytes, stdin)) > 0; offset += count)
        right = hash_batch(gpu, (nam_slice(uint8_t)){bytes, count}, offset);
    if (ferror(stdin)) perror("block_hashes");
    nam_close(gpu);
    return !right || ferror(stdin);
}
