from rest_framework import serializers

from registry.experiments.endpoints import Serializer
from registry.experiments.versions import LONGEST_PROSE
from registry.reviews.models import OUTCOMES, Comment, Proposal, Review, State


class ReviewSerializer(serializers.ModelSerializer[Review]):
    reviewer = serializers.CharField(read_only=True)
    checksum = serializers.CharField(help_text="The proposal's checksum, as you read it.")
    comment = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_PROSE)
    options = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = Review
        fields = ["outcome", "checksum", "comment", "options", "reviewer", "is_self_review", "created_at"]
        read_only_fields = ["is_self_review", "created_at"]


class ProposalSummarySerializer(serializers.ModelSerializer[Proposal]):
    author = serializers.CharField()

    class Meta:
        model = Proposal
        fields = ["id", "experiment", "kind", "title", "state", "checksum", "author", "created_at"]


class ProposalSerializer(ProposalSummarySerializer):
    reviews = ReviewSerializer(many=True)
    warning = serializers.SerializerMethodField()
    options = serializers.SerializerMethodField()

    class Meta(ProposalSummarySerializer.Meta):
        fields = [*ProposalSummarySerializer.Meta.fields, "content", "details", "warning", "options", "reviews"]

    def get_warning(self, proposal: Proposal) -> str:
        return proposal.rules.warning(proposal) if proposal.is_open else ""

    def get_options(self, proposal: Proposal) -> dict[str, str]:
        return proposal.rules.options(proposal)


class ProposalFilterSerializer(Serializer):
    state = serializers.ChoiceField(State.choices, required=False)
    kind = serializers.CharField(required=False)


class ChosenSerializer(Serializer):
    id = serializers.UUIDField()
    checksum = serializers.CharField()


class BatchSerializer(Serializer):
    outcome = serializers.ChoiceField(OUTCOMES)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_PROSE)
    proposals = serializers.ListField(child=ChosenSerializer(), max_length=1000)


class BatchResultSerializer(Serializer):
    reviewed = serializers.IntegerField()
    passed_over = serializers.DictField(child=serializers.CharField(), help_text="Why, by proposal.")


class CommentSerializer(serializers.ModelSerializer[Comment]):
    author = serializers.CharField(read_only=True)
    text = serializers.CharField(max_length=LONGEST_PROSE)

    class Meta:
        model = Comment
        fields = ["author", "text", "created_at"]
        read_only_fields = ["created_at"]
