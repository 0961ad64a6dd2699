"""What someone outside the team sees, through a link or once the registration is public."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from registry.evidence import packages
from registry.evidence.registration import Registration
from registry.evidence.sharing import find_visit


@login_not_required
@never_cache
def shared(request: HttpRequest, key: str) -> HttpResponse:
    visit = find_visit(key)
    context = {
        "registration": Registration.of(visit.experiment, anonymous=visit.anonymous),
        "key": key,
        "is_link": visit.by_link,
        "package": packages.current(visit.experiment, visit.variant),
    }
    return render(request, "evidence/shared.html", context)


@login_not_required
@never_cache
def report(request: HttpRequest, key: str) -> HttpResponse:
    visit = find_visit(key)
    visit.require_standing()
    registration = Registration.of(visit.experiment, anonymous=visit.anonymous)
    return render(request, "evidence/report.html", {"registration": registration})


@login_not_required
@never_cache
def prepare(request: HttpRequest, key: str) -> HttpResponse:
    """Ask for the package, and wait for it."""
    visit = find_visit(key)
    visit.require_standing()
    if request.method == "POST":
        packages.request_package(actor=None, experiment=visit.experiment, variant=visit.variant)
        return redirect(request.path)
    if not (job := packages.last_job(visit.experiment, visit.variant)):
        return redirect("evidence:shared", key)
    context = {"state": job.state, "key": key, "package": packages.for_visitors(visit.experiment, visit.variant)}
    return render(request, "evidence/preparing.html", context)


@login_not_required
def package(request: HttpRequest, key: str) -> HttpResponseBase:
    visit = find_visit(key)
    visit.require_standing()
    return packages.as_download(packages.for_visitors(visit.experiment, visit.variant))
