"""When several readers' answers make a decision. Pure."""

from collections import Counter
from collections.abc import Sequence


def agreed(labels: Sequence[str], reads_wanted: int) -> str | None:
    """The label that decides, or None while another read is needed.

    `labels` has one answer for each reader, in the order in which they first read. Two who differ
    call for a third, whose answer decides unless the other two agree.
    """
    if len(labels) < reads_wanted:
        return None
    label, votes = Counter(labels).most_common(1)[0]
    if votes > len(labels) / 2:
        return label
    return labels[-1] if len(labels) > 2 else None
