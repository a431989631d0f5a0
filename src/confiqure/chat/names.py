"""The words of a message that say whom it is for, be that a record or an item of a list."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from confiqure.chat.step import Step
from confiqure.playbook.fields import Field
from confiqure.reader.finders import values_in
from confiqure.reader.read import MAX_WEIGHED
from confiqure.reader.reading import Reading
from confiqure.reader.targets import naming
from confiqure.reader.tokens import tokenize
from confiqure.reader.words import STOP_WORDS, fold, name_words, stem, stems, vocabulary

MAX_TEXT = 4 * MAX_WEIGHED
SEVERAL_CLAUSES = re.compile(r"[,;]\s|\s(?:and|but|as|like)\s", re.I)
POINTED_AT = re.compile(
    r"\b(?:(?:for|for the|from|of|on|with|at|add|called|named) ([A-Z]\w+)|for (\w+)[.!]*$"
    r"|(?:for|on|of) (all|every|each|both))\b"
)
EXCLUDING = re.compile(r"\b(?:except|instead|apart|aside|unlike|than|not (?:for|of))\b", re.I)
OWNER = re.compile(r"\b(\w[\w.-]*\w)['’]s\b")
MEANT = re.compile(r"\bfor (\w[\w.-]*) (?:to|is)\b|\b((?:new|other|next|previous) \w+|[Ww]ill)['’]s\b")
HOST_NAME = re.compile(r"[a-z][\w-]*(?:\.[a-z][\w-]*)+", re.I)
SETTING = r"(?i:(?:(?:please|now|also|actually|ok|and),? )*(?:(?:set|change|update|make|switch|put) )?)"
DETERMINERS = vocabulary("the this that it its me us them their my our your his her a an")
DOERS = vocabulary("i we you they to")
NO_NAMES = STOP_WORDS | vocabulary(
    """let now good today once ever he she his her new current correct right main primary default preferred
    work best actual real updated contact set change update make switch put use move turn add remove clear
    enable disable activate deactivate reactivate upgrade downgrade raise lower increase decrease reduce bump
    cut drop extend shorten send keep fix edit rename reset actually also ok okay yes yeah yep no nope nah not
    sorry oops wait hmm thanks thx pls plz hi hey oh dont cant wont isnt lets thats whats thru
    fyi btw"""
)


def spelt(name: str) -> str:
    return rf"(?<![\w@./-])(?i:{re.escape(name)})(?![\w@/-]|\.\w)"


def times(name: str, text: str) -> int:
    text = text.casefold()
    return len(re.findall(spelt(name), text)) if name in text else 0


def forms(label: str) -> list[str]:
    """What people call it, the longest first: "the paper co", "paper co", "paper"."""
    whole = " ".join(label.casefold().split())
    bare = re.sub(r"^(?:the|an?) ", "", whole)
    first = bare.partition(" ")[0]
    return [name for name in dict.fromkeys([whole, bare, "" if first in STOP_WORDS else first]) if name]


def first_in(names: list[str], text: str) -> str:
    return next((name for name in names if times(name, text)), "")


def standing_apart(names: list[str], text: str) -> set[str]:
    """Without a word that the text has only inside a longer one of these names."""
    longer = " | ".join(name for name in names if " " in name)
    return {name for name in names if " " in name or times(name, text) > times(name, longer)}


@functools.lru_cache(maxsize=256)
def titles(root: Field) -> frozenset[str]:
    return frozenset().union(*(naming(field).title for field in root.walk()))


@functools.lru_cache(maxsize=256)
def _own_words(root: Field) -> frozenset[str]:
    about = (word for field in (root, *root.walk()) for word in naming(field).about)
    return titles(root).union(about, stems(" ".join(name_words(root.schema.get("title", "")))))


def is_rare(word: str) -> bool:
    """Not an everyday word, going by the encoder's vocabulary."""
    return word.isalpha() and all(len(tokenize(form, 4)) > 3 for form in (word, stem(fold(word))))


def is_used_as_a_name(step: Step, word: str, text: str) -> bool:
    """A label's first word may be an everyday one, as in "Low disk"."""
    for found in re.finditer(rf"(\b(?:for|of) )?({spelt(word)})(['’]s)?(?=(?: (\w+))?)", text):
        capital = found[2][0].isupper() and (found.start() > 0 or word not in NO_NAMES)
        qualifies = word not in NO_NAMES and _is_a_title(step, found[4] or "")
        if capital or qualifies or found[1] or found[3] or is_rare(word):
            return True
    return False


