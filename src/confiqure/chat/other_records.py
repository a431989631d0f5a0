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
from confiqure.reader.words import STOP_WORDS, name_words, stem, stems
from confiqure.records.stored import starting_with
from confiqure.store.database import Row

MAX_WORDS, MAX_BUTTONS = 60, 5
STRANGER = re.compile(r"\b(?:(?:for|from|of|with|at|add|called|named) ([A-Z]\w+)|([A-Z]\w+)['’]s)\b")


async def named(step: Step, text: str, reading: Reading) -> dict[str, list[Row]]:
    """The owner's other records, by the words that name them. Words that are being saved name none."""
    if not step.playbook.multi or not (reading.writes or reading.suggested):
        return {}
    said = " ".join(text[: 4 * MAX_WEIGHED].casefold().split())
    words = [w for w in dict.fromkeys(re.findall(r"\w+", said)) if w not in STOP_WORDS][:MAX_WORDS]
    rows = await step.store.read(lambda tx: starting_with(tx, step.playbook, step.record.owner, words))
    labels = [(row, row.label.casefold()) for row in rows if row.key not in step.removed]
    whole = [(row, label) for row, label in labels if _stands_in(label, said)]
    found: dict[str, list[Row]] = {}
    for row, name in whole or [(row, label.split()[0]) for row, label in labels if label.strip()]:
        inside_another = any(name != other and _stands_in(name, other) for _, other in whole)
        if _stands_in(name, said) and not inside_another and not _is_accounted_for(step, name, reading):
            found.setdefault(name, []).append(row)
    return {name: rows for name, rows in found.items() if all(row.key != step.record.key for row in rows)}


def _stands_in(name: str, text: str) -> bool:
    return re.search(rf"(?<![\w@./-]){re.escape(name)}(?![\w@/-]|\.\w)", text) is not None


def _is_accounted_for(step: Step, name: str, reading: Reading) -> bool:
    """Part of a value that was read, or made of the class's own words."""
    taken, situation = reading.writes or reading.suggested, step.situation()
    if any(_stands_in(name, str(value).casefold()) for value in taken.values()):
        return True
    fields = [place.field.item or place.field for path in taken if (place := step.place(path))]
    if any(f.end - f.start >= len(name) for field in fields for f in values_in(field, name, situation)):
        return True
    own = {stem(word) for word in name_words(step.playbook.title)}
    return set(stems(name)) <= own.union(*(naming(field).title for field in fields))


async def move_to(step: Step, text: str, others: dict[str, list[Row]]) -> tuple[str, Reading] | None:
    """Open the one record that the message is plainly for. Gives the rest of it, and how that reads there."""
    (name, rows), *more = others.items()
    spelt = r"\s+".join(map(re.escape, name.split()))
    forms = rf"\b{spelt}['’]s |\b(?:for|of|on) {spelt}(?![\w'’])[:,]?|^(?:edit |open )?{spelt} ?[:,-]? "
    rest, count = re.subn(forms, " ", text, count=1, flags=re.I)
    if more or len(rows) > 1 or not count:
        return None
    record, rest = await step.fetch(step.state.end, rows[0].key), " ".join(rest.split())
    situation = step.situation(values=record.values, asking=False)
    reading = await asyncio.to_thread(read, rest, situation)
    if not (reading.settled and reading.writes):
        return None
    await browsing.open_record(step, record.key)
    step.state.summarise = False
    step.tell(say("Now on {title}.", title=record.label))
    return rest, reading


def ask_which(step: Step, others: dict[str, list[Row]]) -> None:
    rows = [row for rows in others.values() for row in rows][:MAX_BUTTONS]
    buttons = [button(row.label, "open_record", key=row.key) for row in rows]
    here = say("Back") if step.record.state == "new" else step.record.label
    text = say("Which one is that for? Pick it, then tell me the change without the name.")
    step.show("question", text, [*buttons, button(here, "resume")])


def has_a_stranger(step: Step, text: str, reading: Reading) -> bool:
    """A proper name that nothing explains, as in "I also buy from Initech", may be a record still to add."""
    if not step.playbook.multi or step.record.state != "live" or not reading.writes:
        return False
    names = [(match[1] or match[2]).casefold() for match in STRANGER.finditer(text[: 4 * MAX_WEIGHED])]
    names = [name for name in names if name not in STOP_WORDS and name != "let"]
    held = f"{step.record.label} {step.record.values}".casefold() if names else ""
    return any(not _stands_in(name, held) and not _is_accounted_for(step, name, reading) for name in names)
