from uuid import UUID

from django.contrib import messages
from django.db.models import TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from registry.core.phrases import counted
from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page, page_of, refusals_shown_on
from registry.experiments.permissions import May
from registry.reviews import actions, policies
from registry.reviews.forms import BatchForm, CommentForm, ReviewForm
from registry.reviews.models import Proposal, State


def inbox(request: PageRequest) -> HttpResponse:
    waiting = Proposal.objects.inbox_of(request.user)
    form = BatchForm(request.POST or None)
    if form.is_valid():
        chosen = form.cleaned_data.pop("chosen")
        passed_over = actions.review_many(actor=request.user, among=waiting, checksums=chosen, **form.cleaned_data)
        if done := len(chosen) - len(passed_over):
            messages.success(request, f"You {form.cleaned_data['outcome']} {counted(done, 'proposal')}.")
        for reason in passed_over.values():
            messages.error(request, reason)
        return redirect("reviews:inbox")
    # A batch should not be approved blind, so each line gives its author's grounds.
    grounds = Coalesce(KT("content__evidence"), KT("content__reason"), output_field=TextField())
    listed = waiting.select_related("experiment", "author").defer("content", "details").annotate(grounds=grounds)
    page = page_of(request, listed, size=100)
    return render(request, "reviews/inbox.html", {"page": page, "form": form, "ticked": request.POST.getlist("chosen")})


@experiment_page()
def proposals(request: PageRequest, experiment: Experiment) -> HttpResponse:
    shown = experiment.proposals.select_related("author").defer("content", "details").order_by("-created_at")
    only_open = "open" in request.GET
    context = {"page": page_of(request, shown.open() if only_open else shown), "only_open": only_open}
    return render(request, "reviews/proposals.html", context)


@experiment_page()
def proposal(request: PageRequest, experiment: Experiment, proposal_id: UUID) -> HttpResponse:
    proposal = get_object_or_404(experiment.proposals, id=proposal_id)
    form = ReviewForm(request.POST or None, checksum=proposal.checksum, options=proposal.rules.options(proposal))
    if form.is_valid():
        with refusals_shown_on(form):
            review = actions.review(actor=request.user, proposal=proposal, **form.cleaned_data)
            messages.success(request, f"You {review.outcome} it.")
            return redirect("reviews:inbox" if Proposal.objects.inbox_of(request.user).exists() else experiment)
        proposal.refresh_from_db()
    context = {
        "proposal": proposal,
        "form": form,
        "checksum": proposal.checksum,
        "reviews": proposal.reviews.select_related("reviewer"),
        "warning": proposal.state == State.PENDING and proposal.rules.warning(proposal),
        "why_not_review": policies.why_not_review(request.user, proposal),
        "can_withdraw": request.may["upload"] and not policies.why_not_withdraw(request.user, proposal),
        "revise_url": request.may["write"] and proposal.is_open and proposal.rules.revise_url(proposal),
        "comments": experiment.comments.filter(subject=proposal.subject).select_related("author"),
    }
    return render(request, "reviews/proposal.html", context | proposal.rules.context(proposal, request.may))


@experiment_page(May.UPLOAD)
@require_POST
def withdraw(request: PageRequest, experiment: Experiment, proposal_id: UUID) -> HttpResponse:
    return redirect(
        actions.withdraw(actor=request.user, proposal=get_object_or_404(experiment.proposals, id=proposal_id))
    )


@experiment_page(May.COMMENT)
@require_POST
def comment(request: PageRequest, experiment: Experiment, proposal_id: UUID) -> HttpResponse:
    proposal = get_object_or_404(experiment.proposals, id=proposal_id)
    return post_comment(request, proposal.subject, then=proposal.get_absolute_url())


def post_comment(request: PageRequest, subject: str, *, then: str) -> HttpResponse:
    """Answer the form in `reviews/comments.html`, for any app's subject."""
    form = CommentForm(request.POST)
    if form.is_valid():
        actions.add_comment(actor=request.user, experiment=request.experiment, subject=subject, **form.cleaned_data)
        return redirect(f"{then}#comments")
    return render(request, "reviews/comment.html", {"form": form, "back": then})


def announce(request: PageRequest, proposal: Proposal) -> None:
    """Tell the author what became of what they submitted."""
    approved = proposal.state == State.APPROVED
    messages.success(request, f"{'Approved by self-review' if approved else 'Sent for review'}: {proposal.title}")
