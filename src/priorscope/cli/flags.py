"""How the command line spells the options that an error names."""

import shlex

from priorscope.errors import Option

# Keywords whose flags have other names.
_FLAGS = {
    "categories": "category",
    "folder": "out",
    "n_chains": "chains",
    "n_jobs": "jobs",
    "n_sweeps": "sweeps",
    "random_state": "seed",
    "store": "out",
}


def as_flag(option: Option) -> str:
    """The option as a user would type it in a shell."""
    name = _FLAGS.get(option.name, option.name).replace("_", "-")
    if option.value is None or option.value is True:
        return f"--{name}"
    if option.value is False:
        return f"--no-{name}"
    values = option.value if isinstance(option.value, list | tuple) else [option.value]
    return " ".join(_with_value(name, str(value)) for value in values)


def _with_value(name: str, value: str) -> str:
    # After a space, a value such as -1 would be taken for another flag.
    joint = "=" if value.startswith("-") else " "
    return f"--{name}{joint}{shlex.quote(value)}"
