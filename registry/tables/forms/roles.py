"""Forms about what the columns are for."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join

from registry.core.derivation import COMPARISON, DURATION, OPERATORS, UNITS, Derivation
from registry.core.errors import InputError
from registry.core.roles import LIST_ROLES, ROLE_NAMES, resolve_roles
from registry.experiments.forms import choices, offer

PREDICTOR = "predictors"
ROLE_LABELS = {
    PREDICTOR: "Predictor",
    "target": "Target",
    "ignore": "Ignore",
    "id": "ID",
    "group": "Group (subject, plot, event)",
    "site": "Site",
    "block": "Spatial block",
    "date": "Date of the prediction",
    "label_time": "When the label arrived",
    "x": "Map x",
    "y": "Map y",
    "lon": "Longitude",
    "lat": "Latitude",
    "fold": "Fold",
    "partition": "Development or test",
    "excluded": "Excluded flag",
    "reason": "Reason for exclusion",
    "source_keys": "Source key (for joins)",
}


class RolesForm(forms.Form):
    """A role for each column. The table of them is drawn directly, since there can be thousands."""

    version = forms.IntegerField(widget=forms.HiddenInput, required=False)
    new_target = forms.CharField(
        label="Name for the target",
        required=False,
        max_length=200,
        help_text="Foldlock adds the column. You then say how it is derived, such as from two timestamps.",
    )

    def __init__(
        self, data: Any, *, columns: Sequence[Mapping[str, Any]], roles: Mapping[str, Any], **options: Any
    ) -> None:
        super().__init__(data, **options)
        self.columns = columns
        if self.is_bound:
            self.chosen = [data.get(f"role_{position}", PREDICTOR) for position in range(len(columns))]
            self.in_id = [f"id_{position}" in data for position in range(len(columns))]
        else:
            held = {name: role for role in ROLE_NAMES for name in _listed(roles.get(role)) if role != PREDICTOR}
            listed, ids = set(roles.get(PREDICTOR, ())), set(roles.get("id", ()))
            names = [column["name"] for column in columns]
            self.chosen = [held.get(name, PREDICTOR if name in listed or not listed else "ignore") for name in names]
            self.in_id = [name in ids and held[name] != "id" for name in names]

    def lines(self) -> Iterator[str]:
        for position, column in enumerate(self.columns):
            yield format_html(
                '<tr><th scope="row">{name}</th><td class="muted">{type}</td>'
                '<td><select name="role_{position}" aria-label="Role of {name}">{options}</select></td>'
                '<td><input type="checkbox" name="id_{position}" aria-label="{name} is part of the ID"{ticked}></td>'
                "</tr>",
                name=column["name"],
                type="blank" if column.get("blank") else column["type"],
                position=position,
                options=_options(self.chosen[position] if self.chosen[position] in ROLE_LABELS else PREDICTOR),
                ticked=" checked" if self.in_id[position] else "",
            )

    def wanted(self) -> dict[str, Any]:
        """Every role is stated, so that no header takes one unasked."""
        given: dict[str, list[str]] = {role: [] for role in ROLE_NAMES}
        names = [column["name"] for column in self.columns]
        for name, role, in_id in zip(names, self.chosen, self.in_id, strict=True):
            for held in ({role, "id"} if in_id else {role}) & given.keys() - {PREDICTOR}:
                given[held].append(name)
        if new := self.cleaned_data["new_target"]:
            if given["target"]:
                raise InputError("Choose a column as the target, or name a new one, not both.", setting="new_target")
            given["target"] = [new]
        roles = resolve_roles([*names, new], given).as_json()
        return {
            "roles": {role: roles.get(role, [] if role in LIST_ROLES else None) for role in given},
            "new_target": bool(new),
        }


class DerivationForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    kind = forms.ChoiceField(
        label="The target is",
        widget=forms.RadioSelect,
        required=False,
        choices=[
            ("", "Measured directly, not derived"),
            (DURATION, "The time between two timestamps"),
            (COMPARISON, "A comparison, true or false"),
        ],
    )
    start = forms.ChoiceField(label="From", required=False)
    end = forms.ChoiceField(
        label="To", required=False, help_text="Blank for an unfinished case, which then has no label."
    )
    unit = forms.ChoiceField(label="In", choices=choices(list(UNITS)), initial="hours")
    column = forms.ChoiceField(label="True when", required=False)
    operator = forms.ChoiceField(
        label="Is",
        choices=list(OPERATORS.items()),
        help_text="This states the boundary: with “more than”, equal is false.",
    )
    against = forms.ChoiceField(label="This column, known in advance", required=False)
    threshold = forms.FloatField(label="Or this number", required=False)

    def __init__(self, data: Any, *, headers: Sequence[str], **options: Any) -> None:
        super().__init__(data, **options)
        blanks = {"start": "Not used", "end": "Not used", "column": "The duration above", "against": "No column"}
        for name, blank in blanks.items():
            offer(self, name, choices(headers, blank))

    def rule(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if not given["kind"]:
            return None
        compared = ("operator", "against", "threshold") if given["kind"] == COMPARISON else ()
        measured = ("column",) if compared and given["column"] else ("start", "end", "unit")
        return Derivation.from_json({name: given[name] for name in ("kind", *measured, *compared)}).as_json()


@cache
def _options(selected: str) -> str:
    options = ((role, " selected" if role == selected else "", label) for role, label in ROLE_LABELS.items())
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


def _listed(names: str | Sequence[str] | None) -> Sequence[str]:
    return [names] if isinstance(names, str) else names or []
