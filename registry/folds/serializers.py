from typing import Any

from rest_framework import serializers

from registry.core.splitting import STRATEGIES
from registry.core.splitting.design import MAX_FOLDS, MAX_INNER_FOLDS, MAX_REPEATS, MAX_SEED
from registry.core.splitting.reservation import RESERVING_STRATEGIES
from registry.experiments.api_fields import names_field, number_field
from registry.experiments.endpoints import Serializer
from registry.folds.models import FoldRegistry
from registry.folds.proposing import SHARES
from registry.seal.models import Round

FOLD_STRATEGIES = sorted(STRATEGIES)


class SettingsSerializer(Serializer):
    """Whatever is left out follows the task card."""

    seed = serializers.IntegerField(required=False, min_value=0, max_value=MAX_SEED)
    fraction = serializers.FloatField(required=False, min_value=0, max_value=1, help_text="The share to hold out.")
    stratify = serializers.BooleanField(required=False, help_text="Balance the target.")
    protect = names_field(help_text="The columns whose values stay on one side.")
    crossed = serializers.BooleanField(required=False, help_text="Hold out each protected column; drop mixed rows.")
    block_size = serializers.FloatField(required=False, min_value=0, help_text="Make blocks from the coordinates.")
    buffer = serializers.FloatField(required=False, min_value=0, help_text="Metres for degrees, else the map's unit.")
    period = serializers.CharField(required=False, max_length=20, help_text="A calendar unit, or a length of time.")
    gap = serializers.FloatField(required=False, min_value=0, help_text="Days, or the date column's own unit.")
    column = serializers.CharField(required=False, max_length=500, help_text="Holds named units, or folds to import.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """A form leaves an unticked box out, which is not to be taken for a no."""
        return {name: value for name, value in attrs.items() if name in self.initial_data}


class ReservationSerializer(SettingsSerializer):
    strategy = serializers.ChoiceField(
        RESERVING_STRATEGIES, required=False, help_text="By default imported with a partition column, else fraction."
    )
    start = serializers.CharField(required=False, max_length=40, help_text="For date: when the test starts.")
    units = names_field(help_text="For units: the sites, groups or blocks to hold out.")


class ReserveSerializer(ReservationSerializer):
    with_folds = serializers.BooleanField(required=False, help_text="Go on to save the proposed folds.")


class DesignSerializer(SettingsSerializer):
    strategy = serializers.ChoiceField(
        FOLD_STRATEGIES, required=False, help_text="By default the table's own folds, or else the claim's strategy."
    )
    shares = serializers.ListField(
        child=serializers.ChoiceField(list(SHARES)),
        required=False,
        max_length=len(SHARES),
        help_text="What must be new in each fold. It proposes the design, in place of the claim.",
    )
    folds = serializers.IntegerField(required=False, min_value=2, max_value=MAX_FOLDS)
    repeats = serializers.IntegerField(required=False, min_value=1, max_value=MAX_REPEATS)
    inner_folds = serializers.IntegerField(required=False, min_value=0, max_value=MAX_INNER_FOLDS)


class SaveFoldsSerializer(DesignSerializer):
    file = serializers.FileField(required=False, help_text="A table of observation_id and fold, to import.")


class ReservedSerializer(serializers.ModelSerializer[Round]):
    round = serializers.IntegerField(source="number")
    design = serializers.DictField(help_text="The settings, and under summary each side's rows and units.")

    class Meta:
        model = Round
        fields = ["round", "promised", "design"]


class FoldRegistrySerializer(serializers.ModelSerializer[FoldRegistry]):
    version = serializers.IntegerField(source="number")
    table_version = serializers.IntegerField(source="table_version.number")
    description = serializers.CharField()
    design = serializers.DictField()
    summary = serializers.DictField(help_text="Rows, units, classes and dropped rows, by fold.")

    class Meta:
        model = FoldRegistry
        fields = ["version", "table_version", "description", "design", "checksum", "summary", "created_at"]


class SplitsQuerySerializer(Serializer):
    version = number_field(required=False, help_text="The fold registry; by default the latest.")
    table_version = number_field(required=False, help_text="By default the current one.")
