"""Users' text in a Markdown file."""

import re


def escaped(text: str) -> str:
    """Text that Markdown shows as it was typed: no links, HTML, emphasis, headings or lists come of it."""
    safe = re.sub(r"([\\`*_\[\]<>#|~&$@]|:(?=/)|(?<=www)\.)", r"\\\1", text)
    lines = (re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line.strip()) for line in safe.splitlines())
    return "\\\n  ".join(filter(None, lines))
