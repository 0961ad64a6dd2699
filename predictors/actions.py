"""Writing entries and feature sets."""

from collections.abc import Mapping, Sequence
from typing import Any

from predictors.eligibility import bars
from predictors.models import Entry, FeatureSet
from predictors.register import Register, latest_sets
from predictors.staleness import refuse_stale, refuse_stale_entry
from predictors.validation import tidied
from predictors.vocabulary import AVAILABLE, ELIGIBLE_STATUSES, Role, Status
from predictors.writing import Saved, editing, record_set, store, store_set
from registry.core.errors import InputError
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, authorise
from registry.experiments.refusals import Blocked
from registry.experiments.versions import revise

PRIMARY_NAME = "primary"
_BOOKKEEPING_ROLES = ("id", "fold", "partition", "excluded", "reason", "source_keys", "ignore")
_UNIT_ROLES = ("site", "group", "block")
#: Roles whose columns give a table its structure, and are predictors only now and then.
STRUCTURAL_ROLES = (*_UNIT_ROLES, "date", "x", "y", "lon", "lat")
_TOO_LATE = {
    AVAILABLE: False,
    "eligibility_status": Status.REJECTED.value,
    "decision_reason": "It is known only after the prediction is made.",
}


def add_predictor(*, actor: User, experiment: Experiment, changes: Mapping[str, Any]) -> Entry:
    with editing(actor, experiment) as register:
        return store(register, actor, [(Entry(), changes)]).entries[0]


def save_predictor(
    *, actor: User, experiment: Experiment, predictor_id: int, based_on: int | None, changes: Mapping[str, Any]
) -> Saved:
    with editing(actor, experiment) as register:
        current = register.entry(predictor_id)
        refuse_stale_entry(current, based_on, changes)
        return store(register, actor, [(current, changes)])


def edit_predictors(
    *,
    actor: User,
    experiment: Experiment,
    seen: int | None,
    changes: Mapping[str, Any],
    ids: Sequence[int] = (),
    family: str = "",
) -> Saved:
    """Make the same changes to these predictors and to every member of this family."""
    with editing(actor, experiment) as register:
        wanted = set(ids)
        if unknown := wanted - {entry.subject_id for entry in register.entries}:
            raise InputError(f"The register has no predictor with the ID {min(unknown)}.")
        chosen = [
            entry for entry in register.entries if entry.subject_id in wanted or (family and entry.family == family)
        ]
        if not chosen:
            raise InputError(f"No predictor is in the family “{family}”." if family else "Tick at least one predictor.")
        edits = [(entry, changes) for entry in chosen]
        refuse_stale(register, edits, seen)
        return store(register, actor, edits)


def table_entries(register: Register) -> dict[str, tuple[Entry, dict[str, Any]]]:
    """For each column that could be a predictor: its entry, or else a new one and what the table says of it."""
    if not (table := register.table):
        raise Blocked("There is no table yet. Upload one, or enter the predictors by hand.")
    bookkeeping = set(table.roles.columns(*_BOOKKEEPING_ROLES))
    bookkeeping -= {*table.roles.predictors, *table.roles.columns(*STRUCTURAL_ROLES)}
    units = table.roles.columns(*_UNIT_ROLES)
    stored = {register.column_of(entry.predictor): entry for entry in register.entries}

    def proposal(column: str) -> dict[str, str]:
        name = f"{column} (column)" if column in register.contents else column
        return {"predictor": name, "column": column, "role": Role.IDENTIFIER.value if column in units else ""}

    return {
        column: (stored[column], {}) if column in stored else (Entry(), proposal(column))
        for column in table.headers
        if column not in bookkeeping and not register.columns.is_outcome(column)
    }


def start_from_table(
    *,
    actor: User,
    experiment: Experiment,
    known: Sequence[str] = (),
    too_late: Sequence[str] = (),
    rationales: Mapping[str, str] = {},
    seen: int | None = None,
) -> Saved:
    """Propose an entry for each column without one.

    Those `known` in time become eligible, and join the primary set. Those known only `too_late` are rejected.
    """
    with editing(actor, experiment) as register:
        edits = table_entries(register)
        if unknown := sorted({*known, *too_late, *rationales} - edits.keys()):
            raise InputError(f"“{unknown[0]}” is not among the table's columns that can be predictors.")
        if both := sorted(set(known) & set(too_late)):
            raise InputError(f"“{both[0]}” is marked both as known in time and as known too late.")
        for column in too_late:
            edits[column][1].update(_TOO_LATE)
        for column, rationale in rationales.items():
            edits[column][1]["scientific_rationale"] = rationale
        for column in known:
            edits[column][1].update(_vouching(register, column, *edits[column]))
        refuse_stale(register, list(edits.values()), seen)
        saved = store(register, actor, list(edits.values()))
        if known:
            names = [edits[column][1].get("predictor", edits[column][0].predictor) for column in known]
            _extend_primary(Register(experiment), actor, names)
        return saved


