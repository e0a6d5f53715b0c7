"""What the usual titles of a list's columns mean."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Titles that say which end of a link a column is. Those of CONTESTS also say who won.
CONTESTS = (
    ("winner|winning|win|won", "loser|losing|lose|loss|lost"),
    ("dominant", "subordinate"),
    ("gewinner|sieger|winnaar", "verlierer|verliezer"),
    ("gagnant|vainqueur|ganador|vencedor|vincitore", "perdant|perdedor|perdente"),
)
DIRECTED = (
    *CONTESTS,
    ("sender|actor|initiator|giver|donor|aggressor", "receiver|recipient|reactor|victim|target"),
    ("exporter", "importer"),
    ("origin", "destination|dest"),
    ("citing", "cited"),
    ("follower", "followee|followed"),
    ("predator", "prey"),
    ("parent", "child"),
    ("ego", "alter"),
)
# Programs write these for undirected graphs too.
FROM_TO = (("from", "to"),)
SOURCE_TARGET = (("source|src", "target|dst|dest|destination"),)
ENDS = (*DIRECTED, *FROM_TO, *SOURCE_TARGET)

# These match a whole title.
RATER = (
    "(rater|sub|subj|subject|participant|pp|ppt|sorter|judge|respondent|worker|annotator|user"
    "|person|prolific)(p?id|no|nr|num|number|name|code)?|p?id|(run|response)id"
)
PERSON = f"([spr]|{RATER})\\d+"
OBJECT = (
    "(object|item|concept|card|stim|stimulus|word|image|exemplar|node|player|team|doc|document)"
    "(id|name|label)?"
)
FEATURE = "(feature|property|attribute|variable|dimension|trait|question|term|token)(id|name)?"
PILE = "(pile|stack|bin|sort)(id|name|no|number|label)?"
GROUP = "(group|category|cluster|condition)(id|name|no|number|label)?"
CONDITION = "cond(ition)?(id|name|no|number|label)?"
WINNER = "(winner|victor|won|chosen|choice|preferred)(id|name)?"
DRAW = "(is)?(draws?|drawn|ties?|tied|undecided)"

# These match a word of a title. Where there are several, the first that matches wins.
CHOICE = ("odd\\w*|outlier", "choice|chosen|selected|selection|picked", "response|resp|answer|keys")
ANCHOR = "anchor|reference|ref|query|head|target|probe|standard"
COUNT = (
    "counts?|freq\\w*|n|times",
    "weight|value|total|(link|tie|event|win)s?|(bout|fight|interaction)s",
)
RATING = (
    "(dis)?sim\\w*|dist|distance|rating|related\\w*",
    "score|value|response|resp|judge?ment|answer|keys|weight|counts?|freq\\w*",
)
OUTCOME = "wins?|won|winner|result|outcome|score|goals|points|pts|sign"
SETTING = "behaviou?r|type|kind|context|tournament|league|event"
WINS = "wins?|won|loss(es)?|lost"

# The last word of a title that says when, where or how surely, and so never changes a meaning.
_BOOKKEEPING = re.compile(
    "rt|time|timestamp|date|datetime|year|month|week|day|hour|minutes|seconds|duration|latency"
    "|elapsed|start|started|stopped|end|onset|season|round|trial|session|block|run|order|seq\\w*"
    "|unnamed|id|index|idx|ran|version|site|location|place|venue|observer|notes?|comments?"
    "|remarks?|label|side|position|age|sex|gender|confidence|sd|std|se|sem"
)
_COUNTERS = ("n", "no", "nr", "num", "number", "ms", "s", "sec", "min")


def words_of(title: str) -> list[str]:
    """The words and numbers in a title such as "trials.thisRepN" or "item_1", in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", title)]


def titled(titles: Iterable[str], pattern: str) -> list[str]:
    """The titles that match as a whole."""
    matches = re.compile(pattern).fullmatch
    return [title for title in titles if matches(_joined(title))]


@lru_cache(maxsize=2**10)
def _joined(title: str) -> str:
    return "".join(words_of(title))


def mentioning(titles: Sequence[str], *patterns: str) -> list[str]:
    """The titles with a word that matches the first of the patterns that any does."""
    for pattern in patterns:
        matches = re.compile(pattern).fullmatch
        found = [title for title in titles if any(map(matches, words_of(title)))]
        if found:
            return found
    return []


def counting(titles: Sequence[str]) -> list[str]:
    """The titles that announce a count. In "winner_weight", a word means something else."""
    return titled(titles, "|".join(COUNT)) or mentioning(titles, COUNT[0])


def is_bookkeeping(title: str) -> bool:
    words = words_of(title)
    while words and (words[-1] in _COUNTERS or words[-1].isdecimal()):
        words.pop()
    # PsychoPy counts its loops in columns such as "trials.thisN".
    return "this" in words or bool(words and _BOOKKEEPING.fullmatch(words[-1]))


def titled_ends(titles: Sequence[str], pairs: Sequence[tuple[str, str]] = ENDS) -> list[str]:
    """Two titles that say which end they are, as "Loser" and "winner_id" do; or none."""
    for pair in pairs:
        first, second = (titled(titles, f"({end})(node|team|player)?(id|name)?") for end in pair)
        if first and second:
            return [first[0], second[0]]
    return []


def announced_objects(titles: Sequence[str]) -> list[str]:
    """A link's two ends, or two or three titles such as "word1" or "left_image"; or none."""
    side = "(\\d|[abcij]|left|middle|right|first|second|third)"
    found = titled_ends(titles) or titled(titles, f"({OBJECT}){side}|{side}({OBJECT})")
    return found if len(found) in (2, 3) else []


def own_words(titles: Sequence[str]) -> list[set[str]]:
    """The words that tell each title from the others: "1" and "2" for "player1" and "player2"."""
    words = [set(words_of(title)) for title in titles]
    return [own - set.intersection(*words) for own in words]