def _is_a_title(step: Step, word: str) -> bool:
    return not titles(step.playbook.root).isdisjoint(stems(word))


def is_accounted_for(step: Step, name: str, text: str, reading: Reading) -> bool:
    """Part of a value that was read, or made of the class's own words."""
    taken, situation = reading.writes or reading.suggested, step.situation()
    if times(name, text) <= sum(times(name, str(value)) for value in taken.values()):
        return True
    fields = [place.field.item or place.field for path in taken if (place := step.place(path))]
    if any(f.end - f.start >= len(name) for field in fields for f in values_in(field, name, situation)):
        return True
    own = {stem(word) for word in name_words(step.playbook.title)}
    meant = set(stems(name))
    return bool(meant) and meant <= own.union(*(naming(field).title for field in fields))


def addressed(step: Step, text: str, name: str, whole: bool) -> str | None:
    """The message without the name, if that says whom it is for: "Bob: ...", "Bob's email", "for Bob"."""
    pattern = rf"(?:(?i:the) )?({spelt(name)})"
    if opening := re.match(rf"(?i:edit |open )?{pattern} ?[:,] ", text):
        return text[opening.end() :]
    if SEVERAL_CLAUSES.search(re.sub(pattern, "", text)) or EXCLUDING.search(text):
        return None
    if (owning := re.search(rf"{pattern}['’]s (?=(\w+))", text)) and _is_a_title(step, owning[2]):
        longer = re.search(r" [A-Z]\w+ $", text[: owning.start()])  # as in "set New Globex's plan"
        return None if longer else text[: owning.start()] + text[owning.end() :]
    given = re.search(rf" (?:for|of) {pattern}(?!['’]| [A-Z])", text)
    if given and (whole or given[1][0].isupper() or is_rare(name)):
        return text[: given.start()] + text[given.end() :]
    if first := re.match(rf"({SETTING}){pattern} (?=(\w+))", text):
        sure = whole or is_rare(name) or (first[1] and first[2][0].isupper())
        if (sure and _is_a_title(step, first[3])) or (whole and not first[1]):
            return first[1] + text[first.end() :]
    return None


def pointed_at(text: str) -> set[str]:
    """As in "I also buy from Initech" and "for all suppliers"."""
    return {found[found.lastindex or 0].casefold() for found in POINTED_AT.finditer(text[:MAX_TEXT])}


def subjects(step: Step, text: str, any_case: bool = False) -> set[str]:
    """As in "Initech's plan", "Initech plan is pro" and "put Initech on pro".

    With `any_case`, an everyday word in lower case counts too, if it stands before a field's name.
    """
    text = text[:MAX_TEXT].lower() if text.isupper() else text[:MAX_TEXT]
    found = {*OWNER.findall(text), *(m[1] or m[0] for m in MEANT.finditer(text))}
    for clause in re.split(r"[,;:.!?]\s|\s(?:and|but)\s", text):
        found.update(_subjects_of(step, clause.replace("’", "'").split(), any_case))
    own = _own_words(step.playbook.root)
    return {word.casefold() for word in found if stem(fold(word)) not in own}


def _subjects_of(step: Step, said: list[str], any_case: bool) -> Iterator[str]:
    opening = True
    for index, word in enumerate(said):
        after = said[index + 1].casefold() if index + 1 < len(said) else ""
        if HOST_NAME.fullmatch(word) and _is_a_title(step, after):
            yield word
        if not word.isalpha() or fold(word) in NO_NAMES:
            continue
        qualifies = _is_a_title(step, after)
        is_verb = after in DETERMINERS or not after or (index > 0 and fold(said[index - 1]) in DOERS)
        is_verb |= word.endswith("ing")
        capital = word[0].isupper() and (index > 0 or qualifies or after in ("is", "has", "should"))
        odd = (opening or qualifies) and (capital or (len(word) > 3 and is_rare(word) and not is_verb))
        if odd or (any_case and qualifies):
            yield word
        opening = opening and after not in STOP_WORDS and not _is_a_title(step, word)


def any_unexplained(step: Step, names: set[str], label: str, text: str, reading: Reading) -> bool:
    """Whether one of them is neither in this label nor accounted for."""
    return any(
        not times(name, label) and not is_accounted_for(step, name, text, reading)
        for name in names - NO_NAMES
    )
