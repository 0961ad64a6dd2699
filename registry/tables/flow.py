"""The reconciliation as lines that add up, and as the bands of a flow diagram."""

from dataclasses import dataclass
from typing import Any

HEIGHT, GAP, LEAST_ROOM = 150, 8, 18
LEFT, RIGHT = 14, 110


@dataclass(frozen=True)
class Band:
    label: str
    tone: str
    count: int
    #: An SVG path from the source's bar to this band's own, and where its label goes.
    path: str
    middle: int
    bottom: int


def bands(reconciliation: dict[str, Any]) -> list[Band]:
    lines = [
        ("Development", "development", reconciliation["development"]),
        ("Final test", "test", reconciliation["test"]),
        ("Unassigned", "unassigned", reconciliation["unassigned"]),
        *((f"Excluded: {reason}", "excluded", count) for reason, count in reconciliation["excluded"].items()),
    ]
    drawn, source_top, top = [], 0.0, 0.0
    for label, tone, count in lines:
        share = HEIGHT * count / reconciliation["source_rows"]
        room = max(share, LEAST_ROOM) if count else 0
        path = _ribbon(source_top, top + (room - share) / 2, max(share, 1))
        drawn.append(Band(label, tone, count, path, round(top + room / 2), round(top + room)))
        source_top, top = source_top + share, top + room + (GAP if count else 0)
    return drawn


def _ribbon(start: float, end: float, width: float) -> str:
    bend = (LEFT + RIGHT) // 2
    return (
        f"M{LEFT},{start:.1f} C{bend},{start:.1f} {bend},{end:.1f} {RIGHT},{end:.1f} v{width:.1f} "
        f"C{bend},{end + width:.1f} {bend},{start + width:.1f} {LEFT},{start + width:.1f} Z"
    )
