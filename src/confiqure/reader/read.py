"""The reader's front door. Everything here is synchronous and safe to call from several threads."""

from __future__ import annotations

import re

from confiqure.playbook.fields import Field
from confiqure.reader.answers import read_items, read_value, tidy
from confiqure.reader.finders import is_free_text
from confiqure.reader.plain import read_plainly
from confiqure.reader.reading import Reading, Situation
from confiqure.reader.speech import is_foreign, is_question, is_thanks, is_unsure, yes_or_no
from confiqure.reader.targets import Target, mentioned_in, named_by, targets_of
from confiqure.reader.words import STOP_WORDS, words

__all__ = ["read", "read_value", "shortlist", "warm_up", "yes_or_no"]

MAX_WEIGHED = 400
"""Characters. A longer message is read only if it is plain: the network was not trained on such."""


def read(text: str, situation: Situation) -> Reading:
    text, targets = text.strip(), targets_of(situation)
    if not text:
        return Reading()
    plain = read_plainly(text, targets, situation)
    if plain and not _is_a_bare_hour(plain, targets):
        return plain
    if needs_no_answer(text, situation):
        return Reading(settled=True)
    if not (plain or situation.asked) and (named := _only_named(text, targets)):
        return Reading(mentioned=named)
    reading = _weighed(text, targets, situation) if can_weigh(text, targets) else Reading()
    if plain:
        agreed = reading.writes.keys() == plain.writes.keys() | plain.ambiguous.keys()
        return reading if agreed else Reading(plain.writes, reading.suggested, ambiguous=plain.ambiguous)
    if not reading.settled:
        _add_loose_ends(reading, text, targets, situation)
    return reading


def _only_named(text: str, targets: list[Target]) -> list[str]:
    """A field's name alone gives no value, unless it is a switch's or also a member of some choice."""
    named = named_by(text, targets, whole=True) if len(text) < 60 and not re.search(r"\d", text) else []
    members = {str(m).casefold() for t in targets for m in (t.field.item or t.field).choices} if named else ()
    plain = all(t.field.kind != "bool" for t in named) and text.casefold() not in members
    return [target.path for target in named] if plain else []


def needs_no_answer(text: str, situation: Situation) -> bool:
    """While a field is asked for, "fine" or "no thanks" may be the answer, so only outright thanks count."""
    outright = {"thanks", "thank", "thx", "ty", "cheers"}.intersection(words(text[:100]))
    return is_thanks(text) and (not situation.asked or (bool(outright) and yes_or_no(text) is None))


def can_weigh(text: str, targets: list[Target]) -> bool:
    """Nothing is picked out of a message that may hold a secret."""
    secret = any(target.field.secret for target in mentioned_in(text, targets))
    return (
        len(text) <= MAX_WEIGHED
        and bool(words(text))
        and bool(targets)
        and not secret
        and not is_foreign(text)
    )


def _weighed(text: str, targets: list[Target], situation: Situation) -> Reading:
    from confiqure.reader.message import Message
    from confiqure.reader.ranker import bundled_ranker
    from confiqure.reader.weighing import decide, weigh

    open_targets = [target for target in targets if not target.field.secret]
    if not open_targets:
        return Reading()
    message, ranker = Message(re.sub(" +", " ", tidy(text))), bundled_ranker()
    return decide(weigh(message, open_targets, situation, ranker.fields), ranker)


def _is_a_bare_hour(reading: Reading, targets: list[Target]) -> bool:
    """The ranker may know that a shop which closes at "5" does so in the afternoon."""
    return any(target.field.format == "time" and target.path in reading.ambiguous for target in targets)


def _add_loose_ends(reading: Reading, text: str, targets: list[Target], situation: Situation) -> None:
    """Names the fields that were only mentioned, and places an answer that nothing could read."""
    given = reading.writes.keys() | reading.suggested.keys()
    reading.mentioned = [target.path for target in mentioned_in(text, targets) if target.path not in given]
    asked = [target for target in targets if target.asked]
    opening = text[:MAX_WEIGHED]
    if given or len(asked) != 1 or asked[0].field.secret or is_question(opening) or is_unsure(opening[:80]):
        return
    path, field, said = asked[0].path, asked[0].field, words(opening)
    if yes_or_no(text) is not None and not text.isdigit():
        return
    if is_free_text(field.item or field) and field.kind != "dict":
        if not reading.mentioned or (
            len(said) > 8 and not any(t.field.secret for t in mentioned_in(text, targets))
        ):
            items = read_items(text, field, situation) if field.item else None
            reading.suggested[path] = [*asked[0].held, *(items or [])] if field.item else text
    elif not (reading.mentioned or field.item) and _is_an_attempt(text):
        reading.invalid[path] = text


def _is_an_attempt(text: str) -> bool:
    """One word, or a few with a digit or an @ among them and no grammar."""
    shaped = re.search(r"[@\d]", text) and not STOP_WORDS.intersection(words(text[:200]))
    return len(text) < 200 and (len(text.split()) == 1 or (bool(shaped) and len(text.split()) < 6))


def shortlist(text: str, root: Field, limit: int) -> list[Field]:
    """The leaves that the text is most likely about, the likeliest first."""
    from confiqure.reader.message import Message
    from confiqure.reader.relevance import likeliest, relevances

    leaves = list(root.leaves())
    message = Message(tidy(text[: 2 * MAX_WEIGHED]))
    order = likeliest(message, leaves, relevances(message, leaves)) if leaves else []
    return [leaves[index] for index in order[:limit]]


def warm_up(*roots: Field) -> None:
    """Loads the models, and encodes these classes' fields, so that the first message does not wait."""
    from datetime import date

    from confiqure.playbook.fields import fields_of

    example = fields_of({"type": "object", "properties": {"starts": {"type": "string", "format": "date"}}})
    for root in (example, *roots):
        read("we would start in 2 weeks", Situation(root, {}, date.today()))
