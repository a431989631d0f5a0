"""Take out each guard in turn, and see the hostile state machine fail. No file is changed.

python -m bench.mutants [WORDS ...]     only the guards whose names hold one of the words

It prints a Markdown table, and exits with 1 if a mutant survives or its guard is no longer found.
"""

import gc
import importlib
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import CodeType, FunctionType

from hypothesis.errors import HypothesisException

from tests.guarantees.machine import Hostile, play
from tests.guarantees.world import World, tally

MOST_STEPS, SURVIVED = 6000, "NOT CAUGHT"

# The machine's moves, by area. A mutant meets only those of its own, which finds it several times sooner.
WRITES = ("model_writes", "reader_misreads", "edit", "edit_plainly", "hand_off")
TENANTS = ("built_in", "look", "edit_plainly", "take_back")
CARDS = ("use_a_card", "type_instead_of_clicking", "forge_a_card", "delete")
TOOLS = (
    "model_calls_tools",
    "run_a_tool",
    "model_stretches_a_permission",
    "click_after_the_gates_have_moved",
    "reply_to_a_call",
)

# The guard, its module, and then pairs: a piece of its source, and what is put in its place.
MUTANTS = {
    WRITES: [
        (
            "only a click sets a consent",
            "rules.decide",
            "if field.consent and route not in",
            "if False and route not in",
        ),
        ("system-only fields", "rules.decide", "    if field.system_only:", "    if False:"),
        ("gates on fields", "rules.decide", "if not withdrawing and (", "if False and ("),
        (
            "secrets go only in the masked box",
            "rules.decide",
            "if field.secret and route not in",
            "if False and route not in",
        ),
        (
            "a write to a parent is judged by its leaves",
            "rules.decide",
            "in reversed(changes):",
            "in (c for c in changes if c.place == place):",
        ),
        (
            "items of lists and dicts are judged",
            "rules.changes",
            "in _aligned(field.item, old, new):",
            "in ():",
        ),
        ("a reference cannot be copied", "rules.shapes", "if SECRET_REF in str(value):", "if False:"),
        ("validation before a commit", "records.review", "if gaps or problems:", "if gaps:"),
        (
            "a model's guess at a secret is not kept",
            "chat.model_calls",
            "_fit_to_keep(step, name, arguments)",
            "arguments",
        ),
    ],
    TENANTS: [
        ("roles on a write", "records.change", "not record.playbook.permits(actor.roles)", "False"),
        (
            "a record is loaded by its owner",
            "records.stored",
            "tx.one(records, **vars(owner), end",
            "tx.one(records, **({} if key else vars(owner)), end",
        ),
        (
            "a search keeps to its owner",
            "records.stored",
            "mine = [*owned(playbook, owner),",
            "mine = [records.c.end == playbook.end,",
        ),
        (
            "user-scoped records",
            "records.workspace",
            'playbook.spec.data_scope == "org" and self.org',
            "self.org",
        ),
        (
            "a conversation is its user's",
            "chat.conversation",
            "row.user, row.end) != mine",
            "row.user, row.end) is None",
        ),
        ("limited scope", "chat.step", 'self.home.spec.scope == "unlimited"', "True"),
        ("starting over keeps the host's values", "chat.actions", "revision.route in BY_HOST", "False"),
    ],
    CARDS: [
        ("the consent trail", "chat.answers", "lambda tx: record_decision(", "lambda tx: ("),
        (
            "a card is answered once",
            "chat.step",
            "if self.state.cards.pop(card_id, None):",
            "if self.state.cards.get(card_id):",
        ),
        ("typing does not click", "chat.typed", 'card.kind in ("consent", "permission", "delete")', "False"),
        ("protected records", "chat.browsing", "if step.playbook.spec.protect:", "if False:"),
        ("the gate on deletion", "chat.browsing", 'gate_message("delete_records", record)', "None"),
        (
            "echoes in a validator's message",
            "records.review",
            "record.scrub(say(found.reason))",
            "say(found.reason)",
        ),
        ("a secret card's answer is not shown", "chat.answers", 'label = "••••••••"', "pass"),
        ("masking of “my password is”", "chat.screening", "mask_typed(text, names, plain)", "text"),
        (
            "masking after a secret is asked for",
            "chat.screening",
            "if _secret_was_asked_for(step, text, names) and",
            "if False and",
        ),
        (
            "encryption in the vault",
            "store.vault",
            "nonce = os.urandom(12)",
            "return b'plain' + text.encode()",
            "row: Row) -> str:\n",
            "row: Row) -> str:\n        if row.sealed[:5] == b'plain': return row.sealed[5:].decode()\n",
        ),
    ],
    TOOLS: [
        ("a browser tool writes as the user", "chat.outcomes", '"browser_tool" if not', '"tool" if not'),
        ("gates on tools", "tools.permission", "gate_message(tool.name, record)", "None"),
        ("roles on tools", "tools.permission", "has_role(tool.spec.roles, actor.roles)", "True"),
        ("the class's roles on tools", "tools.permission", "tool.secrets or tool.spec.writes", "False"),
        ("a policy's denial", "chat.toolcalls", 'if answer == "deny":', "if False:"),
        ("the permission card", "chat.toolcalls", 'if answer == "allow" or', "if True or"),
        (
            "the gate again, after the card",
            "chat.toolcalls",
            "reason = obstacle(tool, step.record, step.actor)",
            "reason = None",
        ),
        (
            "a standing permission lapses",
            "tools.permission",
            "[record.key, arguments] if tool.secrets else []",
            "[]",
        ),
        ("reply tokens are compared", "tools.replies", "not hmac.compare_digest(expected, token)", "False"),
        (
            "echoes in a tool's result",
            "chat.outcomes",
            "= scrub(Scrubber(map(str, parts))(hollow)),",
            "= hollow,",
        ),
        ("echoes in a tool's error", "chat.outcomes", "scrub(say(str(result)))", "say(str(result))"),
        ("echoes in a traceback", "rules.masking", 'str(self("".join(lines)))', '"".join(lines)'),
    ],
}


