from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path
from django.views import defaults
from drf_spectacular.views import SpectacularJSONAPIView

from foldlock.reference import reference
from registry.experiments.problems import NOT_FOUND, problem

#: Each has its pages in `urls.py`, and its part of the API in `api_urls.py`.
APPS = (
    "registry.experiments",
    "registry.reviews",
    "registry.tables",
    "registry.folds",
    "predictors",
    "audit",
    "registry.plans",
    "registry.runs",
    "registry.release",
    "registry.evidence",
)

api: list[URLPattern | URLResolver] = [
    *(path("", include(f"{app}.api_urls")) for app in APPS),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", reference, name="docs"),
]

urlpatterns = [
    *(path("", include(f"{app}.urls")) for app in APPS),
    path("api/v1/", include((api, "api"))),
    path("accounts/", include("allauth.urls")),
    path("", include("foldlock.operations.urls")),
]


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(404, NOT_FOUND) if _wants_problem(request) else defaults.page_not_found(request, exception)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed, or past a limit of size."
    return problem(400, detail) if _wants_problem(request) else defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "Something went wrong on the server. Its log says where."
    return problem(500, detail) if _wants_problem(request) else defaults.server_error(request)


def _wants_problem(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


handler400, handler404, handler500 = bad_request, not_found, server_error
