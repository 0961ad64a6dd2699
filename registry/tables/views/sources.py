"""Uploading a file and putting it to use."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from registry.core.roles import loosely, suggest_roles
from registry.experiments.actions import save_contract
from registry.experiments.forms import TargetForm
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on, wait_for
from registry.experiments.permissions import May
from registry.jobs.models import Job
from registry.seal.columns import Marks
from registry.tables import sources, versions
from registry.tables.forms.files import JoinForm, ReadSettingsForm, UploadForm
from registry.tables.forms.roles import RolesForm
from registry.tables.models import Purpose, Source

LONGEST_NAME = 200


@experiment_page(May.UPLOAD)
def upload(request: PageRequest, experiment: Experiment) -> HttpResponse:
    has_table = experiment.setups.exists()
    initial = {"purpose": request.GET.get("purpose", Purpose.TABLE)}
    form = UploadForm(request.POST or None, request.FILES or None, has_table=has_table, initial=initial)
    if form.is_valid():
        needs_choices = not has_table or form.cleaned_data["purpose"] == Purpose.LOOKUP
        with refusals_shown_on(form):
            source = sources.upload(
                actor=request.user,
                experiment=experiment,
                settings={},
                wanted=None if needs_choices else {},
                **form.cleaned_data,
            )
            if source.setup_id:
                messages.info(request, "The table uses this very file already, so nothing has changed.")
            url = source.get_absolute_url()
            return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
    return render(request, "tables/upload.html", {"form": form, "has_table": has_table})


@experiment_page()
def source(request: PageRequest, experiment: Experiment, source_id: UUID) -> HttpResponse:
    source = get_object_or_404(experiment.sources, id=source_id)
    job = sources.job_of(source)
    if source.setup_id and job.ended and "fresh" in request.GET and not source.report:
        return redirect(_after_setting_up(request))
    wanted = job.arguments.get("wanted")
    settings_form = ReadSettingsForm(_posted(request, "read"), sheets=source.sheets, initial=source.settings)
    form = _choices_form(_posted(request, "use"), source, wanted or {})
    target_form = _target_form(request) if isinstance(form, RolesForm) else None
    if settings_form.is_valid():
        with refusals_shown_on(settings_form):
            sources.read_again(actor=request.user, source=source, settings=settings_form.cleaned_data, wanted=wanted)
            return redirect(source)
    if form and form.is_valid():
        with refusals_shown_on(form):
            chosen = {"join": form.spec()} if isinstance(form, JoinForm) else form.wanted()
            if not target_form or _describe_target(request, target_form, chosen["roles"]["target"]):
                sources.read_again(actor=request.user, source=source, wanted=chosen)
                return redirect(source)
    context = {
        "source": source,
        "job": job,
        "next": f"{request.path}?fresh",
        "form": form,
        "settings_form": settings_form,
        "target_form": target_form,
    }
    return render(request, "tables/source.html", context | {"proposal": _proposal_of(job, experiment)})


@experiment_page(May.UPLOAD)
@require_POST
def inspect(request: PageRequest, experiment: Experiment, source_id: UUID) -> HttpResponse:
    """For a new version that the table's present roles do not fit."""
    source = get_object_or_404(experiment.sources, id=source_id)
    return redirect(sources.read_again(actor=request.user, source=source, wanted=None))


@experiment_page(May.WRITE)
@require_POST
def remove_join(request: PageRequest, experiment: Experiment, source_id: UUID) -> HttpResponse:
    source = get_object_or_404(experiment.sources, id=source_id, purpose=Purpose.LOOKUP)
    job = sources.request_change(actor=request.user, experiment=experiment, wanted={"remove": str(source.id)})
    return wait_for(job, then=reverse("tables:table", args=[experiment.id]))


def _posted(request: PageRequest, button: str) -> Any:
    return request.POST if button in request.POST else None


def _choices_form(data: Any, source: Source, wanted: dict[str, Any]) -> JoinForm | RolesForm | None:
    if source.setup_id or not source.columns:
        return None
    version = versions.latest_version(source.experiment)
    if source.purpose == Purpose.LOOKUP and version:
        keys = list(filter(Marks.of(source.experiment).is_open, version.headers))
        return JoinForm(data, left=keys, right=source.headers, initial=wanted.get("join", {}))
    if source.purpose != Purpose.TABLE:
        return None
    roles = wanted.get("roles") or _likely_roles(source.headers) | (version.role_names if version else {})
    return RolesForm(data, columns=source.columns, roles=roles)


def _likely_roles(headers: list[str]) -> dict[str, Any]:
    """A person confirms these, so the guess can be bolder than one made for a script."""
    ids = [name for name in headers if loosely(name) in ("record_id", "row_id", "case_id")]
    return {"id": ids[:1]} | suggest_roles(headers, {})


def _target_form(request: PageRequest) -> TargetForm | None:
    """A target that nobody has described yet is described where its column is chosen."""
    contract, data = request.experiment.contract(), request.POST if "target-version" in request.POST else None
    is_asked = request.may["write"] and (data or not contract.number)
    return TargetForm(data, current=contract, prefix="target") if is_asked else None


def _describe_target(request: PageRequest, form: TargetForm, column: str) -> bool:
    """Save what was answered, if anything, and say whether that went well."""
    if form.is_valid() and any((revision := form.revision())["changes"].values()):
        revision["changes"]["name"] = form.current.name or column[:LONGEST_NAME]
        with refusals_shown_on(form):
            save_contract(actor=request.user, experiment=request.experiment, **revision)
    return not form.errors


def _proposal_of(job: Job, experiment: Experiment) -> Any:
    return (
        experiment.proposals.filter(id=job.result["proposal"]).first()
        if job.result and "proposal" in job.result
        else None
    )


def _after_setting_up(request: PageRequest) -> str:
    experiment = request.experiment
    layout = versions.current_layout(experiment)
    if layout.adds_target and not layout.derivation and request.may["write"]:
        return reverse("tables:derivation", args=[experiment.id])
    return reverse("audit:findings", args=[experiment.id]) + ("?onward" if experiment.setups.count() == 1 else "")
