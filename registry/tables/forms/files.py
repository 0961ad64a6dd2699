"""Forms about a file: uploading it, how to read it, and how it joins the table."""

from collections.abc import Sequence
from typing import Any

from django import forms

from registry.core.joins import JoinSpec, Relationship
from registry.core.roles import HeaderIndex
from registry.experiments.forms import choices, offer
from registry.tables.models import Purpose

ENCODINGS = [
    ("utf-8", "UTF-8"),
    ("cp1252", "Windows, Western European (cp1252)"),
    ("cp1250", "Windows, Central European (cp1250)"),
    ("cp1257", "Windows, Baltic (cp1257)"),
    ("cp1251", "Windows, Cyrillic (cp1251)"),
    ("cp1254", "Windows, Turkish (cp1254)"),
    ("utf-16", "UTF-16 (Excel's “Unicode text”)"),
    ("mac-roman", "Classic Mac OS (mac-roman)"),
    ("cp932", "Japanese (Shift JIS)"),
    ("gb18030", "Simplified Chinese (GB 18030)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("cp949", "Korean (cp949)"),
]
AS_FOUND = ("", "As the file shows")


class UploadForm(forms.Form):
    file = forms.FileField(help_text="CSV or other delimited text (gzipped too), Parquet or Excel.")
    purpose = forms.ChoiceField(
        label="What does it hold?",
        widget=forms.RadioSelect,
        choices=[
            (Purpose.TABLE, "A new version of the whole table. Rows keep their sides and decisions."),
            (Purpose.ROWS, "More rows. They stay sealed until they are given a side."),
            (Purpose.LOOKUP, "Columns to join to the table, on keys that you declare next."),
            (Purpose.TEST, "The final test, such as a later year. After a score, this starts a new round, on record."),
            (Purpose.LABELS, "Labels that test rows are waiting for, with each row's ID."),
        ],
    )

    def __init__(self, *args: Any, has_table: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if not has_table:
            del self.fields["purpose"]


class ReadSettingsForm(forms.Form):
    encoding = forms.ChoiceField(choices=ENCODINGS)
    day_first = forms.NullBooleanField(
        label="Dates such as 05/03/2025",
        widget=forms.Select(choices=[AS_FOUND, (True, "Day first: 5 March"), (False, "Month first: 3 May")]),
        required=False,
    )
    decimal = forms.ChoiceField(
        label="Decimal mark",
        choices=[AS_FOUND, (".", "Point: 1,234 is over a thousand"), (",", "Comma: 1,234 is just over one")],
        required=False,
    )
    sheet = forms.ChoiceField(required=False)

    def __init__(self, data: Any, *, sheets: Sequence[str], **options: Any) -> None:
        super().__init__(data, **options)
        offer(self, "sheet", choices(sheets, AS_FOUND[1]))
        if not sheets:
            del self.fields["sheet"]


class JoinForm(forms.Form):
    relationship = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=Relationship.MANY_TO_ONE,
        choices=[
            (Relationship.ONE_TO_ONE.value, "One to one: each key occurs once on both sides"),
            (Relationship.MANY_TO_ONE.value, "Many to one: several rows may share one record"),
            (Relationship.AS_OF.value, "As of: each row takes the latest record at or before its date"),
        ],
    )
    right_time = forms.ChoiceField(label="For “as of”: when each record became known", required=False)
    columns = forms.MultipleChoiceField(
        label="Columns to bring",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Tick none to bring all.",
    )

    def __init__(self, data: Any, *, left: Sequence[str], right: Sequence[str], **options: Any) -> None:
        super().__init__(data, **options)
        self.left = list(left)
        index, known = (
            HeaderIndex(right),
            dict(zip(self.initial.get("left_keys", ()), self.initial.get("right_keys", ()), strict=True)),
        )
        guess = next(({name: found} for name in left if (found := index.find(name))), {})
        for position, name in enumerate(left):
            self.fields[f"key_{position}"] = forms.ChoiceField(
                label=f"“{name}” in the table matches",
                choices=choices(right, "Nothing: it is not a key"),
                required=False,
                initial=(known or guess).get(name),
            )
        offer(self, "right_time", choices(right, "Not needed"))
        offer(self, "columns", choices(right))
        self.order_fields([f"key_{position}" for position in range(len(left))])

    def spec(self) -> dict[str, Any]:
        given = self.cleaned_data
        keys = {name: given[f"key_{position}"] for position, name in enumerate(self.left) if given[f"key_{position}"]}
        stated = {name: given[name] for name in ("relationship", "right_time", "columns")}
        return JoinSpec.from_json({"left_keys": list(keys), "right_keys": list(keys.values()), **stated}).as_json()
