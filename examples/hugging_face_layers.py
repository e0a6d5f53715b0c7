"""From a Hugging Face model and a word list to a report, with the untrained network as control.

pip install torch transformers
python hugging_face_layers.py sentence-transformers/all-MiniLM-L6-v2 months.txt --out results
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from transformers import AutoModel, AutoTokenizer

import priorscope as ps


def tokenize(tokenizer, word):
    """A word's tokens with the model's special ones around them, and which are the word's own."""
    encoded = tokenizer(word, return_special_tokens_mask=True)
    tokens, own = encoded["input_ids"], [not flag for flag in encoded["special_tokens_mask"]]
    # In models such as GPT-2, the first position has huge activations whatever its token is.
    if all(own) and tokenizer.bos_token_id is not None:
        tokens, own = [tokenizer.bos_token_id, *tokens], [False, *own]
    return torch.tensor([tokens]), torch.tensor(own)


@torch.no_grad()
def embed(model, tokenizer, words):
    """Each layer's table of words by units. A word is the mean of its tokens."""
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    encoder.eval()
    rows = []
    for word in words:
        tokens, own = tokenize(tokenizer, word)
        states = encoder(tokens, output_hidden_states=True).hidden_states
        rows.append([state[0, own].double().mean(dim=0).numpy() for state in states])
    return {
        f"layer {number}": pd.DataFrame(np.array(table), index=words).add_prefix("unit ")
        for number, table in enumerate(zip(*rows, strict=True))
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a name on the Hugging Face Hub, or a folder")
    parser.add_argument("words", type=Path, help="a UTF-8 file with a word or phrase on each line")
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--effort", default="default", help="quick, default or thorough")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    try:
        lines = options.words.read_text(encoding="utf-8-sig").splitlines()
        tokenizer = AutoTokenizer.from_pretrained(options.model)
        trained = AutoModel.from_pretrained(options.model)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    words = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if len(words) < 4:
        parser.error(f"Put at least four words in {options.words}, one on each line.")
    if unknown := [word for word in words if tokenizer.unk_token_id in tokenizer.encode(word)]:
        parser.error(f"The model has no tokens for {', '.join(map(repr, unknown))}.")

    # The control has the same tokens and architecture, and weights that have learned nothing.
    torch.manual_seed(options.seed)
    untrained = AutoModel.from_config(trained.config)
    result = ps.measure_layers(
        embed(trained, tokenizer, words),
        name=options.model,
        control=embed(untrained, tokenizer, words),
        control_name="the untrained network",
        kind="embeddings",
        scale=True,
        effort=options.effort,
        seed=options.seed,
        jobs=options.jobs,
    )
    print(result)
    print(f"Wrote {result.save(options.out) / 'report.html'}")


if __name__ == "__main__":
    main()
