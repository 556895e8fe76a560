"""Greedy decoding in PyTorch, with as few kernels as its own operators allow: 13 for each layer. As in examples/chat,
the matrices that share an input are stacked, and the position and the token stay on the device."""

import torch
import torch.nn.functional as F
from random_model import EPSILON, HEADS, KV_HEADS, LAYERS, ROPE_BASE, WIDTH

HEAD_SIZE = WIDTH // HEADS
STACKS = [
    ["input_layernorm"],
    ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    ["self_attn.o_proj"],
    ["post_attention_layernorm"],
    ["mlp.gate_proj", "mlp.up_proj"],
    ["mlp.down_proj"],
]


class Decoder:
    def __init__(self, weights: dict[str, torch.Tensor], context: int, dtype: torch.dtype, device: str) -> None:
        def stack(prefix: str, names: list[str]) -> torch.Tensor:
            return torch.cat([weights[f"model.{prefix}{name}.weight"] for name in names]).to(device, dtype)

        self.embedding, self.final_gain = stack("", ["embed_tokens"]), stack("", ["norm"])
        self.layers = [[stack(f"layers.{i}.", names) for names in STACKS] for i in range(LAYERS)]
        self.caches = torch.zeros(LAYERS, 2 * KV_HEADS, context, HEAD_SIZE, dtype=dtype, device=device)
        angles = torch.outer(torch.arange(context), ROPE_BASE ** (-torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE))
        self.cosines = torch.cat([angles.cos(), angles.cos()], 1).to(device, dtype)
        self.sines = torch.cat([-angles.sin(), angles.sin()], 1).to(device, dtype)
        self.masks = torch.full((context, context), -torch.inf).triu(1).to(device, dtype)
        self.token = torch.zeros(1, dtype=torch.long, device=device)
        self.position = torch.zeros(1, dtype=torch.long, device=device)

    @torch.no_grad()
    def step(self) -> None:
        x = self.embedding[self.token]
        cosine, sine, mask = self.cosines[self.position], self.sines[self.position], self.masks[self.position]
        for (gain, query_key_value, output, inner_gain, gate_up, down), cache in zip(
            self.layers, self.caches, strict=True
        ):
            heads = F.linear(F.rms_norm(x, (WIDTH,), gain, EPSILON), query_key_value).view(-1, HEAD_SIZE)
            turning = heads[: HEADS + KV_HEADS]
            swapped = turning.roll(HEAD_SIZE // 2, 1)
            turning.mul_(cosine).addcmul_(swapped, sine)
            cache.index_copy_(1, self.position, heads[HEADS:, None])
            queries = heads[:HEADS].view(1, KV_HEADS, -1, HEAD_SIZE)
            attended = F.scaled_dot_product_attention(queries, cache[None, :KV_HEADS], cache[None, KV_HEADS:], mask)
            x.addmm_(attended.reshape(1, WIDTH), output.T)
            gate, up = F.linear(F.rms_norm(x, (WIDTH,), inner_gain, EPSILON), gate_up).chunk(2, 1)
            x.addmm_(F.silu(gate) * up, down.T)
        torch.argmax(F.linear(F.rms_norm(x, (WIDTH,), self.final_gain, EPSILON), self.embedding), 1, out=self.token)
        self.position += 1

    def restart(self) -> None:
        self.token.zero_()
        self.position.zero_()

    def capture(self) -> torch.cuda.CUDAGraph:
        self.step()  # the libraries must set themselves up before a capture
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.step()
        return graph
