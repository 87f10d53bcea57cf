"""The part of the settings that says who may sign in, how, and for how long."""

from reviewapp import environment

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 60 * 60
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "reviewapp.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_FORMS = {"login": "reviewapp.accounts.forms.SignInForm"}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_RATE_LIMITS = {"login_failed": "10/m/ip,5/5m/key", "reset_password": "10/m/ip,3/h/key"}
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None

TOTP_REQUIRED = environment.switch("MOTORLENS_REQUIRE_TOTP")
MFA_ADAPTER = "reviewapp.accounts.adapter.TwoStepAdapter"
MFA_FORMS = {"authenticate": "reviewapp.accounts.forms.CodeForm"}
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "MotorLens"
MFA_TOTP_TOLERANCE = 1  # One period either way, for a phone whose clock has drifted.

SOCIALACCOUNT_ADAPTER = "reviewapp.accounts.single_sign_on.ProviderAdapter"
SOCIALACCOUNT_LOGIN_ON_GET = True  # The content policy lets no form lead to another site.
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": environment.identity_providers()}}

IDLE_TIMEOUT_S = 60 * environment.positive("MOTORLENS_IDLE_MINUTES", 30)
SESSION_COOKIE_AGE = round(IDLE_TIMEOUT_S) + 12 * 60 * 60  # When an idle session's row may go.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
# Cookies ignore ports, so these must not collide with another Django site on this machine.
SESSION_COOKIE_NAME = "motorlens_session"
CSRF_COOKIE_NAME = "motorlens_csrf"

# The throttles count here, and used codes are noted here, so every host must share it.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},  # Or a flood of made-up addresses evicts real counts.
    }
}
