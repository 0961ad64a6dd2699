"""Keys, addresses, sign-in and what browsers are allowed to do."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import urlsplit

from django.utils.csp import CSP

from foldlock.operations.home import create_missing_keys, last_address, read_key
from foldlock.settings import variables
from foldlock.settings.services import EMAIL_ENABLED, REDIS_URL

# Processes on several machines must share their keys, so none of them may invent its own.
if not REDIS_URL:
    create_missing_keys()
SECRET_KEY = read_key("secret")
SIGNING_KEY = read_key("signing")

DEBUG = False

_HTTP = ["http", "https"]

SITE_URL = (variables.address("FOLDLOCK_SITE_URL", _HTTP) or last_address() or "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
_tls = _site.scheme == "https"

ALLOWED_HOSTS = [f"[{_site.hostname}]" if ":" in str(_site.hostname) else str(_site.hostname)]
ALLOWED_HOSTS += ["localhost", "127.0.0.1", "[::1]"]
TRUSTED_PROXIES: list[IPv4Network | IPv6Network] = variables.parsed(
    "FOLDLOCK_TRUSTED_PROXIES",
    [],
    lambda listed: [ip_network(item, strict=False) for item in variables.items(listed)],
    "IP addresses or networks, separated by commas",
)
# The header is removed from every request that does not come from one of those.
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _tls
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _tls else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _tls

SECURE_CSP: dict[str, list[str]] = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:"],
    "font-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

AUTH_USER_MODEL = "experiments.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
OPEN_SIGN_UP = variables.switch("FOLDLOCK_OPEN_SIGN_UP")

ACCOUNT_ADAPTER = "registry.experiments.accounts.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if EMAIL_ENABLED else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Foldlock] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
API_CALLS_PER_MINUTE = variables.whole("FOLDLOCK_API_CALLS_PER_MINUTE", 6000)

SOCIALACCOUNT_ADAPTER = "foldlock.operations.oidc.ProviderAdapter"
# Through the sign-up form, which is where an invitation is used up.
SOCIALACCOUNT_AUTO_SIGNUP = False
OIDC_SIGN_UP = variables.switch("FOLDLOCK_OIDC_SIGN_UP")

if _issuer := variables.address("FOLDLOCK_OIDC_URL", _HTTP):
    _provider = {
        "provider_id": "sso",
        "name": variables.text("FOLDLOCK_OIDC_NAME", "your organisation"),
        "client_id": variables.required("FOLDLOCK_OIDC_CLIENT_ID", because="FOLDLOCK_OIDC_URL"),
        "secret": variables.required("FOLDLOCK_OIDC_CLIENT_SECRET", because="FOLDLOCK_OIDC_URL"),
        "settings": {"server_url": _issuer.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}
    # Browsers apply form-action to the redirects that follow the sign-in button, too.
    _origins = variables.text("FOLDLOCK_OIDC_ORIGINS", "{0.scheme}://{0.netloc}".format(urlsplit(_issuer)))
    SECURE_CSP["form-action"] += variables.items(_origins)
