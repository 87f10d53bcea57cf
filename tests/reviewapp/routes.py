"""Every address in the URL table, so that a sweep covers a page from the day it is added."""

from uuid import uuid4

from django.urls import URLResolver, get_resolver, reverse


def addresses(**known):
    """Each named route's address. An argument that is not known names nothing that exists."""
    for name, arguments in _routes(get_resolver(), "", ()):
        values = {key: known.get(key, _stand_in(converter)) for key, converter in arguments}
        yield name, reverse(name, kwargs=values)


def _stand_in(converter):
    return 0 if type(converter).__name__ == "IntConverter" else uuid4()


def _routes(resolver, namespace, inherited):
    for route in resolver.url_patterns:
        pattern = route.pattern
        own = [(key, pattern.converters.get(key)) for key in pattern.regex.groupindex]
        if isinstance(route, URLResolver):
            within = f"{namespace}{route.namespace}:" if route.namespace else namespace
            yield from _routes(route, within, (*inherited, *own))
        elif route.name:
            yield namespace + route.name, (*inherited, *own)
