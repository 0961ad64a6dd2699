from typing import Any

from rest_framework import serializers

from registry.experiments.api_fields import ReadSettingsField, number_field
from registry.experiments.endpoints import Serializer
from registry.experiments.versions import LONGEST_PROSE
from registry.ledger.signing import receipt
from registry.release import trail
from registry.release.models import Scope
from registry.seal.models import State
from registry.tables.exports import CONTENT_TYPES


class LabelsRequestSerializer(Serializer):
    purpose = serializers.CharField(max_length=LONGEST_PROSE, help_text="What the labels are needed for.")


class ReleaseRequestSerializer(Serializer):
    """Name a run or a model. With neither, the best confirmatory run is taken."""

    reason = serializers.CharField(max_length=LONGEST_PROSE, help_text="Why this workflow was chosen.")
    run = number_field(required=False)
    model = serializers.CharField(required=False, max_length=200, help_text="A built-in candidate's key, or any name.")
    fitted_elsewhere = serializers.BooleanField(
        required=False, help_text="For an outside model with a built-in's name."
    )
    settings = serializers.DictField(required=False)
    threshold = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=1)
    feature_set = serializers.CharField(required=False, max_length=200, help_text="By default, the primary one.")
    code_version = serializers.CharField(required=False, allow_blank=True, max_length=200)


class ReleaseSerializer(Serializer):
    scope = serializers.ChoiceField(Scope.choices)
    format = serializers.ChoiceField(list(CONTENT_TYPES), required=False, help_text="Of rows. Parquet by default.")
    predictions = serializers.FileField(
        required=False,
        help_text="observation_id, prediction, and optionally probability_CLASS. With none, the model is refitted.",
    )
    read_settings = ReadSettingsField()
    without_pending = serializers.BooleanField(
        required=False, help_text="Score now, and set aside the rows whose labels have not arrived."
    )


class FinalResultSerializer(Serializer):
    result = serializers.DictField(help_text="Metrics beside the baseline, with intervals. `checksum` covers this.")
    checksum = serializers.CharField()
    entry = serializers.IntegerField(help_text="The number of its ledger entry.")
    at = serializers.DateTimeField()
    subgroups = serializers.ListField(child=serializers.DictField(), help_text="Those of `result`, with their names.")
    workflow = serializers.DictField()
    reason = serializers.CharField()


class ScoredSerializer(FinalResultSerializer):
    state = serializers.ChoiceField(State.choices)
    receipt = serializers.DictField()


class LodgedSerializer(Serializer):
    state = serializers.ChoiceField(State.choices)
    job = serializers.URLField(help_text="When it is done, the final test shows the result, or what it waits for.")
    receipt = serializers.DictField()


class RoundSerializer(Serializer):
    number = serializers.IntegerField()
    state = serializers.ChoiceField(State.choices)
    result = FinalResultSerializer(allow_null=True)


class FinalTestSerializer(Serializer):
    state = serializers.ChoiceField(State.choices)
    round = serializers.IntegerField()
    promised = serializers.BooleanField()
    rows = serializers.IntegerField()
    plan_version = serializers.IntegerField(allow_null=True)
    obstacles = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="By scope, what keeps it locked."
    )
    workflow = serializers.DictField(allow_null=True, help_text="The approved one.")
    submitted = serializers.CharField(
        allow_null=True, help_text="The checksum of the only predictions that can be scored."
    )
    waiting_for = serializers.ListField(child=serializers.CharField(), help_text="Why they have no score yet.")
    result = FinalResultSerializer(allow_null=True)
    rounds = RoundSerializer(many=True)
    reuse = serializers.ListField(child=serializers.CharField(), help_text="Each reuse of test rows that was detected.")


class InUseSerializer(Serializer):
    plan_version = serializers.IntegerField(allow_null=True)
    table_version = serializers.IntegerField()
    fold_registry = serializers.IntegerField(allow_null=True)
    rows = serializers.IntegerField(help_text="Of development.")
    columns = serializers.ListField(child=serializers.CharField())
    target = serializers.CharField(help_text="The target's column.")
    label_time = serializers.CharField(allow_null=True, help_text="The column that says when each label arrived.")
    fit_cutoff = serializers.CharField(allow_null=True, help_text="A label that came later belongs in no fit.")
    feature_sets = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="Columns by name, the primary set first."
    )


class AccessFilterSerializer(Serializer):
    scope = serializers.ChoiceField(trail.SCOPES, required=False)
    outcome = serializers.ChoiceField(trail.OUTCOMES, required=False)
    actor = serializers.CharField(required=False, max_length=150, help_text="A username.")
    format = serializers.ChoiceField(["json", "csv"], required=False)


class AccessSerializer(Serializer):
    entry = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(allow_null=True)
    named = serializers.BooleanField(help_text="Whether `actor` is a username, rather than an opaque ID.")
    via = serializers.CharField()
    address = serializers.CharField()
    scope = serializers.ChoiceField(trail.SCOPES)
    outcome = serializers.ChoiceField(trail.OUTCOMES)
    reason = serializers.CharField()
    purpose = serializers.CharField()
    calls = serializers.IntegerField(help_text="More than 1 for refusals that were tallied.")
    round = serializers.IntegerField(allow_null=True)
    plan_version = serializers.IntegerField(allow_null=True)
    checksum = serializers.CharField(allow_null=True, help_text="Of what was sent.")
    received = serializers.CharField(allow_null=True, help_text="The checksum of the prediction file.")

    def to_representation(self, entry: Any) -> dict[str, Any]:
        return trail.described(entry)


class ReceiptSerializer(Serializer):
    statement = serializers.DictField(help_text="The experiment, and the entry's number, time, kind and hash.")
    key = serializers.CharField()
    signature = serializers.CharField()

    def to_representation(self, entry: Any) -> dict[str, Any]:
        return receipt(entry)
