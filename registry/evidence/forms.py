from typing import Any

from django import forms

from registry.evidence.history import TOPICS
from registry.experiments.forms import offer
from registry.experiments.models import Experiment, Role
from registry.experiments.versions import LARGEST_NUMBER, LONGEST_PROSE
from registry.seal.models import State


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search titles and targets",
        required=False,
        max_length=200,
        widget=forms.TextInput(attrs={"placeholder": "Title or target"}),
    )
    role = forms.ChoiceField(label="Your role", choices=[("", "Any role"), *Role.choices], required=False)
    state = forms.ChoiceField(label="Final test", choices=[("", "Any final test"), *State.choices], required=False)


class HistoryForm(forms.Form):
    topic = forms.ChoiceField(
        choices=[("", "Everything"), *((key, it[0]) for key, it in TOPICS.items())], required=False
    )
    actor = forms.ChoiceField(label="Person", required=False)
    before = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)

    def __init__(self, data: Any, *, experiment: Experiment) -> None:
        super().__init__(data)
        members = experiment.memberships.values_list("user_id", "user__username")
        offer(self, "actor", [("", "Anyone"), *members])


class CopyForm(forms.Form):
    title = forms.CharField(label="Title of the new experiment", max_length=200)


class LinkForm(forms.Form):
    name = forms.CharField(
        label="Who it is for", max_length=100, help_text="Only owners see this. For example: journal."
    )
    anonymous = forms.BooleanField(label="Anonymous, for blind review", required=False, initial=True)


class PublishForm(forms.Form):
    opens_on = forms.DateField(
        label="Public from",
        required=False,
        widget=forms.DateInput(attrs={"type": "date"}),
        help_text="Leave it blank to publish now. Until that day (UTC) you can move it or call it off.",
    )
    anonymous = forms.BooleanField(label="Leave out names", required=False)


class WithdrawForm(forms.Form):
    reason = forms.CharField(
        widget=forms.Textarea, max_length=LONGEST_PROSE, help_text="Everyone with a link can read it."
    )
