"""Finding entries: from plain words, such as "exports by Ada last week", to a page of the log."""

import heapq
import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.lookups import Exact

from reviewapp.accounts.models import User
from reviewapp.audit.actions import Action
from reviewapp.audit.models import Entry
from reviewapp.audit.subjects import entries_about
from reviewapp.review.blinding import is_blinded
from reviewapp.review.finding import case_called
from reviewapp.review.models import Case
from reviewapp.rows import Hex
from reviewapp.studies.models import Member, Participant
from reviewapp.studies.participants import find

FILLERS = re.compile(
    "a|about|all|an|and|any|by|did|every|for|from|has|in|is|last|me|my|of|on|past|show|since|the|"
    "this|to|until|was|were|what|when|which|who|with"
)
ID_PREFIXES = {"case", "recording", "participant", "entry"}
SYNONYMS = {
    "login": "signed in",
    "logins": "signed in",
    "logout": "signed out",
    "sign-in": "sign in",
    "sign-ins": "sign in",
    "watched": "viewed",
    "video": "recording",
    "videos": "recording",
    "downloads": "exported",
    "deleted": "erased",
    "erasure": "erased",
    "erasures": "erased",
    "withdrawals": "withdrawn",
    "signatures": "signed decisions",
    "failures": "failed",
    "threshold": "settings",
    "decided": "verdict",
    "totp": "two-step",
}
STEM = 5
DAYS_BACK = {"today": (0, 0), "yesterday": (1, 1), "week": (7, 0), "month": (31, 0)}


@dataclass
class Search:
    actions: list[Action] = field(default_factory=list)
    actor: User | None = None
    subjects: list[UUID] | None = None
    subject_name: str = ""
    first_day: date | None = None
    last_day: date | None = None
    number: int | None = None
    not_understood: list[str] = field(default_factory=list)

    @property
    def is_narrowed(self) -> bool:
        return self != Search()


def understand(member: Member, text: str, today: date) -> Search:
    search, about_action = Search(), []
    if participant := find(member.study, text):  # A code may have spaces in it.
        _concern(search, member, participant)
        return search
    people = [each.user for each in member.study.members.select_related("user")]
    words = [word for word in (each.strip("?,.#") for each in text.casefold().split()) if word]
    for before, word in zip(["", *words], words, strict=False):
        if days := _days(word, today):
            search.first_day = search.first_day if before in ("to", "until") else days[0]
            search.last_day = None if before in ("since", "from") else days[1]
        elif before == "entry" and re.fullmatch(r"[0-9]{1,15}", word):
            search.number = int(word)
        elif FILLERS.fullmatch(word):
            about_action += [word] * (word == "in" and before.startswith("sign"))
        elif named := [
            user for user in people if word in (*user.name.casefold().split(), user.email)
        ]:
            search.actor = max(named, key=lambda u: len({*u.name.casefold().split()} & {*words}))
        elif subject := find(member.study, word) or case_called(member.study, word):
            _concern(search, member, subject)
        elif _actions([word]):
            about_action.append(word)
        elif word != "entry":
            search.not_understood.append(word)
    if search.subjects is not None:
        about_action = [word for word in about_action if word not in ID_PREFIXES]
    if about_action:  # All of the words if any action has them all, or else any.
        some = {action for word in about_action for action in _actions([word])}
        search.actions = _actions(about_action) or sorted(some)
    return search


def study_entries(member: Member) -> list[QuerySet[Entry]]:
    """The study's own, its members' accounts', and sign-ins to no known account."""
    accounts = list(member.study.members.values_list("user", flat=True))
    return [
        Entry.objects.filter(study=member.study),
        Entry.objects.filter(Q(subject_id__in=accounts) | Q(subject_id=None), study=None),
    ]


def entries_found(member: Member, search: Search, before: int | None, most: int) -> list[Entry]:
    """Newest first. Each scope and action is read down its own index, however long the log is."""
    if search.not_understood:
        return []
    wanted = Q(number__lt=before) if before else Q()
    if search.number:
        wanted &= Q(number=search.number)
    if search.actor:  # Beside an action it is kept off its own index, which would be the slower.
        by_text = Exact(Hex("actor"), search.actor.id.hex)
        wanted &= Q(by_text) if search.actions else Q(actor=search.actor)
    if search.first_day:
        wanted &= Q(number__gte=_first_from(search.first_day))
    if search.last_day:
        wanted &= Q(number__lt=_first_from(search.last_day + timedelta(days=1)))
    if search.subjects is not None:
        wanted &= Q(number__in=entries_about(member, search.subjects))
    streams = [
        scope.filter(wanted, action).order_by("-number").values_list("number", flat=True)[:most]
        for scope in study_entries(member)
        for action in [Q(action=each) for each in search.actions] or [Q()]
    ]
    numbers = list(islice(heapq.merge(*streams, reverse=True), most))
    return list(Entry.objects.filter(number__in=numbers).order_by("-number"))


def _first_from(day: date) -> int:
    later = Entry.objects.filter(time__gte=datetime.combine(day, time(), UTC)).order_by("time")
    return later.values_list("number", flat=True).first() or 2**62


def _days(word: str, today: date) -> tuple[date, date] | None:
    if word in DAYS_BACK:
        first, last = DAYS_BACK[word]
        return today - timedelta(first), today - timedelta(last)
    try:
        day = date.fromisoformat(word) if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", word) else None
    except ValueError:
        return None
    return (day, day) if day else None


def _actions(words: list[str]) -> list[Action]:
    def stems(text: str) -> set[str]:
        bare = (re.sub("(ed|s|ing)$", "", word) for word in re.findall(r"[^\W_]+", text.casefold()))
        return {word[:STEM] for word in bare}

    asked = stems(" ".join(SYNONYMS.get(word, word) for word in words))
    return [each for each in Action if asked and asked <= stems(f"{each.value} {each.label}")]


def _concern(search: Search, member: Member, subject: Participant | Case) -> None:
    if isinstance(subject, Case):
        search.subjects = [subject.id, subject.recording_id]
    else:
        cases = subject.cases.all()
        if is_blinded(member):  # It would tell them whose a waiting case is.
            cases = cases.exclude(state=Case.State.WAITING)
        theirs = [rows.values_list("id", flat=True) for rows in (subject.recordings, cases)]
        search.subjects = [subject.id, *theirs[0], *theirs[1]]
    search.subject_name = str(subject)
