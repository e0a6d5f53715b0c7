"""NEXUS files: a block of distances as a table, or a block of trees as a hypothesis."""

import re

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.forms.newick import unquoted
from priorscope.io.phylip import distance_sheet
from priorscope.io.text import File
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet
from priorscope.tables.squares import require_pairable

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|\[[^\]]*\]|[(),:;=]|[^\s(),:;=\[]+""")


def recognises(file: File) -> bool:
    return bool(re.match(r"\s*#NEXUS\b", file.opening, re.IGNORECASE))


def parse(file: File, choices: Choices) -> Sheet:
    commands = dict(_commands(file, "taxa") + _commands(file, "distances"))
    matrices = [words for name, words in _commands(file, "distances") if name == "matrix"]
    if len(matrices) > 1:
        raise InputError(f"{file.name} holds several NEXUS matrices. Give a file with one.")
    tokens = matrices[0] if matrices else []
    if not tokens:
        raise ask(
            f"{file.name} is a NEXUS file with no DISTANCES block. Save characters as CSV.",
            {Option("hypothesis"): "to test a tree"},
        )
    taxa, form = commands.get("taxlabels", []), " ".join(commands.get("format", [])).lower()
    stated = re.search(r"ntax = (\d+)", " ".join(commands.get("dimensions", [])).lower())
    count = int(stated[1]) if stated else len(taxa)
    require_pairable(count, file.name)
    lower = np.tri(count, k=-bool(re.search("nodiagonal|diagonal = no", form)), dtype=bool)
    given = lower | lower.T if "both" in form else lower.T if "upper" in form else lower
    labelled = not re.search("nolabels|labels = no", form)
    interleaved = re.search("interleave(?! = no)", form)
    if len(tokens) != given.sum() + labelled * count or interleaved or not (labelled or taxa):
        raise InputError(
            f"The NEXUS distances in {file.name} are not what FORMAT declares for {count} taxa, "
            "with each row in one piece."
        )
    if labelled:
        starts = np.cumsum([0, *(given.sum(axis=1) + 1)])[:-1]
        taxa, tokens = [tokens[start] for start in starts], np.delete(tokens, starts).tolist()
    missing = re.search(r"missing = (\S+)", form)
    tokens = ["?" if missing and cell.lower() == unquoted(missing[1]) else cell for cell in tokens]
    return distance_sheet(list(map(unquoted, taxa)), tokens, given, file.name, "NEXUS")


def read_tree(file: File) -> str:
    """The file's one tree as Newick text, with the names that its numbers stand for."""
    commands = _commands(file, "trees")
    trees = [words[words.index("=") + 1 :] for name, words in commands if name in ("tree", "utree")]
    if len(trees) != 1:
        raise InputError(f"{file.name} holds {len(trees):,} NEXUS trees. Give a file with one.")
    taxa = dict(_commands(file, "taxa")).get("taxlabels", [])
    pairs = [word for word in dict(commands).get("translate", []) if word != ","]
    names = {str(number): name for number, name in enumerate(taxa, 1) if str(number) not in taxa}
    names |= dict(zip(pairs[::2], pairs[1::2], strict=False))
    steps = zip(["", *trees[0]], trees[0], strict=False)
    return (
        "".join(names.get(word, word) if last in ("(", ",") else word for last, word in steps) + ";"
    )


def _commands(file: File, wanted: str) -> list[tuple[str, list[str]]]:
    """The name and the words of each command in the blocks of one kind, without comments."""
    found, block = [], ""
    words: list[str] = []
    for token in _TOKEN.findall(file.text)[1:]:
        if token != ";":
            words += [] if token.startswith("[") else [token]
        elif words:
            name, *rest = words
            if name.lower() in ("begin", "end", "endblock"):
                block = "".join(rest).lower()
            elif block == wanted:
                found.append((name.lower(), rest))
            words = []
    return found
