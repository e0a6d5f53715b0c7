"""Messages name the reading options, so every command that reads a table must offer them."""

import pytest
from table_files import CLEAN, write
from typer.main import get_command

from priorscope.cli.app import build

FOR_ANY_TABLE = {
    "--keep",
    "--sheet",
    "--names",
    "--drop",
    "--missing",
    "--decimal",
    "--header",
    "--encoding",
}
FOR_OBJECTS = FOR_ANY_TABLE | {"--kind", "--transpose", "--objects", "--standardize"}


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        *((name, FOR_OBJECTS) for name in ("forms", "compare", "induce", "layers", "bounds")),
        *((name, FOR_ANY_TABLE) for name in ("evidence", "cluster", "topics")),
    ],
)
def test_commands_offer_the_reading_options(name, flags):
    command = get_command(build((name,))).commands[name]
    assert flags <= {flag for parameter in command.params for flag in parameter.opts}


def test_the_flag_in_a_message_settles_it(cli, tmp_path):
    path = write(tmp_path, CLEAN.replace(",,", ",lost,"))
    command = ("induce", path, "--model", "raw", "--has", "horse", "--json")
    refused = cli(*command)
    assert refused.code == 2 and "--missing lost" in refused.err
    settled = cli(*command, "--missing", "lost")
    assert "Read table.csv: 5 objects, 4 features, 1 missing cell." in settled.err
    assert len(settled.json["probabilities"]) == 5
