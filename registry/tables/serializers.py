from typing import Any

from rest_framework import serializers

from registry.core.derivation import COMPARISON, DURATION, OPERATORS, UNITS
from registry.core.joins import Relationship
from registry.experiments.api_fields import ObjectField, names_field, number_field
from registry.experiments.endpoints import AcceptedSerializer, Serializer
from registry.experiments.versions import LONGEST_PROSE
from registry.tables import decisions
from registry.tables.exports import CONTENT_TYPES
from registry.tables.models import Action, Decision, Purpose, Source, TableVersion

ROLES_HELP = (
    'Columns by role, such as {"target": "height", "id": ["plot", "visit"]}. Usual headers take their role unasked.'
)
READ_SETTINGS = ("encoding", "day_first", "decimal", "sheet")


class RolesField(serializers.DictField):
    """For each role a column, a list of them, or null."""

    def run_child_validation(self, data: Any) -> dict[str, Any]:
        name = serializers.CharField(allow_blank=True, allow_null=True)
        names = serializers.ListField(child=name)
        return {
            name.run_validation(role): (names if isinstance(given, list) else name).run_validation(given)
            for role, given in data.items()
        }


class DerivationSerializer(Serializer):
    kind = serializers.ChoiceField([DURATION, COMPARISON])
    start = serializers.CharField(required=False)
    end = serializers.CharField(required=False)
    unit = serializers.ChoiceField(list(UNITS), required=False)
    column = serializers.CharField(required=False)
    operator = serializers.ChoiceField(list(OPERATORS), required=False)
    against = serializers.CharField(required=False)
    threshold = serializers.FloatField(required=False)


class JoinSerializer(Serializer):
    left_keys = names_field()
    right_keys = names_field()
    relationship = serializers.ChoiceField([relationship.value for relationship in Relationship])
    right_time = serializers.CharField(required=False)
    columns = names_field()


class UseSerializer(Serializer):
    roles = ObjectField(RolesField(), help_text=ROLES_HELP)
    new_target = serializers.BooleanField(
        required=False, help_text="The target is not in the file, and will be derived."
    )
    derivation = ObjectField(DerivationSerializer(), help_text="As for the table's layout.")
    join = ObjectField(
        JoinSerializer(),
        help_text="left_keys, right_keys, relationship (one-to-one, many-to-one, as-of), right_time and columns.",
    )
    encoding = serializers.CharField(required=False, max_length=40)
    day_first = serializers.BooleanField(required=False, allow_null=True)
    decimal = serializers.ChoiceField([".", ","], required=False)
    sheet = serializers.CharField(required=False, max_length=200)


class UploadSerializer(UseSerializer):
    file = serializers.FileField(allow_empty_file=True)
    purpose = serializers.ChoiceField(Purpose.choices, default=Purpose.TABLE)


class UploadedSerializer(AcceptedSerializer):
    id = serializers.UUIDField()
    sha256 = serializers.CharField()


class SourceSerializer(serializers.ModelSerializer[Source]):
    uploader = serializers.CharField()
    used = serializers.SerializerMethodField()

    class Meta:
        model = Source
        fields = [
            "id",
            "name",
            "size",
            "sha256",
            "uploader",
            "uploaded_at",
            "purpose",
            "settings",
            "sheets",
            "columns",
            "rows",
            "used",
            "report",
        ]

    def get_used(self, source: Source) -> bool:
        return source.setup_id is not None


class LayoutSerializer(Serializer):
    version = serializers.IntegerField(required=False, help_text="When writing: the version that you read.")
    roles = ObjectField(RolesField(), help_text=ROLES_HELP)
    new_target = serializers.BooleanField(required=False)
    derivation = DerivationSerializer(required=False, allow_null=True)


class VersionSerializer(serializers.ModelSerializer[TableVersion]):
    checksum = serializers.CharField(source="file")
    roles = serializers.JSONField(source="role_names")

    class Meta:
        model = TableVersion
        fields = ["number", "checksum", "roles", "columns", "reconciliation", "recipe", "created_at"]


class DownloadSerializer(Serializer):
    format = serializers.ChoiceField(list(CONTENT_TYPES), default="parquet")
    version = number_field(required=False)
    offset = number_field(min_value=0, default=0, help_text="Rows to pass over. Name the version when you fetch parts.")
    limit = number_field(required=False, help_text="The most rows to send. By default, all.")


class RowSerializer(Serializer):
    key = serializers.IntegerField()
    id = serializers.CharField(allow_null=True)
    side = serializers.CharField()
    excluded = serializers.BooleanField()
    reason = serializers.CharField(allow_null=True)
    cells = serializers.SerializerMethodField(help_text="As text. A sealed row has its open columns only.")
    originals = serializers.SerializerMethodField(help_text="What corrected cells held before.")

    def get_cells(self, row: Any) -> dict[str, str | None]:
        return {cell.column: cell.text for cell in row.cells if cell.state != "sealed"}

    def get_originals(self, row: Any) -> dict[str, str]:
        return {cell.column: cell.original for cell in row.cells if cell.original is not None}


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    proposal = serializers.UUIDField(source="review.proposal_id")

    class Meta:
        model = Decision
        fields = ["number", "proposal", "action", "rows", "column", "old", "value", "reason", "side", "evidence"]


class LineageSerializer(Serializer):
    row = RowSerializer()
    source = serializers.UUIDField(source="source.id")  # type: ignore[assignment]
    position = serializers.IntegerField()
    decisions = DecisionSerializer(many=True)


class PickedSerializer(Serializer):
    keys = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=10**15), required=False, max_length=10**6
    )
    ids = serializers.ListField(child=serializers.CharField(), required=False, max_length=10**6)
    selection = serializers.CharField(required=False, help_text="A finding's `selection`, for all its rows.")
    evidence = serializers.CharField(max_length=LONGEST_PROSE)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        named = {name: attrs.pop(name) for name in ("keys", "ids", "selection") if name in attrs}
        return attrs | {"picked": decisions.Picked(**named)}


class ProposeSerializer(PickedSerializer):
    action = serializers.ChoiceField(Action.choices)
    reason = serializers.CharField(required=False)
    column = serializers.CharField(required=False)
    old = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_PROSE)
    value = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_PROSE)
    side = serializers.ChoiceField(list(decisions.SIDES), required=False)


class ReviseSerializer(ProposeSerializer):
    checksum = serializers.CharField(help_text="The proposal's checksum, as you read it.")


class DuplicatesSerializer(PickedSerializer):
    way = serializers.ChoiceField(list(decisions.SETTLEMENTS.items()))
