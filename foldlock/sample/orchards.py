"""The sample's table: made-up apple trees over three seasons, with defects and a leak planted in it."""

import numpy as np

from registry.core.writing import csv_bytes

ORCHARDS, TREES_IN_EACH, SEASONS = 8, 25, (2023, 2024, 2025)
ROLES = {"id": "observation_id", "target": "yield_kg", "site": "orchard", "group": "tree", "date": "survey_date"}

#: Counted at the harvest, so it gives the yield away.
LEAK = "crates_packed"
#: What the moisture probe writes when it fails.
PROBE_FAULT = "-999"
BAD_DATE, MEANT_DATE = "2024-15-05", "2024-05-15"


def table(seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    rows = [row for tree in range(ORCHARDS * TREES_IN_EACH) for row in _seasons_of(tree, rng)]
    rows = [{"observation_id": f"A{number:04d}"} | rows[at] for number, at in enumerate(rng.permutation(len(rows)), 1)]
    _plant_defects(rows, rng)
    return csv_bytes(list(rows[0]), (list(row.values()) for row in rows))


def _seasons_of(tree: int, rng: np.random.Generator) -> list[dict[str, object]]:
    girth, vigour = rng.uniform(25, 70), rng.normal(0, 3)
    rootstock = str(rng.choice(["dwarfing", "semi-dwarfing", "vigorous"]))
    rows = []
    for age, season in enumerate(SEASONS):
        blossom, moisture = rng.beta(4, 3), rng.uniform(12, 38)
        crop = 0.45 * girth + 38 * blossom - 0.04 * (moisture - 27) ** 2 + 5 * (rootstock == "vigorous")
        crop = max(crop + vigour + rng.normal(0, 3.5), 1)
        rows.append(
            {
                "orchard": f"orchard-{tree // TREES_IN_EACH + 1}",
                "tree": f"T{tree + 1:03d}",
                "survey_date": f"{season}-05-{rng.integers(8, 25):02d}",
                "trunk_girth_cm": round(girth + 1.5 * age + rng.normal(0, 0.3), 1),
                "blossom_cover": round(blossom, 3),
                "soil_moisture_pct": round(moisture, 1),
                "rootstock": rootstock,
                LEAK: round(crop / 12 + rng.normal(0, 0.08), 1),
                "yield_kg": round(crop, 1),
            }
        )
    return rows


def _plant_defects(rows: list[dict[str, object]], rng: np.random.Generator) -> None:
    copied, misdated, *others = (rows[at] for at in rng.choice(len(rows), 17, replace=False))
    misdated["survey_date"] = BAD_DATE
    for row in others[:3]:
        row["yield_kg"] = row[LEAK] = ""
    for row in others[3:]:
        row["soil_moisture_pct"] = PROBE_FAULT
    rows.append(dict(copied))
