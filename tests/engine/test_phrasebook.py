import pytest

from confiqure.chat import phrasebook
from confiqure.declare.declarations import endpoint_of
from confiqure.demo.settings import Supplier
from confiqure.playbook.playbook import Playbook


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("Undo that, please!", "undo"),
        ("can you show me my current settings?", "show"),
        ("What are our settings", "show"),
        ("no, that’s all thanks", "finish"),
        ("IM DONE", "finish"),
        ("not now", "skip"),
        ("skip for now", "skip"),
        ("nevermind", "discard"),
        ("?", "help"),
        ("what is it?", None),
        ("show prices with tax", None),
        ("cancel fees after 3 days", None),
    ],
)
def test_fixed_commands(text, action):
    assert phrasebook.fixed_command(text) == action


@pytest.mark.parametrize(
    ("forms", "text", "name"),
    [
        (phrasebook.ADD, "add a new supplier", ""),
        (phrasebook.ADD, "another one", ""),
        (phrasebook.ADD, "new supplier: Bolt Ltd", "Bolt Ltd"),
        (phrasebook.ADD, "add supplier Bolt", "Bolt"),
        (phrasebook.ADD, "add Bolt as a supplier", "Bolt"),
        (phrasebook.ADD, "New Supplier Co", None),
        (phrasebook.LIST, "show all my suppliers", ""),
        (phrasebook.DELETE, "remove the Acme supplier", "Acme"),
        (phrasebook.GO_TO, "my suppliers", ""),
    ],
)
def test_commands_about_records(forms, text, name):
    assert phrasebook.said(forms, text, Playbook(endpoint_of(Supplier))) == name
