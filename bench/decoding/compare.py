"""Times the decoding of examples/chat against a peer, on the model that random_model.py has written.

    compare.py CHAT FOLDER pytorch                  on the GPU, against PyTorch under a CUDA graph
    compare.py CHAT FOLDER llama.cpp LLAMA_BENCH    on the cpu device, with as many threads

First, chat must choose the same tokens as PyTorch does in float32. Then the two sides take turns to generate TOKENS
tokens after a prompt of one, and the best run of each counts."""

import json
import os
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch_decoder import Decoder

TOKENS, CHECKED_TOKENS, RUNS = 256, 16, 3


def run_chat(chat: str, folder: Path, tokens: int) -> tuple[list[int], float]:
    """The answer's tokens, and how many came in a second. The prompt is token 0."""
    command = [chat, "--raw", "--ids", f"--tokens={tokens}", f"--context={TOKENS}", str(folder), "a"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return [int(word) for word in done.stdout.split()[1:]], float(re.findall(r"([\d.]+) tokens/s", done.stderr)[0])


def check(chat: str, folder: Path, device: str) -> None:
    decoder = Decoder(load_file(folder / "model.safetensors"), TOKENS, torch.float32, device)
    for token in run_chat(chat, folder, CHECKED_TOKENS)[0]:
        decoder.step()
        if decoder.token.item() != token:
            sys.exit(f"chat chose token {token}, and PyTorch {decoder.token.item()}")


def time_pytorch(decoder: Decoder, graph: torch.cuda.CUDAGraph) -> float:
    decoder.restart()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(TOKENS):
        graph.replay()
        decoder.token.item()  # chat reads each token too, to print it
    return TOKENS / (time.perf_counter() - start)


def time_llama_cpp(program: str, folder: Path) -> float:
    """The best of bfloat16 and half, each with and without flash attention."""
    models = [word for name in ("bf16.gguf", "f16.gguf") for word in ("-m", str(folder / name))]
    options = f"-dev none -fa 0,1 -p 0 -n {TOKENS} -r 1 -t {os.environ['NAM_THREADS']} -o json".split()
    done = subprocess.run([program, *models, *options], check=True, stdout=subprocess.PIPE)
    return max(float(result["avg_ts"]) for result in json.loads(done.stdout))


def main(chat: str, folder: Path, peer: str, arguments: list[str]) -> None:
    is_on_gpu = peer == "pytorch"
    os.environ["NAM_DEVICE"] = "vulkan" if is_on_gpu else "cpu"
    os.environ.setdefault("NAM_THREADS", str(len(os.sched_getaffinity(0))))
    check(chat, folder, "cuda" if is_on_gpu else "cpu")
    if is_on_gpu:
        decoder = Decoder(load_file(folder / "model.safetensors"), TOKENS, torch.bfloat16, "cuda")
        time_peer = partial(time_pytorch, decoder, decoder.capture())
    else:
        time_peer = partial(time_llama_cpp, arguments[0], folder)
    runs = [(run_chat(chat, folder, TOKENS)[1], time_peer()) for _ in range(RUNS)]
    ours, theirs = map(max, zip(*runs, strict=True))
    print(f"decoding: Nam {ours:.0f} tokens/s, {peer} {theirs:.0f} tokens/s, {ours / theirs:.2f}×")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:])
