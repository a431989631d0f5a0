"""The wording of plain commands.

A form is a regular expression in which `[...]` is optional, NOUN is the name of an endpoint or a list,
singular or plural, and NAME is any text, which is captured.
"""

from __future__ import annotations

import functools
import re

from confiqure.playbook.playbook import Playbook

MAX_COMMAND = 300

_OURS = "[(my|our|the) ]"
_SETTINGS = "(settings?|config[uration]|set[ ]up|values|summary|record|everything|it|all)"
_RECORD = "(NOUN|records?)"
_NAMED = f"{_OURS}[{_RECORD} ]NAME[ {_RECORD}]"
_ADD = "(add|create|start|set[ ]up)"
_CALLED = "[(:|,| called| named| -) NAME]"

FIXED = {
    "undo": [
        f"(undo|revert)[ (that|it|this|{_OURS}last[ (change|one)])]",
        "(take|change|put) (that|it) back",
    ],
    "show": [
        f"(show|list|display|view|see|review) [me ][all ]{_OURS}[current ]{_SETTINGS}",
        f"what( are| is|'s) {_OURS}[current ]{_SETTINGS}(?<! it)",
        "what do (i|we) have[ so far]|show[ me]|summary|review",
    ],
    "finish": [
        "[(no|nope|yes)[,] ][(all|i[']m|i am|we[']re|we are) ](done|finish[ed])",
        "[(no|nope|yes)[,] ]that([']s| is) (all|it|everything)",
        "save[ (it|and finish)]|nothing else|all set",
    ],
    "skip": [
        "skip[ (it|this|that)[ one]][ for now]",
        "(leave|keep) it[ as[ it] is]",
        "next|not now|later|go back",
    ],
    "discard": [f"(cancel|discard)[ (it|that|{_OURS}changes?)]", "never[ ]mind|start over"],
    "help": [r"help[ me]|\?", "what can (i|you) (do|say)", "how does this work"],
    "tour": ["guide me[ through it]", "(go|walk me|take me) through (it[ all]|everything|the rest)"],
    "retry": ["retry|try again"],
}
"""Commands that need no argument, by their action."""

CONSENT = [f"(withdraw|revoke|take back|give|review|show[ me]) {_OURS}(consent|acceptance)"]
GO_TO = [f"[((go|switch|move|back|on) to|open|show[ me]|edit|set[ ]up|do) ]{_OURS}NOUN[ settings]"]
ADD = [
    f"[{_ADD} ][a ](new|another|one more)[ new][ ({_RECORD}|one)]{_CALLED}",
    f"{_ADD} [(a|an) ][(new|another) ]{_RECORD}{_CALLED}",
    f"(add|create) [(a|an) ][(new|another) ]{_RECORD} NAME",
    f"add NAME as (a|an|another) [new ]{_RECORD}",
    "add[ one]",
]
ADD_BY_NAME = ["add NAME"]
LIST = [
    f"[(list|show|see|view)[ me] ][all ][of ]{_OURS}{_RECORD}",
    f"what {_RECORD} do (i|we) have",
    "list[ (them|all)]",
]
DELETE_OPEN = [f"(delete|remove) (this[ one]|(this|the) {_RECORD})", "delete[ it]"]
DELETE_ALL = [f"(delete|remove) all[ of][ {_OURS}({_RECORD}|them)]"]
DELETE = [f"(delete|remove) {_NAMED}"]
FIND = [f"(find|search[ for]|look (up|for)|open|pick|select) {_NAMED}"]
NO_NAME_STARTS_SO = [f"(edit|delete|remove|(go|switch) to) {_NAMED}"]
OPEN = [f"(edit|show[ me]|change|update|(go|switch) to) {_NAMED}"]
_ONE_MORE = "[also ](add|create) [(a|an|another|one more|a second|a third) ][new ]"
ADD_ITEM = [
    f"{_ONE_MORE}NOUN[(:|,| called| named| -| with| for|) NAME]",
    f"[a ](new|another) NOUN{_CALLED}",
]
ADD_ITEM_AS = ["[also ]add NAME (as (a|an|another)[ new]|to[ (my|our|the)]) NOUN"]
ADD_ITEM_OF_A_KIND = [f"{_ONE_MORE}NAME NOUN"]
REMOVE_ITEM = [f"(delete|remove) {_OURS}{form}" for form in ("NOUN NAME", "NAME[ from[ the]] NOUN")]
REMOVE_BY_NAME = [f"(delete|remove) {_OURS}NAME"]

_OPENERS = "ok|okay|now|please|pls|great|thanks|(?:can|could) you|let'?s|i(?:'d like| want| would like) to"
_CLOSERS = "please|pls|thanks|thank you|thx|(?<!not )(?<!for )now"
_POLITE = re.compile(rf"^(?:(?:{_OPENERS})[, ]+)+|(?:[, ]+(?:{_CLOSERS}))+$", re.IGNORECASE)


def trimmed(text: str) -> str:
    """Without its courtesies and its closing marks. Empty if it is too long to be a command."""
    if len(text) > MAX_COMMAND:
        return ""
    return _POLITE.sub("", " ".join(text.replace("’", "'").split()).rstrip(".!? ") or text.strip())


def fixed_command(text: str) -> str | None:
    plain = trimmed(text)
    return next((action for action, forms in FIXED.items() if said(forms, plain) is not None), None)


def said(forms: list[str], plain: str, about: Playbook | tuple[str, ...] = ()) -> str | None:
    """None unless the text has one of the forms. Then its NAME, which may be empty."""
    nouns = about if isinstance(about, tuple) else (about.title, about.end.rsplit("/", 1)[-1])
    found = next(filter(None, (_pattern(form, nouns).fullmatch(plain) for form in forms)), None)
    return None if found is None else found.groupdict().get("name") or ""


@functools.lru_cache(maxsize=4096)
def _pattern(form: str, nouns: tuple[str, ...]) -> re.Pattern[str]:
    ending = "(ies|es|s|y|e)"
    stems = {re.sub(f"{ending}$", "", re.sub(r"[\W_]+", " ", noun).strip().lower()) for noun in nouns}
    noun = f"({'|'.join(map(re.escape, sorted(stems)))}){ending}?"
    source = form.replace("[", "(").replace("]", ")?").replace("NAME", "(?P<name>.+?)").replace("NOUN", noun)
    return re.compile(source, re.IGNORECASE)
