"""Turns matplotlib's SVG file into an element that a page with a strict content security policy can hold."""

import hashlib
import re
from xml.etree import ElementTree

#: Whatever is drawn in this colour takes the colour of the page's text.
INK = "#010203"

_XLINK = "{http://www.w3.org/1999/xlink}href"
_LONG_DECIMAL = re.compile(r"(\.\d\d)\d+")


def as_inline(document: str, label: str) -> str:
    root = ElementTree.fromstring(document)
    _drop_non_drawing(root)
    for element in root.iter():
        _use_attributes(element)
    _make_ids_unique(root, label)
    root.attrib = {
        "xmlns": "http://www.w3.org/2000/svg",
        "class": "chart",
        "viewBox": root.attrib["viewBox"],
        "width": "100%",
        "role": "img",
        "aria-label": label,
        "stroke-linejoin": "round",
    }
    return ElementTree.tostring(root, encoding="unicode")


def _drop_non_drawing(root: ElementTree.Element) -> None:
    for element in root.iter():
        element.tag, element.tail = element.tag.rpartition("}")[2], None
        if element.tag == "g":
            element.attrib.pop("id", None)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in ("style", "metadata")]


def _use_attributes(element: ElementTree.Element) -> None:
    for declaration in filter(None, element.attrib.pop("style", "").split(";")):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        if name not in ("font-family", "white-space"):
            element.set(name, value.replace(INK, "currentColor"))
    if _XLINK in element.attrib:
        element.set("href", element.attrib.pop(_XLINK))
    for name in {"d", "x", "y"} & element.attrib.keys():
        element.set(name, _LONG_DECIMAL.sub(r"\1", " ".join(element.attrib[name].split())))


def _make_ids_unique(root: ElementTree.Element, label: str) -> None:
    """Charts on one page share a namespace, so each one's IDs start with a digest of its content."""
    prefix = "c" + hashlib.sha256(label.encode() + ElementTree.tostring(root)).hexdigest()[:10]
    named = [element for element in root.iter() if "id" in element.attrib]
    references: dict[str, str] = {}
    for position, element in enumerate(named):
        old, new = element.attrib["id"], f"{prefix}-{position}"
        references |= {f"#{old}": f"#{new}", f"url(#{old})": f"url(#{new})"}
        element.set("id", new)
    for element in root.iter():
        for name in {"href", "clip-path"} & element.attrib.keys():
            element.set(name, references[element.attrib[name]])
