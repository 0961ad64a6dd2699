"""The REST API's reference pages, written from its OpenAPI description."""

import re
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from drf_spectacular.generators import SchemaGenerator

Json = dict[str, Any]

#: How drf-spectacular lists a field's choices at the end of its description.
_CHOICE = re.compile(r"^\* `(.*?)` - (.*)$", re.MULTILINE)


class Field(NamedTuple):
    name: str
    type: str
    required: bool
    help: str
    #: Each value, with its label if that says more.
    choices: list[tuple[str, str]]


@login_not_required
def reference(request: HttpRequest) -> HttpResponse:
    tags, tag = operations_by_tag(), request.GET.get("tag", "")
    if tag in tags:
        return render(request, "api/reference.html", {"tags": tags, "tag": tag, "operations": _written(tag)})
    problem = list(_fields(_schema()["components"]["schemas"]["Problem"]))
    return render(request, "api/reference.html", {"tags": tags, "problem": problem})


@cache
def _schema() -> Json:
    return SchemaGenerator().get_schema(public=True)


@cache
def operations_by_tag() -> dict[str, list[Json]]:
    tags: dict[str, list[Json]] = {}
    for path, methods in _schema()["paths"].items():
        for method, operation in methods.items():
            tags.setdefault(operation["tags"][0], []).append(operation | {"path": path, "method": method.upper()})
    return dict(sorted(tags.items()))


@cache
def _written(tag: str) -> str:
    """The same for every reader, so it is rendered once."""
    operations = [operation | {"parts": list(_parts(operation))} for operation in operations_by_tag()[tag]]
    return render_to_string("api/operations.html", {"operations": operations})


def _parts(operation: Json) -> Iterator[Json]:
    if parameters := operation.get("parameters"):
        yield {"title": "Parameters", "fields": [_parameter(parameter) for parameter in parameters]}
    if body := operation.get("requestBody"):
        yield _body("Sends", body, is_sent=True)
    for status, answer in operation["responses"].items():
        if status != "4XX":
            yield _body(f"Answers {status} {HTTPStatus(int(status)).phrase}", answer, is_sent=False)


def _parameter(parameter: Json) -> Field:
    schema = parameter["schema"] | {"description": parameter.get("description", "")}
    field = _field(parameter["name"], schema, parameter.get("required", False))
    return field._replace(type=f"{field.type}, in the {parameter['in']}")


def _body(title: str, body: Json, *, is_sent: bool) -> Json:
    content: dict[str, Json] = body.get("content", {})
    schema = _resolved(next((each["schema"] for each in content.values()), {}))
    fields = _fields(schema.get("items", schema), "[]." if "items" in schema else "", is_sent=is_sent)
    return {"title": title, "help": body.get("description", ""), "formats": list(content), "fields": list(fields)}


def _fields(schema: Json, prefix: str = "", *, is_sent: bool = False) -> Iterator[Field]:
    """Nested fields follow their parent, as `parent.child` or `list[].child`."""
    schema = _resolved(schema)
    for name, given in schema.get("properties", {}).items():
        field = _resolved(given)
        yield _field(prefix + name, field, is_sent and name in schema.get("required", ()))
        inner = f"{prefix}{name}[]." if "items" in field else f"{prefix}{name}."
        yield from _fields(field.get("items", field), inner, is_sent=is_sent)


def _field(name: str, schema: Json, required: bool) -> Field:
    item, text = schema.get("items", schema), schema.get("description", "")
    labels = dict(_CHOICE.findall(f"{text}\n{item.get('description', '')}"))
    choices = [(str(value), labels.get(str(value), "")) for value in item.get("enum", ()) if value not in ("", None)]
    telling = [(value, "" if label.lower() == value.lower() else label) for value, label in choices]
    return Field(name, _type(schema), required, _CHOICE.sub("", text).strip(), telling)


def _type(schema: Json) -> str:
    if "oneOf" in schema:
        name = " or ".join(_type(_resolved(option)) for option in schema["oneOf"])
    elif "items" in schema:
        name = f"list of {_type(_resolved(schema['items']))}"
    else:
        formats = {"binary": "file", "uuid": "UUID", "uri": "URL", "date": "date", "date-time": "date and time"}
        name = formats.get(schema.get("format", "")) or schema.get("type", "any JSON")
    return f"{name} or null" if schema.get("nullable") else name


def _resolved(schema: Json) -> Json:
    """A reference's target, under the field's own help. The target's is a serializer's docstring."""
    if target := schema.get("allOf", [schema])[0].get("$ref"):
        return _schema()["components"]["schemas"][target.rpartition("/")[2]] | {"description": ""} | schema
    return schema
