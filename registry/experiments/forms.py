"""How every form is drawn, the fields that several apps use, and this app's own forms."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.forms.renderers import TemplatesSetting

from registry.core.claims import Claim
from registry.experiments.models import CLAIM_CHOICES, TASK_CHOICES, Experiment, Role, TargetContract, TaskCard, User
from registry.experiments.versions import LARGEST_NUMBER

CLAIM_EXAMPLES = {
    Claim.NEW_ROW: "rows are unrelated, as in a one-off survey",
    Claim.NEW_GROUP: "several rows share each one",
    Claim.NEW_SITE: "a hospital, farm or school that it has not seen",
    Claim.NEW_REGION: "far from where the data was gathered",
    Claim.FUTURE: "a forecast",
}


def choices(names: Iterable[str], blank: str | None = None) -> list[tuple[str, str]]:
    """Each name as its own label, after a blank choice with this label if one is given."""
    named = [(name, name) for name in names]
    return [("", blank), *named] if blank else named


def offer(form: forms.BaseForm, field: str, options: Iterable[tuple[Any, Any]]) -> None:
    """Set the choices of a field that depend on the experiment."""
    cast(forms.ChoiceField, form.fields[field]).choices = list(options)


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class NamesField(forms.CharField):
    """A list, typed with commas."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(",") if name.strip()]


class VersionForm(forms.ModelForm):
    """Edits a `Version`, and remembers which one it was opened on."""

    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=LARGEST_NUMBER)

    #: Fields shown at once, besides those needed to freeze. The rest are folded away.
    PROMINENT: tuple[str, ...] = ()

    def __init__(self, data: Any, *, current: Any, **options: Any) -> None:
        initial = current.content() | {"version": current.number} | options.pop("initial", {})
        super().__init__(data, initial=initial, **options)
        self.current, self.needed = current, current.NEEDED_TO_FREEZE

    def _post_clean(self) -> None:
        """The action validates the model; there is no instance here to fill in."""

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        first = (*self.needed, *self.PROMINENT)
        fields = self.visible_fields()
        return [field for field in fields if field.name in first], [
            field for field in fields if field.name not in first
        ]

    def revision(self) -> dict[str, Any]:
        """The `based_on` and `changes` that a saving action takes."""
        changes = dict(self.cleaned_data)
        return {"based_on": changes.pop("version"), "changes": changes}


class TaskCardForm(VersionForm):
    protects = NamesField(
        label=TaskCard.label("protects"), help_text=TaskCard._meta.get_field("protects").help_text, required=False
    )

    class Meta:
        model = TaskCard
        fields = TaskCard.content_fields()


class TargetForm(VersionForm):
    """What must be said about the target, without the optional questions."""

    type = forms.ChoiceField(choices=[("", "Choose one"), *TASK_CHOICES], required=False)

    class Meta:
        model = TargetContract
        fields = ["definition", "type", "positive_class", "unit"]

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        # Its field is shown only for two classes, which need it.
        self.needed = (*self.needed, "positive_class")


class ContractForm(TargetForm):
    missing_codes = NamesField(
        label=TargetContract.label("missing_codes"), help_text="For example: -9999.", required=False
    )

    PROMINENT = ("unit",)

    class Meta:
        model = TargetContract
        fields = TargetContract.content_fields()


class NewExperimentForm(forms.ModelForm):
    """The title, and with it all that the task card must say."""

    title = forms.CharField(max_length=200, help_text="For example: Meadow height from satellite images.")
    claim = forms.ChoiceField(
        label="What must the model work on?",
        choices=[(claim, f"{label} ({CLAIM_EXAMPLES[Claim(claim)]})") for claim, label in CLAIM_CHOICES],
        widget=forms.RadioSelect,
        help_text="This is your claim. It decides what the audit and the folds keep apart. You can change it later.",
    )
    self_review = forms.BooleanField(
        label="I work alone, and will approve my own work",
        required=False,
        help_text="Once you have done so, the experiment and every report say so for good.",
    )

    needed = ("decision", "row", "prediction_time")
    field_order = ["title", "claim"]

    class Meta:
        model = TaskCard
        fields = ["decision", "row", "prediction_time"]


class SettingsForm(forms.Form):
    title = forms.CharField(max_length=200)
    self_review = forms.BooleanField(
        label="Self-review: what an owner submits is approved at once",
        required=False,
        help_text="For an owner with nobody to ask. Once it is used, the experiment and every report say so for good.",
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.REVIEWER)


class MemberForm(RoleForm):
    username = forms.CharField(max_length=150)

    field_order = ["username", "role"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="The access trail shows it. For example: laptop notebook.")
    experiment = forms.ModelChoiceField(
        Experiment.objects.none(), label="Works in", required=False, empty_label="All my experiments"
    )

    def __init__(self, data: Any, *, user: User) -> None:
        super().__init__(data)
        self.fields["experiment"].queryset = Experiment.objects.visible_to(user)  # type: ignore[attr-defined]


class PreferencesForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["wants_email"]
