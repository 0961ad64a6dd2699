"""Only predictors that the register allows may be used."""

from collections.abc import Mapping

from audit.checks.check import Fault, Faults, NeedsError, Severity, check
from audit.checks.design import Registered
from audit.checks.subject import Subject
from audit.checks.wording import named


@check(
    "ineligible-predictor",
    Severity.ERROR,
    title="A predictor in use is not eligible",
    sees="A predictor whose entry in the register is proposed, diagnostic only, blocked or rejected.",
    harm="The team has not vouched that it exists, with this meaning, when the prediction is made. No statistic "
    "can make up for that.",
    repair="Take it out of use, or answer its gates and make it eligible.",
    false_alarm="The entry is matched to the wrong column.",
    remedies=("register", "roles"),
    counts="predictors",
)
def ineligible_predictor(subject: Subject) -> Faults:
    register = _register(subject)
    for name in subject.predictors:
        if name in register and not register[name].eligible:
            status = f"has it as {register[name].status}" if register[name].status else "does not make it eligible"
            yield Fault(message=f"{named([name])} is in use, but the register {status}.", columns=[name], count=1)


@check(
    "unregistered-predictor",
    Severity.ERROR,
    title="A predictor is not both registered and present",
    sees="A predictor in use that has no entry in the register, and a column that a feature set names and the "
    "table lacks.",
    harm="Nobody has asked where the column comes from or when it is known; or the planned model cannot be fitted.",
    repair="Register the column or take it out of use. Match an entry to the column that the table really has.",
    false_alarm="The entry exists under another name, and has yet to be matched to the column.",
    remedies=("register", "roles"),
    counts="predictors",
)
def unregistered_predictor(subject: Subject) -> Faults:
    for name in dict.fromkeys(subject.design.feature_columns):
        if name not in subject.outline.kinds:
            yield Fault(message=f"A feature set names {named([name])}, which the table lacks.", columns=[name], count=1)
    register = _register(subject)
    for name in subject.predictors:
        if name not in register:
            yield Fault(message=f"{named([name])} is in use, but is not in the register.", columns=[name], count=1)


def _register(subject: Subject) -> Mapping[str, Registered]:
    if subject.design.register is None:
        raise NeedsError("a predictor register")
    return subject.design.register
