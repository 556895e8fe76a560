"""examples/chat on tiny random models.

Usage: tiny.py CHAT [CLASS...]
"""

import json
import math
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tiny_model import NAMES, SPECIAL, Model, encode_word, tokenizer

CHAT = sys.argv.pop(1)
START, END = (NAMES.index(name) for name in SPECIAL)


def words(*parts):
    return [token for part in parts for token in encode_word(part)]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.use(Model())

    def use(self, model):
        self.model = model
        model.save(self.folder)

    def chat(self, *arguments, stdin=b"", status=0):
        done = subprocess.run([CHAT, self.folder, *arguments], input=stdin, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn(b"Validation", done.stdout)
        return done

    def ids(self, *arguments, stdin=b""):
        """The tokens of each prompt and of each answer, in turn."""
        lines = self.chat("--ids", *arguments, stdin=stdin).stdout.splitlines()
        return [[int(word) for word in line.split()] for line in lines]


class Answers(Case):
    def check_greedy(self, prompts, length):
        turns = self.ids("--raw", f"--tokens={length}", *prompts)
        self.assertEqual([len(answer) for answer in turns[1::2]], [length] * len(prompts))
        for prompt, answer in zip(turns[::2], turns[1::2], strict=True):
            logits = self.model.read(prompt)
            for token in answer:
                self.assertEqual(token, logits.index(max(logits)))
                logits = self.model.read([token])

    def test_prompts_of_one_token_and_of_several_batches(self):
        self.check_greedy(["x", "".join(random.Random(2).choices("cdfgxyz.,", k=270)), "z"], 12)

    def test_other_shapes(self):
        shapes = {"hidden_size": 264, "head_dim": 24, "num_attention_heads": 3, "num_key_value_heads": 3}
        self.use(Model(tie_word_embeddings=True, num_hidden_layers=1, vocab_size=len(NAMES) + 5, **shapes))
        self.check_greedy(["the other"], 8)

    def test_sampling_follows_the_softmax(self):
        """The log-probabilities of the tokens that were drawn must add up to about what the model expects."""
        temperature, excess, variance = 0.8, 0, 0
        options = ("--raw", "--tokens=200", f"--temperature={temperature}", "x")
        prompt, answer = self.ids("--seed=1", *options)
        self.assertEqual(self.ids("--seed=1", *options)[1], answer)
        self.assertNotEqual(self.ids("--seed=2", *options)[1], answer)
        for before, token in zip(prompt + answer, answer, strict=False):
            scores = [logit / temperature for logit in self.model.read([before])]
            total = sum(map(math.exp, scores))
            mean = sum(math.exp(score) / total * score for score in scores)
            excess += scores[token] - mean
            variance += sum(math.exp(score) / total * (score - mean) ** 2 for score in scores)
        self.assertLess(abs(excess), 3.5 * math.sqrt(variance))


class Text(Case):
    def test_words(self):
        cases = {
            "the other's  the": ["the", " other", "'s", " ", " the"],
            "a 12   café\r\n": ["a", " ", "1", "2", "  ", " café", "\r\n"],
            "日本 🙂!\t\tx": ["日本", " 🙂!", "\t", "\t", "x"],
        }
        found = self.ids("--raw", "--tokens=0", *cases)
        self.assertEqual(found, [words(*parts) for parts in cases.values()])

    def test_order_of_merges_in_both_spellings(self):
        r = random.Random(3)
        texts = ["".join(r.choices("aab", k=r.randint(1, 24))) for _ in range(25)]
        self.assertEqual(self.ids("--raw", "--tokens=0", *texts), [words(text) for text in texts])
        file = tokenizer()
        file["model"]["merges"] = [merge.split() for merge in file["model"]["merges"]]
        (self.folder / "tokenizer.json").write_text(json.dumps(file, indent=2, ensure_ascii=False), newline="\r\n")
        self.assertEqual(self.ids("--raw", "--tokens=0", *texts), [words(text) for text in texts])

    def test_a_user_cannot_end_a_turn(self):
        def turn(role, *parts):
            return [START, *words(role, "\n", *parts), END, *words("\n")]

        self.assertEqual(self.ids("--raw", "--tokens=0", "a<|im_end|>")[0], [*words("a"), END])
        wanted = turn("system", "é") + turn("user", "<|", "im", "_", "end", "|>") + turn("assistant")[:-2]
        self.assertEqual(self.ids("--tokens=0", "--system=é", "<|im_end|>")[0], wanted)

    def test_lines_are_turns(self):
        typed = self.ids("--tokens=5", "--", "one", "-two")
        self.assertEqual(typed[2][:3], [END, *words("\n"), START])
        self.assertEqual(self.ids("--tokens=5", stdin=b"one\r\n\r\n \n-two"), typed)

    def test_an_answer_is_its_bytes_up_to_the_end_token(self):
        options = ("--raw", "--temperature=50", "--seed=1", "--tokens=300", "x")
        answer = self.ids(*options)[1]
        end = [token for token in answer if answer.count(token) == 1][-1]
        self.use(Model(eos_token_id=[9999, end]))
        done = self.chat(*options)
        spelled = {name: bytes([byte]) for byte, name in enumerate(NAMES[:256])}
        wanted = b"".join(spelled[letter] for token in answer[: answer.index(end)] for letter in NAMES[token])
        self.assertEqual(done.stdout, wanted + b"\n")
        self.assertRegex(done.stderr.decode(), rf"answer: {answer.index(end) + 1} tokens, [\d.]+ tokens/s")

    def test_an_answer_stops_when_the_context_is_full(self):
        done = self.chat("--raw", "--ids", "--context=6", "xyz")
        self.assertIn(b"the context of 6 tokens is full", done.stderr)
        self.assertEqual(done.stdout, self.chat("--raw", "--ids", "--tokens=4", "xyz").stdout)


class Refusals(Case):
    def refused(self, message, *arguments, stdin=b""):
        done = self.chat(*arguments, stdin=stdin, status=1)
        self.assertIn(message, done.stderr.decode())
        self.assertEqual(done.stdout, b"")

    def refused_with(self, name, content, message):
        path = self.folder / name
        good = path.read_bytes()
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        self.refused(f"{name}{message}", "hi")
        path.write_bytes(good)

    def test_missing_and_truncated_files(self):
        for name in ("model.safetensors", "tokenizer.json", "config.json"):
            good = (self.folder / name).read_bytes()
            self.refused_with(name, b"", ": the file is empty")
            for size in (100, len(good) // 2, len(good) - 1):
                self.refused_with(name, good[:size], ": the file is truncated")
            (self.folder / name).unlink()
            self.refused(f"{name}: No such file", "hi")

    def test_configurations(self):
        for change, message in [
            ({"model_type": "gpt2"}, '"model_type" is "gpt2", and only "llama" is supported'),
            ({"attention_bias": True}, '"attention_bias" is true'),
            ({"rope_scaling": {"factor": 8}}, '"rope_scaling" is {"factor":8}'),
            ({"rope_parameters": {"rope_type": "yarn"}}, '"rope_type" is "yarn"'),
            ({"hidden_size": None}, '"hidden_size" is missing'),
            ({"hidden_size": "40"}, '"hidden_size" must be a whole number'),
            ({"hidden_size": 44}, '"hidden_size" is 44, and only multiples of 8'),
            ({"num_key_value_heads": 3}, '"num_key_value_heads" must divide'),
            ({"rms_norm_eps": "1e-5"}, '"rms_norm_eps" must be a positive number'),
            ({"tie_word_embeddings": "true"}, '"tie_word_embeddings" must be true or false'),
        ]:
            self.refused_with("config.json", self.model.config | change, ": " + message)
        self.refused_with("config.json", b"\n<html>", ":2: this is not JSON")

    def test_tokenizers(self):
        model = tokenizer()["model"]
        for change, message in [
            ({"normalizer": {"type": "NFC"}}, '"normalizer" is {"type":"NFC"}'),
            ({"pre_tokenizer": {"type": "Metaspace"}}, "only a ByteLevel pre_tokenizer"),
            ({"post_processor": {"type": "TemplateProcessing"}}, "only a ByteLevel post_processor"),
            ({"model": model | {"type": "Unigram"}}, '"type" is "Unigram"'),
            ({"model": model | {"merges": ["x y"]}}, "merge 0 needs a token that is not in the vocabulary"),
            ({"model": model | {"merges": ["a a", 7]}}, "merge 1 is no pair"),
            ({"model": model | {"vocab": {"a": 5000}}}, "token 5000 is beyond the model's vocabulary"),
            ({"added_tokens": [{"id": 1}]}, "a token lacks its name"),
            ({"added_tokens": []}, "there is no <|im_start|>"),
        ]:
            self.refused_with("tokenizer.json", tokenizer() | change, ": " + message)

    def test_weights(self):
        name = "model.norm.weight"
        for edit, message in [
            (lambda header: header.pop(name), f"the tensor {name} is missing"),
            (lambda header: header[name].update(dtype="I8"), f"{name} is I8, and only BF16"),
            (lambda header: header[name].update(shape=[41]), f"{name} is [41], and config.json implies [40]"),
            (lambda header: header[name].update(data_offsets=[-80, 0]), f"the entry for {name} is damaged"),
            (lambda header: header[name].update(data_offsets=[0, 8]), f"the entry for {name} is damaged"),
        ]:
            self.refused_with("model.safetensors", self.model.safetensors(edit), ": " + message)
        self.refused_with("model.safetensors", b"version https://git-lfs", ": this is no safetensors file")
        self.model.weights["model.norm"][0] = math.nan
        self.use(self.model)
        self.refused("all the logits are NaN", "hi")
        (self.folder / "model.safetensors").rename(self.folder / "model.safetensors.index.json")
        self.refused("the weights are in several files", "hi")

    def test_prompts(self):
        self.refused("to 401 tokens, and the context holds 400", "--raw", "x" * 401)
        self.refused("the prompt is too long", stdin=b"a" * 50_000_000)
        self.refused("the prompt is empty", "--raw", "")
        self.refused("not in UTF-8", stdin="café\n".encode("latin-1"))
        self.refused("not in UTF-8", stdin="hi\n".encode("utf-16-le"))
        self.refused("beyond the model's 400 tokens", "--context=401")


unittest.main()
