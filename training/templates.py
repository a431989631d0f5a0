"""Turns made from patterns, for the forms that the corpus has too few of: switches, edits and corrections."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

from confiqure.playbook.fields import Field, Json, lower_first
from confiqure.playbook.values import with_value
from confiqure.reader.speech import TURNING_OFF
from confiqure.reader.targets import in_bounds
from confiqure.reader.units import UNITS, unit_of
from confiqure.reader.words import name_words
from training.corpus import Sample

PATTERNS = {
    "on": """turn on {f}|{f} on|enable {f}|i want {f}|yes to {f}|we need {f}|{f} please
        |switch {f} back on|use {f}|bring back {f}|let's have {f}|allow {f}|{f} is fine now
        |go ahead with {f}|don't skip {f}|resume {f}""",
    "off": """turn off {f}|{f} off|disable {f}|i don't want {f}|no {f}|we don't need {f}|stop {f}
        |no more {f}|without {f}|get rid of {f}|don't bother with {f}|kill {f}|never do {f}|skip {f}
        |pause {f}|block {f}""",
    "idle": """is {f} on?|what does {f} do|why is {f} off|leave {f} as it is|don't touch {f}
        |should i turn on {f}?|not sure about {f}|our old system had {f} off|don't turn off {f}
        |i might enable {f} some day""",
    "ask_on": """Do you want {f}?|Turn on {f}?|Should we use {f}?|Allow {f}?|Keep {f}?
        |Would you like {f}?|Enable {f}?""",
    "ask_off": """Turn off {f}?|Should we skip {f}?|Do you want to go without {f}?|Disable {f}?
        |Block {f}?|Stop {f}?""",
    "yes": """yes|yeah|yep, do that|sure why not|yes please|definitely|ok go on then|yeah I think so
        |absolutely|pls""",
    "no": "no|nah|nope, don't|no thanks|not really|god no|no, not for us|I'd rather not|never|don't think so",
    "add": """add {a}|add {a} to {f}|{a} too|also {a}|include {a} as well|put {a} on the {f} list|plus {a}
        |we need {a} in {f} too|{a} as well please|can you add {a}|oh and {a}|throw in {a}|{f}: also {a}""",
    "add_two": "add {a} and {c}|also {a} and {c}|add {a}, {c} to {f}|{a} and {c} as well",
    "remove": """remove {b}|take {b} off|drop {b}|no more {b}|get rid of {b}|take {b} out of {f}
        |not {b} anymore|we don't need {b} in {f}|delete {b} from {f}|lose {b}|{b} can go|scrap {b}
        |we've stopped using {b}""",
    "swap": """replace {b} with {a}|{a} instead of {b}|swap {b} for {a}|drop {b} and add {a}
        |add {a}, remove {b}|change {b} to {a}|{b} out, {a} in|use {a} rather than {b}|{a} not {b}""",
    "only": "only {b}|just {b} from now on|keep only {b}|{b} only|{f} should be just {b}|nothing but {b}",
    "all_but": "everything except {a}|all but {a}|all of them apart from {a}|every one of the {f} except {a}",
    "more": """raise {f} by {n}|increase the {f} by {n}|add {n} to the {f}|{f} up by {n}|bump {f} by {n}
        |another {n} on {f}|make the {f} {n} higher|extend {f} by {n}|{n} extra for {f}
        |{n} more on the {f}""",
    "less": """lower {f} by {n}|reduce the {f} by {n}|take {n} off the {f}|{f} down by {n}|cut {f} by {n}
        |drop the {f} by {n}|make the {f} {n} lower|shorten {f} by {n}|{n} less for {f}
        |decrease {f} by {n}""",
    "double": "double the {f}|twice the {f}|make {f} twice as much|{f} should be doubled|2x the {f}",
    "halve": "halve the {f}|cut {f} in half|half the {f}|make {f} half what it is",
    "change": """raise {f} to {v}|lower the {f} to {v}|{f} from {o} to {v}|{f} {o}, no wait {v}
        |{f} {v} not {o}|make {f} {v} instead of {o}|{f} is {o}, sorry I meant {v}
        |{f} was {o} but now it's {v}|bump {f} to {v}|set {f} to {o}... actually {v}|not {o} for {f}, {v}
        |{f} {o}. hmm no, make it {v}""",
    "saved": "{f} is now {o}.|Saved: {f} {o}.|I set {f} to {o}.|Got it, {o}.|{f} set to {o}.",
    "fix": """sorry, {v}|no I meant {v}|{v} not {o}|oops, make that {v}|actually {v}|typo, it's {v}|no, {v}
        |not {o}, {v}|wait that should be {v}|change that to {v}|my mistake, {v}|scratch that, {v}""",
    "aside": """what if {f} was {v}|is {v} a good {f}?|don't change {f} to {v}|last year our {f} was {v}
        |my friend has {f} at {v}|would {v} be too much for {f}|why is {f} {o}
        |maybe {v} for {f} one day, not now|someone suggested {v} for {f} but no
        |what happens with {f} at {v}|leave {f}, {v} would be wrong""",
}


