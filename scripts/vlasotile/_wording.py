"""Phrases that reports and pictures share."""


def counted(count: int, noun: str) -> str:
    """Such as "1 rank" or "4 ranks"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
