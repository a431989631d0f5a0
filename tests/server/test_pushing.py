import copy
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import sqlalchemy as sa
from pydantic import field_validator

import confiqure as cq
from tests.server.classes import RENAMES, WHO, LeanContact, version
from tests.server.running import SANDBOX, manifest
from tests.support import both_databases, serving

V1, OTHER = version(), version({"end": "/other"})
CHECKED = {"tidy": field_validator("name")(lambda name: name.title())}


@cq.tool("Ping.")
def ping() -> None: ...


def ends(server):
    return [endpoint["end"] for endpoint in server.ask("status").json()["endpoints"]]


def test_editing_only_a_nested_class_makes_a_version_and_nothing_else_does(serve):
    server = serve()
    assert [server.push(V1)["version"], server.push(version())["version"]] == [1, 1]
    pushed = server.push(version(contacts=(list[LeanContact], [])))
    assert pushed["version"] == 2
    assert pushed["changes"] == ["~ /shop contacts.*.role: support removed", "- /shop contacts.*.fax"]


def test_pushing_some_classes_deletes_no_others(serve):
    server = serve()
    server.push(V1, OTHER, tools=[ping], hook=print)
    server.client.update(OTHER, {"name": "Kept"}, **WHO)
    server.push(version({"tools": ["ping"]}))
    held = server.ask("manifest").json()
    assert (ends(server), held["hook"], len(held["tools"])) == (["/shop", "/other"], True, 1)

    assert "ping" in server.ask("versions", {"remove": ["ping"]}).json()["detail"]  # a class still names it
    assert server.push(remove=["/other", "@hook"])["changes"] == ["- /other (Shop)", "~ hook true -> false"]
    server.push(OTHER, prune=True)
    assert ends(server) == ["/other"]
    assert server.client.get(OTHER, **WHO).name == "Kept"


@both_databases
def test_every_replica_has_a_push_or_rollback_by_the_time_it_answers(serve):
    one, two = serve(), serve()
    one.push(V1)
    two.client.update(V1, {"name": "Acme"}, **WHO)
    visitor, renamed = two.visitor(), version(**RENAMES)
    one.push(renamed)
    assert not visitor.act("edit", path="title", value="Bolt")["rejections"]
    assert one.ask("rollback", {}).json()["version"] == 1
    assert two.client.get(V1, **WHO).name == "Bolt"

    assert two.push(OTHER)["version"] == 3
    assert one.ask("rollback", {}).json()["version"] == 1  # not 2, which was given up
    assert one.ask("rollback", {}).status_code == 409
    assert one.ask("rollback", {"to": 9}).status_code == 404
    assert one.ask("rollback", {"to": 2}).json()["version"] == 2


async def test_a_workspace_is_not_read_for_every_event(serve):
    server, queries = serve(), []
    server.push(V1)
    sa.event.listen(server.store.database.engine, "before_cursor_execute", lambda *a: queries.append(a[2]))
    found = [await server.app.state.engine.workspace(SANDBOX) for _ in range(1000)]
    assert len({id(workspace) for workspace in found}) == 1
    assert sum("cq_workspaces" in query for query in queries) < 10


@both_databases
def test_pushes_at_the_same_time_all_land(serve):
    replicas = [serve(), serve()]
    with ThreadPoolExecutor(6) as pool:
        pushed = list(pool.map(lambda n: replicas[n % 2].push(version({"end": f"/c{n}"})), range(6)))
    assert sorted(push["version"] for push in pushed) == [1, 2, 3, 4, 5, 6]
    assert len(ends(replicas[0])) == 6


def test_diff_says_which_records_would_break_and_changes_nothing(serve):
    server = serve()
    server.push(V1)
    old = server.client.update(V1, {"name": "Acme", "plan": "legacy", "note": "private"}, **WHO)
    server.client.update(V1, {"name": "Bolt"}, user="u2")
    changed = version(plan=(Literal["basic", "premium"], "basic"), note=None)
    response = server.ask("diff", {"manifest": manifest(changed)})
    (tried,) = response.json()["records"]
    assert (tried["tried"], tried["broken"]) == (2, 1)
    assert [(e["key"], e["problems"][0]["path"]) for e in tried["examples"]] == [(old.key, "plan")]
    assert tried["notes"] == {"keep a value of note, which the class no longer reads": 1}
    assert "private" not in response.text
    assert server.ask("status").json()["version"] == 1

    for other, broken in ((version(**RENAMES), 0), (version({"data_scope": "user"}), 1)):
        assert server.ask("diff", {"manifest": manifest(other)}).json()["records"][0]["broken"] == broken


