from django import forms

from registry.experiments.versions import LONGEST_PROSE


class AcceptanceForm(forms.Form):
    reason = forms.CharField(
        label="Why is this no leak or defect?",
        widget=forms.Textarea,
        max_length=LONGEST_PROSE,
        help_text="A reviewer must agree. The acceptance lapses if the finding gains rows or columns.",
    )
