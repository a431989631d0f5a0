"""A message that may be about another record than the open one, as in "set Acme's plan to pro"."""

from __future__ import annotations

import asyncio
import re

from confiqure.chat import browsing
from confiqure.chat.step import Step, button
from confiqure.phrases import say
from confiqure.reader.finders import values_in
from confiqure.reader.read import MAX_WEIGHED, read
from confiqure.reader.reading import Reading
from confiqure.reader.targets import naming
from confiqure.reader.words import STOP_WORDS, name_words, stem, stems, vocabulary
from confiqure.records.stored import starting_with
from confiqure.store.database import Row

Named = dict[str, list[Row]]
"""Records, by the casefolded words that name them."""

MAX_TEXT, MAX_WORDS, MAX_BUTTONS = 4 * MAX_WEIGHED, 60, 5
STRANGER = re.compile(
    r"\b(?:(?:for|from|of|with|at|add|called|named) ([A-Z]\w+)|([A-Z]\w+)['’]s|for (\w+)[.!]*$"
    r"|(?:for|on|of) (all|every|each|both))\b"
)
NO_NAMES = STOP_WORDS | vocabulary("let now good today once ever")
SEVERAL_CLAUSES = re.compile(r"[,;]\s|\s(?:and|but|as|like)\s", re.I)


async def named(step: Step, text: str, reading: Reading) -> Named:
    """Those that the message names, if any is not the open one. Words that are being saved name none."""
    if not step.playbook.multi or not (reading.writes or reading.suggested or reading.mentioned):
        return {}
    text = " ".join(text[:MAX_TEXT].split())
    words = [w for w in dict.fromkeys(re.findall(r"\w+", text.casefold())) if w not in STOP_WORDS]
    playbook, owner = step.playbook, step.record.owner
    rows = await step.store.read(lambda tx: starting_with(tx, playbook, owner, words[:MAX_WORDS]))
    found: Named = {}
    for row in (row for row in rows if row.key not in step.removed and row.label.strip()):
        whole = row.label.casefold()
        if _times(name := whole, text) or _is_used_as_a_name(name := whole.split()[0], text):
            found.setdefault(name, []).append(row)
    longer = " | ".join(name for name in found if " " in name)
    found = {
        name: [row for row in rows if row.label.casefold() == name] or rows
        for name, rows in found.items()
        if (" " in name or _times(name, text) > _times(name, longer))
        and not _is_accounted_for(step, name, text, reading)
    }
    elsewhere = any(all(row.key != step.record.key for row in rows) for rows in found.values())
    return found if elsewhere else {}


def _spelt(name: str) -> str:
    return rf"(?<![\w@./-])(?i:{re.escape(name)})(?![\w@/-]|\.\w)"


def _times(name: str, text: str) -> int:
    text = text.casefold()
    return len(re.findall(_spelt(name), text)) if name in text else 0


def _is_used_as_a_name(word: str, text: str) -> bool:
    """A label's first word may be an everyday one, as in "Low disk"."""
    if not _times(word, text):
        return False
    capital = any(match[0][0].isupper() for match in re.finditer(_spelt(word), text))
    return capital or bool(re.search(rf"\b(?:for|of) {_spelt(word)}|{_spelt(word)}['’]s", text))


def _is_accounted_for(step: Step, name: str, text: str, reading: Reading) -> bool:
    """Part of a value that was read, or made of the class's own words."""
    taken, situation = reading.writes or reading.suggested, step.situation()
    if _times(name, text) <= sum(_times(name, str(value)) for value in taken.values()):
        return True
    fields = [place.field.item or place.field for path in taken if (place := step.place(path))]
    if any(f.end - f.start >= len(name) for field in fields for f in values_in(field, name, situation)):
        return True
    own = {stem(word) for word in name_words(step.playbook.title)}
    return set(stems(name)) <= own.union(*(naming(field).title for field in fields))


async def move_to(step: Step, text: str, others: Named, to_ask: bool) -> tuple[str, Reading] | None:
    """Open the one record that the message is plainly for. Gives the rest of it, and how that reads there.

    With `to_ask`, it is enough that the rest names a field.
    """
    (name, rows), *more = others.items()
    rest = None if more or len(rows) > 1 else _addressed(step, " ".join(text.split()), name, rows[0].label)
    if rest is None:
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


def _addressed(step: Step, text: str, name: str, label: str) -> str | None:
    """The message without the name, if that says whom it is for: "Bob: ...", "Bob's email", "for Bob"."""
    spelt = _spelt(name)
    if opening := re.match(rf"(?i:edit |open )?{spelt} ?[:,] ", text):
        return text[opening.end() :]
    if SEVERAL_CLAUSES.search(text):
        return None
    titles = frozenset().union(*(naming(field).title for field in step.playbook.fields))
    if (owning := re.search(rf"{spelt}['’]s (?=(\w+))", text)) and titles.intersection(stems(owning[1])):
        return text[: owning.start()] + text[owning.end() :]
    whole = name == label.casefold()
    given = re.search(rf" (?:for|of) ({spelt})(?!['’]| [A-Z])" + (rf"|^({spelt}) " if whole else ""), text)
    if given and (whole or given[1][0].isupper()):
        return text[: given.start()] + text[given.end() :]
    return None


def ask_which(step: Step, others: Named) -> None:
    rows = [row for rows in others.values() for row in rows if row.key != step.record.key][:MAX_BUTTONS]
    buttons = [button(row.label, "open_record", key=row.key) for row in rows]
    here = say("Back") if step.record.state == "new" else step.record.label
    text = say("Which one is that for? Pick it, then tell me the change without the name.")
    step.show("question", text, [*buttons, button(here, "resume")])


def has_a_stranger(step: Step, text: str, reading: Reading) -> bool:
    """Words that nothing explains may mean other records: "I also buy from Initech", "for all suppliers"."""
    if not step.playbook.multi or step.record.state != "live" or not reading.writes:
        return False
    names = {match[match.lastindex or 0].casefold() for match in STRANGER.finditer(text[:MAX_TEXT])}
    return any(
        not _times(name, step.record.label) and not _is_accounted_for(step, name, text, reading)
        for name in names - NO_NAMES
    )
