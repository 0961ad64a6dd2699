"""Pieces of sentences that every part needs."""


def counted(count: float, noun: str = "row", plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"
