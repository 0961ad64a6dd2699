"""The table as a whole: its reconciliation, its rows, its roles and its target's derivation."""

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from registry.core.errors import InputError
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on, wait_for
from registry.experiments.permissions import May
from registry.experiments.refreshing import REFRESH
from registry.seal import rows as sealed_rows
from registry.tables import display, exports, flow, lineage, selections, sources, versions
from registry.tables.forms.roles import DerivationForm, RolesForm
from registry.tables.layout import Layout
from registry.tables.models import TableVersion
from registry.tables.proposals import RoleChange

ROWS_ON_A_PAGE = 40
LISTED = 20


@experiment_page()
def table(request: PageRequest, experiment: Experiment, number: int | None = None) -> HttpResponse:
    version = (
        get_object_or_404(experiment.table_versions, number=number) if number else versions.latest_version(experiment)
    )
    context: dict[str, object] = {
        "version": version,
        "sources": experiment.sources.select_related("uploader").defer("columns")[:LISTED],
    }
    if version:
        layout, bands = Layout.from_json(version.recipe["layout"]), flow.bands(version.reconciliation)
        context |= {
            "bands": bands,
            "height": max(flow.HEIGHT, *(band.bottom for band in bands)),
            "layout": layout,
            "versions": experiment.table_versions.order_by("-number").defer("recipe", "columns")[:LISTED],
            "job": jobs_of(experiment).filter(name__in=[REFRESH, sources.SET_UP]).unfinished().first(),
            "next": request.path,
            "role_changes": experiment.proposals.open().filter(kind=RoleChange.name),
        }
    return render(request, "tables/table.html", context)


@experiment_page(May.READ_ROWS)
def rows(request: PageRequest, experiment: Experiment) -> HttpResponse:
    version, problem = versions.require_table(experiment), ""
    if wanted := request.GET.get("id", "").strip():
        try:
            keys = selections.with_ids(sealed_rows.open_cells(experiment, version.file), [wanted])
            return render(
                request, "tables/rows.html", {"version": version, "sheet": display.picked_rows(version, keys)}
            )
        except InputError as error:
            problem = error.message
    page = Paginator(range(version.reconciliation["development"]), ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    names = [name for name in version.headers if version.roles.id != (name,)]
    columns = Paginator(names, display.MOST_COLUMNS).get_page(request.GET.get("columns"))
    found = sealed_rows.development_page(
        version.file, offset=max(page.start_index() - 1, 0), limit=len(page), columns=list(columns)
    )
    sheet = display.Sheet(list(columns), display.rows_of(version, found, list(columns)), len(page))
    context = {"version": version, "page": page, "columns": columns, "sheet": sheet, "problem": problem}
    return render(request, "tables/rows.html", context)


@experiment_page(May.READ_ROWS)
def row(request: PageRequest, experiment: Experiment, key: int) -> HttpResponse:
    return render(request, "tables/row.html", {"lineage": lineage.trace(versions.require_table(experiment), key)})


@experiment_page(May.READ_ROWS)
def download(request: PageRequest, experiment: Experiment) -> HttpResponseBase:
    return exports.development_file(
        versions.require_table(experiment), "csv" if request.GET.get("format") == "csv" else "parquet"
    )


@experiment_page(May.READ_ROWS)
def download_selection(request: PageRequest, experiment: Experiment, selection: str) -> HttpResponseBase:
    return exports.picked_file(versions.require_table(experiment), selections.from_token(selection), "rows")


@experiment_page()
def roles(request: PageRequest, experiment: Experiment) -> HttpResponse:
    version, layout = versions.require_table(experiment), versions.current_layout(experiment)
    initial = {"version": experiment.setups.count(), "new_target": layout.roles.target if layout.adds_target else ""}
    form = RolesForm(
        request.POST or None, columns=_own_columns(version, layout), roles=layout.role_names, initial=initial
    )
    if form.is_valid():
        with refusals_shown_on(form):
            return _change(request, form.wanted(), form.cleaned_data["version"])
    return render(request, "tables/roles.html", {"form": form, "version": version})


@experiment_page(May.WRITE)
def derivation(request: PageRequest, experiment: Experiment) -> HttpResponse:
    if not (version := versions.latest_version(experiment)):
        return redirect("tables:table", experiment.id)
    layout = versions.current_layout(experiment)
    headers = [column["name"] for column in _own_columns(version, layout) if column["name"] != layout.roles.target]
    initial = {"version": experiment.setups.count(), **(layout.derivation_rule or {})}
    form = DerivationForm(request.POST or None, headers=headers, initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            return _change(request, {"derivation": form.rule()}, form.cleaned_data["version"])
    return render(request, "tables/derivation.html", {"form": form, "layout": layout, "version": version})


def _change(request: PageRequest, wanted: dict[str, object], based_on: int | None) -> HttpResponse:
    job = sources.request_change(actor=request.user, experiment=request.experiment, wanted=wanted, based_on=based_on)
    return wait_for(job, then=reverse("tables:table", args=[request.experiment.id]))


def _own_columns(version: TableVersion, layout: Layout) -> list[dict[str, str]]:
    """The columns that came from files, without those that Foldlock adds."""
    added = {version.roles.label_time} - {layout.roles.label_time} | (
        {layout.roles.target} if layout.adds_target else set()
    )
    return [column for column in version.columns if column["name"] not in added]
