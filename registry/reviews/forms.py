from typing import Any
from uuid import UUID

from django import forms

from registry.experiments.forms import offer
from registry.experiments.versions import LONGEST_PROSE
from registry.reviews.models import OUTCOMES


class VerdictForm(forms.Form):
    #: Set by whichever button was pressed.
    outcome = forms.ChoiceField(choices=OUTCOMES)
    comment = forms.CharField(
        widget=forms.Textarea, required=False, max_length=LONGEST_PROSE, help_text="Needed to return or reject."
    )


class ReviewForm(VerdictForm):
    checksum = forms.CharField(widget=forms.HiddenInput)
    options = forms.MultipleChoiceField(label="On approving", widget=forms.CheckboxSelectMultiple, required=False)

    def __init__(self, data: Any, *, checksum: str, options: dict[str, str]) -> None:
        super().__init__(data, initial={"checksum": checksum})
        offer(self, "options", options.items())


class BatchForm(VerdictForm):
    chosen = forms.Field(widget=forms.MultipleHiddenInput, error_messages={"required": "Tick at least one proposal."})

    def clean_chosen(self) -> dict[UUID, str]:
        """Each box carries `id:checksum`, so that a batch too approves only what was shown."""
        try:
            return {UUID(name): checksum for name, checksum in (box.split(":") for box in self.cleaned_data["chosen"])}
        except ValueError as error:
            raise forms.ValidationError("Reload the page and choose again.") from error

    def clean(self) -> None:
        if self.cleaned_data.get("outcome") != "approved" and not self.cleaned_data.get("comment"):
            self.add_error("comment", "Say why, so that the authors know what to do next.")


class CommentForm(forms.Form):
    text = forms.CharField(label="Add a comment", widget=forms.Textarea, max_length=LONGEST_PROSE)
