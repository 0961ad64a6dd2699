"""One name, typed in several ways."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column, Frame, renumber
from audit.checks.identifiers import is_label
from audit.checks.subject import DEVELOPMENT_ROWS, Subject
from audit.checks.wording import MOST_EXAMPLES, clipped, named, rows_that
from registry.core.arrays import codes, flags, tally

MOST_VARIANTS = 50
#: What word processors and phones put in place of the character that was typed.
_LOOKALIKES = {"'": "[‘’ʼ]", '"': "[“”]", "-": r"[\p{Pd}−]"}


@check(
    "spelling-variants",
    Severity.WARNING,
    title="One value is spelled in several ways",
    sees="Values of a unit, fold, class or category that differ only in capitals, spaces or characters that look "
    "alike, such as curly and straight apostrophes. The rows counted are those with the rarer spellings.",
    harm="One unit under two names can sit on both sides of a boundary unnoticed. One class under two names is "
    "scored as two.",
    repair="Recode the rarer spellings to the usual one.",
    false_alarm="Capitals carry meaning, as in the genotypes Aa and AA.",
    remedies=("recode", "accept"),
)
def spelling_variants(subject: Subject) -> Faults:
    units = list(dict.fromkeys([*subject.roles.columns("site", "group", "block", "fold"), *subject.protected]))
    for column in subject.outline.open.columns(units):
        yield from _variants(column, subject.outline.open)
    if not len(subject.visible):
        raise NeedsError(f"{DEVELOPMENT_ROWS}, for classes and categories")
    for column in subject.visible.columns(list(dict.fromkeys([subject.roles.target, *subject.predictors]))):
        if column.name not in units and not is_label(column):
            yield from _variants(column, subject.visible)


def _variants(column: Column, frame: Frame) -> Faults:
    if column.labels is None:
        return
    plain, meanings = codes(_plainly(column.labels))
    if len(meanings) == len(plain):
        return
    counts = tally(column.values, len(plain))
    by_count = np.argsort(-counts, kind="stable")
    usual = by_count[np.unique(plain[by_count], return_index=True)[1]][plain]
    rare = np.flatnonzero((usual != np.arange(len(plain))) & (counts > 0))
    if len(rows := frame.positions[renumber(column.values, usual) != column.values]):
        pairs = [(column.spell(code), column.spell(usual[code])) for code in rare[:MOST_VARIANTS].tolist()]
        yield Fault(
            message=f"In {named([column.name])}, {rows_that(len(rows), 'has', 'have')} a value that differs from "
            "another only in capitals, spaces or characters that look alike.",
            columns=[column.name],
            rows=rows,
            examples=[f"“{clipped(old)}” beside “{clipped(new)}”" for old, new in pairs[:MOST_EXAMPLES]],
            details={"variants": [{"old": old, "new": new} for old, new in pairs if clipped(old) == old]},
        )


def _plainly(labels: pa.Array) -> pa.Array:
    if not flags(pc.string_is_ascii(labels)).all():
        labels = pc.utf8_normalize(labels, "NFKD")
        for typed, others in _LOOKALIKES.items():
            labels = pc.replace_substring_regex(labels, others, typed)
    return pc.replace_substring_regex(pc.utf8_lower(labels), r"[\s\pZ]+", "")
