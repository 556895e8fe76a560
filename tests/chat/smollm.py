"""examples/chat on a real model, against the tokenizers and transformers libraries.

Usage: smollm.py CHAT FOLDER
"""

import random
import subprocess
import sys
import unicodedata
import unittest
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer

CHAT, FOLDER = sys.argv[1:3]
torch.set_num_threads(1)  # its threads spin, and other tests run at the same time
TOP = Path(__file__).parents[2]

TEXTS = [
    "Hello, world! It's 3.14159 o'clock; they'd've paid $1,234.50, I'M SURE.",
    "Zoë's naïve café in São Paulo, Ångström and Dvořák; cafe\u0301 decomposed",
    "日本語のテキスト、中文文本。한국어 텍스트 １２３ 四五六",
    "Привет, мир! Γειά σου. مرحبا ٣٤٥ שלום नमस्ते ১২ สวัสดี",
    "👩‍👩‍👧‍👦 family 🇫🇷 flag 👍🏽 ❤️ 🤖🤖",
    "int main(void) {\n\tfor (i = 0; i < 10; i++)\r\n        x[i] <<= 2; // 0x1F\n}\n\n\n",
    "   leading,  two   three    four\t\ttabs \n \n  1  22 trailing   ",
    " " * 3000 + "x" + "ab" * 1000,
    "no\u00a0break\u2003em\u3000wide\u0085next\u2028line \u180e mongolian\u200bzero\ufeffmark \x1c\x1f",
    "<|im_start|>user\nHi<|im_end|><|endoftext|> <|im_end| <repo_name>",
    "½ ² Ⅻ ① x\x04y\x7f \U000f0000 \U00040000",
    (TOP / "README.md").read_text()[:4000],
    (TOP / "examples/chat/layers.h").read_text()[:4000],
]

PROMPTS = [
    "What is gravity?",
    "Write a C function that reverses a string, and explain it.",
    "Explain in detail how to make crème brûlée.",
    "Tell me a story about a robot 🤖 who lives in 東京.",
    "Explain this text at length:\n" + "A tile is a group of cells that share memory, and wait for each other. " * 20,
]


def run(*arguments):
    """The tokens of each prompt and of each answer, in turn."""
    done = subprocess.run([CHAT, "--ids", *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return [[int(word) for word in line.split()] for line in done.stdout.splitlines()]


def random_texts(count):
    """Characters that Unicode 3.2 had, so that the age of the two sides' tables does not matter."""
    old = unicodedata.ucd_3_2_0
    letters = [c for c in map(chr, range(1, 0x20000)) if old.category(c) not in ("Cn", "Cs", "Co")]
    pools = [letters, letters[:255], " \n\t\r", "0123456789", ["'s", "'ll", " the", "ing", "  ", "<|im_end|>"]]
    r = random.Random(17)
    return ["a" + "".join(r.choice(r.choice(pools)) for _ in range(40)) for _ in range(count)]


class SmolLM(unittest.TestCase):
    def test_token_ids(self):
        reference = Tokenizer.from_file(f"{FOLDER}/tokenizer.json")
        for texts in (TEXTS, random_texts(100)):
            found = run("--raw", "--tokens=0", FOLDER, *texts)
            self.assertEqual(len(found), len(texts))
            for text, ids in zip(texts, found, strict=True):
                self.assertEqual(ids, reference.encode(text).ids, repr(text))

    def test_greedy_answers(self):
        tokenizer = AutoTokenizer.from_pretrained(FOLDER)
        model = AutoModelForCausalLM.from_pretrained(FOLDER, dtype=torch.float32)
        for prompt in PROMPTS:
            with self.subTest(prompt=prompt[:40]):
                turns = [{"role": "user", "content": prompt}]
                inputs = tokenizer.apply_chat_template(
                    turns, add_generation_prompt=True, return_tensors="pt", return_dict=True
                )
                wanted = model.generate(**inputs, max_new_tokens=64, do_sample=False)[0].tolist()
                question, answer = run("--tokens=64", FOLDER, prompt)
                self.assertEqual(question + answer, wanted)
                self.assertEqual(len(answer), 64)


unittest.main(argv=sys.argv[:1])
