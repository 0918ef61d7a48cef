"""Small pieces of messages and tables."""


def counted(count: int, noun: str) -> str:
    """Return `1 row` or `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Return text on one line, with nothing in it that steers a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
