#include "model.h"

#include "files.h"
#include "tokenizer.h"

/* `absent` is 0 for a size that must be given. */
static uint32_t size_in(const char *path, const json_t *file, const char *key, uint32_t absent, uint32_t unit,
                        uint32_t most) {
    if (!member(file, key) && !absent) die("%s: \"%s\" is missing", path, key);
    double size = member(file, key) ? json_number_value(member(file, key)) : absent;
    if (size < unit || size > most || size != (uint32_t)size)
        die("%s: \"%s\" must be a whole number from %u to %u", path, key, unit, most);
    if ((uint32_t)size % unit) die("%s: \"%s\" is %g, and only multiples of %u are supported", path, key, size, unit);
    return (uint32_t)size;
}

static float positive_in(const char *path, const json_t *object, const char *key, float absent) {
    float number = json_object_get(object, key) ? (float)json_number_value(member(object, key)) : absent;
    if (!(number > 0)) die("%s: \"%s\" must be a positive number", path, key);
    return number;
}

/* There may be none, one, or a list. */
static void read_end_tokens(Config *c, const char *path, json_t *ends) {
    c->end_count = json_is_array(ends) ? (uint32_t)json_array_size(ends) : ends != NULL;
    for (uint32_t i = 0; i < c->end_count; i++) {
        json_t *token = json_is_array(ends) ? json_array_get(ends, i) : ends;
        if (i == MAX_END_TOKENS || !json_is_integer(token))
            die("%s: \"eos_token_id\" must be a whole number, or a list of up to %d", path, MAX_END_TOKENS);
        c->end_tokens[i] = (uint32_t)json_integer_value(token);
    }
}

Config config_load(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "config.json", NULL);
    json_auto_t *file = read_json(path);
    json_t *rope = member(file, "rope_parameters") ? member(file, "rope_parameters") : file;
    require(path, file, "model_type", "\"llama\"");
    require(path, file, "hidden_act", "\"silu\"");
    require(path, file, "attention_bias", "false");
    require(path, file, "mlp_bias", "false");
    require(path, file, "quantization_config", "null");
    require(path, file, "rope_scaling", "null");
    require(path, rope, "rope_type", "\"default\"");

    json_t *ties = member(file, "tie_word_embeddings");
    if (ties && !json_is_boolean(ties)) die("%s: \"tie_word_embeddings\" must be true or false", path);
    Config c = {.ties_embeddings = json_is_true(ties)};
    c.vocabulary = size_in(path, file, "vocab_size", 0, 1, MAX_VOCABULARY);
    c.layers = size_in(path, file, "num_hidden_layers", 0, 1, 1 << 10);
    c.context = size_in(path, file, "max_position_embeddings", 2048, 1, 1 << 24);
    c.width = size_in(path, file, "hidden_size", 0, 8, 1 << 15);
    c.inner_width = size_in(path, file, "intermediate_size", 0, 8, 1 << 17);
    c.heads = size_in(path, file, "num_attention_heads", 0, 1, 1 << 10);
    c.kv_heads = size_in(path, file, "num_key_value_heads", c.heads, 1, c.heads);
    c.head_size = size_in(path, file, "head_dim", c.width / c.heads, 8, MAX_HEAD_SIZE);
    if (c.heads % c.kv_heads) die("%s: \"num_key_value_heads\" must divide \"num_attention_heads\"", path);
    c.epsilon = positive_in(path, file, "rms_norm_eps", 1e-6f);
    c.rope_base = positive_in(path, rope, "rope_theta", 10000);
    read_end_tokens(&c, path, member(file, "eos_token_id"));
    return c;
}

/* A safetensors file is the length of a header, in 8 bytes; the header, which is JSON that says where each tensor lies;
 * and the data. */
typedef struct {
    const char *path, *data;
    size_t size; /* of the data */
    json_t *header;
    nam_device *device;
} Tensors;

static Tensors open_tensors(const char *path, GBytes *file, nam_device *device) {
    size_t size;
    const char *bytes = g_bytes_get_data(file, &size);
    uint64_t length;
    if (size <= sizeof length || bytes[sizeof length] != '{')
        die("%s: this is no safetensors file; it may be truncated, or a pointer that git-lfs has not replaced", path);
    memcpy(&length, bytes, sizeof length);
    bytes += sizeof length, size -= sizeof length;
    if (length > size) die("%s: the file is truncated; download it again", path);
    return (Tensors){path, bytes + length, size - length, parse_json(path, bytes, length), device};
}

typedef struct {
    const char *name; /* within its layer */
    size_t rows;      /* 0 for a plain vector */
    size_t head_size; /* for a matrix whose outputs will be rotated; else 0 */
} Part;

