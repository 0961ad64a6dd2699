from rest_framework import serializers

from registry.evidence.history import TOPICS
from registry.evidence.models import Link, Variant, Withdrawal
from registry.experiments.api_fields import number_field
from registry.experiments.endpoints import AcceptedSerializer, Serializer
from registry.experiments.versions import LONGEST_PROSE
from registry.plans.serializers import PlanSectionSerializer, StepBlockerSerializer


class TaskSerializer(Serializer):
    phase = serializers.CharField()
    title = serializers.CharField(source="step.title")
    state = serializers.CharField()
    summary = serializers.CharField(source="step.summary", allow_blank=True)
    needs = serializers.CharField(source="step.needs", allow_blank=True, help_text="What it cannot start without.")
    blockers = StepBlockerSerializer(source="step.blockers", many=True)
    move = serializers.CharField(allow_null=True, help_text="Whose move it is.")
    url = serializers.CharField()


class TaskListSerializer(Serializer):
    steps = TaskSerializer(many=True)
    next_step = TaskSerializer(allow_null=True)


class AsOfSerializer(Serializer):
    entry = number_field(required=False, help_text="As of this ledger entry. By default, the latest.")


class VerdictPointSerializer(Serializer):
    text = serializers.CharField()
    is_caveat = serializers.BooleanField()


class VerdictSerializer(Serializer):
    headline = serializers.CharField()
    tone = serializers.CharField(help_text="info, good, warning or error.")
    paragraph = serializers.CharField()
    points = VerdictPointSerializer(many=True)
    entry = serializers.IntegerField()
    hash = serializers.CharField()


class HistoryFilterSerializer(Serializer):
    topic = serializers.ChoiceField(list(TOPICS), required=False)
    actor = serializers.UUIDField(required=False)
    before = number_field(required=False, help_text="Only entries with a lower number.")


class HistoryLineSerializer(Serializer):
    number = serializers.IntegerField(source="entry.number")
    at = serializers.DateTimeField(source="entry.at")
    kind = serializers.CharField(source="entry.kind")
    actor = serializers.UUIDField(source="entry.actor_id", allow_null=True)
    who = serializers.CharField()
    what = serializers.CharField()
    facts = serializers.DictField(source="entry.facts")
    hash = serializers.CharField(source="entry.hash")


class CheckpointSerializer(Serializer):
    statement = serializers.DictField()
    key = serializers.CharField()
    signature = serializers.CharField()


class CopySerializer(Serializer):
    id = serializers.UUIDField(read_only=True)
    title = serializers.CharField(max_length=200)


class VariantSerializer(Serializer):
    variant = serializers.ChoiceField(
        Variant.choices, required=False, help_text="By default, the fullest that you may have."
    )


class PackageAskedSerializer(AcceptedSerializer):
    download = serializers.URLField(help_text="Where the package is, once the job is done.")


class ReportOptionsSerializer(Serializer):
    anonymous = serializers.BooleanField(default=False)


class LinkSerializer(serializers.ModelSerializer[Link]):
    anonymous = serializers.BooleanField(default=True)

    class Meta:
        model = Link
        fields = ["id", "name", "anonymous", "created_at"]
        read_only_fields = ["created_at"]


class NewLinkSerializer(LinkSerializer):
    url = serializers.URLField(read_only=True, help_text="Given once, when the link is made.")

    class Meta(LinkSerializer.Meta):
        fields = [*LinkSerializer.Meta.fields, "url"]


class PublicationSerializer(Serializer):
    opens_on = serializers.DateField(required=False, help_text="By default, today.")
    anonymous = serializers.BooleanField(default=False)
    is_public = serializers.BooleanField(read_only=True)
    url = serializers.URLField(read_only=True)


class WithdrawalSerializer(serializers.ModelSerializer[Withdrawal]):
    reason = serializers.CharField(max_length=LONGEST_PROSE)

    class Meta:
        model = Withdrawal
        fields = ["reason", "created_at"]
        read_only_fields = ["created_at"]


class SharedPlanSerializer(Serializer):
    version = serializers.IntegerField(source="plan.number")
    checksum = serializers.CharField(source="plan.checksum")
    approval = serializers.CharField()
    sections = PlanSectionSerializer(many=True)


class RegistrationNoticeSerializer(Serializer):
    title = serializers.CharField(source="experiment.title")
    verdict = VerdictSerializer()
    withdrawal = WithdrawalSerializer(allow_null=True)


class RegistrationSerializer(RegistrationNoticeSerializer):
    """A withdrawn registration has only its title, verdict and withdrawal."""

    people = serializers.ListField(child=serializers.CharField(), required=False)
    plans = SharedPlanSerializer(source="versions", many=True, required=False)
    results = serializers.ListField(child=serializers.DictField(), required=False)
    accesses = serializers.ListField(child=serializers.DictField(), required=False, help_text="The latest ones.")


class SharedPackageSerializer(Serializer):
    ready = serializers.BooleanField(help_text="Ask again until it is, then GET the same address.")
