"""Bodies that pass each route's form, so that only the caller's role stands between a request and its effect."""

import re
from functools import cache

from django import forms
from drf_spectacular.generators import SchemaGenerator

from tests.stages.plans import REASONS
from tests.team import as_file, plots

ANSWERS = {
    "text": "Some words",
    "claim": "new-row",
    "role": "viewer",
    "username": "outsider",
    "outcome": "rejected",
    "model": "linear",
    "scope": "predictors",
    "predictor": "rain",
    "reasons": ["sensor_fault"],
    "changes": {"unit": "mm"},
}


def api_body(address, method, scene):
    required = _required_fields(address.url, method)
    return {name: _answer(name) for name in required} | _own(address, scene)


def page_body(address, shown, scene):
    """The form as it was shown, with its required blanks filled."""
    form = shown.context.get("form") if shown.context else None
    if not isinstance(form, forms.BaseForm):
        return {name: ANSWERS[name] for name in ("role", "text")} | _own(address, scene)
    required = {field.html_name: _answer(field.name) for field in form if field.field.required}
    filled = {field.html_name: field.value() for field in form if str(field.value()) not in ("None", "False", "")}
    return required | filled | _own(address, scene)


def _answer(name):
    return as_file(plots(6, seed=3)) if name in ("file", "predictions") else ANSWERS.get(name, "Some words")


def _own(address, scene):
    proposal = scene.experiment.proposals.filter(id=address.arguments.get("proposal_id")).first()
    read = {"checksum": proposal.checksum if proposal else ""}
    rows = {"ids": scene.ids("development")[5:6]}
    decision = rows | {"action": "exclude", "reason": "outside_domain"}
    return {
        "experiments:experiment": {"title": "Another title"},
        "experiments:settings": {"title": "Another title"},
        "reviews:proposal": read | {"outcome": "rejected", "comment": "No"},
        "reviews:reviews": read | {"comment": "No"},
        "tables:decisions": decision,
        "tables:proposed": decision | read,
        "tables:duplicates": rows | {"way": "keep-one"},
        "tables:source": {"read": "on", "encoding": "utf-8"},
        "tables:roles": {"role_0": "id", "role_7": "target"},
        "tables:layout": {"roles": {"target": "slope"}},
        "predictors:register": {"ticked": [scene.experiment.predictors.first().id], "family": "terrain"},
        "predictors:new-feature-set": {"name": "small", "predictors": ["ndvi"]},
        "predictors:batch": {"family": "any"},
        "plans:check": REASONS | {"acknowledge_spending": "on"},
        "release:release": {"scope": "predictors"},
    }.get(address.route.name.removeprefix("api:"), {})


@cache
def _description():
    return SchemaGenerator().get_schema(public=True)


def _required_fields(url, method):
    description = _description()
    # A fixed segment goes before a parameter in its place, as in the URL configuration.
    paths = sorted(description["paths"], key=lambda path: path.count("{"))
    path = next(path for path in paths if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), url.partition("?")[0]))
    for content in description["paths"][path][method.lower()].get("requestBody", {}).get("content", {}).values():
        return description["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]].get("required", [])
    return []
