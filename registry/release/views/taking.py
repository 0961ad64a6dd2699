"""The last check before a release, and the buttons that make it."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required, login_required
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpResponse, HttpResponseBase
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from registry.core.errors import InputError
from registry.core.learning import MODELS
from registry.core.scoring import METRICS
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on, wait_for
from registry.experiments.permissions import May, require
from registry.experiments.refusals import Refused
from registry.release.calls import Call, caller_of
from registry.release.forms import ReleaseForm
from registry.release.models import Scope
from registry.release.releasing import release
from registry.release.standing import Standing


@experiment_page(May.WRITE)
def check(request: PageRequest, experiment: Experiment) -> HttpResponse:
    scope = request.GET.get("scope", Scope.SCORE)
    standing = Standing(experiment)
    approval = standing.approval_for(request.user, scope) if scope in Scope.values else None
    if not approval or standing.obstacles(scope):
        return redirect("release:final-test", experiment.id)
    with_file = "file" in request.GET or not approval.workflow.get("built_in")
    if standing.submission:
        with_file = bool(standing.submission.file)
    form = ReleaseForm(initial={"scope": scope, "with_file": (scope == Scope.SCORE and with_file) or None})
    return _check_page(request, standing, scope, form)


@login_not_required
@csrf_exempt
def take(request: PageRequest, experiment_id: UUID) -> HttpResponseBase:
    """Sign-in and forgery are checked in here, not by middleware, so that what they turn away is recorded too."""
    call = Call(experiment_id, caller_of(request, request.user))
    try:
        response = _take(request, experiment_id, call=call)
    except Exception as error:
        call.refuse(error, _status_of(error))
        raise
    call.refuse(None, response.status_code if request.user.is_authenticated else 401)
    return response


@login_required
@csrf_protect
@experiment_page()
@require_POST
def _take(request: PageRequest, experiment: Experiment, call: Call) -> HttpResponseBase:
    call.asks_for(request.POST.get("scope"))
    require(request.role, May.WRITE)
    form = ReleaseForm(request.POST, request.FILES)
    if "scope" in form.errors:
        raise InputError("Choose what is to be released: predictors, score or labels.")
    if form.is_valid():
        with refusals_shown_on(form):
            return _released(call, experiment, form)
    return _check_page(request, Standing(experiment), call.scope, form, status=call.status or 400)


def _released(call: Call, experiment: Experiment, form: ReleaseForm) -> HttpResponseBase:
    try:
        released = release(call=call, experiment=experiment, **form.wanted())
    except (Refused, InputError) as error:
        call.refuse(error, _status_of(error))
        raise
    if released.download:
        return released.download
    page = reverse("release:final-test", args=[experiment.id])
    return wait_for(released.job, then=page) if released.job else redirect(page)


def _status_of(error: Exception) -> int:
    if isinstance(error, Refused):
        return error.status
    if isinstance(error, InputError | SuspiciousOperation | MultiPartParserError):
        return 400
    return 404 if isinstance(error, Http404) else 500


def _check_page(
    request: PageRequest, standing: Standing, scope: str, form: ReleaseForm, status: int = 200
) -> HttpResponse:
    context: dict[str, Any] = {"standing": standing, "scope": scope, "form": form}
    if (approval := standing.approval_for(request.user, scope)) and not standing.obstacles(scope):
        choices = approval.plan.choices
        context |= {"approval": approval, "metric": METRICS[choices["metric"]], "baseline": MODELS[choices["baseline"]]}
    return render(request, "release/check.html", context, status=status)
