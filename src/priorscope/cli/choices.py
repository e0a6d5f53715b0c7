"""Help that lists the names in a table, which is imported only when the help is shown."""

import re
from pkgutil import resolve_name
from typing import Any

from typer.core import TyperCommand

_PLACEHOLDER = re.compile(r"<names in (\S+)>")


def names_in(table: str) -> str:
    """Stands in an option's help for the names in `table`, such as "forms.table:FORMS"."""
    return f"<names in {table}>"


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        for option in self.params:
            if words := getattr(option, "help", None):
                vars(option)["help"] = _PLACEHOLDER.sub(_listed, words)
        super().format_help(ctx, formatter)


def _listed(placeholder: re.Match[str]) -> str:
    return ", ".join(resolve_name(f"priorscope.{placeholder[1]}"))
