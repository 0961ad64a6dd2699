from collections.abc import Sequence
from typing import Any

from django import forms

from predictors.models import CONTENT_FIELDS, OUTCOMES, ROLES, STATUSES, Entry, FeatureSet, choices
from predictors.vocabulary import (
    AVAILABLE,
    EVIDENCE_FIELDS,
    GATE_FIELDS,
    GATES,
    PROVENANCE_FIELDS,
    TIMING_FIELDS,
)
from registry.experiments.forms import VersionForm, offer
from registry.experiments.versions import LONGEST_PROSE

UNCHANGED = ("", "Leave as it is")
_ANSWERS = [("unknown", "Not answered"), ("true", "Yes"), ("false", "No")]

MAIN_FIELDS = ("predictor", "column", AVAILABLE, "scientific_rationale", "eligibility_status", "decision_reason")
FOLDED_FIELDS = {
    "The hypothesis": (
        *("expected_relationship", "known_limitation", "role", "family"),
        *("spatial_support", "temporal_support", "operational_derivation"),
    ),
    "Source, unit and valid range": ("source", "unit", "minimum", "maximum"),
    "Timing": TIMING_FIELDS,
    "Provenance": PROVENANCE_FIELDS,
}


def _answer_widget() -> forms.NullBooleanSelect:
    widget = forms.NullBooleanSelect()
    widget.choices = _ANSWERS
    return widget


def suggesting(datalist: str) -> forms.TextInput:
    return forms.TextInput({"list": datalist, "autocomplete": "off"})


class EntryForm(VersionForm):
    class Meta:
        model = Entry
        fields = [name for name in CONTENT_FIELDS if name != "extras"]
        widgets = {
            AVAILABLE: _answer_widget(),
            "later_overwritten": _answer_widget(),
            "column": suggesting("columns"),
            "timestamp_column": suggesting("columns"),
            "family": suggesting("families"),
        }

    def main(self) -> list[forms.BoundField]:
        return [self[name] for name in MAIN_FIELDS]

    def folded(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each further group's title and fields, and whether any of those has an error."""
        return [
            (title, [self[name] for name in names], any(name in self.errors for name in names))
            for title, names in FOLDED_FIELDS.items()
        ]

    def gates(self) -> list[tuple[str, str, forms.BoundField | None, forms.BoundField]]:
        """Each gate's name and question, and its fields for the outcome and the evidence."""
        return [
            (gate, question, self[GATE_FIELDS[gate]] if gate in GATE_FIELDS else None, self[EVIDENCE_FIELDS[gate]])
            for gate, question in GATES.items()
        ]


class RevisionForm(forms.Form):
    """Writes to many entries, and remembers the register's revision that it was opened on."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**53)


class BatchForm(RevisionForm):
    scope = forms.ChoiceField(label="Apply to", required=False)
    available_at_prediction_time = forms.ChoiceField(
        label=Entry.label(AVAILABLE), choices=[UNCHANGED, *_ANSWERS[1:]], required=False
    )
    eligibility_status = forms.ChoiceField(label="Status", choices=[UNCHANGED, *STATUSES], required=False)
    decision_reason = forms.CharField(label="Reason for the status", max_length=LONGEST_PROSE, required=False)
    scientific_rationale = forms.CharField(label="Rationale", max_length=LONGEST_PROSE, required=False)
    role = forms.ChoiceField(choices=[UNCHANGED, *ROLES], required=False)
    family = forms.CharField(max_length=500, widget=suggesting("families"), required=False)
    source = forms.CharField(max_length=LONGEST_PROSE, required=False)
    unit = forms.CharField(max_length=500, required=False)
    gate = forms.ChoiceField(
        choices=[("", "None"), ("all", "All but availability"), *choices(GATE_FIELDS)], required=False
    )
    outcome = forms.ChoiceField(label="Gate's outcome", choices=[UNCHANGED, *OUTCOMES], required=False)
    evidence = forms.CharField(label="Gate's evidence", max_length=LONGEST_PROSE, required=False)

    def __init__(self, data: Any, *, families: Sequence[str], revision: int) -> None:
        super().__init__(data, initial={"version": revision})
        scopes = [("", "The ticked predictors"), *((family, f"The family “{family}”") for family in families)]
        offer(self, "scope", scopes)

    def clean(self) -> None:
        answered = self.cleaned_data.get("outcome") or self.cleaned_data.get("evidence")
        if bool(answered) != bool(self.cleaned_data.get("gate")):
            self.add_error("gate" if answered else "outcome", "Choose both a gate and its outcome.")
        elif not self.errors and not self.changes():
            self.add_error(None, "Fill in at least one thing to change.")

    def changes(self) -> dict[str, Any]:
        given = self.cleaned_data
        changes = {name: value for name, value in given.items() if name in CONTENT_FIELDS}
        for gate in GATE_FIELDS:
            if given["gate"] in ("all", gate):
                changes |= {GATE_FIELDS[gate]: given["outcome"], EVIDENCE_FIELDS[gate]: given["evidence"]}
        changes = {name: value for name, value in changes.items() if value}
        return changes | ({AVAILABLE: changes[AVAILABLE] == "true"} if AVAILABLE in changes else {})


class StartForm(RevisionForm):
    rationale = forms.CharField(
        label="Why should the ticked columns tell you about the target?",
        help_text="One sentence will do. It serves for each ticked column that has no rationale of its own.",
        widget=forms.Textarea({"rows": 2}),
        max_length=LONGEST_PROSE,
        required=False,
    )


class FeatureSetForm(VersionForm):
    class Meta:
        model = FeatureSet
        fields = ["name", "purpose", "primary"]


class FileForm(forms.Form):
    file = forms.FileField(help_text="A CSV file or an Excel workbook.")


class ServingForm(forms.Form):
    file = forms.FileField(label="Inputs from live use", help_text="CSV, Parquet or Excel. It needs no target.")
    feature_set = forms.ChoiceField(required=False)

    def __init__(self, data: Any, files: Any, *, sets: Sequence[str]) -> None:
        super().__init__(data, files)
        offer(self, "feature_set", [(name, name) for name in sets])
        if len(sets) < 2:
            del self.fields["feature_set"]
