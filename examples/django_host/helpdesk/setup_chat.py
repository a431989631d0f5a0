"""What `confiqure push` is given. Tools, checks and the hook may use the ORM as a view does."""

from typing import Annotated, Literal

from django.contrib.auth.models import Group, User
from pydantic import BaseModel

import confiqure as cq

client = cq.Client()  # reads CONFIQURE_URL and CONFIQURE_API_KEY


@cq.tool("Find an agent by name")
def find_agents(query: str = "") -> list[str]:
    agents = User.objects.filter(is_active=True, username__icontains=query)
    return list(agents.values_list("username", flat=True)[:20])


@cq.config(roles=["admin"])
class Routing(BaseModel):
    """Who gets new tickets."""

    lead: Annotated[str, cq.Choices("find_agents")]
    """The agent who takes what nobody else does."""
    strategy: Literal["round robin", "least busy"] = "round robin"


@cq.callback_hook
def keep_lead_in_step(event: cq.Event) -> None:
    """An event has no values and may come twice, so read the record and set what follows from it."""
    if event.type == "config.saved" and (routing := client.get(Routing, org=event.org)):
        leads, _ = Group.objects.get_or_create(name="Leads")
        leads.user_set.set(User.objects.filter(username=routing.lead))


receiver = cq.Receiver([Routing], [find_agents], keep_lead_in_step)  # reads CONFIQURE_SIGNING_SECRET
