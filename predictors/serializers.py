from rest_framework import serializers

from predictors import wording
from predictors.models import CONTENT_FIELDS, STATUSES, Entry, FeatureSet, ServingCheck
from predictors.serving.comparing import Change
from predictors.vocabulary import MOST_PREDICTORS
from registry.experiments.api_fields import ObjectField, ReadSettingsField, names_field
from registry.experiments.endpoints import AcceptedSerializer, Serializer, VersionSerializer
from registry.experiments.versions import LONGEST_PROSE


def revision_field() -> serializers.IntegerField:
    help_text = "The register's revision when you read it. Without it, only unanswered fields can be filled."
    return serializers.IntegerField(required=False, min_value=0, max_value=2**53, help_text=help_text)


def sentences() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), read_only=True)


def texts_field(help_text: str) -> ObjectField:
    texts = serializers.DictField(child=serializers.CharField(max_length=500, allow_blank=True))
    return ObjectField(texts, help_text=f"As JSON: {help_text}")


class PredictorChangesSerializer(serializers.ModelSerializer[Entry]):
    class Meta:
        model = Entry
        fields = [name for name in CONTENT_FIELDS if name not in ("predictor", "column", "extras")]


class PredictorContentSerializer(VersionSerializer):
    id = serializers.IntegerField(source="subject_id", read_only=True)
    extras = serializers.DictField(child=serializers.CharField(), read_only=True, help_text="Kept from an import.")

    class Meta:
        model = Entry
        fields = ["id", "version", "checksum", *CONTENT_FIELDS]


class PredictorSerializer(PredictorContentSerializer):
    """Its context holds the `register` and the name of the `target`."""

    table_column = serializers.SerializerMethodField(help_text="The column that it speaks for, if the table has it.")
    why_unusable = serializers.SerializerMethodField(help_text="Empty if it may enter a feature set.")
    sentence = serializers.SerializerMethodField()
    causal_hint = serializers.SerializerMethodField()

    class Meta(PredictorContentSerializer.Meta):
        fields = [*PredictorContentSerializer.Meta.fields, "table_column", "why_unusable", "sentence", "causal_hint"]

    def get_table_column(self, entry: Entry) -> str | None:
        columns = self.context["register"].columns
        return columns.find(columns.of(entry.content()))

    def get_why_unusable(self, entry: Entry) -> str:
        return self.context["register"].why_unusable(entry.predictor)

    def get_sentence(self, entry: Entry) -> str:
        return wording.sentence(entry.content(), self.context["target"])

    def get_causal_hint(self, entry: Entry) -> str:
        return wording.causal_hint(entry.scientific_rationale)


class SavedPredictorSerializer(PredictorSerializer):
    consequences = sentences()

    class Meta(PredictorSerializer.Meta):
        fields = [*PredictorSerializer.Meta.fields, "consequences"]


class FieldChangeSerializer(Serializer):
    field = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class PredictorVersionSerializer(PredictorContentSerializer):
    author = serializers.CharField()
    differences = FieldChangeSerializer(many=True, source="changes")

    class Meta(PredictorContentSerializer.Meta):
        fields = [*PredictorContentSerializer.Meta.fields, "author", "created_at", "differences"]


class PredictorFilterSerializer(Serializer):
    q = serializers.CharField(required=False, max_length=200, help_text="Words in a name, column or rationale.")
    status = serializers.ChoiceField(STATUSES, required=False)
    family = serializers.CharField(required=False, max_length=500)


class RegisterSerializer(Serializer):
    revision = serializers.IntegerField(help_text="Name it in a write to many predictors.")
    checksum = serializers.CharField()
    families = sentences()
    advice = sentences()


class PredictorBatchSerializer(Serializer):
    revision = revision_field()
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53), max_length=MOST_PREDICTORS, required=False
    )
    family = serializers.CharField(required=False, max_length=500, help_text="Change every member of this family.")
    changes = PredictorChangesSerializer()


class FromTableSerializer(Serializer):
    revision = revision_field()
    known = names_field(help_text="Columns known at prediction time. They become eligible, and join the primary set.")
    too_late = names_field(help_text="Columns known only afterwards. They are rejected.")
    rationales = serializers.DictField(
        child=serializers.CharField(max_length=LONGEST_PROSE), required=False, help_text="By column."
    )


class SavedPredictorsSerializer(Serializer):
    saved = serializers.ListField(child=serializers.CharField(), source="entries", help_text="Their names.")
    consequences = sentences()


class RegisterImportSerializer(Serializer):
    file = serializers.FileField()
    mapping = texts_field('the field for any header that is misread, or "" to keep its cells as notes.')
    matches = texts_field("the table column for any predictor, by name.")
    read_settings = ReadSettingsField()
    revision = revision_field()


class ImportedRowSerializer(Serializer):
    line = serializers.IntegerField(source="row.line")
    predictor = serializers.CharField(source="content.predictor", allow_blank=True)
    status = serializers.CharField(source="content.eligibility_status")
    column = serializers.CharField(allow_blank=True, help_text="The table's column that it matches.")
    suggestion = serializers.CharField(allow_blank=True, help_text="A likely column, used only if named in `matches`.")
    effect = serializers.CharField(help_text="new, changed or unchanged")
    changes = FieldChangeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField(), source="row.notes")


class ImportPreviewSerializer(Serializer):
    revision = serializers.IntegerField()
    mapping = serializers.DictField(child=serializers.CharField(allow_blank=True), source="imported.fields")
    statuses = serializers.DictField(child=serializers.IntegerField())
    problems = serializers.ListField(child=serializers.CharField(), source="imported.problems")
    rows = ImportedRowSerializer(many=True)


class FeatureSetSerializer(VersionSerializer):
    predictors = names_field(help_text="The names of eligible predictors, in the order of the model's inputs.")

    class Meta:
        model = FeatureSet
        fields = ["version", "checksum", *FeatureSet.content_fields()]


class FeatureSetChangesSerializer(FeatureSetSerializer):
    class Meta(FeatureSetSerializer.Meta):
        fields = ["version", "primary", "purpose", "predictors"]


class ServingUploadSerializer(Serializer):
    file = serializers.FileField()
    feature_set = serializers.CharField(required=False, max_length=100, help_text="By default, the primary one.")
    read_settings = ReadSettingsField()


class ServingAcceptedSerializer(AcceptedSerializer):
    id = serializers.IntegerField()


class ServingDepartureSerializer(Serializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(Change)}.")
    column = serializers.CharField(allow_blank=True)
    message = serializers.CharField()


class ServingCheckSerializer(serializers.ModelSerializer[ServingCheck]):
    author = serializers.CharField()
    sha256 = serializers.CharField(source="file")
    departures = ServingDepartureSerializer(many=True, allow_null=True, help_text="Null until the job has finished.")

    class Meta:
        model = ServingCheck
        fields = ["id", "name", "sha256", "author", "created_at", "feature_set", "frozen", "rows", "departures"]
