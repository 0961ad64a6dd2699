from rest_framework import serializers

from registry.experiments.endpoints import Serializer
from registry.experiments.versions import LONGEST_PROSE


class AuditedColumnSerializer(Serializer):
    name = serializers.CharField()
    role = serializers.CharField()
    type = serializers.CharField()
    missing = serializers.IntegerField()


class FindingSerializer(Serializer):
    number = serializers.IntegerField()
    check = serializers.CharField()
    severity = serializers.CharField()
    count = serializers.IntegerField()
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.IntegerField(), help_text="Up to 100 positions, from 1.")
    message = serializers.CharField()
    selection = serializers.CharField(allow_blank=True, help_text="Names all its rows, for a decision or a download.")
    accepted = serializers.BooleanField()


class NotCheckedSerializer(Serializer):
    check = serializers.CharField()
    needs = serializers.CharField()


class ReportSerializer(Serializer):
    """The main fields of a report. It has more, such as `ranking` and `missingness`."""

    number = serializers.IntegerField()
    table_version = serializers.IntegerField()
    current = serializers.BooleanField(help_text="False if something has changed since, and another audit is due.")
    rows = serializers.IntegerField()
    columns = AuditedColumnSerializer(many=True)
    findings = FindingSerializer(many=True)
    not_checked = NotCheckedSerializer(many=True)
    crashed = serializers.ListField(child=serializers.CharField())


class AcceptanceSerializer(Serializer):
    reason = serializers.CharField(max_length=LONGEST_PROSE)


class ColumnSerializer(Serializer):
    column = serializers.CharField()
