from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from predictors import actions
from predictors.api.register import RegisterEndpoint
from predictors.serializers import FeatureSetChangesSerializer, FeatureSetSerializer


class FeatureSets(RegisterEndpoint):
    @extend_schema(responses=FeatureSetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the feature sets, the primary one first."""
        return self.listed(FeatureSetSerializer, self.register.sets)

    @extend_schema(request=FeatureSetSerializer, responses={201: FeatureSetSerializer})
    def post(self, request: Request) -> Response:
        """Add a feature set. The first one is primary."""
        changes = self.parsed(FeatureSetSerializer)
        name, based_on = changes.pop("name"), changes.pop("number", 0)
        saved = actions.save_feature_set(**self.by, name=name, based_on=based_on, changes=changes)
        return self.shown(FeatureSetSerializer, saved, 201)


class FeatureSetDetail(RegisterEndpoint):
    @extend_schema(responses=FeatureSetSerializer)
    def get(self, request: Request, name: str) -> Response:
        """Read a feature set."""
        return self.shown(FeatureSetSerializer, self.register.feature_set(name))

    @extend_schema(request=FeatureSetChangesSerializer, responses=FeatureSetSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Save the next version of a feature set."""
        current, changes = self.register.feature_set(name), self.parsed(FeatureSetChangesSerializer, partial=True)
        based_on = changes.pop("number", None)
        saved = actions.save_feature_set(**self.by, name=current.name, based_on=based_on, changes=changes)
        return self.shown(FeatureSetSerializer, saved)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Remove an alternative feature set. Its history stays."""
        actions.remove_feature_set(**self.by, name=name)
        return Response(status=204)


class FeatureSetVersions(RegisterEndpoint):
    @extend_schema(responses=FeatureSetSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """List every version of a feature set, newest first."""
        history = self.experiment.feature_sets.filter(name=self.register.feature_set(name).name)
        return self.listed(FeatureSetSerializer, history)
