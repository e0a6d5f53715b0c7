import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from priorscope.cli.app import main
from priorscope.report import style

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
threadpool_limits(1)
gc.set_threshold(100_000)  # As the command line does. Collecting often slows a long session.


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which are not part of this project."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference data are not beside this checkout")
    return REFERENCE_DATA


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("forms", path, "--json").json`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def draft_figures(request, monkeypatch):
    """A PDF, and 300 dots per inch, would double the time of every report."""
    if not request.node.get_closest_marker("printed"):
        monkeypatch.delitem(style.FORMATS, "pdf")
        style._settings()  # It is cached, and must keep the usual resolution.
        monkeypatch.setattr(style, "_DOTS_PER_INCH", 100)
        monkeypatch.setattr(style, "_SCREEN_DOTS_PER_INCH", 100)