def test_a_host_still_on_the_old_class_clears_no_new_field(serve):
    server, old = serve(allow_private_hosts=True), version(validators=CHECKED)
    new = version(validators=CHECKED, motto=(str | None, None))
    with serving(cq.Receiver([old], secret=server.sandbox.signing_secret, server=server.url)) as host:
        server.push(new, hostUrl=host)
        saved = server.client.update(new, {"name": "acme", "motto": "Onward"}, **WHO).value
    assert (saved.name, saved.motto) == ("Acme", "Onward")


def test_a_sandbox_key_does_not_reach_production_and_production_needs_its_host(serve):
    server, body = serve(), {"manifest": manifest(version(validators=CHECKED))}
    assert server.ask("versions", body, "default", server.sandbox.api_key).status_code == 404
    assert server.ask("versions", body, key="cqk_default_0").status_code == 401
    assert "--host-url" in server.ask("versions", body, "default").json()["detail"]
    assert "no host URL" in server.ask("versions", body, key=server.sandbox.api_key).json()["warning"]


def test_a_private_or_malformed_host_url_is_refused(serve):
    server = serve()
    own = server.url.removeprefix("http://")
    for url, why in (
        (server.url, "--allow-private-hosts"),
        (own, "like https"),
        (f"http://a:b@{own}", "like"),
    ):
        response = server.ask("versions", {"manifest": manifest(V1), "hostUrl": url})
        assert response.status_code == 400
        assert why in response.json()["detail"]
    assert not ends(server)


MALFORMED_FIELDS = [
    {"type": 5},
    {"type": "string", "pattern": "("},
    {"type": "string", "title": ["a"]},
    {"type": "string", "description": "a\x00b"},
    {"type": "integer", "minimum": "low"},
    {"type": "integer", "multipleOf": 0},
    {"enum": [{"a": 1}]},
    {"$ref": "#"},
    {"$ref": "#/$defs/missing"},
    {"type": "string", "x-cq": "secret"},
    {"type": "string", "x-cq": {"gates": [{"requires": 5}]}},
    {"type": "string", "x-cq": {"gates": [{"requires": "(" * 5000}]}},
    {"type": "string", "x-cq": {"aliases": 5}},
    {"type": "boolean", "x-cq": {"consent": "yes"}},
    {"enum": ["a"], "x-cq": {"renamed_members": [["a"]]}},
]


@both_databases
def test_a_malformed_manifest_is_refused_whole(serve):
    server, good = serve(), manifest(OTHER, V1)

    def changed(**parts):
        bad = copy.deepcopy(good)
        bad["endpoints"][1] |= parts
        return bad

    bad = [changed(schema={"properties": {"a": field}}) for field in MALFORMED_FIELDS]
    bad += [changed(end=end) for end in ("", "shop", "/a b", "/other", "/" + "a" * 5000)]
    bad += [changed(schema={"properties": {"a.b": {}}}), changed(schema={}), changed(tools=["nope"])]
    bad += [{}, good | {"format": 2}, good | {"tools": [{"name": "t", "description": " ", "parameters": {}}]}]
    for one in bad:
        assert server.ask("versions", {"manifest": one}).status_code == 422, one
    assert not ends(server)


def test_a_deeply_nested_class_can_be_pushed(serve):
    schema = {"type": "string"}
    for _ in range(12):
        schema = {"properties": {"inner": {"anyOf": [{"type": "array", "items": schema}, {"type": "null"}]}}}
    body = {"manifest": {"endpoints": [{"name": "Deep", "end": "/deep", "schema": schema}]}}
    assert serve().ask("versions", body).json()["version"] == 1
