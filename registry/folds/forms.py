"""The forms offer only what the table's roles make possible. A blank field takes what the experiment has declared."""

from typing import Any

from django import forms

from registry.core.claims import Claim, Task
from registry.core.splitting import STRATEGIES
from registry.core.splitting.design import MAX_FOLDS, MAX_INNER_FOLDS, MAX_REPEATS, MAX_SEED
from registry.experiments.forms import NamesField, choices, offer
from registry.folds.proposing import Declared, Given

FRACTION_OF = {
    Claim.NEW_ROW: "A share of the rows, at random",
    Claim.NEW_GROUP: "A share of the groups, at random",
    Claim.NEW_SITE: "A share of the sites, at random",
    Claim.NEW_REGION: "A share of the spatial blocks, at random",
    Claim.FUTURE: "The latest share of the rows",
}
HOLDOUT = {"strategy": "holdout", "fraction": 0.25}
SHARE_LABELS = {
    "event": "A subject, plot or event",
    "location": "A site",
    "region": "A region",
    "time": "A period of time",
}


class SettingsForm(forms.Form):
    percent = forms.FloatField(label="Share of the rows, in per cent", required=False, min_value=0.01, max_value=100)
    seed = forms.IntegerField(required=False, min_value=0, max_value=MAX_SEED, initial=0)
    stratify = forms.BooleanField(label="Stratify: keep the target's balance in every part", required=False)
    protect = NamesField(
        label="Columns to keep whole",
        required=False,
        max_length=2000,
        help_text="Only if they differ from the claim's.",
    )
    crossed = forms.BooleanField(
        label="These columns are crossed: hold out each, and drop the mixed rows",
        required=False,
        help_text="As when every event is recorded at every station.",
    )
    block_size = forms.FloatField(
        required=False, help_text="Makes square blocks from the coordinates: metres for degrees, else the map's unit."
    )
    buffer = forms.FloatField(required=False, help_text="Training rows this near to a held-out row are left out.")
    period = forms.CharField(
        required=False,
        max_length=20,
        help_text="Periods are never divided: day, week, month, quarter or year; or a length, if time is a number.",
    )
    gap = forms.FloatField(required=False, help_text="Days (or time units) left out before a held-out period.")

    #: Fields shown at once. The rest are folded away.
    PROMINENT: tuple[str, ...] = ()

    def __init__(self, data: Any, *, declared: Declared, initial: Given) -> None:
        fraction = {"percent": f"{100 * initial['fraction']:g}"} if initial.get("fraction") else {}
        super().__init__(data, initial={**initial, **fraction})
        roles = declared.roles
        self._offer(bool(roles.coordinates), "block_size", "buffer")
        self._offer(bool(roles.date), "period", "gap")

    def folded(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.PROMINENT]

    def is_adjusted(self) -> bool:
        return any(field.errors or (field.value() and field.name != "seed") for field in self.folded())

    def design(self) -> dict[str, Any]:
        """What was filled in, as the actions take it."""
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}
        if "percent" in given:
            given["fraction"] = given.pop("percent") / 100
        return given

    def _offer(self, possible: bool, *names: str) -> None:
        for name in () if possible else names:
            self.fields.pop(name, None)