def code_in(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from code_in(inner)


@contextmanager
def mutated(module, *edits):
    """Give the module's functions the code that its edited source compiles to."""
    file = importlib.import_module(f"confiqure.{module}").__file__
    source = Path(file).read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        if source.count(old) != 1:
            raise LookupError(f"{module} no longer has exactly one {old!r}")
        source = source.replace(old, new)
    codes = {code.co_qualname: code for code in code_in(compile(source, file, "exec"))}
    functions = [f for f in gc.get_objects() if type(f) is FunctionType and f.__code__.co_filename == file]
    originals = {f: f.__code__ for f in functions if "<" not in f.__code__.co_qualname}
    try:
        for function, code in originals.items():
            function.__code__ = codes[code.co_qualname]
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code


class Failed(BaseException):
    """Ends the search at once, where Hypothesis would play the failing run again."""


def machine_with(moves):
    def teardown(self):
        error = sys.exception()
        if isinstance(error, Exception) and not isinstance(error, HypothesisException):
            raise Failed from error

    def no_longer_a_rule(method):
        return lambda *arguments: method(*arguments)

    rules = {
        name: method for name, method in vars(Hostile).items() if hasattr(method, "hypothesis_stateful_rule")
    }
    others = {name: no_longer_a_rule(rules[name]) for name in rules.keys() - {"switch_seat", *moves}}
    return type("Narrowed", (Hostile,), {**others, "teardown": teardown})


def verdict(world, machine, mutant):
    """What the machine's check said. A crash does not count."""
    try:
        with mutated(*mutant):
            list(play(world, MOST_STEPS, machine=machine))
    except (Failed, LookupError) as failure:
        error = failure.__cause__ or failure
        said = str(error).split(" to make ")[0].partition("\n")[0][:100]
        caught = isinstance(error, AssertionError) and not said.startswith("crash")
        return said if caught else f"{SURVIVED}: {type(error).__name__}: {said}"
    return SURVIVED


def main(words):
    print("| guard taken out | steps | the check that failed |\n|---|---|---|")
    survivors = 0
    with ExitStack() as stack:
        world = World(stack)
        for moves, mutants in MUTANTS.items():
            for name, *mutant in mutants:
                if not words or any(word in name for word in words):
                    said = verdict(world, machine_with(moves), mutant)
                    survivors += said.startswith(SURVIVED)
                    print(f"| {name} | {tally['steps']:,} | {said} |", flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