def templated(sample: Sample, chance: Random) -> Json | None:
    maker = chance.choice((_switch, _switch, _edit, _edit, _shift, _correction))
    return maker(Writer(sample, chance))


class Writer:
    def __init__(self, sample: Sample, chance: Random) -> None:
        self.sample, self.chance = sample, chance

    def field(self, fits: Callable[[Field], Any]) -> Field | None:
        return self.chance.choice([leaf for leaf in self.sample.root.leaves() if fits(leaf)] or [None])

    def values(self, field: Field) -> list[Any]:
        """Those that the class's own turns give it, or its items, in a random order."""
        given = [case["writes"].get(field.path) for case in self.sample.cases] + [field.default]
        flat = [item for value in given for item in (value if isinstance(value, list) else [value])]
        known = (field.item or field).choices or list(dict.fromkeys(v for v in flat if v is not None))
        return self.chance.sample(known, len(known))

    def text(self, pattern: str, **parts: Any) -> str:
        return self.chance.choice(PATTERNS[pattern].split("|")).strip().format(**parts)


def _turn(field: Field, text: str, before: Any = None, after: Any = None, **more: Any) -> Json:
    state = {} if before is None else with_value({}, tuple(field.path.split(".")), before)
    writes = {} if after is None else {field.path: after}
    return {
        "kind": "command",
        "state": state,
        "asked": [],
        "assistant": "",
        "user": text,
        "writes": writes,
    } | more


def _name(field: Field) -> str:
    return (
        " ".join(word for word in name_words(field.path) if word not in UNITS or len(word) < 4) or field.name
    )


def _typed(field: Field, value: Any) -> str:
    field = field.item or field
    if field.choices:
        return field.label(value).lower()
    unit = unit_of(field)
    return f"{value} {unit.name}s" if unit and unit.family == "time" else str(value)


def _switch(writer: Writer) -> Json | None:
    """One named in the negative, such as `skip_review`, is spoken of as "review"."""
    if (field := writer.field(lambda leaf: leaf.kind == "bool")) is None:
        return None
    said = [word for word in name_words(field.name) if word not in ("enabled", "active", "allow", "allowed")]
    turned = len(said) > 1 and said[0] in TURNING_OFF - {"lock", "pause", "delete", "cancel", "stop", "drop"}
    name = " ".join(said[turned:]) or lower_first(
        field.parent.title if field.parent and field.parent.path else "it"
    )
    wanted, roll = writer.chance.random() < 0.5, writer.chance.random()
    if roll < 0.15:
        return _turn(field, writer.text("idle", f=name))
    if roll < 0.6:
        return _turn(field, writer.text("on" if wanted else "off", f=name), after=wanted != turned)
    offered = writer.chance.random() < 0.65
    question = writer.text("ask_on" if offered else "ask_off", f=name)
    answer = writer.text("yes" if wanted == offered else "no")
    return _turn(field, answer, after=wanted != turned, asked=[field.path], assistant=question)


def _edit(writer: Writer) -> Json | None:
    field = writer.field(lambda leaf: leaf.item and leaf.item.format != "country")
    values = writer.values(field) if field else []
    if field is None or len(values) < 3:
        return None
    new, other, *held = values[: writer.chance.randint(3, 5)]
    old = writer.chance.choice(held)
    kept, members = [item for item in held if item != old], (field.item or field).choices
    results = {"add": [*held, new], "add_two": [*held, new, other], "remove": kept, "swap": [*kept, new]}
    results |= {"only": [old]} if kept else {}
    results |= {"all_but": [member for member in members if member != new]} if members else {}
    verb = writer.chance.choice([*results, "add", "remove"])
    text = writer.text(
        verb, f=_name(field), a=_typed(field, new), b=_typed(field, old), c=_typed(field, other)
    )
    sure = members or _name(field) in text or verb in ("remove", "swap", "only")
    return _turn(field, text, held, results[verb]) if sure else None


def _shift(writer: Writer) -> Json | None:
    field = writer.field(lambda leaf: leaf.kind == "int")
    values = writer.values(field) if field else []
    if field is None or not values:
        return None
    now, step = values[0], writer.chance.choice((1, 2, 3, 5, 10, 15, 20, 50))
    results = {"more": now + step, "less": now - step, "double": now * 2, "halve": now / 2}
    verb = writer.chance.choice([*results, "more", "less"])
    text = writer.text(verb, f=_name(field), n=_typed(field, step))
    fits = in_bounds(field, results[verb]) and results[verb] != now
    return _turn(field, text, now, results[verb], kind="relative") if fits else None


def _correction(writer: Writer) -> Json | None:
    field = writer.field(lambda f: f.kind in ("int", "number", "choice") or f.format in ("email", "time"))
    values = writer.values(field) if field else []
    if field is None or len(values) < 2:
        return None
    parts = {"f": _name(field), "o": _typed(field, values[0]), "v": _typed(field, values[1])}
    form = writer.chance.choice(("change", "fix", "aside"))
    assistant = writer.text("saved", **parts).capitalize() if form == "fix" else ""
    after = None if form == "aside" else values[1]
    return _turn(field, writer.text(form, **parts), values[0], after, assistant=assistant, kind="correction")
