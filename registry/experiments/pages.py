"""What the pages of every app share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django_htmx.middleware import HtmxDetails

from registry.core.errors import InputError
from registry.experiments.models import Experiment, User
from registry.experiments.permissions import May, abilities, require
from registry.experiments.refusals import Forbidden, Refused
from registry.experiments.versions import Stale
from registry.jobs.models import Job

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """A signed-in request. Under `experiment_page` it also knows the experiment, and what the user may do there."""

    user: User
    htmx: HtmxDetails
    experiment: Experiment
    role: str
    may: dict[str, bool]


def experiment_page(may: May = May.READ) -> Callable[[View], View]:
    """Fetch the experiment through the viewer, so that an outsider gets 404, and hand it to the view."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: PageRequest, experiment_id: UUID, **arguments: Any) -> HttpResponseBase:
            experiment: Any = get_object_or_404(Experiment.objects.visible_to(request.user), id=experiment_id)
            request.experiment, request.role, request.may = experiment, experiment.role, abilities(experiment.role)
            require(request.role, may)
            return view(request, experiment, **arguments)

        return page

    return decorate


def context(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `experiment` and `may`."""
    return {name: getattr(request, name) for name in ("experiment", "may") if hasattr(request, name)}


@contextmanager
def refusals_shown_on(form: BaseForm) -> Iterator[None]:
    """Turn an action's refusal into errors on the form, which is then shown again with all that was typed."""
    try:
        yield
    except Forbidden:
        raise
    except Stale as stale:
        _rebase(form, stale)
    except Refused as refusal:
        form.add_error(None, [refusal.message, *refusal.reasons])
    except InputError as error:
        form.add_error(error.setting if error.setting in form.fields else None, [error.message, *error.problems])
    except ValidationError as error:
        form.add_error(None, error.messages)


def _rebase(form: BaseForm, stale: Stale) -> None:
    """Show both versions, and move the form onto the newer one so that saving again is a deliberate choice."""
    form.add_error(None, [stale.message, "Your text is still in the form. Compare, then save again."])
    form.conflicts = stale.differences  # type: ignore[attr-defined]
    data: Any = form.data.copy()  # type: ignore[attr-defined]
    data[form.add_prefix("version")] = stale.latest
    for name in stale.untouched.keys() & form.fields.keys():
        theirs = form.fields[name].prepare_value(stale.untouched[name])
        data.setlist(form.add_prefix(name), theirs if isinstance(theirs, list) else [theirs])
    form.data = data


def wait_for(job: Job, *, then: str) -> HttpResponse:
    """Go to the job's progress page, which moves on to `then` when it is done."""
    return redirect(f"{reverse('experiments:job', args=[job.experiment_id, job.id])}?{urlencode({'next': then})}")


def next_step(experiment: Experiment, *, after: str = "") -> str:
    """The address that leads on to whichever step comes next, and there sums up the step titled `after`."""
    return reverse("evidence:next", args=[experiment.id], query={"after": after} if after else None)


def page_of(request: HttpRequest, items: Any, size: int = 50) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def download(content: bytes | str, filename: str, content_type: str = "text/csv; charset=utf-8") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename), "Cache-Control": "no-store"}
    return HttpResponse(content, content_type=content_type, headers=headers)
