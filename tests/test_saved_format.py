"""The format as docs/saved-format.md describes it, read here without the package's own reader."""

import json
import math
import tomllib
from dataclasses import field, make_dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import priorscope as ps
from priorscope.storage import schema
from priorscope.storage.codec import pack, unpack
from priorscope.storage.migration import _UPGRADES
from priorscope.storage.records import require_matching_fields
from priorscope.storage.saved import to_archive

SAMPLES = sorted((Path(__file__).parent / "saved").glob("v*/*"))
TABLES = [
    entry
    for path in Path(schema.__file__).parent.glob("*.toml")
    for entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
]
DECLARED = dict(TABLES)
LEAVES = {
    "text": str,
    "boolean": bool,
    "integer": int,
    "number": int | float,
    "array": np.ndarray,
    "any": object,
}


def read_as_documented(content):
    def special(node):
        if "$array" in node:
            return np.load(BytesIO(archive.read(node["$array"])))
        return float(node["$number"]) if "$number" in node else node

    with ZipFile(BytesIO(content)) as archive:
        return json.loads(
            archive.read("tree.json"), object_hook=special, parse_constant=pytest.fail
        )


def assert_has_type(value, type_name, place):
    first, _, rest = type_name.partition(" ")
    if first == "optional":
        if value is not None:
            assert_has_type(value, rest, place)
    elif first in ("list", "map"):
        assert isinstance(value, list if first == "list" else dict), place
        for item in value if first == "list" else value.values():
            assert_has_type(item, rest.removeprefix("of "), place)
    elif first in LEAVES:
        assert isinstance(value, LEAVES[first]), place
    else:
        table = DECLARED.get(DECLARED[first].get("_extends"), {}) | DECLARED[first]
        assert list(value) == [name for name in table if not name.startswith("_")], place
        for name, item in value.items():
            assert_has_type(item, table[name], f"{first}.{name}")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_what_is_written_follows_the_schema_and_is_read_back_the_same(sample, tmp_path):
    content = to_archive(ps.load(sample))
    saved = read_as_documented(content)
    assert_has_type(saved["result"], saved["kind"], saved["kind"])
    (tmp_path / "result.npz").write_bytes(content)
    assert to_archive(ps.load(tmp_path)) == content


def test_the_schema_matches_the_classes_and_the_migration():
    assert len(TABLES) == len(DECLARED), "Two records have one name."
    assert _UPGRADES.keys() <= schema.RECORDS.keys()
    for name, record in schema.RECORDS.items():
        require_matching_fields(name)
        assert {own.split()[-1] for own in record.types.values()} <= {*LEAVES, *schema.RECORDS}
    assert all(schema.RECORDS[kind].python_class.kind == kind for kind in schema.KINDS)


def test_a_field_that_the_schema_lacks_is_never_dropped_unnoticed(monkeypatch):
    result = ps.load(SAMPLES[0].with_name("rivals"))
    extra = [("extra", int, field(default=0))]
    grown = make_dataclass("Rivals", extra, bases=(type(result),), frozen=True, kw_only=True)
    monkeypatch.setattr(f"{type(result).__module__}.Rivals", grown)
    with pytest.raises(TypeError, match="extra"):
        to_archive(result)


def test_a_file_that_lacks_a_field_is_damaged(tmp_path):
    saved = unpack(to_archive(ps.load(SAMPLES[0].with_name("rivals"))))
    del saved["result"]["notes"]
    (tmp_path / "result.npz").write_bytes(pack(saved))
    with pytest.raises(ps.InputError, match="damaged"):
        ps.load(tmp_path)


KEYS = st.sampled_from(["$array", "$number", "$$", "", "size", "größe"])
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | KEYS,
    lambda children: st.lists(children) | st.dictionaries(KEYS, children),
)


@given(TREES)
def test_any_tree_comes_back_as_it_was(tree):
    assert unpack(pack(tree)) == tree


def test_numbers_that_json_lacks_and_users_own_keys_come_back():
    found = unpack(pack({"$array": [math.nan, -math.inf], "cost in $": np.arange(3)}))
    assert str(found) == "{'$array': [nan, -inf], 'cost in $': array([0, 1, 2])}"
