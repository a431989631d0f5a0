"""The shop's Receiver under WSGI."""

from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from tests.host.shop import receiver

app = Flask(__name__)
app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/confiqure": receiver.wsgi})
