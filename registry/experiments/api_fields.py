"""Serializer fields that several apps use."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from registry.core.reading import ReadSettings
from registry.experiments.versions import LARGEST_NUMBER

LONGEST_JSON = 1_000_000


def number_field(**options: Any) -> serializers.IntegerField:
    """The number of a version, run or ledger entry."""
    return serializers.IntegerField(**{"min_value": 1, "max_value": LARGEST_NUMBER, **options})


def names_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=500), required=False, max_length=5000, **options
    )


@extend_schema_field({"oneOf": [{"type": "object"}, {"type": "string", "maxLength": LONGEST_JSON}]})
class ObjectField(serializers.JSONField):
    """A JSON object, sent as such or as the text of one part of a multipart body. `shape` checks what it holds."""

    def __init__(self, shape: serializers.Field[Any, Any, Any, Any] | None = None, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.shape = shape or serializers.DictField()

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, str) and len(data) > LONGEST_JSON:
            raise serializers.ValidationError(f"This may have {LONGEST_JSON:,} characters at most.")
        try:
            value = super().to_internal_value(data)
        except RecursionError:
            value = None
        if not isinstance(value, dict):
            raise serializers.ValidationError("Send a JSON object.")
        return dict(self.shape.run_validation(value))


class ReadSettingsField(ObjectField):
    def __init__(self) -> None:
        super().__init__(help_text="How to read the file, as JSON: encoding, day_first, decimal, sheet.")

    def to_internal_value(self, data: Any) -> Any:
        return ReadSettings.from_json(super().to_internal_value(data))
