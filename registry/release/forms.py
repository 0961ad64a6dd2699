from typing import Any

from django import forms

from registry.core.claims import Task
from registry.core.learning import CANDIDATES
from registry.core.scoring import METRICS, figure
from registry.experiments.versions import LONGEST_PROSE
from registry.plans.models import PlanVersion
from registry.release import trail, workflows
from registry.release.models import Scope
from registry.runs.forms import PredictionFileForm, pairs
from registry.runs.models import Run

OUTSIDE = "outside"
MOST_RUNS_OFFERED = 30


class ReasonForm(forms.Form):
    reason = forms.CharField(label="Why", widget=forms.Textarea(attrs={"rows": 2}), max_length=LONGEST_PROSE)

    def wanted(self) -> dict[str, Any]:
        return dict(self.cleaned_data)


class LabelsRequestForm(ReasonForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["reason"].label = "What the labels are for"
        self.fields["reason"].help_text = "For example: to study the largest errors before a second field season."


class ReleaseRequestForm(ReasonForm):
    choice = forms.ChoiceField(label="Final model")
    model = forms.CharField(
        label="Its name",
        required=False,
        max_length=200,
        help_text="Only for a model fitted elsewhere. For example: XGBoost.",
    )
    settings = forms.CharField(
        required=False, max_length=2000, help_text="For example: max_depth=4. A run has its own."
    )
    feature_set = forms.ChoiceField(required=False)
    threshold = forms.FloatField(
        label="Decision threshold",
        required=False,
        min_value=0,
        max_value=1,
        help_text="The positive class is predicted from this probability up.",
    )
    code_version = forms.CharField(required=False, max_length=200, help_text="For example: a git commit.")

    field_order = ["choice", "reason"]

    def __init__(self, data: Any, *, plan: PlanVersion, earlier: dict[str, Any] | None) -> None:
        runs = workflows.usable_runs(plan)[:MOST_RUNS_OFFERED]
        self.proposed = _proposed(plan)
        super().__init__(data, initial=_as_asked(earlier) if earlier else self.proposed)
        fields: dict[str, Any] = self.fields
        fields["reason"].label = "Why you chose it"
        fields["choice"].choices = [
            *([("From your runs", [(f"run-{run.number}", _described(plan, run)) for run in runs])] if runs else []),
            ("Built in", [(model.key, model.label) for model in CANDIDATES.for_task(Task(plan.contract.type))]),
            ("Your own", [(OUTSIDE, "A model fitted elsewhere")]),
        ]
        fields["feature_set"].choices = [
            ("", "The run's own, or else the primary set"),
            *((n, n) for n in plan.feature_sets),
        ]
        if plan.contract.type != Task.BINARY:
            del self.fields["threshold"]

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        return self.visible_fields()[:2], self.visible_fields()[2:]

    def unfolded(self) -> bool:
        return any(field.errors or field.value() for field in self.sections()[1])

    def clean(self) -> None:
        if self.cleaned_data.get("choice") == OUTSIDE and not self.cleaned_data.get("model"):
            self.add_error("model", "Name the model that you fitted.")
        same = {name for name, proposed in self.proposed.items() if self.cleaned_data.get(name) == proposed}
        if "reason" in same and "choice" not in same:
            self.add_error("reason", "This was written for another model. Say why you chose this one.")

    def wanted(self) -> dict[str, Any]:
        given = super().wanted()
        choice, given["settings"] = given.pop("choice"), pairs(given["settings"])
        if choice == OUTSIDE:
            return given | {"fitted_elsewhere": True}
        is_run = choice.startswith("run-")
        return given | ({"run": int(choice.removeprefix("run-")), "model": ""} if is_run else {"model": choice})


def _proposed(plan: PlanVersion) -> dict[str, Any]:
    if best := workflows.best_run(plan):
        reason = f"It had the best {METRICS[plan.choices['metric']].label} of the confirmatory runs on the saved folds."
        return {"choice": f"run-{best.number}", "reason": reason}
    first = plan.choices["candidates"][0]
    return {"choice": first} if first in CANDIDATES else {"choice": OUTSIDE, "model": first}


def _as_asked(request: dict[str, Any]) -> dict[str, Any]:
    workflow = request["workflow"]
    common = {"reason": request["reason"], **{name: workflow[name] for name in ("threshold", "code_version")}}
    if workflow["run"]:
        return common | {"choice": f"run-{workflow['run']}"}
    settings = ", ".join(f"{name}={value}" for name, value in workflow["settings"].items() if value is not None)
    model = {"choice": workflow["model"]} if workflow["built_in"] else {"choice": OUTSIDE, "model": workflow["model"]}
    return common | model | {"settings": settings, "feature_set": workflow["feature_set"]}


def _described(plan: PlanVersion, run: Run) -> str:
    score = workflows.mean_score(plan, run)
    scored = "" if score is None else f", {METRICS[plan.choices['metric']].label} {figure(score)}"
    return f"Run {run.number}: {run.name}{scored}{' (exploratory)' if run.exploratory else ''}"


class ReleaseForm(PredictionFileForm):
    """What the buttons send."""

    scope = forms.ChoiceField(choices=Scope.choices, widget=forms.HiddenInput)
    with_file = forms.BooleanField(required=False, widget=forms.HiddenInput)
    format = forms.ChoiceField(choices=[("csv", "CSV"), ("parquet", "Parquet")], required=False)
    predictions = forms.FileField(required=False, label="Prediction file")
    without_pending = forms.BooleanField(
        label="Score now, and set aside the rows whose labels have not arrived", required=False
    )

    def clean(self) -> None:
        """Someone who meant to send a file must not lose their one score to a refit."""
        if self.cleaned_data.get("with_file") and not self.files:
            self.add_error("predictions", "Choose the file to score.")

    def wanted(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {
            "format": given["format"] or "csv",
            "predictions": given["predictions"],
            "read_settings": self.read_settings(),
            "without_pending": given["without_pending"],
        }


class TrailFilterForm(forms.Form):
    scope = forms.ChoiceField(required=False, choices=[("", "Any scope"), *((n, n.capitalize()) for n in trail.SCOPES)])
    outcome = forms.ChoiceField(
        required=False, choices=[("", "Any outcome"), *((n, n.capitalize()) for n in trail.OUTCOMES)]
    )
    actor = forms.CharField(
        label="Username", required=False, max_length=150, widget=forms.TextInput({"placeholder": "Username"})
    )
