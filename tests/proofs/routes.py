"""Every page, API route and export, found from the URL configuration and given arguments from a `Scene`.

    for address in addresses(Scene(team).scored()):
        if "GET" in address.route.methods and not address.route.is_api:
            team.pages().get(address.url)

A route with an argument that `ARGUMENTS` cannot fill raises `UnfilledError`, so no new route goes untried.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

from django.urls import URLResolver, get_resolver, reverse

from audit.models import Finding
from predictors.exports import FILES
from registry.evidence.models import Variant
from registry.experiments.jobs import jobs_of
from registry.folds.exports import COMPANION_FILE, REGISTRY_FILE
from registry.tables import selections
from registry.tables.models import Action


class UnfilledError(LookupError):
    pass


@dataclass(frozen=True)
class Route:
    name: str
    arguments: tuple[str, ...]
    #: An API route's own methods. A page is tried with GET and POST, and answers 405 to one that it lacks.
    methods: tuple[str, ...]

    @property
    def is_api(self):
        return self.name.startswith("api:") and self.name != "api:docs"

    @property
    def app(self):
        return self.name.removeprefix("api:").partition(":")[0]


@dataclass(frozen=True)
class Address:
    route: Route
    url: str
    arguments: dict


@cache
def routes():
    """All but the sign-in pages, which are django-allauth's and know of no experiment."""
    return tuple(_walk(get_resolver(), (), ()))


def addresses(scene, among=None):
    """Each route's addresses in this scene. A route has none while the scene lacks what it shows."""
    return [
        Address(route, reverse(route.name, kwargs=arguments) + query, arguments)
        for route in among or routes()
        for arguments in _fillings(route, scene)
        for query in QUERIES.get(route.name, lambda scene: [""])(scene)
    ]


def _walk(resolver, namespaces, arguments):
    for entry in resolver.url_patterns:
        inherited = (*arguments, *entry.pattern.regex.groupindex)
        if not isinstance(entry, URLResolver):
            yield Route(":".join([*namespaces, entry.name]), inherited, _methods(entry.callback))
        elif getattr(entry.urlconf_name, "__name__", "") != "allauth.urls":
            yield from _walk(entry, (*namespaces, *filter(None, [entry.namespace])), inherited)


def _methods(view):
    if not hasattr(view, "cls"):
        return ("GET", "POST")
    return tuple(method for method in ("GET", "POST", "PUT", "PATCH", "DELETE") if hasattr(view.cls, method.lower()))


def _fillings(route, scene):
    """A filler gives values for one argument, or dicts of values for several that go together."""
    choices = []
    for argument in route.arguments:
        keys = (f"{route.name.removeprefix('api:')} {argument}", f"{route.app} {argument}", argument)
        if not (filler := next((ARGUMENTS[key] for key in keys if key in ARGUMENTS), None)):
            raise UnfilledError(f"Nothing fills “{argument}” of {route.name}. Add it to ARGUMENTS in {__name__}.")
        choices.append([value if isinstance(value, dict) else {argument: value} for value in filler(scene)])
    return [{name: value for part in parts for name, value in part.items()} for parts in product(*choices)]


def _all(related, field="id"):
    return lambda scene: list(getattr(scene.experiment, related).values_list(field, flat=True))


def _ends(filler):
    return lambda scene: list(dict.fromkeys([*(values := filler(scene))[:1], *values[-1:]]))


def _one_of_each(items, kind):
    return list({kind(item): item for item in items}.values())


def _findings(scene):
    found = Finding.objects.filter(audit__experiment=scene.experiment).select_related("audit").order_by("id")
    return _one_of_each(found, lambda finding: finding.check_name)


def _keys(scene):
    """The first and last rows, and on each side the one whose cell is corrected. Keys count up in the file's order."""
    ids = [row["observation_id"] for row in scene.table]
    corrected = [ids.index(scene.ids(side)[2]) + 1 for side in ("test", "development")]
    return [*corrected, scene.team.version.reconciliation["source_rows"]]


def _proposals(scene):
    def kind(proposal):
        return proposal.kind, proposal.state, proposal.content.get("action")

    return [proposal.id for proposal in reversed(_one_of_each(scene.experiment.proposals.all(), kind))]


def _receipts(scene):
    return _ends(_all("plans", "entry"))(scene)[-1:]


#: By "route argument", "app argument" or "argument", the first that is here.
ARGUMENTS = {
    "experiment_id": lambda scene: [scene.experiment.id],
    "user_id": lambda scene: [scene.team.reviewer.id],
    "token_id": lambda scene: [scene.team.analyst.api_tokens.get(name="notebook").id],
    "invitation_id": _all("invitations"),
    "experiments secret": lambda scene: [scene.invitation],
    "job_id": lambda scene: [job.id for job in _one_of_each(jobs_of(scene.experiment), lambda job: job.state)],
    "proposal_id": _proposals,
    "tables proposal_id": lambda scene: [it.id for it in scene.experiment.proposals.open().filter(kind="decision")],
    "source_id": _all("sources"),
    "tables number": _ends(_all("table_versions", "number")),
    "tables key": _keys,
    "tables action": lambda scene: Action.values,
    "selection": lambda scene: [selections.token(selections.keep(range(1, len(scene.table) + len(scene.late) + 1)))],
    "folds number": _all("fold_registries", "number"),
    "folds name": lambda scene: [REGISTRY_FILE, COMPANION_FILE],
    "predictor_id": _ends(_all("predictors")),
    "predictors file_id": _all("register_files"),
    "predictors check_id": _all("serving_checks"),
    "predictors name": lambda scene: sorted(set(_all("feature_sets", "name")(scene))),
    "predictors:export name": lambda scene: list(FILES),
    "audit_number": lambda scene: [{}],
    "audit number": lambda scene: [{"audit_number": it.audit.number, "number": it.number} for it in _findings(scene)],
    "audit position": lambda scene: [{"audit_number": scene.experiment.audits.count(), "position": n} for n in (0, 1)],
    "plans number": _all("plans", "number"),
    "runs number": _all("runs", "number"),
    "release number": _receipts,
    "evidence variant": lambda scene: Variant.values,
    "evidence link_id": _all("links"),
    "evidence key": lambda scene: scene.links,
}


def _queries(*queries):
    return lambda scene: queries


_PROFILES = _queries("?column=target", "?column=remark")

#: Where a query makes a route show something else, or is needed.
QUERIES = {
    "api:docs": _queries("", "?tag=runs"),
    "tables:rows": lambda scene: ["", f"?id={scene.ids('test')[2]}"],
    "tables:download": _queries("", "?format=csv"),
    "api:tables:table": _queries("", "?format=csv", "?version=1"),
    "audit:profile": _PROFILES,
    "api:audit:profile": _PROFILES,
    "release:accesses": _queries("", "?format=csv"),
    "api:release:accesses": _queries("", "?format=csv"),
    "api:plans:compare": _queries("?before=1&after=2"),
    "evidence:report": _queries("", "?anonymous"),
    "api:evidence:package": _queries(*(f"?variant={variant}" for variant in Variant.values)),
}
