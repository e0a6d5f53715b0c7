"""Tokenising, choosing words, and reading documents in every layout."""

import gzip
import json
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from priorscope import InputError, read_documents
from priorscope.tables import corpus as corpora
from priorscope.tables.corpus import as_corpus
from priorscope.topics import tokenize
from priorscope.topics.vocabulary import align, count_words, select_words

TEXTS = (
    "Birds build nests, and sing at dawn.",
    "The café serves crêpes; the tea is hot.",
    'Fish swim up the "great" river to spawn.',
    "Drums keep time for the whole band.",
)
COUNTS = pd.DataFrame(
    [[3, 0, 1], [0, 2, 2], [5, 1, 0], [0, 0, 4]], list("abcd"), ["bird", "text", "fish"]
)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Well-known ﬁsh, at https://a.example/b_c!", "well known fish at"),
        ("Cafe\u0301 CAFÉ Straße l’homme", "café café straße l homme"),
        ("w12 word_3 __init__ hy\u00adphen", "w12 word_3 init__ hyphen"),
        ("Привет, МИР! ΟΔΟΣ İstanbul", "привет мир οδος istanbul"),
        ("हिन्दी भाषा। தமிழ் மொழி", "हिन्दी भाषा தமிழ் மொழி"),
        ("كَتَبَ الطالب، שָׁלוֹם", "كَتَبَ الطالب שָׁלוֹם"),
        ("机器学习，水。GPU很快", "机器 器学 学习 水 gpu 很快"),
        ("コンピュータの研究", "コンピュータ の研 研究"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("한국어 문서", "한국어 문서"),
    ],
)
def test_tokens_in_any_script(text, tokens):
    assert tokenize(text) == normalize("NFC", tokens).split()


@given(st.text(), st.text())
def test_a_space_always_separates_tokens(first, second):
    assert tokenize(f"{first} {second}") == tokenize(first) + tokenize(second)


def kept(documents, stop_words="auto", min_documents=None, max_words=100):
    corpus = as_corpus(documents)
    counts, words = count_words(corpus)
    keep, _ = select_words(
        counts,
        words,
        raw_text=corpus.counts is None,
        stop_words=stop_words,
        min_documents=min_documents,
        max_words=max_words,
    )
    return " ".join(np.array(words)[keep])


def test_choice_of_words():
    english = ["The fire and the 12 trucks", "a fire in the wood"]
    assert kept(english) == "fire trucks wood"
    assert kept(english, stop_words="none") == "and fire in the trucks wood"
    assert kept(english, stop_words=["FIRE", "the"]) == "and in trucks wood"
    assert kept(english, min_documents=2) == kept(english, max_words=1) == "fire"
    assert kept(["son ami me parle"]) == "ami me parle son"
    assert kept(["1 2 3", "a b 2"]) == "1 2 3 a b"
    assert kept([["the", "New York"], ["7"]]) == "7 New York the"
    with pytest.raises(InputError, match="stop_words='none'"):
        kept(["the and of"])


def test_new_counts_are_matched_by_name_or_position():
    vocabulary = ("fish", "cat", "bird")
    assert align(as_corpus(COUNTS), vocabulary).toarray()[0].tolist() == [1, 0, 3]
    assert align(as_corpus(["Bird, bird, dog"]), vocabulary).toarray().tolist() == [[0, 0, 2]]
    assert align(as_corpus([[4, 5, 6]]), vocabulary).toarray().tolist() == [[4, 5, 6]]
    with pytest.raises(InputError, match="2 unnamed columns"):
        align(as_corpus([[4, 5]]), vocabulary)


def table(**columns):
    return pd.DataFrame({"year": [1990, 1991, 1990, 1993], **columns})


