import re
from typing import Any

from django import forms

from registry.core.claims import Task
from registry.core.learning import CANDIDATES
from registry.core.learning.menu import Model, Parameter
from registry.core.reading import ReadSettings
from registry.experiments.forms import NamesField, offer
from registry.runs.basis import Basis


class FeaturesForm(forms.Form):
    feature_set = forms.ChoiceField(required=False)
    features = NamesField(label="Other predictors", required=False)

    #: Fields that are folded away until asked for.
    TUCKED: tuple[str, ...] = ("features", "seed", "threshold")

    def __init__(self, *args: Any, basis: Basis, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["features"].help_text = "Column names with commas, to use in place of the feature set."
        sets = [(name, f"{name} ({len(columns)} predictors)") for name, columns in basis.feature_sets.items()]
        offer(self, "feature_set", sets or [("", "Every column that has no other role")])

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        fields = self.visible_fields()
        return [f for f in fields if f.name not in self.TUCKED], [f for f in fields if f.name in self.TUCKED]


class RunForm(FeaturesForm):
    """One built-in model's settings. The action checks them, so that the API and the page say the same."""

    seed = forms.IntegerField(required=False)
    threshold = forms.FloatField(
        label="Decision threshold",
        required=False,
        help_text="Predict the positive class from this probability up. Blank takes the likelier class.",
    )

    def __init__(self, data: Any, *, basis: Basis, model: Model) -> None:
        super().__init__(data, basis=basis, initial={"seed": basis.seed, **basis.usual_parameters(model.key)})
        self.model = model
        if model.key not in CANDIDATES:
            self.fields.clear()
        elif basis.terms.task != Task.BINARY:
            del self.fields["threshold"]
        self.fields |= {parameter.name: _field(parameter, basis) for parameter in model.parameters}

    def wanted(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        parameters = {parameter.name: given.pop(parameter.name) for parameter in self.model.parameters}
        return {"model": self.model.key, "parameters": parameters, **given}


class LadderForm(FeaturesForm):
    model = forms.ChoiceField(initial="random-forest")

    field_order = ["model"]

    def __init__(self, data: Any, *, basis: Basis) -> None:
        super().__init__(data, basis=basis)
        offer(self, "model", [(m.key, m.label) for m in CANDIDATES.for_task(basis.terms.task)])


class PredictionFileForm(forms.Form):
    """How a file of predictions is read."""

    encoding = forms.CharField(required=False, max_length=40, help_text="If the file is not UTF-8, such as cp1252.")
    decimal = forms.ChoiceField(
        label="Decimal mark", required=False, choices=[("", "As the file shows"), (".", "Point"), (",", "Comma")]
    )

    def read_settings(self) -> ReadSettings:
        return ReadSettings.from_json({name: self.cleaned_data[name] for name in PredictionFileForm.base_fields})


class UploadForm(FeaturesForm, PredictionFileForm):
    predictions = forms.FileField(label="Out-of-fold predictions", help_text="CSV, Parquet or Excel.")
    name = forms.CharField(label="Model", max_length=200)
    settings = forms.CharField(required=False, max_length=2000, help_text="For example: max_depth=4, eta=0.1.")
    libraries = forms.CharField(required=False, max_length=2000, help_text="For example: xgboost=3.0.2, R=4.5.")
    git_commit = forms.CharField(required=False, max_length=100)

    TUCKED = ("features", "settings", "libraries", "git_commit", "encoding", "decimal")
    field_order = ["predictions", "name", "feature_set", *TUCKED]

    def __init__(self, *args: Any, basis: Basis) -> None:
        super().__init__(*args, basis=basis)
        named = f"The plan names: {', '.join(basis.candidates)}." if basis.candidates else "For example: XGBoost."
        self.fields["name"].help_text = named

    def wanted(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if name not in PredictionFileForm.base_fields}
        typed = {name: pairs(given.pop(name)) for name in ("settings", "libraries")}
        return {"file": given.pop("predictions"), "read_settings": self.read_settings(), **typed, **given}


def pairs(text: str) -> dict[str, str]:
    """`a=1, b=(2, 3)` as a mapping. A comma starts a new pair only where a name and an equals sign follow it."""
    parts = (part.partition("=") for part in re.split(r",(?=[^,=]*=)", text) if part.strip())
    return {name.strip(): value.strip(" =") for name, _, value in parts}


def _field(parameter: Parameter, basis: Basis) -> forms.Field:
    common: dict[str, Any] = {"label": parameter.label, "help_text": parameter.hint, "initial": parameter.default}
    if parameter.kind in ("whole", "number"):
        return (forms.IntegerField if parameter.kind == "whole" else forms.FloatField)(required=False, **common)
    if parameter.kind == "choice":
        return forms.ChoiceField(choices=[(each, each.replace("-", " ")) for each in parameter.choices], **common)
    columns = [
        name for name, kind in basis.version.types.items() if kind != "text" and name != basis.version.roles.target
    ]
    return forms.ChoiceField(choices=[(name, name) for name in columns], **common)
