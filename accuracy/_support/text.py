"""Small pieces of wording."""


def printable(text: str) -> str:
    """Users' text on one line, with anything that could steer a terminal or break a file spelled out."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: list[list[str]], numeric: tuple[int, ...] = (), indent: str = "  ") -> list[str]:
    """Rows as lines of columns; the `numeric` ones are aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = [
        [(cell.rjust if index in numeric else cell.ljust)(widths[index]) for index, cell in enumerate(row)]
        for row in rows
    ]
    return [indent + "  ".join(row).rstrip() for row in cells]
