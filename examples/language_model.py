"""A language model's prior over some objects, beside the priors in a table of rated arguments.

pip install torch transformers
python language_model.py distilbert/distilgpt2 arguments.csv --rating people --rating gpt4

The table names its objects in the plural. The model is put arguments of the same kind, and its
answer is how likely it finds the conclusion's name in "Cows and horses have ..., and so do seals."
"""

import argparse
from itertools import combinations

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import priorscope as ps


@torch.no_grad()
def log_probabilities(model, tokenizer, premises, conclusions):
    """Of each conclusion's name, as the end of the sentence."""
    start = f"{' and '.join(premises).capitalize()} have this enzyme, and so do"
    known = len(tokenizer.encode(start))
    sentences = [torch.tensor(tokenizer.encode(f"{start} {name.lower()}")) for name in conclusions]
    tokens = torch.nn.utils.rnn.pad_sequence(sentences, batch_first=True)
    chances = model(tokens).logits[:, known - 1 : -1].log_softmax(dim=-1)
    chosen = chances.gather(2, tokens[:, known:, None])[..., 0]
    return [
        float(row[: len(own) - known].sum()) for row, own in zip(chosen, sentences, strict=True)
    ]


def answers_of(model, tokenizer, objects, pairs, rng):
    """To every argument with one premise, and to those from some random `pairs` of premises."""
    doubles = list(combinations(objects, 2))
    asked = [(name,) for name in objects] + [
        doubles[i] for i in rng.permutation(len(doubles))[:pairs]
    ]
    rows = []
    for premises in asked:
        others = [name for name in objects if name not in premises]
        ratings = log_probabilities(model, tokenizer, premises, others)
        rows += [(" + ".join(premises), *own) for own in zip(others, ratings, strict=True)]
    return ps.read_answers(pd.DataFrame(rows, columns=["premises", "conclusion", "rating"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a name on the Hugging Face Hub, or a folder")
    parser.add_argument("arguments", help="a table with premises, conclusions and ratings")
    parser.add_argument("--rating", action="append", required=True, help="a column of ratings")
    parser.add_argument("--pairs", type=int, default=100, help="questions with two premises")
    parser.add_argument("--out", default="results")
    options = parser.parse_args()

    learners = {name: ps.read_answers(options.arguments, rating=name) for name in options.rating}
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model).eval()
    objects, rng = learners[options.rating[0]].objects, np.random.default_rng(0)
    learners[options.model] = answers_of(model, tokenizer, objects, options.pairs, rng)

    result = ps.implied_prior(learners)
    print(result)
    print(result.agreement().round(2).to_string())
    print(f"Wrote {result.save(options.out) / 'report.html'}")


if __name__ == "__main__":
    main()
