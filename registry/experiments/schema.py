from typing import Any

from drf_spectacular.openapi import AutoSchema

from registry.experiments.problems import CONTENT_TYPE, ProblemSerializer


class Schema(AutoSchema):
    """Files each operation under its app, and says that any of them can answer with a problem."""

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.removeprefix("registry.").partition(".")[0]]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            problem = self.resolve_serializer(ProblemSerializer, "response").ref
            operation["responses"]["4XX"] = {"description": "Refused", "content": {CONTENT_TYPE: {"schema": problem}}}
        return operation
