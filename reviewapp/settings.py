"""Settings that are safe as they stand. docs/running.md lists the environment variables."""

import os
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP

from reviewapp import environment
from reviewapp.accounts.settings import *  # noqa: F403
from reviewapp.home import prepare_home, secret_key

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = prepare_home()
FILES_URL = os.environ.get("FILES_URL", "")
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": environment.file_store(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
SCRATCH_ROOT = HOME / "scratch"
FILE_UPLOAD_TEMP_DIR = SCRATCH_ROOT
FILE_UPLOAD_PERMISSIONS = 0o600

SECRET_KEY = environment.shared_secret() or secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = [*environment.LOOPBACK]
ROOT_URLCONF = "reviewapp.urls"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "reviewapp.accounts",
    "reviewapp.accuracy",
    "reviewapp.analysis",
    "reviewapp.annotations",
    "reviewapp.audit",
    "reviewapp.comparison",
    "reviewapp.imports",
    "reviewapp.operations",
    "reviewapp.review",
    "reviewapp.signoff",
    "reviewapp.studies",
    "reviewapp.training",
    "reviewapp.uploads",
    "ninja",  # Or its OpenAPI page would come from a CDN.
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "reviewapp.accounts.middleware.SignInRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

# Database

DATABASES: dict[str, Any]
if DATABASE_URL := os.environ.get("DATABASE_URL"):
    DATABASES = {
        "default": dj_database_url.parse(DATABASE_URL, conn_max_age=60, conn_health_checks=True)
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "motorlens.sqlite3",
            "CONN_MAX_AGE": 60,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
        }
    }

# Jobs

REDIS_URL = os.environ.get("REDIS_URL")
JOB_LEASE_S = environment.positive("MOTORLENS_LEASE_S", 30)
JOB_STALL_S = 120.0
LIVE_WATCHERS = int(environment.positive("MOTORLENS_LIVE_WATCHERS", 2))
LIVE_LAG_S = environment.positive("MOTORLENS_LIVE_LAG_S", 1)

# A site: beyond loopback, and behind a proxy that speaks https

SITE_URL = environment.site_url()
METRICS_TOKEN = os.environ.get("MOTORLENS_METRICS_TOKEN", "")
MAIL_SENDER, _mailer = environment.mail_server()
if MAIL_SENDER:
    MAILERS = {"default": _mailer}
if SITE_URL:
    ALLOWED_HOSTS.append(str(urlsplit(SITE_URL).hostname))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$", "^metrics/$"]  # Asked for from inside the site.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 180 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = 1  # The client is the last address in X-Forwarded-For.

# Pages

TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "reviewapp.formats"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "reviewapp.accounts.sessions.idle_timeout",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    ASSETS / "static",
    ("plotly", str(distribution("plotly").locate_file("plotly/package_data"))),
]
WHITENOISE_USE_FINDERS = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
    "object-src": [CSP.NONE],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "reviewapp.logs.formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "gunicorn.error": {"handlers": ["console"], "propagate": False},
    },
}
