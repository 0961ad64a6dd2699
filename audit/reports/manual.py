"""The manual of checks, written from their own explanations.

python -m audit.reports.manual > docs/checks.md
"""

import sys
import textwrap
from collections.abc import Iterator

from audit.checks import Check, Family
from audit.checks.chance import FALSE_ALARM_RATE
from audit.checks.subject import FEWEST_ROWS, SAMPLE_SIZE

HEADINGS = {
    Family.STRUCTURE: "Structure",
    Family.DEPENDENCE: "Dependence",
    Family.LEAKAGE: "Leakage",
    Family.CONTRACTS: "Against the contracts",
}

INTRODUCTION = f"""\
<!-- Written by `python -m audit.reports.manual > docs/checks.md`. Change the checks, not this page. -->
# Checks

The same checks run on a local file and in an experiment.

```sh
foldlock audit plots.csv --target height --group plot
foldlock audit table.csv --claim future --format html > audit.html
foldlock audit table.csv --register predictors.xlsx --only contracts --format json
```

The exit status is 0 if there is no error, 1 if there is one or a check crashed, and 2 if the file cannot be used.

| Level | Means | In an experiment |
|---|---|---|
| error | The table contradicts the declared design. | The plan cannot be frozen until it is repaired. |
| warning | Something looks like a leak or a flaw. | The plan cannot be frozen until a reviewer accepts a reason. |
| note | Something is worth knowing. | Nothing is held up. |

A check that could not run is listed with what it needs, and one that crashed is listed by name. Neither has
passed. Rows are numbered from 1 among the data rows. Excluded rows are left out, except by the checks of
exclusions and `fitted-before-split`. A boundary lies between any two folds, and between development and the test.

## How a warning is decided

A statistical warning needs an effect of the size stated below, and evidence that chance would give in about one
table in {1 / FALSE_ALARM_RATE:,.0f}, allowing for the number of columns tried. Checks that relate a column to the
target need {FEWEST_ROWS} rows. A sample may choose the suspects, but each verdict is taken on all rows.
`python -m benchmarks.detection` counts the planted faults that each check finds, and its false alarms.

Each report also ranks predictors by the share of the target that each explains alone, on up to {SAMPLE_SIZE:,} rows,
with every row predicted from its neighbours in that column. It tabulates missing values by site, period and fold.

## What checks see of sealed rows

| Of a sealed row | Checks see |
|---|---|
| Open columns, side and fold | Everything. |
| The target and other label columns | Whether a cell is blank or unreadable. |
| Predictors | The same. The checks marked ◆ also compare them across rows, and quote nothing. |

All else comes from development rows, and is listed as not checked until there are some. In a local file nothing
is sealed.
"""


def as_markdown() -> str:
    return "\n".join([INTRODUCTION, *(line for family in Family for line in _family(family))])


def _family(family: Family) -> Iterator[str]:
    yield f"## {HEADINGS[family]}\n\n| Check | Level | Finds |\n|---|---|---|"
    for check in family.checks:
        mark = " ◆" if check.compares_sealed else ""
        yield f"| [`{check.name}`](#{check.name}){mark} | {check.severity} | {check.title} |"
    yield ""
    yield from map(_check, family.checks)


def _check(check: Check) -> str:
    parts = {"Why it matters": check.harm, "What to do": check.repair, "False alarm if": check.false_alarm}
    points = [
        textwrap.fill(f"- **{name}:** {text}", 118, subsequent_indent="  ", break_on_hyphens=False)
        for name, text in parts.items()
    ]
    counts = "" if check.counts == "rows" else f" The count is of {check.counts}."
    return "\n".join(
        [f"### {check.name}\n", textwrap.fill(check.sees + counts, 118, break_on_hyphens=False), "", *points, ""]
    )


if __name__ == "__main__":
    sys.stdout.buffer.write(as_markdown().encode())
