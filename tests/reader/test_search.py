from confiqure.reader import encoder
from confiqure.reader.search import Index, tool_document

CARRIER = {"properties": {"carrier": {"enum": ["DHL", "FedEx"], "description": "Who carries it"}}}
TOOLS = {
    "refundOrder": ("Return a customer's payment", {}),
    "buy_label": ("Buy postage for a parcel", CARRIER),
    "forecast": ("Tomorrow's temperature and rain for a city", {}),
}
INDEX = Index({name: tool_document(name, *about) for name, about in TOOLS.items()})


def test_it_finds_by_meaning_with_no_word_in_common():
    assert INDEX.search("give the buyer their money back", 1) == ["refundOrder"]


def test_it_finds_by_a_parameters_option():
    assert INDEX.search("dhl", 3) == ["buy_label"]


def test_an_unrelated_query_finds_nothing():
    assert INDEX.search("my aunt knits purple scarves", 3) == []
    assert INDEX.search(" ", 3) == []
    assert Index({}).search("refund", 3) == []


def test_building_an_index_runs_no_model(monkeypatch):
    runs = []
    monkeypatch.setattr(encoder, "run", runs.append)
    Index({str(number): f"tool {number}" for number in range(500)})
    assert runs == []
