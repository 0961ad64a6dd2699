from typing import Any

from rest_framework import serializers

from registry.core.learning import MODELS
from registry.experiments.api_fields import ObjectField, ReadSettingsField, names_field, number_field
from registry.experiments.endpoints import AcceptedSerializer, Serializer
from registry.runs.exports import described


class FeaturesSerializer(Serializer):
    feature_set = serializers.CharField(required=False, max_length=500, help_text="By default the primary one.")
    features = names_field(help_text="Columns to use in place of a feature set.")


class NewRunSerializer(FeaturesSerializer):
    model = serializers.ChoiceField(list(MODELS))
    parameters = serializers.DictField(required=False, help_text="See runs/options/ for each model's.")
    seed = serializers.IntegerField(
        required=False, min_value=0, max_value=2**32 - 1, help_text="By default the plan's."
    )
    threshold = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=1)


class UploadedRunSerializer(FeaturesSerializer):
    predictions = serializers.FileField(help_text="observation_id, prediction, and optionally probability_CLASS.")
    name = serializers.CharField(max_length=200, help_text="The model, as the plan names it.")
    settings = ObjectField(help_text="The model's settings, as a JSON object.")
    libraries = ObjectField(help_text="Versions by library, as a JSON object.")
    fold_registry = number_field(required=False, help_text="Made on these folds, which must be the ones in use.")
    git_commit = serializers.CharField(required=False, allow_blank=True, max_length=100)
    read_settings = ReadSettingsField()


class StartedRunSerializer(AcceptedSerializer):
    number = serializers.IntegerField()


class StartedRunsSerializer(AcceptedSerializer):
    runs = StartedRunSerializer(many=True)


class DepartureSerializer(Serializer):
    key = serializers.CharField()
    text = serializers.CharField()


class RunSerializer(Serializer):
    number = serializers.IntegerField()
    kind = serializers.CharField(help_text="baseline, candidate, uploaded or ladder.")
    name = serializers.CharField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    state = serializers.CharField(help_text="Its job's: queued, running, done or failed.")
    exploratory = serializers.BooleanField(help_text="Settled once the run is done.")
    departures = DepartureSerializer(many=True, help_text="Why it is exploratory.")
    uses_budget = serializers.BooleanField()
    plan_version = serializers.IntegerField(allow_null=True)
    table_version = serializers.IntegerField()
    fold_registry = serializers.IntegerField(allow_null=True)
    workflow = serializers.DictField()
    feature_set = serializers.CharField(allow_blank=True)
    baseline = serializers.DictField()
    metric = serializers.CharField(help_text="The primary metric.")
    provenance = serializers.DictField()
    scores = serializers.DictField(allow_null=True, help_text="By metric: mean, spread, pooled, gain and verdict.")
    checksum = serializers.CharField(allow_null=True)

    def to_representation(self, run: Any) -> dict[str, Any]:
        return described(run)


class RunDetailSerializer(RunSerializer):
    job = serializers.URLField()
    summary = serializers.DictField(allow_null=True, help_text="Scores by fold, subgroups and errors; or the rungs.")


class RunOptionsSerializer(Serializer):
    models = serializers.ListField(child=serializers.DictField(), help_text="Each with its parameters.")
    feature_sets = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    metrics = serializers.ListField(child=serializers.CharField())
    budget_used = serializers.IntegerField()
    budget = serializers.IntegerField(allow_null=True)
