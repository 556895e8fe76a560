/* Talks with a Llama-style language model that runs on the device.
 *
 *     chat [OPTION...] FOLDER [PROMPT...]
 *
 * Each prompt is a turn of one conversation. Without any, each line of the standard input is. See docs/chat.md. */
#include "../die.h"
#include "transformer.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_CONTEXT = 8192 };

typedef struct {
    gboolean is_raw, prints_ids;
    int most_tokens, context;
    double temperature;
    gint64 seed;
    char *system;
    char **words; /* the folder, and then the prompts */
} Options;

typedef struct {
    Options options;
    Config config;
    Tokenizer *tokenizer;
    Transformer *transformer;
    Token turn_start, turn_end;
    GArray *tokens; /* the whole conversation */
    size_t read;    /* how many of them are in the transformer's cache */
} Chat;

static Options parse_options(int argc, char **argv) {
    Options o = {.most_tokens = 512, .seed = g_random_int()};
    const GOptionEntry entries[] = {
        {"tokens", 'n', 0, G_OPTION_ARG_INT, &o.most_tokens, "End an answer after N tokens (512)", "N"},
        {"temperature", 't', 0, G_OPTION_ARG_DOUBLE, &o.temperature, "Sample; 0 takes the likeliest token (0)", "T"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &o.seed, "Make sampling repeatable", "N"},
        {"system", 0, 0, G_OPTION_ARG_FILENAME, &o.system, "Open the conversation with these instructions", "TEXT"},
        {"context", 0, 0, G_OPTION_ARG_INT, &o.context, "Keep room for N tokens (the model's, up to 8192)", "N"},
        {"raw", 0, 0, G_OPTION_ARG_NONE, &o.is_raw, "Continue the text as it is, with no turns around it", NULL},
        {"ids", 0, 0, G_OPTION_ARG_NONE, &o.prints_ids, "Print the numbers of the prompt's and the answer's tokens",
         NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o.words, NULL, "FOLDER [PROMPT...]"},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, &error)) die("%s; see --help", error->message);
    if (!o.words) die("name the folder of a model; see --help");
    if (o.most_tokens < 0 || o.context < 0 || !(o.temperature >= 0 && o.temperature <= 100))
        die("--tokens and --context cannot be negative, and --temperature is from 0 to 100");
    return o;
}

static void add_text(Chat *chat, const char *text, bool allows_special) {
    if (fewest_tokens(chat->tokenizer, text) > chat->config.context)
        die("the prompt is too long: it has %zu bytes, and the context holds %u tokens", strlen(text),
            chat->config.context);
    if (!g_utf8_validate(text, -1, NULL)) die("the prompt is not in UTF-8");
    encode(chat->tokenizer, text, allows_special, chat->tokens);
}

/* The model was trained on turns in the form of ChatML: <|im_start|>role\ntext<|im_end|>\n. */
static void open_turn(Chat *chat, const char *role, const char *text) {
    g_autofree char *turn = g_strconcat(role, "\n", text, NULL);
    g_array_append_val(chat->tokens, chat->turn_start);
    add_text(chat, turn, false);
}

static void close_turn(Chat *chat) {
    if (g_array_index(chat->tokens, Token, chat->tokens->len - 1) != chat->turn_end)
        g_array_append_val(chat->tokens, chat->turn_end);
    add_text(chat, "\n", false);
}

static void add_prompt(Chat *chat, const char *prompt) {
    static const char smollm[] = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";
    if (chat->options.is_raw) return add_text(chat, prompt, true);
    if (!chat->tokens->len) open_turn(chat, "system", chat->options.system ? chat->options.system : smollm);
    close_turn(chat);
    open_turn(chat, "user", prompt);
    close_turn(chat);
    open_turn(chat, "assistant", "");
}

static bool ends_answer(const Chat *chat, Token token) {
    for (uint32_t i = 0; i < chat->config.end_count; i++)
        if (token == chat->config.end_tokens[i]) return true;
    return !chat->options.is_raw && token == chat->turn_end;
}

