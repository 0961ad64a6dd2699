from typing import Any

from django import forms

from registry.core.claims import Task
from registry.core.learning import BASELINES, CANDIDATES
from registry.core.scoring import metrics_for
from registry.experiments.forms import NamesField, VersionForm, offer
from registry.experiments.versions import LONGEST_PROSE
from registry.plans.documents import AMENDMENT_QUESTIONS
from registry.plans.gate import NextPlan
from registry.plans.models import PlanDraft

_SETTINGS = {parameter.name: (model, parameter) for model in BASELINES.values() for parameter in model.parameters}
#: The editor's sections, numbered as they are in the plan.
_LAYOUT = {
    (4, "Primary baseline"): ["baseline"],
    (5, "Metrics"): ["metric", "metric_reason", "secondary_metrics", "secondary_standing"],
    (6, "Candidate model family"): ["candidates", "outside_models"],
    (7, "Opening the final test"): ["opens_on"],
    (9, "Further spatial or temporal validation"): ["further_validation", "further_standing"],
    (10, "Tuning strategy and budget"): ["tuning", "budget"],
    (12, "Missingness and exclusion policy"): ["missingness"],
    (13, "Subgroup and failure analyses"): ["subgroups", "subgroup_standing", "failure_analysis", "failure_standing"],
    (14, "Seeds and software versions"): ["seed", "software"],
    (15, "Stop or redesign conditions"): ["stop_conditions"],
}


class DraftForm(VersionForm):
    outside_models = NamesField(
        label="Models that you fit elsewhere",
        required=False,
        max_length=1000,
        help_text="Separated by commas. For example: XGBoost.",
    )
    subgroups = NamesField(help_text=PlanDraft._meta.get_field("subgroups").help_text, required=False, max_length=1000)

    class Meta:
        model = PlanDraft
        fields = [name for name in PlanDraft.content_fields() if name != "baseline_settings"]
        widgets = {"opens_on": forms.DateInput(attrs={"type": "date"})}

    def __init__(self, data: Any, *, current: PlanDraft, task: Task) -> None:
        initial = {"outside_models": [name for name in current.candidates if name not in CANDIDATES]}
        super().__init__(data, current=current, initial=initial | current.baseline_settings)
        self.current = current
        baselines = [(model.key, f"{model.label}. {model.description}") for model in BASELINES.for_task(task)]
        metrics = [(metric.key, metric.label) for metric in metrics_for(task)]
        self._offer("baseline", forms.ChoiceField, baselines, forms.RadioSelect)
        self._offer("metric", forms.ChoiceField, metrics, forms.Select)
        self._offer("secondary_metrics", forms.MultipleChoiceField, metrics, forms.CheckboxSelectMultiple)
        candidates = [(model.key, model.label) for model in CANDIDATES.for_task(task)]
        self._offer("candidates", forms.MultipleChoiceField, candidates, forms.CheckboxSelectMultiple)
        self.fields |= {name: _setting_field(name) for name in _SETTINGS}

    def layout(self) -> list[tuple[int, str, list[forms.BoundField]]]:
        return [(number, title, [self[name] for name in names]) for (number, title), names in _LAYOUT.items()]

    def baseline_settings(self) -> list[forms.BoundField]:
        return [self[name] for name in _SETTINGS]

    def revision(self) -> dict[str, Any]:
        revision = super().revision()
        changes = {name: _unix(value) for name, value in revision["changes"].items()}
        given = {name: changes.pop(name) for name in _SETTINGS}
        own = [name for name, (model, _) in _SETTINGS.items() if model.key == changes["baseline"]]
        changes["baseline_settings"] = {name: given[name] for name in own if given[name] not in (None, "")}
        changes["candidates"] += changes.pop("outside_models")
        for name in ("candidates", "secondary_metrics"):
            # Boxes come back in the menu's order, which is no change.
            if set(changes[name]) == set(stored := getattr(self.current, name)):
                changes[name] = stored
        return revision | {"changes": changes}

    def _offer(self, name: str, kind: Any, choices: list[tuple[str, str]], widget: Any) -> None:
        hint = self.fields[name].help_text
        self.fields[name] = kind(
            label=PlanDraft.label(name), help_text=hint, choices=choices, widget=widget, required=False
        )


def _unix(value: Any) -> Any:
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


def _setting_field(name: str) -> forms.Field:
    model, parameter = _SETTINGS[name]
    options: dict[str, Any] = {"label": f"{model.label}: {parameter.label.lower()}", "help_text": parameter.hint}
    if parameter.choices:
        choices = [("" if choice == parameter.default else choice, choice) for choice in parameter.choices]
        return forms.ChoiceField(choices=choices, required=False, **options)
    return (forms.CharField if parameter.kind == "column" else forms.FloatField)(required=False, **options)


class CandidatesForm(forms.Form):
    """The choice most often changed, offered where the first plan is checked so that it needs no editor."""

    candidates = forms.MultipleChoiceField(
        label="Models to compare",
        widget=forms.CheckboxSelectMultiple(attrs={"form": "send"}),
        error_messages={"required": "Tick at least one."},
    )

    def __init__(self, data: Any, *, current: PlanDraft, task: Task) -> None:
        super().__init__(data, initial={"candidates": current.candidates})
        self.current = current
        menu = {model.key: model.label for model in CANDIDATES.for_task(task)}
        outside = {name: name for name in current.candidates if name not in menu}
        offer(self, "candidates", (menu | outside).items())


def _reason(name: str, hint: str) -> forms.CharField:
    return forms.CharField(
        label=AMENDMENT_QUESTIONS[name], help_text=hint, widget=forms.Textarea, max_length=LONGEST_PROSE
    )


class SubmitForm(forms.Form):
    checksum = forms.CharField(widget=forms.HiddenInput, max_length=64)
    why = _reason("why", "For example: the soil map that we planned to use was withdrawn.")
    evidence_known = _reason("evidence_known", "Which results had anyone seen when this was decided?")
    independence = _reason("independence", "Could the final test have influenced this change?")
    editorial = forms.BooleanField(label="This is editorial: only the wording changes, not the meaning", required=False)
    acknowledge_spending = forms.BooleanField(label="I understand that this spends the final test", required=False)

    def __init__(self, data: Any, *, plan: NextPlan, initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        asked = {
            "checksum": True,
            "editorial": plan.prose_only,
            "acknowledge_spending": bool(plan.at_stake),
            **dict.fromkeys(AMENDMENT_QUESTIONS, bool(plan.previous)),
        }
        self.fields = {name: field for name, field in self.fields.items() if asked[name]}

    def clean_acknowledge_spending(self) -> bool:
        acknowledged: bool = self.cleaned_data["acknowledge_spending"]
        if not (acknowledged or self.cleaned_data.get("editorial")):
            alternative = ", or mark the amendment as editorial" if "editorial" in self.fields else ""
            raise forms.ValidationError(f"Tick this box to go on{alternative}.")
        return acknowledged
