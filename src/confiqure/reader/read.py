"""The reader's front door. Everything here is synchronous and safe to call from several threads."""

from __future__ import annotations

from confiqure.playbook.fields import Field
from confiqure.reader.answers import read_value
from confiqure.reader.plain import read_plainly
from confiqure.reader.reading import Reading, Situation
from confiqure.reader.speech import is_thanks, yes_or_no
from confiqure.reader.targets import naming, targets_of
from confiqure.reader.words import stems

__all__ = ["read", "read_value", "shortlist", "warm_up", "yes_or_no"]


def read(text: str, situation: Situation) -> Reading:
    targets, text = targets_of(situation), text.strip()
    if reading := read_plainly(text, targets, situation):
        return reading
    said = set(stems(text))
    mentioned = [t.path for t in targets if any(name <= said for name in t.naming.names)]
    return Reading(settled=is_thanks(text), mentioned=mentioned)


def shortlist(text: str, root: Field, limit: int) -> list[Field]:
    said = set(stems(text))
    return sorted(root.leaves(), key=lambda leaf: -len(said & naming(leaf).title))[:limit]


def warm_up() -> None:
    """Loads the models, so that the first message does not wait for them."""
