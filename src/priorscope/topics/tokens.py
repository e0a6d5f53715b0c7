"""Cutting text in any script into tokens."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, hiragana, and Han.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u309f"
    "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
# A run of katakana is usually one borrowed word.
_KATAKANA = "\u30a1-\u30fa\u30fc"
_JOINERS = "\u200c\u200d"
_ADDRESS = re.compile(r"https?://[!-~]+|www\.[!-~]+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u0640\ufe0e\ufe0f"))


def tokenize(text: str) -> list[str]:
    """The lower-case words of a text, in order, without punctuation or web addresses.

    Accents and vowel signs stay with their letters. Scripts without spaces, such as Chinese,
    Japanese and Thai, give overlapping pairs of characters, which needs no dictionary.

    Parameters
    ----------
    text : str

    Returns
    -------
    list of str

    Examples
    --------
    >>> from priorscope.topics import tokenize
    >>> tokenize("Trees, rings and grids.")
    ['trees', 'rings', 'and', 'grids']
    """
    text = unicodedata.normalize("NFKC", text).replace("İ", "i").lower().translate(_INVISIBLE)
    words, characters = _patterns()
    tokens = []
    for unspaced, word in words.findall(_ADDRESS.sub(" ", text)):
        if word:
            tokens.append(word)
        else:
            pairs = map("".join, pairwise(characters.findall(unspaced)))
            tokens.extend(list(pairs) or [unspaced])
    return tokens


def is_filler(token: str) -> bool:
    """Whether a token is a number or a lone letter of an alphabet."""
    return not any(map(str.isalpha, token)) or (len(token) == 1 and token != token.upper())


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    # To `re`, combining marks are not word characters, which would shred Hindi or pointed Arabic.
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    character = rf"(?=\w)[{_UNSPACED}][{marks}]*"
    start, letter = rf"[^\W_{_UNSPACED}{_KATAKANA}]", rf"[^\W{_UNSPACED}{_KATAKANA}]"
    word = rf"[{_KATAKANA}]+|{start}(?:{letter}+|[{marks}]|[{_JOINERS}](?=\w))*"
    return re.compile(rf"((?:{character})+)|({word})"), re.compile(character)
