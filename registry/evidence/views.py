from django.http import HttpResponse
from django.shortcuts import render

from registry.experiments.models import Experiment
from registry.experiments.pages import PageRequest, experiment_page


def experiments(request: PageRequest) -> HttpResponse:
    return render(request, "evidence/experiments.html", {"experiments": Experiment.objects.visible_to(request.user)})


@experiment_page()
def home(request: PageRequest, experiment: Experiment) -> HttpResponse:
    return render(request, "evidence/home.html")
