"""A message that may be about another record than the open one, as in "set Acme's plan to pro"."""

from __future__ import annotations

import asyncio
import re
from itertools import pairwise

from confiqure.chat import browsing, names, other_items
from confiqure.chat.names import MAX_TEXT
from confiqure.chat.step import Step, button
from confiqure.phrases import say
from confiqure.reader.read import read
from confiqure.reader.reading import Reading
from confiqure.reader.words import STOP_WORDS, stems
from confiqure.records.stored import starting_with
from confiqure.store.database import Row

Named = dict[str, list[Row]]
"""Records, by the casefolded words that name them."""

MAX_WORDS, MAX_BUTTONS = 60, 5


async def named(step: Step, text: str, reading: Reading) -> Named:
    """Those that the message names, if any is not the open one. Words that are being saved name none."""
    if not step.playbook.multi or not (reading.writes or reading.suggested or reading.mentioned):
        return {}
    text = " ".join(text[:MAX_TEXT].split())
    playbook, owner, starts = step.playbook, step.record.owner, _starts(text)
    rows = await step.store.read(lambda tx: starting_with(tx, playbook, owner, starts))
    found: Named = {}
    for row in (row for row in rows if row.key not in step.removed):
        name = names.first_in(names.forms(row.label), text)
        if name and (_is_whole(name, row) or names.is_used_as_a_name(step, name, text)):
            found.setdefault(name, []).append(row)
    apart = names.standing_apart(list(found), text)
    found = {
        name: [row for row in rows if row.label.casefold() == name] or rows
        for name, rows in found.items()
        if name in apart and not names.is_accounted_for(step, name, text, reading)
    }
    elsewhere = any(all(row.key != step.record.key for row in rows) for rows in found.values())
    return found if elsewhere else {}


def _starts(text: str) -> list[str]:
    """How the labels that the text may name begin. A small word alone would match too many."""
    said = re.findall(r"\w+", text.casefold())
    words = [word for word in dict.fromkeys(said) if word not in STOP_WORDS][:MAX_WORDS]
    pairs = [f"{small} {word}" for small, word in pairwise(said) if small in STOP_WORDS][:MAX_WORDS]
    owners = [word.casefold() for word in names.OWNER.findall(text) if word.casefold() != "it"][:MAX_WORDS]
    return list(dict.fromkeys([*words, *(f"the {word}" for word in words), *pairs, *owners]))


def _is_whole(name: str, row: Row) -> bool:
    return " " in name or (name == row.label.casefold() and name not in STOP_WORDS)


async def move_to(step: Step, text: str, others: Named, to_ask: bool) -> tuple[str, Reading] | None:
    """Open the one record that the message is plainly for. Gives the rest of it, and how that reads there.

    With `to_ask`, it is enough that the rest names a field.
    """
    (name, rows), *more = others.items()
    rest = names.addressed(step, " ".join(text.split()), name, _is_whole(name, rows[0]))
    if rest is None or more or len(rows) > 1:
        return None
    record = await step.fetch(step.state.end, rows[0].key)
    reading = await asyncio.to_thread(read, rest, step.situation(values=record.values, asking=False))
    only_names_one = to_ask and len(reading.mentioned) == 1 and not reading.writes
    if not (only_names_one or (reading.settled and reading.writes)):
        return None
    await browsing.open_record(step, record.key)
    step.state.summarise = False
    step.tell(say("Now on {title}.", title=record.label))
    return rest, reading


def ask_which(step: Step, others: Named) -> None:
    rows = [row for rows in others.values() for row in rows if row.key != step.record.key][:MAX_BUTTONS]
    buttons = [button(row.label, "open_record", key=row.key) for row in rows]
    here = say("Back") if step.record.state == "new" else step.record.label
    text = say("Which one is that for? Pick it, then tell me the change without the name.")
    step.show("question", text, [*buttons, button(here, "resume")])


def has_a_stranger(step: Step, text: str, reading: Reading) -> bool:
    """Words that nothing explains may mean other records: "I also buy from Initech", "for all suppliers"."""
    record = step.record
    if not step.playbook.multi or record.state == "new" or not reading.writes:
        return False
    if record.state == "live":
        nouns = set(stems(step.playbook.title))
        places = [words for words, _ in other_items.by_place(nouns, text[:MAX_TEXT])]
        if not all(names.is_accounted_for(step, words.casefold(), text, reading) for words in places):
            return True
        found = names.subjects(step, text) | names.pointed_at(text)
    elif record.is_named and not reading.writes.keys() & set(step.state.asked):
        found = names.subjects(step, text)
    else:
        return False
    known = f"{record.label} {other_items.label_at(step, list(reading.writes))}"
    return names.any_unexplained(step, found, known, text, reading)
