"""`priorscope topics`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from priorscope.cli.options import Jobs, Json, Out, Seed
from priorscope.cli.progress import progress_bars
from priorscope.cli.reading import PANEL, Reading, announced, reading_options
from priorscope.cli.terminal import begin, finish
from priorscope.errors import InputError


def _option(panel: str, help_text: str, **extra: Any) -> Any:
    return typer.Option(help=help_text, rich_help_panel=panel, **extra)


_UNSEEN, _MODEL, _WORDS = "Unseen documents", "The model", "Words"
_PER_LEVEL = {"metavar": "X[,X...]", "show_default": "inferred"}

Source = Annotated[
    Path,
    typer.Argument(
        metavar="PATH",
        help="A folder of text files, a text per line, a table with a text column, or counts.",
    ),
]
Depth = Annotated[int, _option(_MODEL, "The most levels in the tree, counting the root.")]
Eta = Annotated[str | None, _option(_MODEL, "Smaller gives sharper topics.", **_PER_LEVEL)]
Alpha = Annotated[str | None, _option(_MODEL, "Each level's weight in a document.", **_PER_LEVEL)]
Gamma = Annotated[
    float | None, _option(_MODEL, "Larger gives more branches.", show_default="inferred")
]
Chains = Annotated[
    int | None, _option(_MODEL, "Chains in the consensus.", min=1, show_default="up to 32")
]
Sweeps = Annotated[
    int | None, _option(_MODEL, "Sweeps of each chain.", min=1, show_default="10, or more if few")
]
Test = Annotated[Path | None, _option(_UNSEEN, "Place these and score them.", metavar="PATH")]
Holdout = Annotated[float, _option(_UNSEEN, "Keep this share out of the fit, and score them.")]
Saved = Annotated[Path | None, _option(_UNSEEN, "Place PATH in this saved tree.", metavar="DIR")]
StopWords = Annotated[str, _option(_WORDS, "auto, english, none, or a file of words to leave out.")]
MinDocuments = Annotated[
    int | None,
    _option(_WORDS, "Leave out words in fewer documents.", min=1, show_default="up to 5"),
]
MaxWords = Annotated[int, _option(_WORDS, "Keep at most this many different words.", min=1)]
CountRepeats = Annotated[
    bool | None,
    typer.Option(
        "--count-repeats/--count-once",
        help="Count every use of a word in a document, or only the first.",
        show_default="every use, unless they come in bursts",
        rich_help_panel=_WORDS,
    ),
]
Column = Annotated[str | None, _option(PANEL, "The column of texts.", show_default="text")]
Layout = Annotated[str | None, _option(PANEL, "lines or table, where it is unclear.")]


@reading_options(without=("kind", "objects", "standardize"), also=("roles",))
def command(
    path: Source,
    depth: Depth = 3,
    eta: Eta = None,
    alpha: Alpha = None,
    gamma: Gamma = None,
    chains: Chains = None,
    sweeps: Sweeps = None,
    test: Test = None,
    holdout: Holdout = 0.0,
    model: Saved = None,
    stop_words: StopWords = "auto",
    min_documents: MinDocuments = None,
    max_words: MaxWords = 20_000,
    count_repeats: CountRepeats = None,
    column: Column = None,
    layout: Layout = None,
    *,
    reading: Reading,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Arrange documents in a tree of topics, from the general to the specific.

    Example: priorscope topics abstracts.csv --depth 3 --out results
    """
    begin(out, jobs, model, test, path if path.is_file() else None)
    from priorscope.io.documents import read_documents
    from priorscope.topics.hierarchy import TopicHierarchy

    if (test is not None) + bool(holdout) + (model is not None) > 1:
        raise InputError("Give only one of --test, --holdout and --model.")
    options: dict[str, Any] = {"column": column, "layout": layout, **reading}
    tree: Any = model and TopicHierarchy.load(model).result_
    corpus = announced(read_documents(path, **options, like=tree and tree.settings.get("reading")))
    unseen = corpus if model else test and read_documents(test, **options, like=corpus.choices)

    if model is None:
        hierarchy = TopicHierarchy(
            depth=depth,
            eta=_numbers("--eta", eta),
            alpha=_numbers("--alpha", alpha),
            gamma=gamma,
            n_chains=chains,
            n_sweeps=sweeps,
            holdout=holdout,
            stop_words=_stop_words(stop_words),
            min_documents=min_documents,
            max_words=max_words,
            count_repeats=count_repeats,
            random_state=seed,
            n_jobs=jobs or -1,
        )
        with progress_bars() as progress:
            tree = hierarchy.fit(corpus, progress=progress).result_
        tree = replace(tree, settings={**tree.settings, "path": path, **options})
    if unseen:
        tree = tree.tested_on(unseen, training=None if model else corpus)
        tree = replace(tree, settings={**tree.settings, "test": test or path})
    finish(tree, out, as_json, *([tree.to_frame()] if tree.comparison else []))


def _numbers(flag: str, typed: str | None) -> list[float] | None:
    try:
        return None if typed is None else [float(part) for part in typed.split(",")]
    except ValueError:
        raise InputError(
            f"{flag} takes a number, or one for each level, as in 1,0.5,0.1."
        ) from None


def _stop_words(typed: str) -> str | list[str]:
    from priorscope.io.text import read_text

    return typed if typed.isalpha() and not Path(typed).is_file() else read_text(typed).split()
