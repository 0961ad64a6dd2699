"""What the site is made of. The same in every installation."""

from importlib.metadata import version
from pathlib import Path

import django_stubs_ext

# Lets classes extend `QuerySet[Job]`, `ModelForm[Predictor]` and the like.
django_stubs_ext.monkeypatch()

INSTALLED_APPS = [
    "foldlock",
    "registry.ledger",
    "registry.jobs",
    "registry.experiments",
    "registry.reviews",
    "registry.seal",
    "registry.tables",
    "registry.folds",
    "predictors",
    "audit",
    "registry.plans",
    "registry.runs",
    "registry.release",
    "registry.evidence",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "foldlock.operations.logs.log_requests",
    "foldlock.operations.proxies.behind_proxy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "foldlock.operations.outages.explain_outages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "registry.experiments.middleware.RefusalMiddleware",
]

ROOT_URLCONF = "foldlock.urls"
WSGI_APPLICATION = "foldlock.wsgi.application"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_TZ = True

_package = Path(__file__).resolve().parent.parent
_packaged_templates = _package / "templates"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_packaged_templates if _packaged_templates.exists() else _package.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.csp",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "registry.experiments.pages.context",
            ],
            "builtins": [
                "registry.experiments.templatetags.display",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    },
]
FORM_RENDERER = "registry.experiments.forms.Renderer"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# A register of 500 predictors, or a table of 2,000 columns, is edited on one form.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 10

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "registry.experiments.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "registry.experiments.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "registry.experiments.schema.Schema",
    "DEFAULT_THROTTLE_CLASSES": ["foldlock.operations.throttling.CallsPerMinute"],
    "EXCEPTION_HANDLER": "registry.experiments.problems.handle",
    # `?format=` chooses the kind of a downloaded file, not a renderer.
    "URL_FORMAT_OVERRIDE": None,
}

REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
KNOX_TOKEN_MODEL = "knox.AuthToken"

SPECTACULAR_SETTINGS = {
    "TITLE": "Foldlock",
    "DESCRIPTION": "Pre-register a machine-learning experiment, audit it, and open its final test once.",
    "VERSION": version("foldlock"),
    "SCHEMA_PATH_PREFIX": "/api/v1/(experiments/{experiment_id}/(?=.))?",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay inline: as named components, the many fields called `role` or `strategy` would collide.
    "POSTPROCESSING_HOOKS": [],
}
