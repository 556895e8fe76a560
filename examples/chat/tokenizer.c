/* Encoding has three steps. Added tokens are cut out of the text; patterns split the rest into words; and each word
 * starts as one token for each byte, of which neighbours merge for as long as a rule applies. */
#include "tokenizer.h"

#include "files.h"

typedef struct {
    uint64_t pair; /* the key in the table of rules */
    size_t rank;   /* the lowest applies first */
    Token merged;
} Rule;

struct Tokenizer {
    json_t *file, *vocab, *added; /* the last two map names to tokens */
    const char **names;           /* of each token, or NULL */
    size_t vocabulary, longest_name;
    GHashTable *rules;
    GRegex *any_added, *plain_added; /* the second leaves out the special tokens */
    GPtrArray *splitters;            /* of GRegex */
};

/* The vocabulary spells a byte as the character of that number if it is visible. The others follow from 256 on. */
static gunichar letter_of(unsigned byte) {
    if (byte <= ' ') return 256 + byte;
    if (byte >= 0x7F && byte <= 0xA0) return 289 + byte - 0x7F;
    return byte == 0xAD ? 323 : byte;
}

static bool look_up(const json_t *names, const char *name, Token *token) {
    json_t *number = json_object_get(names, name);
    *token = (Token)json_integer_value(number);
    return number != NULL;
}

static uint64_t pair_of(Token left, Token right) { return left * MAX_VOCABULARY + right; }

/* Loading. */

static void name_token(Tokenizer *t, const char *path, const char *name, const json_t *number) {
    if (!name || !*name || !json_is_integer(number)) die("%s: a token lacks its name or its number", path);
    if ((Token)json_integer_value(number) >= t->vocabulary)
        die("%s: token %lld is beyond the model's vocabulary of %zu", path, json_integer_value(number), t->vocabulary);
    t->names[json_integer_value(number)] = name;
    t->longest_name = MAX(t->longest_name, strlen(name));
}

/* A merge is written as "left right", or as a list of the two. */
static void add_rule(Tokenizer *t, const char *path, json_t *merge, size_t rank) {
    const char *left = NULL, *right = NULL;
    g_auto(GStrv) halves = json_is_string(merge) ? g_strsplit(json_string_value(merge), " ", 0) : NULL;
    if (halves && g_strv_length(halves) == 2) left = halves[0], right = halves[1];
    if (!left && json_unpack(merge, "[ss!]", &left, &right)) die("%s: merge %zu is no pair of tokens", path, rank);
    g_autofree char *both = g_strconcat(left, right, NULL);
    Token first, second, merged;
    if (!look_up(t->vocab, left, &first) || !look_up(t->vocab, right, &second) || !look_up(t->vocab, both, &merged))
        die("%s: merge %zu needs a token that is not in the vocabulary", path, rank);
    g_hash_table_add(t->rules, g_memdup2(&(Rule){pair_of(first, second), rank, merged}, sizeof(Rule)));
}

static void read_bpe(Tokenizer *t, const char *path, const json_t *model) {
    require(path, model, "type", "\"BPE\"");
    require(path, model, "byte_fallback", "false");
    require(path, model, "ignore_merges", "false");
    require(path, model, "dropout", "null");
    require(path, model, "unk_token", "null");
    require(path, model, "continuing_subword_prefix", "\"\"");
    require(path, model, "end_of_word_suffix", "\"\"");
    json_t *merges = member(model, "merges"), *number;
    const char *name;
    t->vocab = member(model, "vocab");
    if (!json_is_object(t->vocab) || !json_is_array(merges)) die("%s: there is no \"vocab\" with \"merges\"", path);
    json_object_foreach(t->vocab, name, number) name_token(t, path, name, number);
    t->rules = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t rank = 0; rank < json_array_size(merges); rank++) add_rule(t, path, json_array_get(merges, rank), rank);
}

static GRegex *compile(const char *path, const char *pattern) {
    g_autoptr(GError) error = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_OPTIMIZE, 0, &error);
    if (!regex) die("%s: the added tokens are too many or too long to search for", path);
    return regex;
}

