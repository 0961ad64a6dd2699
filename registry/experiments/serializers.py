from typing import Any

from rest_framework import serializers

from registry.experiments.api_fields import names_field
from registry.experiments.endpoints import Serializer, VersionSerializer
from registry.experiments.models import (
    CLAIM_CHOICES,
    ApiToken,
    Experiment,
    Invitation,
    Role,
    TargetContract,
    TaskCard,
    User,
)
from registry.jobs.models import Job


class ExperimentSerializer(serializers.ModelSerializer[Experiment]):
    claim = serializers.ChoiceField(CLAIM_CHOICES)
    role = serializers.ChoiceField(Role.choices, read_only=True, help_text="Your own role in it.")
    reasons = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Experiment
        fields = ["id", "title", "claim", "role", "self_review", "reasons", "created_at"]


class ExperimentFilterSerializer(Serializer):
    q = serializers.CharField(required=False, max_length=200, help_text="Words in the title or the target's name.")
    role = serializers.ChoiceField(Role.choices, required=False, help_text="Your own role in it.")


class ExperimentSettingsSerializer(Serializer):
    title = serializers.CharField(max_length=200, required=False)
    self_review = serializers.BooleanField(required=False)


class ReasonsSerializer(Serializer):
    reasons = serializers.ListField(child=serializers.CharField(), max_length=100)


class TaskCardSerializer(VersionSerializer):
    protects = names_field()

    class Meta:
        model = TaskCard
        fields = ["version", "checksum", *TaskCard.content_fields()]


class ContractSerializer(VersionSerializer):
    missing_codes = names_field()

    class Meta:
        model = TargetContract
        fields = ["version", "checksum", *TargetContract.content_fields()]


class RoleSerializer(Serializer):
    role = serializers.ChoiceField(Role.choices)


class MemberSerializer(RoleSerializer):
    id = serializers.UUIDField(source="user.id", read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "role", "expires_at"]
        read_only_fields = ["expires_at"]


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(read_only=True, help_text="Given once, when the invitation is made.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    experiment = serializers.UUIDField(source="experiment_id", required=False, allow_null=True)

    class Meta:
        model = ApiToken
        fields = ["id", "name", "experiment", "created_at"]
        read_only_fields = ["created_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Given once, when the token is made.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class AccountSerializer(serializers.ModelSerializer[User]):
    email = serializers.CharField(read_only=True, help_text="Blank if the account has none.")

    class Meta:
        model = User
        fields = ["id", "username", "email", "wants_email"]
        read_only_fields = ["username"]


class JobSerializer(serializers.ModelSerializer[Any]):
    class Meta:
        model = Job
        fields = ["id", "name", "state", "progress", "message", "error", "result", "created_at"]
        read_only_fields = fields
