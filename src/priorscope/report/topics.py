"""The report on a tree of topics."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priorscope.names import counted
from priorscope.report.held_out import comparison_section
from priorscope.report.page import Outline, Page, Picture, Section, Table
from priorscope.report.style import (
    house_style,
)
from priorscope.report.topics_figures import scores_figure, tree_figure
from priorscope.topics.placement import Placement
from priorscope.topics.result import TopicTree

_ROWS_SHOWN = 10
_LOSS = "log loss per token, with each half of the vocabulary predicted from the other,"


@house_style()
def plot(result: TopicTree, ax: Axes | None = None) -> Axes:
    return tree_figure(result, ax)


def page(result: TopicTree) -> Page:
    caption = (
        "Each document draws its words from the topics on one path, from the root on the left to "
        "a leaf on the right. Thicker lines carry more documents."
    )
    browsing = (
        "Click a topic to see its typical documents and the topics below it. Support runs from 0 "
        "to 1: how nearly each chain found a topic with the same documents."
    )
    tables = [
        Table("nodes", result.to_frame(), "Every topic.", _ROWS_SHOWN),
        Table("paths", result.paths_frame(), "Each document's topics.", _ROWS_SHOWN),
    ]
    sections = [
        Section("The tree", [Picture("tree", plot(result), caption)]),
        Section("Browse the topics", [browsing, _outline(result, 0)]),
    ]
    if result.comparison is not None:
        sections.append(comparison_section(result.comparison, _LOSS))
    if result.test is not None:
        sections.append(_unseen(result.test))
    if len(result.scores):
        sections.append(_chains(result))
    sections.append(Section("Tables", tables))
    return Page("Topic hierarchy", sections)


def _outline(result: TopicTree, node: int) -> Outline:
    about = counted(result.sizes[node], "document")
    if node and np.isfinite(result.support[node]):
        about += f", support {result.support[node]:.2f}"
    examples = [
        f"{result.documents[row]}: {result.excerpts[row]}"
        if result.excerpts
        else f"Document {result.documents[row]}"
        for row in result.examples(node)
    ]
    return Outline(
        title=f"#{node} {', '.join(result.top_words(node, 8)) or 'no words of its own'} ({about})",
        lines=examples if node else (),
        children=[_outline(result, child) for child in result.children(node)],
        unfolded=node == 0,
    )


def _unseen(test: Placement) -> Section:
    caption = (
        "The likeliest existing path and its probability. Novelty is the probability that the "
        "document would rather start a branch of its own."
    )
    completion = (
        f"Given a random half of each document, the tree predicts the other half "
        f"({counted(test.held_out_tokens.sum(), 'token')}) with a log likelihood of "
        f"{test.log_likelihood:.3f} a token. Word frequencies alone give {test.baseline:.3f}."
        if test.held_out_tokens.any()
        else "These documents are copies of training documents, or hold none of the tree's words."
    )
    table = Table("test_paths", test.to_frame().round(4), caption, _ROWS_SHOWN)
    return Section("Unseen documents", [completion, table])


def _chains(result: TopicTree) -> Section:
    levels = pd.DataFrame(
        {
            "topics": np.bincount(result.levels),
            "share of tokens": np.bincount(result.levels, result.word_counts.sum(axis=1))
            / result.word_counts.sum(),
            "η": result.eta,
            "α": result.alpha,
            "agreement": [np.nan, *result.agreement],
        }
    ).rename_axis("level")
    about_levels = (
        "Agreement is the mean adjusted Rand index between this tree and the chains' own trees. "
        f"The concentration γ is {result.gamma:.3g}."
    )
    about_scores = "Each line is a chain. Each ends on a tree of its own, for the consensus."
    blocks: list[Table | Picture] = [
        Table("levels", levels, about_levels),
        Picture("chains", scores_figure(result), about_scores),
    ]
    return Section("How far to trust it", blocks)