JSON_LINES = "\n".join(json.dumps({"n": 1, "text": text}) for text in TEXTS)
TEXT_FILES = {
    "lines.txt": lambda p: p.write_text("\n".join(TEXTS), "utf-8"),
    "spaced.txt": lambda p: p.write_bytes("\r\n\r\n".join(TEXTS).encode("utf-16")),
    "windows.txt": lambda p: p.write_text("\n".join(TEXTS), "cp1252"),
    "packed.txt.gz": lambda p: p.write_bytes(gzip.compress("\n".join(TEXTS).encode())),
    "table.csv": lambda p: table(text=TEXTS, tag=list("abab")).to_csv(p, index=False),
    "semicolons.csv": lambda p: table(Text=TEXTS).to_csv(p, sep=";", encoding="utf-8-sig"),
    "tabs.txt": lambda p: table(text=TEXTS).to_csv(p, sep="\t", index=False),
    "abstract.csv": lambda p: table(tag=list("abab"), abstract=TEXTS).to_csv(p, index=False),
    "alone.csv": lambda p: pd.DataFrame({"text": TEXTS}).to_csv(p, index=False),
    "headless.csv": lambda p: pd.Series(TEXTS).to_csv(p, index=False, header=False),
    "book.xlsx": lambda p: table(text=TEXTS).to_excel(p, index=False),
    "records.jsonl": lambda p: p.write_text(JSON_LINES),
    "records.json": lambda p: table(text=TEXTS).to_json(p, orient="records"),
}
COUNT_FILES = {
    "named.csv": COUNTS.to_csv,
    "titled.csv": COUNTS.rename_axis("file").to_csv,
    "names_last.csv": lambda p: COUNTS.assign(file=COUNTS.index).to_csv(p, index=False),
    "book.xlsx": COUNTS.to_excel,
    "bare.txt": lambda p: np.savetxt(p, COUNTS, "%d"),
    "dense.npy": lambda p: np.save(p, COUNTS),
    "sparse.npz": lambda p: sparse.save_npz(p, sparse.csr_array(COUNTS)),
    "market.mtx": lambda p: mmwrite(p, sparse.coo_array(COUNTS)),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_texts_read_the_same_from_any_file(name, tmp_path):
    TEXT_FILES[name](tmp_path / name)
    corpus = read_documents(tmp_path / name)
    assert corpus.texts == TEXTS
    assert corpus.notes[0].startswith("Read 4 documents")


@pytest.mark.parametrize("name", COUNT_FILES)
def test_counts_read_the_same_from_any_file(name, tmp_path):
    COUNT_FILES[name](tmp_path / name)
    np.testing.assert_array_equal(read_documents(tmp_path / name).counts.toarray(), COUNTS)


def test_words_in_rows(tmp_path):
    COUNTS.T.rename_axis("term").to_csv(tmp_path / "terms.csv")
    corpus = read_documents(tmp_path / "terms.csv", transpose=True)
    assert (corpus.names, corpus.words) == (tuple(COUNTS.index), tuple(COUNTS.columns))
    np.testing.assert_array_equal(corpus.counts.toarray(), COUNTS)


def test_folder(tmp_path):
    names = ("doc2.txt", "doc10.TXT", "more/a.md", "more/b")
    (tmp_path / "more").mkdir()
    for name, text in zip((*names, ".hidden", "scan.pdf"), (*TEXTS, "x", "y"), strict=True):
        (tmp_path / name).write_text(text, "utf-8")
    corpus = read_documents(tmp_path)
    assert (corpus.names, corpus.texts) == (names, TEXTS)
    assert "'scan.pdf'" in corpus.notes[-1]


def test_column_names_and_empty_cells(tmp_path):
    path = tmp_path / "two.csv"
    table(key=list("wxyz"), lead=TEXTS, body=[*TEXTS[:3], None]).to_csv(path, index=False)
    with pytest.raises(InputError, match="`column`"):
        read_documents(path)
    corpus = read_documents(path, column="BODY", names="key")
    assert (corpus.names, corpus.texts) == (tuple("wxyz"), (*TEXTS[:3], ""))


def test_layout_settles_lines_of_numbers(tmp_path):
    (tmp_path / "ids.txt").write_text("4 7 7\n1 2 4\n9 4 4\n")
    assert read_documents(tmp_path / "ids.txt").counts.shape == (3, 3)
    assert read_documents(tmp_path / "ids.txt", layout="lines").texts[0] == "4 7 7"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b" \n", "is empty"),
        ("weights.csv", b"a,b\n1,0.5\n2,1\n", "0.5 in column 'b'"),
        ("years.csv", b"id,year\nu,1990\nv,1993\n", "neither texts nor counts"),
        ("negative.csv", b"a,b\n1,2\n-2,1\n", "-2 in column 'a'"),
        ("broken.jsonl", b'{"text": "a"}\n{"text', "Line 2"),
        ("broken.mtx", b"no", "not a readable sparse matrix"),
        ("huge.csv", b"a,b\n1,1e12\n2,1\n", "over the limit"),
        ("scan.txt", b"%PDF-1.4", "not a text file"),
    ],
)
def test_bad_files(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_documents(tmp_path / name)


def test_missing_and_oversized_sources(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no text files"):
        read_documents(tmp_path)
    with pytest.raises(InputError, match="There is no file"):
        read_documents(tmp_path / "absent.txt")
    monkeypatch.setattr(corpora, "MAX_DOCUMENTS", 3)
    with pytest.raises(InputError, match="over the limit"):
        read_documents(TEXTS)
