"""Lays out tables, and keeps a user's text as text in the cells of CSV and Markdown."""

import re
from collections.abc import Iterable, Sequence

#: An underscore within a word starts no emphasis, and a bracket no link unless "(" follows it.
_MARKUP = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.I)


def csv_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would evaluate as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def text_of_cell(cell: str) -> str:
    """Undo `csv_cell`."""
    return cell[1:] if cell.startswith("'") and csv_cell(cell[1:]) == cell else cell


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Return a table for a terminal, with its columns flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


def markdown_text(text: str) -> str:
    """Return the text on one line, with all that Markdown would interpret escaped."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Rows may lack their last cells."""

    def line(cells: Sequence[str]) -> str:
        padded = [*cells, *[""] * (len(heads) - len(cells))]
        return f"| {' | '.join(map(markdown_text, padded))} |"

    return "\n".join([line(heads), "|" + "---|" * len(heads), *map(line, rows)])
