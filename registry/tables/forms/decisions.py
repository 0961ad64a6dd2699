"""Forms that propose a decision."""

from typing import Any

from django import forms

from registry.experiments.forms import NamesField, choices, offer
from registry.experiments.versions import LONGEST_PROSE
from registry.tables import decisions
from registry.tables.models import Action, TableVersion


class KeysField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField(min_value=1, max_value=10**15).clean(key) for key in value or ()]


class RowsForm(forms.Form):
    """Rows come ticked from a short list (`keys`), whole from a finding (`selection`), or typed (`ids`)."""

    keys = KeysField(required=False)
    selection = forms.CharField(widget=forms.HiddenInput, required=False)
    ids = NamesField(label="Rows, by ID", required=False, help_text="With commas between them.")
    evidence = forms.CharField(
        widget=forms.Textarea,
        max_length=LONGEST_PROSE,
        help_text="What shows that this is right? For example: the field sheet for that day says 2 June.",
    )

    def arguments(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        picked = decisions.Picked(keys=given.pop("keys"), ids=given.pop("ids", ()), selection=given.pop("selection"))
        return given | {"picked": picked}


class DecisionForm(RowsForm):
    version = forms.CharField(widget=forms.HiddenInput, required=False)
    reason = forms.ChoiceField()
    column = forms.ChoiceField()
    old = forms.CharField(label="Value to replace", required=False, help_text="Leave it empty to fill blank cells.")
    value = forms.CharField(label="New value", required=False, help_text="Leave it empty if the value is unknown.")
    side = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[("development", "Development: they can never be in a final test"), ("test", "The final test")],
    )

    field_order = ["ids", "reason", "column", "old", "value", "side", "evidence"]

    def __init__(self, data: Any, *, action: str, table: TableVersion, **options: Any) -> None:
        super().__init__(data, **options)
        offer(self, "reason", choices(table.experiment.reasons, "Choose one"))
        offer(self, "column", choices(table.headers, "Choose one"))
        for name in {"reason", "column", "old", "value", "side"} - set(decisions.FIELDS[action]):
            del self.fields[name]
        if action == Action.RECODE:
            del self.fields["ids"]


class DuplicatesForm(RowsForm):
    way = forms.ChoiceField(
        label="What are they?", widget=forms.RadioSelect, choices=list(decisions.SETTLEMENTS.items())
    )

    field_order = ["ids", "way", "evidence"]


class ReasonsForm(forms.Form):
    reasons = NamesField(label="Add a reason", help_text="A short name, such as sensor_fault.")
