"""Members, invitations and an experiment's settings."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from registry.experiments import accounts, actions, members
from registry.experiments.forms import MemberForm, RoleForm, SettingsForm
from registry.experiments.models import Experiment, Role, User
from registry.experiments.pages import PageRequest, experiment_page, refusals_shown_on
from registry.experiments.permissions import May


@experiment_page()
def people(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form):
            added = members.add_member(actor=request.user, experiment=experiment, **form.cleaned_data)
            messages.success(request, f"{added.user} has joined as {added.role}.")
            return redirect(request.path)
    context = {
        "form": form,
        "invitation_form": RoleForm(prefix="invitation"),
        "memberships": members.members_of(experiment),
        "invitations": members.open_invitations(experiment),
        "roles": Role,
    }
    return render(request, "experiments/people.html", context)


@experiment_page(May.MANAGE)
@require_POST
def change_role(request: PageRequest, experiment: Experiment, user_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, id=user_id)
    if (form := RoleForm(request.POST)).is_valid():
        members.change_role(actor=request.user, experiment=experiment, user=user, **form.cleaned_data)
        messages.success(request, f"{user} now has the role of {form.cleaned_data['role']}.")
    return redirect("experiments:people", experiment.id)


@experiment_page()
@require_POST
def remove(request: PageRequest, experiment: Experiment, user_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, id=user_id)
    members.remove_member(actor=request.user, experiment=experiment, user=user)
    messages.success(request, f"{user} has left “{experiment}”.")
    return redirect("/") if user == request.user else redirect("experiments:people", experiment.id)


@experiment_page(May.MANAGE)
@require_POST
def invite(request: PageRequest, experiment: Experiment) -> HttpResponse:
    if not (form := RoleForm(request.POST, prefix="invitation")).is_valid():
        return redirect("experiments:people", experiment.id)
    invitation, secret = members.invite(actor=request.user, experiment=experiment, **form.cleaned_data)
    link = request.build_absolute_uri(reverse("experiments:join", args=[secret]))
    return render(request, "experiments/invited.html", {"invitation": invitation, "link": link})


@experiment_page(May.MANAGE)
@require_POST
def revoke_invitation(request: PageRequest, experiment: Experiment, invitation_id: UUID) -> HttpResponse:
    members.revoke_invitation(actor=request.user, experiment=experiment, invitation_id=invitation_id)
    messages.success(request, "That link no longer works.")
    return redirect("experiments:people", experiment.id)


@login_not_required
def join(request: PageRequest, secret: str) -> HttpResponse:
    invitation = members.require_invitation(secret)
    if not request.user.is_authenticated:
        request.session[accounts.PASS] = secret
    elif request.method == "POST":
        return redirect(members.accept_invitation(actor=request.user, secret=secret))
    return render(request, "experiments/join.html", {"invitation": invitation})


@experiment_page(May.MANAGE)
def settings(request: PageRequest, experiment: Experiment) -> HttpResponse:
    form = SettingsForm(
        request.POST or None, initial={"title": experiment.title, "self_review": experiment.self_review}
    )
    if form.is_valid():
        actions.configure(actor=request.user, experiment=experiment, **form.cleaned_data)
        messages.success(request, "Settings saved.")
        return redirect(experiment)
    return render(request, "experiments/settings.html", {"form": form})
