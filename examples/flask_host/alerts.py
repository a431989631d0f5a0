"""A monitoring app whose users set up their alerts by chat. Its slow tool goes through a job queue."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Self

from flask import Flask, render_template_string
from pydantic import BaseModel, EmailStr, Field, model_validator
from werkzeug.middleware.dispatcher import DispatcherMiddleware

import confiqure as cq

app = Flask(__name__)
client = cq.Client()  # reads CONFIQURE_URL and CONFIQURE_API_KEY
queue = ThreadPoolExecutor(2)  # in place of Celery or RQ


@cq.config(data_scope="user", tools=["draft_alert"])
class Alerts(BaseModel):
    """When we tell you that a disk is filling up."""

    email: EmailStr
    warn_at: Annotated[int, Field(ge=1, le=100)] = 80
    """Percent full at which you get a warning."""
    page_at: Annotated[int, Field(ge=1, le=100)] = 95
    """Percent full at which you are paged."""

    @model_validator(mode="after")
    def warning_comes_first(self) -> Self:
        if self.warn_at >= self.page_at:
            raise ValueError("The warning must come before the page.")
        return self


@cq.tool("Draft a sample alert", async_reply=True)
def draft_alert(email: EmailStr, reply: cq.Callback[str]) -> None:
    queue.submit(draft_job, reply.token)  # only this string goes into the queue


def draft_job(token: str) -> None:
    reply = client.callback(token)
    reply.reply(f"To {reply.input()['email']}: /var is nearly full.")


def may_run(request: cq.PermissionRequest) -> str:
    return "allow" if "on-call" in request.context.roles else "ask"


receiver = cq.Receiver([Alerts], [draft_alert], on_permission=may_run)  # reads CONFIQURE_SIGNING_SECRET
app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/confiqure": receiver.wsgi})

USER, ROLES = "operator-1", ["on-call"]  # take these from your session

PAGE = """<!doctype html><html lang="en"><title>Alerts</title>
<p>{{ "Alerts go to %s from %d%%." % (alerts.email, alerts.warn_at) if alerts else "No alerts yet." }}</p>
<script src="{{ server }}/embed.js"></script>
<confiqure-chat token-url="/chat-token" style="height: 640px"></confiqure-chat>"""


@app.get("/")
def page() -> str:
    alerts = client.get(Alerts, user=USER)
    return render_template_string(PAGE, alerts=alerts, server=os.environ["CONFIQURE_URL"])


@app.get("/chat-token")
def chat_token() -> dict[str, str]:
    return {"token": client.token(user=USER, roles=ROLES, end=Alerts)}
