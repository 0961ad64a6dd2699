from django.conf import settings
from django.core.mail import send_mass_mail

from registry.experiments.models import User
from registry.jobs.registry import job
from registry.jobs.running import Run
from registry.reviews.models import Proposal


@job("send-email", queue="audits", time_limit=60)
def send_email(run: Run, *, proposal: str, news: str, readers: list[str]) -> None:
    about = Proposal.objects.select_related("experiment").get(id=proposal)
    title = " ".join(about.experiment.title.split())
    sentence = f"A proposal {news}"
    body = f"{sentence} in “{title}” ({about.rules.label.lower()}).\n\n{settings.SITE_URL}{about.get_absolute_url()}\n"
    people = User.objects.filter(id__in=readers)
    send_mass_mail([(f"{sentence}: {title}", body, None, [person.email]) for person in people])
