"""Which fields the network reads. Each costs about a millisecond, so a clear message gets few."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from confiqure.playbook.values import UNSET
from confiqure.reader.finders import is_free_text, values_in
from confiqure.reader.found import Found
from confiqure.reader.layout import sort_number, sort_of
from confiqure.reader.message import Clause, Message
from confiqure.reader.ranker import Features, Forest
from confiqure.reader.reading import Situation
from confiqure.reader.relevance import Relevance, likeliest, relevances
from confiqure.reader.scoring import comparable
from confiqure.reader.targets import Target, in_bounds
from confiqure.reader.words import stems

POOL, SEARCHED, RECALLED_AMONG = 12, 32, 64
SHORTLIST, LEAST = 8, 0.01
"""At most so many fields are read, and beyond the likeliest only those with at least this chance."""


@dataclass
class Pool:
    """The fields that are in the running, the likeliest first, with what is known before any is read."""

    evidence: dict[Target, Features]
    relevance: dict[Clause, dict[Target, Relevance]]
    question_stems: set[str]

    def chances(self, forest: Forest) -> dict[Target, float]:
        """That the message changes each."""
        return dict(zip(self.evidence, forest.chances(list(self.evidence.values())), strict=True))


def shortlist(chances: dict[Target, float]) -> list[Target]:
    ranked = sorted(chances, key=lambda target: (not target.asked, -chances[target]))
    best = max(chances, key=chances.__getitem__)
    return [t for t in ranked if t.asked or t is best or chances[t] >= LEAST][:SHORTLIST]


def pool_of(message: Message, targets: list[Target], situation: Situation) -> Pool:
    fields = [target.field for target in targets]
    table = relevances(message, fields)
    ranked = [targets[index] for index in likeliest(message, fields, table)]
    finds: dict[Target, list[Found]] = {}

    def could_change(target: Target) -> bool:
        """A typed field cannot, if the message has no value of its type and there is nothing to clear."""
        field = target.field.item or target.field
        if field.kind == "bool" or is_free_text(field):
            return True
        finds[target] = values_in(field, message.text, situation, asked=target.asked)
        clearable = target.value is not None and (field.nullable or field.format in ("time", "date"))
        return bool(finds[target] or field.kind == "choice" or target.held or clearable)

    able = (t for place, t in enumerate(ranked[:SEARCHED]) if could_change(t) or place < 2)
    recalled = list(islice((t for t in ranked[:RECALLED_AMONG] if _is_recalled(t, message, situation)), 3))
    chosen = {*islice(able, POOL), *recalled, *(target for target in targets if target.asked)}
    pool = Pool(
        {target: {"rank": place} for place, target in enumerate(ranked) if target in chosen},
        {c: {t: r for t, r in zip(targets, rows, strict=True) if t in chosen} for c, rows in table.items()},
        set(stems(situation.assistant[-300:])),
    )
    shared = {
        "words": len(message.words),
        "clauses": len(message.clauses),
        "figures": sum(word.text.isdigit() for word in message.words),
        "asked_count": len(situation.asked),
        "prompted": bool(situation.assistant),
    }
    for target, row in pool.evidence.items():
        row |= shared | _of_words(target, message, pool) | _of_values(target, finds.get(target, []))
        row["recalled"] = target in recalled
    _compare_within_sorts(pool)
    return pool


def _of_words(target: Target, message: Message, pool: Pool) -> Features:
    def lead(clause: Clause) -> float:
        rows = pool.relevance[clause]
        return rows[target].score - max((r.score for t, r in rows.items() if t is not target), default=0)

    home = max(message.clauses, key=lead)
    whole, near = pool.relevance[message.whole][target], pool.relevance[home][target]
    return {
        "meaning": whole.meaning,
        "title": whole.title,
        "about": whole.about,
        "named": whole.named,
        "lead": lead(message.whole),
        "near_meaning": near.meaning,
        "near_title": near.title,
        "near_about": near.about,
        "near_lead": lead(home),
        "clause_words": len(home.words),
        "in_question": len(target.naming.title & pool.question_stems),
    }


def _of_values(target: Target, finds: list[Found]) -> Features:
    field = target.field.item or target.field
    return {
        "asked": target.asked,
        "sort": sort_number(field),
        "list": target.field.item is not None,
        "nullable": target.field.nullable,
        "empty_before": target.value in (None, []),
        "on_before": target.value is True,
        "finds": len(finds),
        "doubt": min((found.doubt for found in finds), default=2),
        "fitting_doubt": min((f.doubt for f in finds if in_bounds(field, f.readings[0])), default=2),
        "unit": any(found.unit for found in finds),
    }


def _compare_within_sorts(pool: Pool) -> None:
    """A number in the message is for one of the fields that take numbers."""
    sorts: dict[str, list[Features]] = {}
    for target, row in pool.evidence.items():
        sorts.setdefault(sort_of(target.field), []).append(row)
    for rows in sorts.values():
        for place, row in enumerate(rows):
            others = rows[:place] + rows[place + 1 :]
            row["sort_rank"] = place
            row["sort_lead"] = row["near_lead"] - max((other["near_lead"] for other in others), default=-1)
            row["sort_asked"] = any(other["asked"] for other in others)
            row["fitting_rank"] = sum(o["fitting_doubt"] <= row["fitting_doubt"] for o in rows[:place])


def _is_recalled(target: Target, message: Message, situation: Situation) -> bool:
    """A correction or a removal need not name its field: the old value was read back, or is repeated."""
    if target.stored in (UNSET, None) or target.field.kind == "bool":
        return False
    in_message = is_free_text(target.field.item or target.field) and shows_value(
        target, message.text, situation
    )
    return in_message or shows_value(target, situation.assistant[-300:], situation)


def shows_value(target: Target, text: str, situation: Situation) -> bool:
    """Whether the text holds the field's stored value, or one of its items."""
    old = [comparable(value) for value in (target.held[:200] or [target.stored])]
    if is_free_text(target.field.item or target.field):
        found = (value for value in old if value and value in text.casefold())
        return any(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text.casefold()) for value in found)
    finds = values_in(target.field.item or target.field, text, situation) if text else []
    return any(comparable(reading) in old for found in finds for reading in found.readings)