def _vouching(register: Register, column: str, entry: Entry, changes: Mapping[str, Any]) -> dict[str, Any]:
    if because := why_not_vouch(register, entry, changes):
        raise InputError(f"“{column}” cannot be used, because {because}. Open its entry if that has changed.")
    status = entry.eligibility_status if entry.eligibility_status in ELIGIBLE_STATUSES else Status.ELIGIBLE.value
    return {AVAILABLE: True, "eligibility_status": status}


def why_not_vouch(register: Register, entry: Entry, changes: Mapping[str, Any]) -> str:
    """A tick must not overrule what somebody has decided or declared."""
    if entry.eligibility_status == Status.PROPOSED:
        return " and ".join(bars(entry.content() | dict(changes), register.columns))
    return register.why_unusable(entry.predictor)


def _extend_primary(register: Register, actor: User, names: Sequence[str]) -> None:
    current = register.primary or _named_set(register.experiment, PRIMARY_NAME)
    kept = [name for name in current.predictors if not register.why_unusable(name)]
    _save_set(register, actor, current, current.number, {"primary": True, "predictors": [*kept, *names]})


def save_feature_set(
    *, actor: User, experiment: Experiment, name: str, based_on: int | None, changes: Mapping[str, Any]
) -> FeatureSet:
    """`changes` may hold `predictors` (names), `primary` and `purpose`. The first set is the primary one."""
    with editing(actor, experiment) as register:
        if "/" in name or not name.strip(". "):
            raise InputError("A set's name needs some letters or digits, and cannot hold “/”.", setting="name")
        current = _named_set(experiment, name)
        if not changes.get("predictors", current.predictors):
            raise InputError("Choose at least one predictor.", setting="predictors")
        if current.primary and changes.get("primary") is False:
            raise InputError("One set must be primary. Make another one primary instead.", setting="primary")
        based_on = based_on if current.predictors else current.number
        return _save_set(
            register, actor, current, based_on, {**changes} | ({} if register.primary else {"primary": True})
        )


def remove_feature_set(*, actor: User, experiment: Experiment, name: str) -> None:
    with editing(actor, experiment) as register:
        current = register.feature_set(name)
        if current.primary:
            raise Blocked("The primary feature set cannot be removed. Make another one primary first.")
        store_set(current, actor, {"predictors": []})


def _named_set(experiment: Experiment, name: str) -> FeatureSet:
    return latest_sets(experiment).filter(name=name).first() or FeatureSet(experiment=experiment, name=name)


def _save_set(
    register: Register, actor: User, current: FeatureSet, based_on: int | None, changes: Mapping[str, Any]
) -> FeatureSet:
    members = list(dict.fromkeys(changes.get("predictors", current.predictors)))
    if barred := [f"“{name}”: {because}." for name in members if (because := register.why_unusable(name))]:
        raise InputError("Only eligible predictors can enter a feature set.", setting="predictors", problems=barred)
    history = register.experiment.feature_sets.filter(name=current.name)
    changes = tidied(changes) | {"predictors": members}
    former = register.primary
    if not (saved := revise(current, history, author=actor, based_on=based_on, changes=changes)):
        return current
    record_set(saved, actor)
    if saved.primary and former and former.name != saved.name:
        store_set(former, actor, {"primary": False})
    return saved


def copy_register(*, actor: User, source: Experiment, experiment: Experiment) -> None:
    """Give a new experiment the latest entries and feature sets of another, without their history."""
    authorise(actor, source, May.READ)
    original = Register(source)
    with editing(actor, experiment) as register:
        store(register, actor, [(Entry(), content) for content in original.contents.values()])
        for chosen in original.described_sets():
            content = {name: chosen[name] for name in FeatureSet.content_fields()}
            store_set(FeatureSet(experiment=experiment), actor, content)
