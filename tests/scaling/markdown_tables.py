"""Reads the tables of a Markdown text."""


def tables_in(text):
    """Each is a list of rows, with their cells by their heads."""
    tables = []
    for block in (block for block in text.split("\n\n") if block.startswith("|")):
        lines = (line[2:-2].split(" | ") for line in block.splitlines())
        heads, _, *rows = ([cell.strip() for cell in line] for line in lines)
        tables.append([dict(zip(heads, row, strict=True)) for row in rows])
    return tables
