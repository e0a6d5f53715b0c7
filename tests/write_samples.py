"""Write a small saved result of each kind to `tests/saved`, in the current format.

    python tests/write_samples.py            # all of them
    python tests/write_samples.py bounds     # those whose names start so

A model's folder also gets new rows, and what the model says of them. Once a format is released,
its samples are never written again.
"""

import json
import shutil
import sys
from contextlib import chdir, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import planted_people as people
import saved_models
import small_inputs as inputs

import priorscope as ps
from priorscope.cli.app import main
from priorscope.storage.saved import FORMAT_VERSION

SAMPLES = Path(__file__).resolve().parent / "saved" / f"v{FORMAT_VERSION}"

CHAIN = f"--effort quick --form chain --form partition --order {','.join(inputs.ANIMALS)}"
SHORT = "--chains 2 --sweeps 20"
PRIORS = "--prior wishart --prior chain --effort quick"
PLAN = """protocol = "matched"
datasets = 2
priors = ["wishart", "erdos-renyi-0.5"]
objects = [4, 5]
features = 20
"""
COMMANDS = {
    "architectures": "evidence price.csv --target price --compare architectures --hidden 0 "
    "--hidden 2 --activation tanh --committee 1",
    "arguments-models": "induce animals.csv --arguments arguments.csv --model correlation "
    "--model chain --predictions gpt4_rating --general share --group-by premise_count "
    "--effort quick",
    "bias-controls": "bias animals.csv --controls --probes 8",
    "bounds-hidden": "bounds odd.csv --target odd --hidden 8",
    "bounds-labels": "bounds animals.csv --has dog cow horse --lacks oak pine --model chain "
    "--effort quick",
    "bounds-linear": "bounds sold.csv --target sold --hidden 0",
    "bounds-numbers": "bounds --rows 1000 --test-rows 1000 --errors 20 --bits 50",
    "cluster-binary": f"cluster binary.csv {SHORT} --no-sensitivity",
    "cluster-mixed": f"cluster mixed.csv --predict new-mixed.csv {SHORT}",
    "cluster-projected": f"cluster projected.csv {SHORT} --no-sensitivity",
    "cluster-shaped": f"cluster shaped.csv {SHORT} --no-sensitivity",
    "cluster-skewed": f"cluster skewed.csv {SHORT} --no-sensitivity",
    "cluster-wide": f"cluster wide.csv {SHORT} --no-sensitivity",
    "compare-bias": f"compare animals.csv {PRIORS}",
    "compare-diverged": f"compare animals.csv {PRIORS} --learner linear "
    "--learner tanh,learning_rate=1000",
    "evidence-classes": "evidence band.csv --target band --committee 2 --hidden 2 "
    "--activation softplus --group plot=area,garden --test new-band.csv",
    "evidence-few-rows": "evidence price.csv --target price --committee 1 --hidden 12 --no-prune",
    "evidence-linear-rival": "evidence sold.csv --target sold --committee 1",
    "evidence-sampled": "evidence price.csv --target price --committee 1 --hidden 2 --hmc "
    "--draws 50 --test new-price.csv",
    "evidence-wide-limit": "evidence price.csv --target price --committee 1",
    "forms-findings": f"forms twins.csv {CHAIN} --bootstrap 2 --color-by kingdom",
    "forms-matrix": "forms raters/0.csv --effort quick --form chain --form partition",
    "forms-raters": f"forms raters {CHAIN} --bootstrap 2",
    "graph-ratings": "graph raters/0.csv --effort quick --no-path",
    "graph-labels": "graph twins.csv --effort quick --no-path --color-by kingdom",
    "groups": "forms choices.csv --group-by group --effort quick --form ring",
    "implied": "bias animals.csv --learner sklearn.neighbors:KNeighborsRegressor,n_neighbors=1 "
    "--answers arguments.csv --questions 60",
    "induction-models": "induce animals.csv --has dog --lacks oak --model chain "
    "--model correlation --effort quick",
    "induction-values": "induce animals.csv --value dog=1.5 --value oak=-1 --model chain "
    "--effort quick",
    "layers-control": "layers trained.npz --control untrained.npz --effort quick --form chain "
    "--form ring --order 1,2,3,4,5,6,7,8 --prior wishart",
    "mixture_comparison-mixed": "cluster mixed.csv --compare --max-clusters 3 --restarts 1 "
    f"{SHORT} --no-sensitivity",
    "relations": "relations fights.csv --effort quick",
    "rivals": "evidence sold.csv --target sold --compare rivals --folds 2 --committee 1",
    "study-bias": f"study --protocol matched --datasets 3 --objects 6 --features 30 {PRIORS}",
    "sweep": "sweep plan.toml",
    "topics-texts": f"topics texts.csv --test new-texts.csv --depth 2 {SHORT}",
}


