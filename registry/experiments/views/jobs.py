"""Watching a job."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from registry.experiments import jobs
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, wait_for
from registry.jobs.models import Job


@experiment_page()
def job(request: PageRequest, experiment: Experiment, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(jobs.jobs_of(experiment), id=job_id)
    next_shows_failure = "either-way" in request.GET
    if job.state == Job.State.DONE or (job.ended and next_shows_failure):
        return HttpResponseClientRedirect(_next(request)) if request.htmx else redirect(_next(request))
    template = "partials/job.html" if request.htmx else "experiments/job.html"
    return render(request, template, {"job": job, "next": _next(request), "next_shows_failure": next_shows_failure})


@experiment_page()
@require_POST
def cancel(request: PageRequest, experiment: Experiment, job_id: UUID) -> HttpResponse:
    return wait_for(jobs.cancel_job(actor=request.user, experiment=experiment, job_id=job_id), then=_next(request))


@experiment_page()
@require_POST
def retry(request: PageRequest, experiment: Experiment, job_id: UUID) -> HttpResponse:
    return wait_for(jobs.retry_job(actor=request.user, experiment=experiment, job_id=job_id), then=_next(request))


def _next(request: PageRequest) -> str:
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_ours else request.experiment.get_absolute_url()
