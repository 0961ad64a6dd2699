"""Members, invitations, tokens and the caller's own account."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from registry.experiments import members, tokens
from registry.experiments.api.experiments import with_claim
from registry.experiments.endpoints import Endpoint, ExperimentEndpoint
from registry.experiments.models import User
from registry.experiments.permissions import May
from registry.experiments.serializers import (
    AccountSerializer,
    ExperimentSerializer,
    InvitationSerializer,
    MemberSerializer,
    NewInvitationSerializer,
    NewTokenSerializer,
    RoleSerializer,
    TokenSerializer,
)


class Members(ExperimentEndpoint):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the members."""
        return self.listed(MemberSerializer, members.members_of(self.experiment))

    @extend_schema(request=MemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request) -> Response:
        """Add someone who has an account."""
        given = self.parsed(MemberSerializer)
        added = members.add_member(actor=self.actor, experiment=self.experiment, role=given["role"], **given["user"])
        return self.shown(MemberSerializer, added, 201)


class Member(ExperimentEndpoint):
    @extend_schema(request=RoleSerializer, responses=MemberSerializer)
    def put(self, request: Request, user_id: UUID) -> Response:
        """Change a member's role."""
        user, given = get_object_or_404(User, id=user_id), self.parsed(RoleSerializer)
        return self.shown(
            MemberSerializer, members.change_role(actor=self.actor, experiment=self.experiment, user=user, **given)
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, user_id: UUID) -> Response:
        """Remove a member, or leave."""
        members.remove_member(actor=self.actor, experiment=self.experiment, user=get_object_or_404(User, id=user_id))
        return Response(status=204)


class Invitations(ExperimentEndpoint):
    needs = May.MANAGE

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the invitations that are still open."""
        return self.listed(InvitationSerializer, members.open_invitations(self.experiment))

    @extend_schema(request=RoleSerializer, responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Make an invitation link for one person."""
        invitation, secret = members.invite(actor=self.actor, experiment=self.experiment, **self.parsed(RoleSerializer))
        link = request.build_absolute_uri(reverse("experiments:join", args=[secret]))
        return Response({**InvitationSerializer(invitation).data, "link": link}, status=201)


class InvitationDetail(ExperimentEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, invitation_id: UUID) -> Response:
        """Revoke an invitation."""
        members.revoke_invitation(actor=self.actor, experiment=self.experiment, invitation_id=invitation_id)
        return Response(status=204)


class Join(Endpoint):
    @extend_schema(request=None, responses=ExperimentSerializer)
    def post(self, request: Request, secret: str) -> Response:
        """Accept an invitation, by the last part of its link."""
        self.refuse_scoped_token()
        experiment = members.accept_invitation(actor=self.actor, secret=secret)
        return self.shown(ExperimentSerializer, with_claim(self.experiments()).get(id=experiment.id))


class Account(Endpoint):
    serializer_class = AccountSerializer

    def get(self, request: Request) -> Response:
        """Read your account."""
        return self.shown(AccountSerializer, self.actor)

    def patch(self, request: Request) -> Response:
        """Turn email about reviews on or off."""
        self.refuse_scoped_token()
        AccountSerializer().update(self.actor, self.parsed(AccountSerializer, partial=True))
        return self.get(request)


class Tokens(Endpoint):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your API tokens."""
        self.refuse_scoped_token()
        return self.listed(TokenSerializer, tokens.tokens_of(self.actor))

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token, for all your experiments or for one."""
        self.refuse_scoped_token()
        given = self.parsed(TokenSerializer)
        scope = get_object_or_404(self.experiments(), id=given["experiment_id"]) if given.get("experiment_id") else None
        token, secret = tokens.issue_token(user=self.actor, name=given["name"], experiment=scope)
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class Token(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: UUID) -> Response:
        """Revoke a token."""
        self.refuse_scoped_token()
        tokens.revoke_token(user=self.actor, token_id=token_id)
        return Response(status=204)