class ReserveForm(SettingsForm):
    strategy = forms.ChoiceField(label="Which rows are the final test?", widget=forms.RadioSelect)
    start = forms.CharField(
        label="First day of the test", required=False, max_length=40, help_text="For example: 2025-01-01."
    )
    column = forms.ChoiceField(label="Column that names them", required=False)
    units = NamesField(label="Their names", required=False, max_length=20_000, help_text="Separated by commas.")
    validation = forms.ChoiceField(
        label="How will you compare models on the other rows?",
        widget=forms.RadioSelect,
        required=False,
        initial="folds",
        choices=[
            ("folds", "Cross-validation, on the folds that Foldlock proposes"),
            ("holdout", "One validation part, a quarter of the development rows (as in 60/20/20)"),
            ("later", "I will design the folds myself"),
        ],
        help_text="You can change this afterwards.",
    )

    PROMINENT: tuple[str, ...] = ("strategy", "percent", "start", "column", "units", "validation")
    #: Fields that one way of reserving uses and the others ignore.
    OWN_FIELDS = {"fraction": "fraction", "stratify": "fraction", "start": "date", "column": "units", "units": "units"}

    def __init__(self, data: Any, *, declared: Declared, initial: Given) -> None:
        roles, claim = declared.roles, declared.claim
        usual = {"strategy": "imported" if roles.partition else "fraction", "fraction": 0.2}
        super().__init__(data, declared=declared, initial={**usual, **initial})
        unit_columns = roles.columns(claim.unit_role or "site", "site", "group", "block")
        ways = [
            ("imported", f"Those that “{roles.partition}” marks as test", roles.partition),
            ("fraction", FRACTION_OF[claim], True),
            ("date", "Everything from a date on", roles.date),
            ("units", "Sites, groups or blocks that I name", unit_columns and claim is not Claim.FUTURE),
            ("later", "No rows yet: the test will be collected or uploaded later", True),
        ]
        offer(self, "strategy", [way[:2] for way in ways if way[2]])
        offer(self, "column", choices(unit_columns))
        if roles.fold:
            validation: Any = self.fields["validation"]
            validation.choices = [
                ("folds", f"Cross-validation, on the folds in “{roles.fold}” if they fit the claim"),
                *validation.choices[1:],
            ]
        self.fields["stratify"].help_text = "This reads the sealed labels, so it is recorded and has no preview."
        self._offer(claim is not Claim.FUTURE, "stratify")
        if declared.task in (Task.BINARY, Task.MULTICLASS):
            self.PROMINENT = (*self.PROMINENT, "stratify")

    def design(self) -> dict[str, Any]:
        given = super().design()
        given.pop("validation", None)
        return {name: it for name, it in given.items() if self.OWN_FIELDS.get(name) in (None, given["strategy"])}

    def folds(self) -> dict[str, Any]:
        """What the action takes to go on and save folds."""
        chosen = self.cleaned_data["validation"]
        return {"with_folds": chosen in ("folds", "holdout"), "folds": HOLDOUT if chosen == "holdout" else {}}


class DesignForm(SettingsForm):
    shares = forms.MultipleChoiceField(
        label="What do rows share that will be new when the model is used?",
        help_text="Whatever you tick is never both trained on and validated.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    strategy = forms.ChoiceField(required=False)
    folds = forms.IntegerField(
        label="Number of folds",
        required=False,
        min_value=2,
        max_value=MAX_FOLDS,
        help_text="If left blank: five, or one for each site.",
    )
    repeats = forms.IntegerField(
        required=False, min_value=1, max_value=MAX_REPEATS, help_text="Shuffles afresh each time."
    )
    inner_folds = forms.IntegerField(
        required=False, min_value=2, max_value=MAX_INNER_FOLDS, help_text="For tuning within each fold's training rows."
    )
    column = forms.CharField(label="Column to import folds from", required=False, max_length=500)

    PROMINENT = ("shares", "strategy", "folds")
    field_order = ["percent", "seed", "repeats", "inner_folds"]

    def __init__(self, data: Any, *, declared: Declared, initial: Given) -> None:
        usual: dict[str, Any] = {
            "shares": declared.usual_shares,
            "strategy": "imported" if declared.brings_folds and not declared.has_drawn_folds else "",
        }
        usual["crossed"] = declared.reserved.get("crossed")
        super().__init__(data, declared=declared, initial={**usual, **initial})
        shared = declared.shared_columns
        offer(
            self,
            "shares",
            [
                (share, f"{label} ({', '.join(shared[share])})")
                for share, label in SHARE_LABELS.items()
                if shared[share]
            ],
        )
        offer(
            self,
            "strategy",
            [
                ("", "As my answers suggest"),
                *((name, f"{name}: {strategy.title.lower()}") for name, strategy in sorted(STRATEGIES.items())),
            ],
        )
        self.fields["percent"].label = "For a holdout: per cent to validate on"
        self.unasked = [label.lower() for share, label in SHARE_LABELS.items() if not shared[share]]
        self._offer(any(shared.values()), "shares")

    def design(self) -> dict[str, Any]:
        return {"shares": [], **super().design()}


class FoldFileForm(forms.Form):
    file = forms.FileField(
        label="Fold file", help_text="A table with the columns observation_id and fold. The fold “train” only trains."
    )
