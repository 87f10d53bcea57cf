"""Addresses to hand to people. They never come from a request, whose Host header anyone can set."""

from django.conf import settings

from reviewapp.home import last_port


def absolute(path: str) -> str:
    return (settings.SITE_URL or f"http://127.0.0.1:{last_port(settings.HOME)}") + path
