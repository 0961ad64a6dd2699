"""Targets that can be worked out from a few predictors."""

from collections.abc import Iterator

import numpy as np

from audit.checks import pictures
from audit.checks.chance import rate_surprise, sample_rows, surprise_needed
from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.frame import Column
from audit.checks.leakage.formula_fit import Formula, simplest
from audit.checks.leakage.formula_search import likely_comparisons, likely_terms
from audit.checks.subject import Subject
from audit.checks.wording import named
from registry.core.phrases import counted
from registry.core.table import Kind

MOST_FORMULAS = 3
SEARCH_ROWS = 1_000
#: Of each class, the share that a comparison must get right.
LEAST_AGREEMENT = 0.95


@check(
    "target-formula",
    Severity.WARNING,
    title="The target is a formula of a few predictors",
    sees="A target that, on nine rows in ten or more, is exactly a sum, difference, product, ratio or linear mix "
    "of up to eight predictors, but for rounding; or a binary target that is a comparison of two.",
    harm="At least one of those columns is a part of the outcome. The model learns arithmetic, and has nothing "
    "to go on before the outcome is known.",
    repair="Reject the columns that are known only with the outcome. Declare the derivation in the target contract.",
    false_alarm="All of them are known in time. Then the formula is the answer, and no model is needed.",
    remedies=("register", "roles", "contract", "accept"),
)
def target_formula(subject: Subject) -> Faults:
    binary, target = subject.target.classes == 2, subject.labelled[subject.roles.target]
    names = [
        each.name for each in subject.unsealed.columns(subject.predictors) if not each.is_text and each.distinct > 1
    ]
    if target.is_text and not binary:
        raise NeedsError("a numeric or binary target")
    if len(names) > 1:
        yield from _comparisons(subject, names) if binary else _arithmetic(subject, names)


def _arithmetic(subject: Subject, names: list[str]) -> Faults:
    rows, target = subject.labelled, subject.labelled[subject.roles.target]
    for formula in _formulas(subject, names):
        columns = rows.columns(formula.names)
        holds = formula.confirm([column.values for column in columns], target.values, tries=len(names))
        if holds is not None:
            worked_out = Column(
                f"{formula.kind} of {', '.join(formula.names)}",
                Kind.NUMBER,
                formula.apply([each.values for each in columns]),
            )
            yield Fault(
                message=f"The target is the {formula.kind} of {named(formula.names)}, exactly but for rounding, on "
                f"{counted(holds.sum())} of {len(rows):,}.",
                columns=formula.names,
                rows=rows.positions[holds],
                picture=pictures.scatter(f"{target.name} against its formula", worked_out, target),
            )


def _formulas(subject: Subject, names: list[str]) -> Iterator[Formula]:
    """Each one found takes a column out of the search, so that it cannot hide the next."""
    picked = sample_rows(len(subject.sample), max(SEARCH_ROWS, len(names) + 200))
    picked = np.random.default_rng(0).permutation(picked)
    values = {name: subject.sample[name].values[picked] for name in (*names, subject.roles.target)}
    steps = {name: each.step for name in values if (each := subject.unsealed[name].summary)}
    target, step = values.pop(subject.roles.target), steps[subject.roles.target]
    for _ in range(MOST_FORMULAS):
        tried = (
            simplest({name: values[name] for name in terms}, target, steps, step, logarithmic=logarithmic)
            for logarithmic in (False, True)
            for terms in likely_terms(values, target, logarithmic=logarithmic)
        )
        if not (formula := next((each for each in tried if each and each.names), None)):
            return
        if len(formula.names) > 1:
            yield formula
        del values[max(formula.names, key=lambda name: subject.strengths[name])]
        if len(values) < 2:
            return


def _comparisons(subject: Subject, names: list[str]) -> Faults:
    rows, positive = subject.labelled, subject.target.values == 1
    values = {name: subject.sample[name].values for name in names}
    for first, second, compare in likely_comparisons(values, positive[subject.sample_index]):
        one, other = rows[first], rows[second]
        both = ~(one.missing | other.missing)
        said = compare(one.values, other.values)
        alone = max(subject.strengths[first], subject.strengths[second])
        if _decides(said[both], positive[both], alone, tries=2 * len(names) ** 2):
            holds, pair = both & (said == positive), [name for name in names if name in (first, second)]
            target = rows[subject.roles.target]
            yield Fault(
                message=f"The class follows from a comparison of {named(pair)}, on "
                f"{counted(holds.sum())} of {len(rows):,}.",
                columns=pair,
                rows=rows.positions[holds],
                picture=pictures.scatter(f"{target.name} by {first} and {second}", one, other, target),
            )
            return


def _decides(said: np.ndarray, positive: np.ndarray, alone: float, tries: int) -> bool:
    """Right in both classes, beyond chance, and clearly better than either column is alone."""
    if positive.all() or not positive.any():
        return False
    agreement = min(said[positive].mean(), 1 - said[~positive].mean())
    surprise = rate_surprise(said[positive].sum(), positive.sum(), said.sum(), len(said))
    unexplained = 1 - np.corrcoef(said, positive)[0, 1] ** 2
    return bool(agreement >= LEAST_AGREEMENT and surprise > surprise_needed(tries) and unexplained < (1 - alone) / 2)