static nam_slice(nam_bf16) find_tensor(const Tensors *t, const char *prefix, Part part, size_t columns) {
    g_autofree char *name = g_strconcat(prefix, part.name, ".weight", NULL);
    g_autofree char *wanted =
        part.rows ? g_strdup_printf("[%zu,%zu]", part.rows, columns) : g_strdup_printf("[%zu]", columns);
    json_t *entry = member(t->header, name), *shape;
    const char *type;
    json_int_t begin, end;
    if (!entry) die("%s: the tensor %s is missing", t->path, name);
    if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &shape, "data_offsets", &begin, &end))
        die("%s: the entry for %s is damaged", t->path, name);
    if (strcmp(type, "BF16") != 0) die("%s: %s is %s, and only BF16 is supported", t->path, name, type);
    g_autofree char *found = json_dumps(shape, JSON_ENCODE_ANY | JSON_COMPACT);
    if (strcmp(found, wanted) != 0) die("%s: %s is %s, and config.json implies %s", t->path, name, found, wanted);
    size_t count = MAX(part.rows, 1) * columns;
    if (begin < 0 || (size_t)begin + count * sizeof(nam_bf16) != (size_t)end)
        die("%s: the entry for %s is damaged", t->path, name);
    if ((size_t)end > t->size) die("%s: the file is truncated; download it again", t->path);
    return (nam_slice(nam_bf16)){(const nam_bf16 *)(t->data + begin), count};
}

/* In the file, row i of a head turns together with row i + head_size / 2. This makes them neighbours, which changes no
 * product of a query and a key. */
static nam_bf16 *pair_rows(const nam_bf16 *from, Part part, size_t columns) {
    nam_bf16 *to = g_new(nam_bf16, part.rows * columns);
    for (size_t row = 0; row < part.rows; row++) {
        size_t i = row % part.head_size, old_row = row - i + i / 2 + i % 2 * part.head_size / 2;
        memcpy(to + row * columns, from + old_row * columns, columns * sizeof *to);
    }
    return to;
}

/* Copies tensors to one vector on the device, each below the last. The list ends with a part that has no name. */
static nam_vec(nam_bf16) stack(const Tensors *t, const char *prefix, size_t columns, const Part *parts) {
    size_t total = 0, done = 0;
    for (const Part *part = parts; part->name; part++) total += find_tensor(t, prefix, *part, columns).len;
    nam_vec(nam_bf16) all = nam_vec_new(t->device, nam_bf16, total);
    for (const Part *part = parts; part->name; part++) {
        nam_slice(nam_bf16) tensor = find_tensor(t, prefix, *part, columns);
        g_autofree nam_bf16 *paired = part->head_size ? pair_rows(tensor.ptr, *part, columns) : NULL;
        if (!all.ptr || nam_write(nam_sub(all.slice_mut, done, done + tensor.len), paired ? paired : tensor.ptr))
            exit(1);
        done += tensor.len;
    }
    return all;
}

#define STACK(t, prefix, columns, ...) stack(t, prefix, columns, (Part[]){__VA_ARGS__, {0}})

static Layer load_layer(const Tensors *t, const Config *c, uint32_t index) {
    g_autofree char *prefix = g_strdup_printf("model.layers.%u.", index);
    size_t queries = c->heads * c->head_size, keys = c->kv_heads * c->head_size;
    return (Layer){
        STACK(t, prefix, c->width, {.name = "input_layernorm"}),
        STACK(t, prefix, c->width, {"self_attn.q_proj", queries, c->head_size},
              {"self_attn.k_proj", keys, c->head_size}, {"self_attn.v_proj", .rows = keys}),
        STACK(t, prefix, queries, {"self_attn.o_proj", .rows = c->width}),
        STACK(t, prefix, c->width, {.name = "post_attention_layernorm"}),
        STACK(t, prefix, c->width, {"mlp.gate_proj", .rows = c->inner_width}, {"mlp.up_proj", .rows = c->inner_width}),
        STACK(t, prefix, c->inner_width, {"mlp.down_proj", .rows = c->width}),
    };
}

Weights *weights_load(const char *folder, const Config *c, nam_device *device) {
    g_autofree char *path = g_build_filename(folder, "model.safetensors", NULL);
    g_autofree char *index = g_strconcat(path, ".index.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(index, G_FILE_TEST_EXISTS))
        die("%s: the weights are in several files, and only one model.safetensors is supported", index);
    g_autoptr(GBytes) file = map_file(path);
    Tensors t = open_tensors(path, file, device);
    Weights *w = g_malloc(sizeof *w + c->layers * sizeof(Layer));
    w->embedding = STACK(&t, "model.", c->width, {"embed_tokens", .rows = c->vocabulary});
    for (uint32_t i = 0; i < c->layers; i++) w->layers[i] = load_layer(&t, c, i);
    w->final_gain = STACK(&t, "model.", c->width, {.name = "norm"});
    w->unembedding = c->ties_embeddings ? w->embedding : STACK(&t, "", c->width, {"lm_head", .rows = c->vocabulary});
    json_decref(t.header);
    return w;
}