static int longest_first(const void *a, const void *b) {
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static GRegex *pattern_of_added(const char *path, const json_t *list, bool with_special) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *token = json_array_get(list, i);
        if (with_special || !json_is_true(member(token, "special")))
            g_ptr_array_add(choices, g_regex_escape_string(json_string_value(member(token, "content")), -1));
    }
    g_ptr_array_sort(choices, longest_first);
    g_ptr_array_add(choices, g_strdup("(*FAIL)"));
    g_ptr_array_add(choices, NULL);
    g_autofree char *pattern = g_strjoinv("|", (char **)choices->pdata);
    return compile(path, pattern);
}

static void read_added_tokens(Tokenizer *t, const char *path, const json_t *list) {
    t->added = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *token = json_array_get(list, i);
        require(path, token, "lstrip", "false");
        require(path, token, "rstrip", "false");
        require(path, token, "single_word", "false");
        const char *name = json_string_value(member(token, "content"));
        name_token(t, path, name, member(token, "id"));
        json_object_set(t->added, name, member(token, "id"));
    }
    t->any_added = pattern_of_added(path, list, true);
    t->plain_added = pattern_of_added(path, list, false);
}

/* GPT-2's words. PCRE's \s has one more character than Unicode's White_Space, so that is spelled out. */
#define SPACE "\\t-\\r\\x{85}\\p{Z}"
static const char word_pattern[] = "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^" SPACE "\\p{L}\\p{N}]+"
                                   "|[" SPACE "]+(?![^" SPACE "])|[" SPACE "]+";

static void read_splitters(Tokenizer *t, const char *path, json_t *last) {
    t->splitters = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    json_t *sequence = member(last, "pretokenizers");
    for (size_t i = 0; i < json_array_size(sequence); i++) {
        last = json_array_get(sequence, i);
        if (i + 1 == json_array_size(sequence)) break;
        require(path, last, "type", "\"Digits\"");
        bool is_each_alone = json_is_true(member(last, "individual_digits"));
        g_ptr_array_add(t->splitters, compile(path, is_each_alone ? "\\p{N}" : "\\p{N}+"));
    }
    if (!is_string(member(last, "type"), "ByteLevel")) die("%s: only a ByteLevel pre_tokenizer is supported", path);
    require(path, last, "add_prefix_space", "false");
    require(path, last, "use_regex", "true");
    g_ptr_array_add(t->splitters, compile(path, word_pattern));
}

Tokenizer *tokenizer_load(const char *folder, size_t vocabulary) {
    g_autofree char *path = g_build_filename(folder, "tokenizer.json", NULL);
    Tokenizer *t = g_new(Tokenizer, 1);
    *t = (Tokenizer){read_json(path), .names = g_new0(const char *, vocabulary), .vocabulary = vocabulary,
                     .longest_name = 1};
    require(path, t->file, "normalizer", "null");
    json_t *post_processor = member(t->file, "post_processor");
    if (post_processor && !is_string(member(post_processor, "type"), "ByteLevel"))
        die("%s: only a ByteLevel post_processor is supported", path);
    read_splitters(t, path, member(t->file, "pre_tokenizer"));
    read_bpe(t, path, member(t->file, "model"));
    read_added_tokens(t, path, member(t->file, "added_tokens"));
    return t;
}

void tokenizer_free(Tokenizer *t) {
    g_ptr_array_unref(t->splitters);
    g_regex_unref(t->plain_added);
    g_regex_unref(t->any_added);
    g_hash_table_unref(t->rules);
    json_decref(t->added);
    json_decref(t->file);
    g_free(t->names);
    g_free(t);
}

/* Encoding. */

/* A word is a linked list of these, which lie in an array. */
typedef struct Symbol {
    Token token;
    struct Symbol *before, *after;
    const Rule *rule; /* that merges it with the one after, if any */
} Symbol;