/* Returns the number of tokens. */
static size_t stream_answer(Chat *chat) {
    size_t count = 0;
    for (bool has_ended = false; !has_ended && count < (size_t)chat->options.most_tokens; count++) {
        if (chat->tokens->len > chat->config.context) {
            fprintf(stderr, "\nthe answer is cut short, since the context of %u tokens is full\n",
                    chat->config.context);
            break;
        }
        Token token = transformer_generate(chat->transformer);
        g_array_append_val(chat->tokens, token);
        has_ended = ends_answer(chat, token);
        if (chat->options.prints_ids)
            printf(count ? " %zu" : "%zu", (size_t)token);
        else if (!has_ended)
            decode(chat->tokenizer, token, stdout);
        fflush(stdout);
    }
    if (puts("") < 0 || fflush(stdout) != 0) die("the standard output: %s", strerror(errno));
    return count;
}

static void answer(Chat *chat, const char *prompt) {
    size_t before = chat->tokens->len;
    add_prompt(chat, prompt);
    size_t length = chat->tokens->len;
    if (!length) die("the prompt is empty");
    if (length > chat->config.context)
        die("the prompt is too long: it brings the conversation to %zu tokens, and the context holds %u", length,
            chat->config.context);
    for (size_t i = before; chat->options.prints_ids && i < length; i++)
        printf("%zu%c", (size_t)g_array_index(chat->tokens, Token, i), i + 1 < length ? ' ' : '\n');
    if (!chat->options.most_tokens) return;

    g_autoptr(GTimer) timer = g_timer_new();
    transformer_append(chat->transformer, &g_array_index(chat->tokens, Token, chat->read), length - chat->read);
    double reading = g_timer_elapsed(timer, NULL);
    size_t count = stream_answer(chat);
    fprintf(stderr, "[prompt: %zu tokens in %.3f s; answer: %zu tokens, %.1f tokens/s]\n", length - before, reading,
            count, (double)count / (g_timer_elapsed(timer, NULL) - reading));
    chat->read = chat->tokens->len - 1;
}

static void answer_lines(Chat *chat) {
    g_autofree char *line = NULL;
    for (size_t room = 0;;) {
        if (isatty(STDIN_FILENO)) fputs("> ", stderr);
        ssize_t length = getline(&line, &room, stdin);
        if (length < 0) break;
        if (strlen(line) != (size_t)length) die("the prompt is not in UTF-8 text: it holds a zero byte");
        if (*g_strchomp(line)) answer(chat, line);
    }
    if (ferror(stdin)) die("the standard input: %s", strerror(errno));
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* for GLib's messages */
    Chat chat = {.options = parse_options(argc, argv), .tokens = g_array_new(false, false, sizeof(Token))};
    char *folder = chat.options.words[0], **prompts = chat.options.words + 1;
    chat.config = config_load(folder);
    if ((uint32_t)chat.options.context > chat.config.context)
        die("--context is beyond the model's %u tokens", chat.config.context);
    chat.config.context =
        chat.options.context ? (uint32_t)chat.options.context : MIN(chat.config.context, DEFAULT_CONTEXT);
    chat.tokenizer = tokenizer_load(folder, chat.config.vocabulary);
    if (!chat.options.is_raw && !(find_added_token(chat.tokenizer, "<|im_start|>", &chat.turn_start) &&
                                  find_added_token(chat.tokenizer, "<|im_end|>", &chat.turn_end)))
        die("%s/tokenizer.json: there is no <|im_start|> and <|im_end|> to mark turns; pass --raw", folder);

    nam_device *device = nam_open(NULL);
    if (!device) return 1;
    g_autofree Weights *weights = weights_load(folder, &chat.config, device);
    Sampling sampling = {(float)chat.options.temperature, (uint64_t)chat.options.seed};
    chat.transformer = transformer_new(device, &chat.config, weights, sampling);

    if (!*prompts) answer_lines(&chat);
    while (*prompts) answer(&chat, *prompts++);

    transformer_free(chat.transformer);
    nam_close(device);
    tokenizer_free(chat.tokenizer);
    g_array_unref(chat.tokens);
    g_strfreev(chat.options.words);
    g_free(chat.options.system);
}
