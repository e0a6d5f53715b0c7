"""Programs written against the first release keep working. Its JSON keys are in `tests/saved`."""

import json
from pathlib import Path

import numpy as np
import public_surface
import pytest


def released(part):
    return json.loads((Path(__file__).parent / "released" / f"{part}.json").read_text())


def test_every_released_name_takes_its_released_arguments():
    now, broken = public_surface.names(), []
    for name, then in released("names").items():
        own = now.get(name)
        if own is None:
            broken.append(f"{name} is gone")
            continue
        for argument, (place, _) in then.items():
            if argument not in own or place not in (None, own[argument][0]):
                broken.append(f"{name} has lost or moved {argument}")
        for argument, (_, required) in own.items():
            if required and then and not then.get(argument, [None, False])[1]:
                broken.append(f"{name} now requires {argument}")
    assert broken == []


def test_every_released_flag_is_kept():
    now = public_surface.flags()
    assert {name: sorted({*then} - {*now[name]}) for name, then in released("flags").items()} == {
        name: [] for name in released("flags")
    }


def test_saved_models_predict_as_they_did():
    now = public_surface.predictions()
    for name, then in released("predictions").items():
        assert np.array(now[name]) == pytest.approx(np.array(then), rel=1e-6, abs=1e-9), name