static int most_urgent_first(const void *a, const void *b) {
    const Symbol *x = a, *y = b;
    if (x->rule->rank != y->rule->rank) return x->rule->rank < y->rule->rank ? -1 : 1;
    return (x > y) - (x < y);
}

/* Keeps a symbol in the queue exactly if it has a rule. */
static void requeue(const Tokenizer *t, GTree *queue, Symbol *s) {
    if (s->rule) g_tree_remove(queue, s);
    s->rule = s->after ? g_hash_table_lookup(t->rules, &(uint64_t){pair_of(s->token, s->after->token)}) : NULL;
    if (s->rule) g_tree_insert(queue, s, NULL);
}

static void merge(const Tokenizer *t, Symbol *symbols, size_t count) {
    g_autoptr(GTree) queue = g_tree_new(most_urgent_first);
    for (size_t i = 0; i < count; i++) requeue(t, queue, &symbols[i]);
    while (g_tree_nnodes(queue)) {
        Symbol *left = g_tree_node_key(g_tree_node_first(queue)), *right = left->after;
        left->token = left->rule->merged;
        left->after = right->after;
        if (left->after) left->after->before = left;
        if (right->rule) g_tree_remove(queue, right);
        requeue(t, queue, left);
        if (left->before) requeue(t, queue, left->before);
    }
}

/* A byte that has no token is left out, as it was when the model was trained. */
static void encode_word(const Tokenizer *t, const char *word, GArray *tokens) {
    g_autofree Symbol *symbols = g_new0(Symbol, strlen(word));
    size_t count = 0;
    for (; *word; word++) {
        char name[8] = "";
        g_unichar_to_utf8(letter_of((unsigned char)*word), name);
        count += look_up(t->vocab, name, &symbols[count].token);
    }
    for (size_t i = 1; i < count; i++) symbols[i].before = &symbols[i - 1], symbols[i - 1].after = &symbols[i];
    merge(t, symbols, count);
    for (Symbol *s = count ? symbols : NULL; s; s = s->after) g_array_append_val(tokens, s->token);
}

/* The text before the first match, that match, the text before the second, and so on to the end. */
static GPtrArray *split(const GRegex *regex, const char *text) {
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_ptr_array_add(parts, g_strndup(text + done, (size_t)(start - done)));
        g_ptr_array_add(parts, g_match_info_fetch(match, 0));
        done = end;
    }
    g_ptr_array_add(parts, g_strdup(text + done));
    return parts;
}

static void encode_words(const Tokenizer *t, const char *text, unsigned splitter, GArray *tokens) {
    if (!*text) return;
    if (splitter == t->splitters->len) return encode_word(t, text, tokens);
    g_autoptr(GPtrArray) parts = split(t->splitters->pdata[splitter], text);
    for (unsigned i = 0; i < parts->len; i++) encode_words(t, parts->pdata[i], splitter + 1, tokens);
}

void encode(const Tokenizer *t, const char *text, bool allows_special, GArray *tokens) {
    g_autoptr(GPtrArray) parts = split(allows_special ? t->any_added : t->plain_added, text);
    for (unsigned i = 0; i < parts->len; i++) {
        Token added;
        if (i % 2 && find_added_token(t, parts->pdata[i], &added))
            g_array_append_val(tokens, added);
        else
            encode_words(t, parts->pdata[i], 0, tokens);
    }
}

size_t fewest_tokens(const Tokenizer *t, const char *text) { return strlen(text) / t->longest_name; }

bool find_added_token(const Tokenizer *t, const char *name, Token *token) { return look_up(t->added, name, token); }

void decode(const Tokenizer *t, Token token, FILE *out) {
    const char *name = t->names[token] ? t->names[token] : "";
    if (json_object_get(t->added, name)) return (void)fputs(name, out);
    for (; *name; name = g_utf8_next_char(name))
        for (unsigned byte = 0; byte < 256; byte++)
            if (letter_of(byte) == g_utf8_get_char(name)) fputc((int)byte, out);
}
