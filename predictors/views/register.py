"""The grid, the quick start from the table, and the register's files."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from predictors import actions, exports, grid
from predictors.forms import BatchForm, StartForm
from predictors.register import Register, standing_register
from predictors.vocabulary import Status
from predictors.wording import advice
from predictors.writing import Saved
from registry.core.errors import InputError
from registry.core.phrases import counted
from registry.core.roles import loosely
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, download, experiment_page, next_step, page_of, refusals_shown_on
from registry.experiments.permissions import May

ROWS_PER_PAGE = 200
_SHOWN_CONSEQUENCES = 5


class Candidate(NamedTuple):
    """A column, as the quick start offers it."""

    column: str
    type: str
    #: Why it is no ordinary column, if it is not. “Tick all” passes it by.
    role: str
    barred: str
    chosen: bool
    ticked: bool
    too_late: bool
    rationale: str
    has_stored_rationale: bool


def announce(request: PageRequest, saved: Saved) -> None:
    count = len(saved.entries)
    messages.success(request, f"Saved {counted(count, 'predictor')}." if count else "Nothing needed changing.")
    if saved.consequences:
        more = len(saved.consequences) - _SHOWN_CONSEQUENCES
        shown = " ".join(saved.consequences[:_SHOWN_CONSEQUENCES])
        messages.warning(request, f"{shown} And {more:,} more." if more > 0 else shown)


def typed(data: QueryDict, prefix: str) -> dict[str, str]:
    """What was typed into a table's inputs, which are named by a prefix and their row."""
    inputs = ((name.removeprefix(prefix), str(data[name])) for name in data if name.startswith(prefix))
    return {name: text.replace("\0", "").strip() for name, text in inputs}


@experiment_page()
def register(request: PageRequest, experiment: Experiment) -> HttpResponse:
    register = standing_register(experiment)
    form = BatchForm(request.POST or None, families=register.families, revision=register.revision)
    ticked = set(request.POST.getlist("ticked"))
    if form.is_valid():
        family, seen = form.cleaned_data["scope"], form.cleaned_data["version"]
        ids = [] if family else [entry.subject_id for entry in register.entries if str(entry.subject_id) in ticked]
        with refusals_shown_on(form):
            by: dict[str, Any] = {"actor": request.user, "experiment": experiment}
            announce(request, actions.edit_predictors(**by, seen=seen, changes=form.changes(), ids=ids, family=family))
            return redirect(request.get_full_path())
    context = {
        "register": register,
        "page": page_of(request, grid.rows(register, request.GET.dict()), ROWS_PER_PAGE),
        "headings": _headings(request.GET.get("sort", "")),
        "statuses": [status.value for status in Status],
        "form": form,
        "ticked": ticked,
        "advice": advice(register),
    }
    return render(request, "predictors/register.html", context)


def _headings(sort: str) -> list[tuple[str, str, str]]:
    """Each heading's label, the sort that a click on it asks for, and the direction in which it sorts now."""
    return [
        (label, f"-{key}" if sort == key else key, {key: "ascending", f"-{key}": "descending"}.get(sort, ""))
        for key, (label, _) in grid.HEADINGS.items()
    ]


@experiment_page(May.WRITE)
def start(request: PageRequest, experiment: Experiment) -> HttpResponse:
    register = standing_register(experiment)
    if not register.table:
        messages.info(request, "There is no table to start from yet. Upload one, or enter predictors by hand.")
        return redirect("predictors:register", experiment.id)
    form = StartForm(request.POST or None, initial={"version": register.revision})
    rows = _candidates(register, request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            return _start(request, form, rows)
    context = {"form": form, "rows": sorted(rows, key=lambda row: bool(row.role)), "register": register}
    return render(request, "predictors/start.html", context)


def _candidates(register: Register, posted: QueryDict) -> list[Candidate]:
    table: Any = register.table
    ticked, rationales = {*posted.getlist("known"), *posted.getlist("also_known")}, typed(posted, "rationale:")
    late = set(posted.getlist("too_late"))
    chosen, types = set(register.primary.predictors if register.primary else ()), table.types
    roles = {name: role for role in actions.STRUCTURAL_ROLES for name in table.roles.columns(role)}
    return [
        Candidate(
            column=column,
            type=types[column],
            role=f"the table's {roles[column]}" if column in roles else _bookkeeping_hint(column),
            barred=actions.why_not_vouch(register, entry, changes),
            chosen=entry.predictor in chosen,
            ticked=column in ticked,
            too_late=column in late,
            rationale=rationales.get(column) or entry.scientific_rationale,
            has_stored_rationale=bool(entry.scientific_rationale) and not rationales.get(column),
        )
        for column, (entry, changes) in actions.table_entries(register).items()
    ]


def _bookkeeping_hint(column: str) -> str:
    return "named like bookkeeping" if loosely(column).endswith(("_id", "_version")) else ""


def _start(request: PageRequest, form: StartForm, rows: list[Candidate]) -> HttpResponse:
    by: dict[str, Any] = {"actor": request.user, "experiment": request.experiment}
    known, shared = [row.column for row in rows if row.ticked], form.cleaned_data["rationale"]
    if not known and ("propose" not in request.POST or shared):
        raise InputError("Tick at least one column that will be known when the prediction is made.")
    if not all(row.rationale or shared for row in rows if row.ticked):
        raise InputError("Give a rationale here, or one beside each ticked column.", setting="rationale")
    rationales = {row.column: row.rationale or shared for row in rows if row.ticked or row.rationale}
    answers: dict[str, Any] = {
        "known": known,
        "too_late": [row.column for row in rows if row.too_late],
        "rationales": rationales,
    }
    saved = actions.start_from_table(**by | answers, seen=form.cleaned_data["version"])
    if "propose" in request.POST:
        announce(request, saved)
        return redirect("predictors:register", request.experiment.id)
    messages.success(request, f"Added {counted(len(known), 'predictor')} to the primary feature set.")
    return redirect(next_step(request.experiment))


@experiment_page()
def export(request: PageRequest, experiment: Experiment, name: str) -> HttpResponse:
    return exported(experiment, name)


def exported(experiment: Experiment, name: str) -> HttpResponse:
    if name not in exports.FILES:
        raise Http404
    content_type, write = exports.FILES[name]
    return download(write(experiment), name, content_type)
