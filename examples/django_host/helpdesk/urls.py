from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.html import format_html

from helpdesk.setup_chat import Routing, client, receiver

PAGE = """<!doctype html><html lang="en"><title>Ticket routing</title><p>Lead: {lead}</p>
<script src="{server}/embed.js"></script>
<confiqure-chat token-url="/chat-token" style="height: 640px"></confiqure-chat>"""


def page(request: HttpRequest) -> HttpResponse:
    lead = User.objects.filter(groups__name="Leads").first() or "nobody yet"
    return HttpResponse(format_html(PAGE, lead=lead, server=settings.CONFIQURE_URL))


def chat_token(request: HttpRequest) -> JsonResponse:
    roles = ["admin"] if request.user.is_superuser else []
    return JsonResponse({"token": client.token(user=request.user.pk, org="desk", roles=roles, end=Routing)})


urlpatterns = [
    path("", page),
    path("chat-token", chat_token),
    path("admin/", admin.site.urls),
    path("confiqure/", receiver.urls),
]