def write_inputs():
    rng = np.random.default_rng(0)
    animals = inputs.walk(rng)
    twins = animals.assign(kingdom=["animal"] * 6 + ["plant"] * 2)
    twins.loc["pine"] = twins.loc["oak"]
    tables = {"animals": animals, "twins": twins, "fights": inputs.fights(rng)}
    tables |= {f"raters/{number}": inputs.ratings(rng) for number in range(4)}
    tables["arguments"] = inputs.arguments(rng)
    for prefix, rows in (("", 80), ("new-", 5)):
        houses = inputs.houses(rng, rows)
        for target in ("price", "sold", "band"):
            tables[prefix + target] = houses[[*houses.columns[:4], target]]
        tables[f"{prefix}mixed"] = inputs.measurements(rng, rows)
        tables[f"{prefix}skewed"] = np.exp(inputs.blobs(rng, rows, 2)).round(3)
        tables[f"{prefix}binary"] = (inputs.blobs(rng, rows, 8) > 1).astype(int)
        tables[f"{prefix}wide"] = inputs.blobs(rng, min(rows, 40), 60)
        tables[f"{prefix}texts"] = inputs.abstracts(rng, min(rows, 16))
    # No line parts these classes, so the certificate is for a hidden layer.
    many = inputs.houses(rng, 600).iloc[:, :4]
    odd = many.assign(odd=np.where((many["area"] > 100) ^ (many["garden"] == "yes"), "odd", "even"))
    tables |= {"odd": odd[5:], "new-odd": odd[:5].copy()}
    for name, rows, columns in (("projected", 45, 55), ("shaped", 125, 16)):
        factors = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
        centres = 1.5 * rng.normal(size=(3, columns))[np.arange(rows) % 3]
        table = pd.DataFrame(factors + centres + rng.normal(size=(rows, columns))).round(2)
        table = table.add_prefix("x")
        tables |= {name: table[5:], f"new-{name}": table[:5]}
    tables["new-mixed"].loc[4, "colour"] = "green"
    for name in ("price", "sold", "band", "odd"):
        tables[f"new-{name}"].loc[4, ["district", "area"]] = ["harbour", 400.0]
    young, old = (people.triplets(own, rng, 8, 30) for own in (people.RING, people.BLOCKS))
    people.in_groups(young=young, old=old).to_csv("choices.csv", index=False)
    for name, table in tables.items():
        inputs.write(f"{name}.csv", table)
    np.savez("trained.npz", early=inputs.walk(rng), late=inputs.walk(rng))
    np.savez("untrained.npz", early=rng.normal(size=(8, 60)), late=inputs.walk(rng))
    Path("plan.toml").write_text(PLAN)


def run(name):
    """Save one sample under its name. Returns the file of new rows, if it is a model."""
    if name == "finite_mixture-mixed":
        ps.FiniteMixture(max_clusters=3, n_restarts=1).fit(ps.read_records("mixed.csv")).save(name)
        return Path("new-mixed.csv")
    words = COMMANDS[name].split()
    with redirect_stdout(StringIO()), suppress(SystemExit):
        main([*words, "--jobs", "1", "--out", name])
    new = Path(f"new-{words[1]}")
    return new if new.exists() and ps.load(name).kind in saved_models.PREDICTORS else None


def write_sample(name):
    new, sample = run(name), SAMPLES / name
    shutil.rmtree(sample, ignore_errors=True)
    sample.mkdir(parents=True)
    for file in ("result.json", "result.npz"):
        shutil.copy(Path(name) / file, sample)
    if new:
        header, *rows = new.read_text().splitlines()
        if ps.load(sample).kind in ("evidence", "bounds"):  # The last column is the target.
            header, *rows = (line.rpartition(",")[0] for line in (header, *rows))
        (sample / "new.csv").write_text("\n".join([header, *rows, ""]))
        (sample / "predictions.json").write_text(
            json.dumps(saved_models.predictions(sample)) + "\n"
        )


if __name__ == "__main__":
    undrawn = patch("priorscope.report.folder.write_report", lambda _, folder: folder)
    with TemporaryDirectory() as scratch, chdir(scratch), undrawn:
        write_inputs()
        for name in sorted([*COMMANDS, "finite_mixture-mixed"]):
            if name.startswith(tuple(sys.argv[1:]) or ""):
                write_sample(name)
