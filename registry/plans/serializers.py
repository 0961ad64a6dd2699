from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from registry.experiments.api_fields import number_field
from registry.experiments.endpoints import Serializer, VersionSerializer
from registry.experiments.versions import LONGEST_PROSE
from registry.plans import documents
from registry.plans.models import PlanDraft, PlanVersion


def _names(hint: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=200), required=False, max_length=50, help_text=hint
    )


def _reason(name: str) -> serializers.CharField:
    hint = f"{documents.AMENDMENT_QUESTIONS[name]}. An amendment needs it."
    return serializers.CharField(required=False, max_length=LONGEST_PROSE, help_text=hint)


class BaselineSettingsSerializer(Serializer):
    horizon = serializers.FloatField(required=False, help_text="For persistence.")
    column = serializers.CharField(required=False, max_length=500, help_text="For the threshold rule.")
    at = serializers.FloatField(required=False, help_text="For the threshold rule. By default it is learnt.")
    positive_when = serializers.CharField(required=False, max_length=20, help_text="learnt, above or at-or-below.")


class PlanDraftSerializer(VersionSerializer):
    baseline_settings = BaselineSettingsSerializer(required=False)
    secondary_metrics = _names("Keys of metrics.")
    candidates = _names("Keys of built-in models, or your own names for models fitted elsewhere.")
    subgroups = _names("Columns of the table. None may hold labels.")

    class Meta:
        model = PlanDraft
        fields = ["version", "checksum", *PlanDraft.content_fields()]


class PlanSubmissionSerializer(Serializer):
    checksum = serializers.CharField(required=False, max_length=64, help_text="The `checksum` of the plan you checked.")
    why = _reason("why")
    evidence_known = _reason("evidence_known")
    independence = _reason("independence")
    editorial = serializers.BooleanField(
        default=False, help_text="Only wording changes. The reviewer has the last word."
    )
    acknowledge_spending = serializers.BooleanField(default=False, help_text="Needed if the plan has a `warning`.")


class PlanAnswerSerializer(Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField(allow_blank=True)


class PlanSectionSerializer(Serializer):
    number = serializers.IntegerField()
    title = serializers.CharField()
    answers = PlanAnswerSerializer(many=True)


class PlanChangeSerializer(Serializer):
    section = serializers.CharField(source="field")
    label = serializers.CharField()  # type: ignore[assignment]
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)


class StepBlockerSerializer(Serializer):
    text = serializers.CharField()
    url = serializers.CharField(help_text="The path of the page on which it can be cleared.")
    move = serializers.CharField(help_text="Whose move it is.")


class PlanStateSerializer(Serializer):
    version = serializers.IntegerField(allow_null=True, help_text="The version in force.")
    drift = PlanChangeSerializer(many=True, help_text="What has been edited since it was frozen.")
    proposal = serializers.UUIDField(allow_null=True, help_text="The freeze or amendment that is under review.")
    blockers = StepBlockerSerializer(many=True)
    stage = serializers.CharField(help_text="The stage that a freeze would be recorded at.")
    prose_only = serializers.BooleanField()
    warning = serializers.CharField(allow_blank=True, help_text="What an amendment would cost.")
    checksum = serializers.CharField(help_text="Of the plan that a freeze would make now.")
    sections = PlanSectionSerializer(many=True, help_text="Of the plan that a freeze would make now.")


class PlanVersionSummarySerializer(serializers.ModelSerializer[PlanVersion]):
    version = serializers.IntegerField(source="number")
    reviewer = serializers.CharField(source="review.reviewer")
    self_review = serializers.BooleanField(source="review.is_self_review")
    spent = serializers.ListField(child=serializers.IntegerField(), help_text="The rounds whose tests it spent.")

    class Meta:
        model = PlanVersion
        fields = [
            "version",
            "checksum",
            "stage",
            "editorial",
            "spent",
            "reviewer",
            "self_review",
            "entry",
            "created_at",
        ]


class PlanVersionSerializer(PlanVersionSummarySerializer):
    sections = serializers.SerializerMethodField()

    class Meta(PlanVersionSummarySerializer.Meta):
        fields = [*PlanVersionSummarySerializer.Meta.fields, "content", "sections"]

    @extend_schema_field(PlanSectionSerializer(many=True))
    def get_sections(self, plan: PlanVersion) -> Any:
        return PlanSectionSerializer(documents.sections(plan), many=True).data


class PlanPairSerializer(Serializer):
    before = number_field()
    after = number_field()


class PlanComparisonSerializer(PlanPairSerializer):
    changes = PlanChangeSerializer(many=True)
