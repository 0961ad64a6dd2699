from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from predictors.forms import ServingForm
from predictors.serving import actions
from predictors.views.importing import sheets_of
from registry.core.reading import ReadSettings
from registry.experiments.jobs import jobs_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, page_of, refusals_shown_on
from registry.experiments.permissions import May
from registry.jobs.models import Job
from registry.seal.files import shelf
from registry.tables.forms.files import ReadSettingsForm


@experiment_page(May.READ_ROWS)
def checks(request: PageRequest, experiment: Experiment) -> HttpResponse:
    standard = actions.Standard.of(experiment)
    form = ServingForm(request.POST or None, request.FILES or None, sets=list(standard.sets))
    if form.is_valid():
        with refusals_shown_on(form):
            check, _ = actions.check_serving(actor=request.user, experiment=experiment, **form.cleaned_data)
            return redirect(check)
    earlier = page_of(request, experiment.serving_checks.select_related("author").defer("expected"), size=20)
    return render(request, "predictors/serving.html", {"form": form, "standard": standard, "page": earlier})


@experiment_page(May.READ_ROWS)
def check(request: PageRequest, experiment: Experiment, check_id: int) -> HttpResponse:
    check = get_object_or_404(experiment.serving_checks, id=check_id)
    job, form = get_object_or_404(jobs_of(experiment), id=check.job_id), None
    if job.state == Job.State.FAILED:
        sheets = sheets_of(shelf.path(check.file, verify=False))
        form = ReadSettingsForm(request.POST or None, sheets=sheets, initial=check.settings)
        if form.is_valid():
            with refusals_shown_on(form):
                actions.run_check(
                    actor=request.user, check=check, read_settings=ReadSettings.from_json(form.cleaned_data)
                )
                return redirect(check)
    return render(request, "predictors/serving_check.html", {"check": check, "job": job, "form": form})
