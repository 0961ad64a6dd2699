"""Keys, addresses, sign-in and what browsers are allowed to do."""

from urllib.parse import urlsplit

from csp.constants import NONCE, NONE, SELF

from foldlock.operations.home import create_missing_keys, read_key
from foldlock.settings.services import REDIS_URL, env

# Processes on several machines must share their keys, so none of them may invent its own.
if not REDIS_URL:
    create_missing_keys()
SECRET_KEY = read_key("secret")
SIGNING_KEY = read_key("signing")

DEBUG = False

SITE_URL = (env.str("FOLDLOCK_SITE_URL", "") or "http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)
_tls = _site.scheme == "https"

ALLOWED_HOSTS = [f"[{_site.hostname}]" if ":" in str(_site.hostname) else str(_site.hostname)]
ALLOWED_HOSTS += ["localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _tls
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _tls else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _tls

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "font-src": [SELF],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

AUTH_USER_MODEL = "experiments.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
OPEN_SIGN_UP = env.bool("FOLDLOCK_OPEN_SIGN_UP", False)

ACCOUNT_ADAPTER = "registry.experiments.accounts.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "optional" if env.str("EMAIL_URL", "") else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Foldlock] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
