"""Decoding grammars, held to the engines that use them: llguidance and llama.cpp."""

import itertools
import json
import os
import random
import urllib.request

import llguidance
import pytest

END = 256


class Bytes:
    """A tokenizer whose tokens are single bytes, so that a walk through a grammar spells any text."""

    eos_token_id = END
    bos_token_id = None
    special_token_ids = (END,)
    tokens = (*(bytes([byte]) for byte in range(256)), b"<end>")

    def __call__(self, text):
        return list(text if isinstance(text, bytes) else text.encode())


TOKENIZER = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))


def matcher(weft, *options):
    grammar = weft("grammar", "--as", "lark", *options).stdout
    assert llguidance.LLMatcher.validate_grammar(grammar, TOKENIZER) == ""
    return llguidance.LLMatcher(TOKENIZER, grammar, log_level=0)


def walk(state, chance):
    """A random text of the grammar, or None if it runs long. Marks that close something are favoured."""
    text = bytearray()
    while len(text) < 1500:
        allowed = [token for token, bias in enumerate(state.compute_logit_bias()) if bias and not 127 <= token < END]
        if END in allowed:
            return text.decode()
        weights = [
            (1 + len(text) / 25) * (8 if len(allowed) > 30 else 1) if chr(t) in '"\n)]}< ' else 1 for t in allowed
        ]
        text.append(chance.choices(allowed, weights)[0])
        assert state.consume_token(text[-1])
    return None


@pytest.mark.parametrize(("format", "catalog"), list(itertools.product(["express", "outline"], ["basic", "extended"])))
def test_whatever_the_grammar_allows_is_valid(weft, format, catalog):
    options = ("--format", format, "--catalog", catalog)
    start, chance = matcher(weft, *options), random.Random(1)
    replies = list(filter(None, (walk(start.deep_copy(), chance) for _ in range(80))))
    assert len(replies) > 40
    for reply in replies:
        compiled = weft("compile", *options, text=reply)
        assert compiled.returncode == 0 and "fault:" not in compiled.stderr, f"{reply}\n{compiled.stderr}"


def test_the_grammar_takes_the_prompts_example_and_no_invented_component(weft):
    example = weft("prompt", "--format", "outline").stdout.split("Example:\n")[1].strip()
    state = matcher(weft, "--format", "outline")
    assert state.deep_copy().consume_tokens(list(example.encode()))
    assert not state.consume_tokens(list(b"<ui>\nChart"))


@pytest.mark.parametrize("format", ["express", "outline"])
def test_a_small_model_gives_a_valid_screen_every_time(weft, llama_url, format):
    prompt, grammar = (weft(command, "--format", format).stdout for command in ("prompt", "grammar"))
    things = ["a train ticket", "a library loan", "a pizza order", "a gym visit", "a hotel room"]
    screens = ["a form for", "a card about", "a list for", "a receipt for", "a button to cancel"]
    # Sampling under a grammar takes seconds a reply, so all 25 are asked for only with WEFT_ALL_REPLIES.
    briefs = (
        itertools.product(screens, things) if os.environ.get("WEFT_ALL_REPLIES") else zip(screens, things, strict=True)
    )
    for seed, (screen, thing) in enumerate(briefs):
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": f"Show {screen} {thing}."}]
        body = {"messages": messages, "grammar": grammar, "seed": seed, "temperature": 0.7, "max_tokens": 64}
        request = urllib.request.Request(
            f"{llama_url}/v1/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as response:
            reply = json.load(response)["choices"][0]["message"]["content"]
        compiled = weft("compile", "--format", format, text=reply)
        assert compiled.returncode == 0, f"{reply}\n{compiled.stderr}"
        assert weft("validate", "--schema-only", text=compiled.stdout).returncode == 0
        assert weft("render", "--as", "text", text=compiled.stdout).stdout.strip(), reply
