"""Leads from a finished step straight to the next, with no stop at the task list."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from registry.evidence.tasklist import next_task, tasks_of
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page
from registry.experiments.steps import Move


@experiment_page()
def onward(request: PageRequest, experiment: Experiment) -> HttpResponse:
    """Waits for work in hand, since that decides what is next. If the move is someone else's, the task list says so."""
    tasks = tasks_of(experiment)
    task = next_task(tasks, request.may)
    if task and task.move == Move.FOLDLOCK:
        return HttpResponse(status=204) if request.htmx else render(request, "evidence/onward.html", {"task": task})
    for finished in tasks:
        if finished.step.title == request.GET.get("after") and finished.state == "Done":
            messages.success(request, finished.step.summary)
    url = task.url if task and task.move == Move.ANALYST and request.may["write"] else experiment.get_absolute_url()
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
