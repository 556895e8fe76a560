"""A tiny random model, its files, and the plainest way to run it and to encode text for it."""

import json
import math
import random
import struct
from itertools import pairwise
from operator import mul

VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
HIDDEN = [byte for byte in range(256) if byte not in VISIBLE]
LETTERS = [chr(byte if byte in VISIBLE else 256 + HIDDEN.index(byte)) for byte in range(256)]

MERGES = ["Ġ t", "h e", "Ġt he", "a a", "aa aa", "Ġ Ġ", "Ã ©", "1 2", "' s", "e r", "a b", "b a", "ab a"]
SPECIAL = ["<|im_start|>", "<|im_end|>"]
NAMES = LETTERS + [merge.replace(" ", "") for merge in MERGES] + SPECIAL  # a byte's token is its own number


def tokenizer():
    steps = [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel", "add_prefix_space": False}]
    return {
        "added_tokens": [{"id": NAMES.index(name), "content": name, "special": True} for name in SPECIAL],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "vocab": {name: i for i, name in enumerate(NAMES)}, "merges": list(MERGES)},
    }


def encode_word(word):
    names = [LETTERS[byte] for byte in word.encode()]
    while True:
        pairs = [" ".join(pair) for pair in pairwise(names)]
        best = next((merge for merge in MERGES if merge in pairs), None)
        if not best:
            return [NAMES.index(name) for name in names]
        at = pairs.index(best)
        names[at : at + 2] = [best.replace(" ", "")]


def dot(a, b):
    return sum(map(mul, a, b))


class Model:
    def __init__(self, **changes):
        self.config = c = {
            "model_type": "llama",
            "vocab_size": len(NAMES),
            "hidden_size": 40,
            "intermediate_size": 56,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
            "head_dim": 8,
            "max_position_embeddings": 400,
            "rms_norm_eps": 0.01,
            "rope_theta": 500,
            "tie_word_embeddings": False,
        } | changes
        width, inner = c["hidden_size"], c["intermediate_size"]
        queries, keys = (c[key] * c["head_dim"] for key in ("num_attention_heads", "num_key_value_heads"))
        layer = {
            "input_layernorm": [width],
            "self_attn.q_proj": [queries, width],
            "self_attn.k_proj": [keys, width],
            "self_attn.v_proj": [keys, width],
            "self_attn.o_proj": [width, queries],
            "post_attention_layernorm": [width],
            "mlp.gate_proj": [inner, width],
            "mlp.up_proj": [inner, width],
            "mlp.down_proj": [width, inner],
        }
        self.shapes = {"model.embed_tokens": [c["vocab_size"], width], "model.norm": [width]}
        self.shapes |= {f"model.layers.{i}.{k}": v for i in range(c["num_hidden_layers"]) for k, v in layer.items()}
        if not c["tie_word_embeddings"]:
            self.shapes["lm_head"] = [c["vocab_size"], width]
        r = random.Random(1)
        self.weights = {  # in steps that bfloat16 holds exactly
            name: [(r.randint(-48, 48) + 128 * (len(shape) == 1)) / 128 for _ in range(math.prod(shape))]
            for name, shape in self.shapes.items()
        }
        self.caches = [([], []) for _ in range(c["num_hidden_layers"])]

    def safetensors(self, edit=lambda header: None):
        header, data = {"__metadata__": {"format": "pt"}}, b""
        for name, values in self.weights.items():
            begin = len(data)
            data += b"".join(struct.pack("<f", value)[2:] for value in values)
            header[name + ".weight"] = {"dtype": "BF16", "shape": self.shapes[name], "data_offsets": [begin, len(data)]}
        edit(header)
        text = json.dumps(header).encode()
        return struct.pack("<Q", len(text)) + text + data

    def save(self, folder):
        (folder / "config.json").write_text(json.dumps(self.config))
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer()))
        (folder / "model.safetensors").write_bytes(self.safetensors())

    def times(self, name, x):
        matrix = self.weights[name]
        return [dot(matrix[at : at + len(x)], x) for at in range(0, len(matrix), len(x))]

    def normalized(self, name, x):
        rms = math.sqrt(dot(x, x) / len(x) + self.config["rms_norm_eps"])
        return [value / rms * gain for value, gain in zip(x, self.weights[name], strict=True)]

    def heads(self, name, x, position):
        size, joined, result = self.config["head_dim"], self.times(name, x), []
        angles = [position * self.config["rope_theta"] ** (-2 * i / size) for i in range(size // 2)] * 2
        for head in (joined[at : at + size] for at in range(0, len(joined), size)):
            turned = [-value for value in head[size // 2 :]] + head[: size // 2]
            result.append(
                [a * math.cos(angle) + b * math.sin(angle) for a, b, angle in zip(head, turned, angles, strict=True)]
            )
        return result

    def attention(self, prefix, x, keys, values):
        queries = self.heads(prefix + "q_proj", x, len(keys))
        keys.append(self.heads(prefix + "k_proj", x, len(keys)))
        values.append(self.heads(prefix + "v_proj", x, 0))
        joined = []
        for index, query in enumerate(queries):
            shared = index * len(keys[0]) // len(queries)
            weights = [math.exp(dot(query, key[shared]) / math.sqrt(len(query))) for key in keys]
            joined += [
                dot(weights, column) / sum(weights) for column in zip(*(value[shared] for value in values), strict=True)
            ]
        return self.times(prefix + "o_proj", joined)

    def feed_forward(self, prefix, x):
        gates, ups = self.times(prefix + "gate_proj", x), self.times(prefix + "up_proj", x)
        return self.times(prefix + "down_proj", [g / (1 + math.exp(-g)) * up for g, up in zip(gates, ups, strict=True)])

    def read(self, tokens):
        """Returns the logits of the token that follows."""
        width = self.config["hidden_size"]
        for token in tokens:
            x = self.weights["model.embed_tokens"][token * width : (token + 1) * width]
            for i, cache in enumerate(self.caches):
                layer = f"model.layers.{i}."
                change = self.attention(layer + "self_attn.", self.normalized(layer + "input_layernorm", x), *cache)
                x = [a + b for a, b in zip(x, change, strict=True)]
                change = self.feed_forward(layer + "mlp.", self.normalized(layer + "post_attention_layernorm", x))
                x = [a + b for a, b in zip(x, change, strict=True)]
        last = "model.embed_tokens" if self.config["tie_word_embeddings"] else "lm_head"
        return self.times(last, self.normalized("model.norm", x))
