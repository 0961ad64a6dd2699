"""A person's own account: opening the first one, API tokens and email."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from registry.experiments import accounts, tokens
from registry.experiments.forms import PreferencesForm, TokenForm
from registry.experiments.pages import PageRequest
from registry.experiments.refusals import Blocked


@login_not_required
def welcome(request: PageRequest, secret: str) -> HttpResponse:
    if not accounts.opens_first_account(secret):
        raise Blocked("This link opens the first account only. Sign in, or ask an owner for an invitation.")
    request.session[accounts.PASS] = secret
    return redirect("account_signup")


@never_cache
def account(request: PageRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None, user=request.user), None
    if form.is_valid():
        _, secret = tokens.issue_token(user=request.user, **form.cleaned_data)
        form = TokenForm(None, user=request.user)
    context = {
        "form": form,
        "secret": secret,
        "tokens": tokens.tokens_of(request.user),
        "preferences": PreferencesForm(instance=request.user) if settings.EMAIL_ENABLED else None,
    }
    return render(request, "experiments/account.html", context)


@require_POST
def revoke_token(request: PageRequest, token_id: UUID) -> HttpResponse:
    tokens.revoke_token(user=request.user, token_id=token_id)
    messages.success(request, "That token no longer works.")
    return redirect("experiments:account")


@require_POST
def preferences(request: PageRequest) -> HttpResponse:
    PreferencesForm(request.POST, instance=request.user).save()
    messages.success(request, "Preferences saved.")
    return redirect("experiments:account")
