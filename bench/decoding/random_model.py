"""Writes a model with the shapes of SmolLM2-135M and random weights, so that timing it needs no download.

    random_model.py FOLDER

The folder gets the files that examples/chat reads, and the same weights in llama.cpp's format if the package gguf is
installed. The model has no token that ends an answer."""

import importlib.util
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

VOCABULARY, WIDTH, INNER_WIDTH, LAYERS, HEADS, KV_HEADS, CONTEXT = 49152, 576, 1536, 30, 9, 3, 8192
KV_WIDTH = WIDTH // HEADS * KV_HEADS
EPSILON, ROPE_BASE = 1e-5, 100000

LAYER_SHAPES = {
    "input_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (KV_WIDTH, WIDTH),
    "self_attn.v_proj": (KV_WIDTH, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "post_attention_layernorm": (WIDTH,),
    "mlp.gate_proj": (INNER_WIDTH, WIDTH),
    "mlp.up_proj": (INNER_WIDTH, WIDTH),
    "mlp.down_proj": (WIDTH, INNER_WIDTH),
}


def random_weights() -> dict[str, torch.Tensor]:
    shapes = {"embed_tokens": (VOCABULARY, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER_SHAPES.items()}
    torch.manual_seed(1)
    return {
        f"model.{name}.weight": (torch.randn(shape) * WIDTH**-0.5 + (len(shape) == 1)).bfloat16()
        for name, shape in shapes.items()
    }


def write_for_chat(folder: Path, weights: dict[str, torch.Tensor]) -> None:
    config = {
        "model_type": "llama",
        "vocab_size": VOCABULARY,
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "num_key_value_heads": KV_HEADS,
        "max_position_embeddings": CONTEXT,
        "rms_norm_eps": EPSILON,
        "rope_theta": ROPE_BASE,
        "tie_word_embeddings": True,
    }
    tokenizer = {"pre_tokenizer": {"type": "ByteLevel"}, "model": {"type": "BPE", "vocab": {"a": 0}, "merges": []}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file(weights, folder / "model.safetensors")


def write_for_llama_cpp(path: Path, weights: dict[str, torch.Tensor], dtype: torch.dtype) -> None:
    import gguf

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_vocab_size(VOCABULARY)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(INNER_WIDTH)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_context_length(CONTEXT)
    writer.add_layer_norm_rms_eps(EPSILON)
    writer.add_rope_freq_base(ROPE_BASE)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, LAYERS)
    matrix_type = gguf.GGMLQuantizationType.BF16 if dtype == torch.bfloat16 else gguf.GGMLQuantizationType.F16
    for name, tensor in weights.items():
        their_name = names.get_name(name, try_suffixes=(".weight",))
        if tensor.dim() == 1:
            writer.add_tensor(their_name, tensor.float().numpy())
        else:
            writer.add_tensor(their_name, tensor.to(dtype).view(torch.uint8).numpy(), raw_dtype=matrix_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = random_weights()
    if importlib.util.find_spec("gguf"):
        write_for_llama_cpp(folder / "bf16.gguf", weights, torch.bfloat16)
        write_for_llama_cpp(folder / "f16.gguf", weights, torch.float16)
    write_for_chat(folder, weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
