/* Compresses the standard input to the standard output with zlib, as it comes, on the device. Each cell deflates one
 * block to a gzip member, and gunzip reads a row of members as one file. The first block is checked against a direct
 * call.
 *
 *     gzip < FILE > FILE.gz
 *
 * It links a libz.a that namcc has built; see docs/examples.md. */
#include <nam.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* With these settings, a stream takes less than STREAM_BYTES of the device's heap. */
enum { BLOCK = 16 << 10, BATCH = 2048, WINDOW_BITS = 14, GZIP_HEADER = 16, MEMORY_LEVEL = 6, STREAM_BYTES = 112 << 10 };

typedef struct {
    size_t length; /* 0 if zlib failed */
    uint8_t bytes[BLOCK + BLOCK / 4];
} member;

NAM_TYPE(member);

static NAM void deflate_block(const nam_space *space, nam_slice(uint8_t) text, member *out) {
    size_t start = space->x * BLOCK, rest = text.len - start;
    z_stream z = {.next_in = (uint8_t *)text.ptr + start,
                  .avail_in = rest < BLOCK ? rest : BLOCK,
                  .next_out = out->bytes,
                  .avail_out = sizeof out->bytes};
    int status = deflateInit2(&z, 6, Z_DEFLATED, WINDOW_BITS + GZIP_HEADER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    out->length = status == Z_OK && deflate(&z, Z_FINISH) == Z_STREAM_END ? z.total_out : 0;
    deflateEnd(&z);
}

static bool matches_direct_call(nam_slice(uint8_t) text, const member *first) {
    static member direct;
    nam_space point = nam_cpu_x(0, 1);
    deflate_block(&point, text, &direct);
    return direct.length == first->length && memcmp(direct.bytes, first->bytes, direct.length) == 0;
}

/* An empty input still needs one member. */
static bool compress_batch(nam_device *gpu, nam_slice(uint8_t) text) {
    static member members[BATCH];
    size_t blocks = text.len ? (text.len + BLOCK - 1) / BLOCK : 1;
    nam_vec(uint8_t) in = nam_vec_from(gpu, uint8_t, text.ptr, text.len);
    nam_vec(member) out = nam_vec_new(gpu, member, blocks);
    nam_flow *flow = nam_flow_begin(gpu);
    nam_run(flow, deflate_block, nam_gpu_x(blocks), in.slice, out.cells);
    bool has_run = !nam_flow_end(flow) && !nam_read(out, members),
         right = has_run && matches_direct_call(text, members);
    nam_vec_free(&in);
    nam_vec_free(&out);

    for (size_t i = 0; right && i < blocks; i++) right = members[i].length;
    if (has_run && !right) fputs("gzip: zlib failed on the device, or differs from a direct call\n", stderr);
    for (size_t i = 0; right && i < blocks; i++) fwrite(members[i].bytes, 1, members[i].length, stdout);
    return right;
}

int main(void) {
    static uint8_t text[BATCH * BLOCK];
    nam_device *gpu = nam_open(&(nam_options){.heap_bytes = (size_t)BATCH * STREAM_BYTES});
    bool right = gpu != NULL;
    for (size_t count = sizeof text, total = 0; right && count == sizeof text; total += count) {
        count = fread(text, 1, sizeof text, stdin);
        if (count || !total) right = compress_batch(gpu, (nam_slice(uint8_t)){text, count});
    }
    nam_close(gpu);
    if (!ferror(stdin) && !fflush(stdout) && !ferror(stdout)) return !right;
    perror("gzip");
    return 1;
}
