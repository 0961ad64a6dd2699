from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from registry.ledger.signing import public_key


@login_not_required
@require_safe
def published_key(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"algorithm": "Ed25519", "key": public_key()})
