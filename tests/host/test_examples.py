"""Each example, run as its README says, against `confiqure serve`."""

import shutil
from contextlib import ExitStack

import httpx
import jwt
import pytest

from tests.host.processes import ROOT, Process, Visitor, run, until


@pytest.fixture
def example(server, tmp_path):
    """Gives a browser's session with the running example."""
    with ExitStack() as stack:

        def start(name, target, command, before=(), **settings):
            folder = shutil.copytree(ROOT / "examples" / f"{name}_host", tmp_path / name)
            env, host = server.workspace(name, **settings), Process(folder, command)
            for step in (*before, f"confiqure push {target} --prune --host-url {host.url}/confiqure"):
                run(folder, env, step)
            stack.callback(host.kill)
            host.start(env).wait()
            return stack.enter_context(httpx.Client(base_url=host.url, timeout=60))

        yield start


def open_chat(server, site):
    assert f'<script src="{server.url}/embed.js">' in site.get("/").text
    token = site.get("/chat-token").json()["token"]
    workspace = jwt.decode(token, options={"verify_signature": False})["workspaceKey"]
    return Visitor(f"{server.url}/api/{workspace}", token)


def test_fastapi(server, example):
    site = example("fastapi", "shop.py", "uvicorn shop:site --port {port}")
    chat = open_chat(server, site)
    chat.act("new_record")
    values = {"name": "Acme", "orders_email": "po@example.com", "site_url": "https://example.com/"}
    for path, value in values.items():
        assert chat.act("edit", path=path, value=value)["rejections"] == []
    assert "To po@example.com: Dear Acme, Corner Shop" in chat.run("preview_order")[1]
    chat.act("run_tool", name="rate_site")
    chat.post(f"cards/{chat.card('permission')['id']}", value=True)
    assert chat.outcome() == ("done", "")
    assert site.get("/suppliers").json() == [values | {"rating": {"secure": True}}]


def test_flask(server, example):
    site = example("flask", "alerts.py", "flask --app alerts run --port {port}")
    chat = open_chat(server, site)
    chat.act("edit", path="email", value="ops@example.com")
    chat.act("edit", path="warn_at", value=97)
    assert "Alerts go to ops@example.com from 80%." in site.get("/").text  # the validator holds 97 back
    chat.act("edit", path="page_at", value=99)
    assert "from 97%." in site.get("/").text
    assert chat.run("draft_alert") == ("done", "To ops@example.com: /var is nearly full.")


def test_django(server, example):
    site = example(
        "django",
        "helpdesk.setup_chat",
        "django runserver {port} --noreload",
        ["django migrate", "django createsuperuser --noinput --username agent7 --email a@example.com"],
        DJANGO_SETTINGS_MODULE="helpdesk.settings",
        DJANGO_SUPERUSER_PASSWORD="for-a-test",
    )
    assert (site.get("/chat-token").status_code, site.post("/confiqure/events").status_code) == (302, 401)
    csrf = site.get("/admin/login/").cookies["csrftoken"]
    site.post(
        "/admin/login/", data={"username": "agent7", "password": "for-a-test", "csrfmiddlewaretoken": csrf}
    )
    chat = open_chat(server, site)
    assert chat.act("edit", path="lead", value="stranger")["rejections"]
    assert chat.act("edit", path="lead", value="Agent7")["rejections"] == []
    until(lambda: "Lead: agent7" in site.get("/").text)
