from typing import Any

from ninja import Schema


class Refusal(Schema):
    code: str
    message: str


def or_refusal(responses: dict[int, Any]) -> dict[Any, Any]:
    return {**responses, frozenset({400, 401, 403, 404, 422}): Refusal}
