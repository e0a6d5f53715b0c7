"""Reading the shape of a Newick tree. Lengths and inner nodes' names are passed over."""

import re
from collections import Counter
from itertools import count

from priorscope.errors import InputError
from priorscope.names import listing

# Every form has far fewer objects than this, and a deeper tree is slow to prune.
MOST_DEPTH = 3_000

_TOKEN = re.compile(r"\s+|\[[^\]]*\]|'(?:[^']|'')*'|\"[^\"]*\"|[(),:;]|[^(),:;\[]+|\[")


def newick_edges(text: str) -> list[tuple[str | int, int]]:
    """Each child with its parent. Tips go by their names, and inner nodes by numbers."""
    edges: list[tuple[str | int, int]] = []
    open_nodes: list[int] = []
    numbers = count()
    previous = ""
    for token in (found.strip() for found in _TOKEN.findall(text)):
        if not token or (token.startswith("[") and token.endswith("]")):
            continue
        if previous and not open_nodes and token in "(),":
            raise InputError("The Newick text has a stray bracket or comma, or more than one tree.")
        if token == "(":
            node = next(numbers)
            edges += [(node, parent) for parent in open_nodes[-1:]]
            open_nodes.append(node)
            if len(open_nodes) > MOST_DEPTH:
                raise InputError(
                    f"The Newick tree is nested past the limit of {MOST_DEPTH:,} deep."
                )
        elif token == ")" and open_nodes:
            open_nodes.pop()
        elif previous in ("(", ",") and token not in ",:;":
            edges.append((unquoted(token), open_nodes[-1]))
        previous = token
    if open_nodes or not edges:
        raise InputError("The Newick text is not a whole tree: check that its brackets are closed.")
    tips = Counter(child for child, _ in edges if isinstance(child, str))
    repeated = [tip for tip, uses in tips.items() if uses > 1]
    if repeated:
        raise InputError(f"The tree has more than one tip called {listing(repeated)}.")
    return edges


def unquoted(token: str) -> str:
    quote = token[0]
    return token[1:-1].replace("''", "'") if quote in "'\"" and token.endswith(quote) else token
