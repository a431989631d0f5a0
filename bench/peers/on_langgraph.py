"""On LangGraph, with its SQLite checkpointer."""

from collections.abc import AsyncIterator

import aiosqlite
from fastapi import FastAPI
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition

from bench.peers.shared import ATTEMPTS, JSON_MODE, SHORT_HISTORY, Answer, Settings, api_of, settings_in


class State(MessagesState):
    record: dict


def _thread(id: str) -> dict:
    return {"configurable": {"thread_id": id}}


class Peer:
    def __init__(self, settings: dict[str, Settings], file: str, model_url: str) -> None:
        self.settings, self.file = settings, file
        self.model = ChatOpenAI(model="stand-in", base_url=model_url, api_key="stand-in", stream_usage=True)

    async def open(self) -> None:
        self.saver = AsyncSqliteSaver(await aiosqlite.connect(self.file))
        self.graphs = {name: self.graph(s).compile(self.saver) for name, s in self.settings.items()}

    def graph(self, settings: Settings) -> StateGraph:
        raise NotImplementedError

    async def stage(self, schema: str, id: str, record: dict, said: str) -> None:
        state = {"record": record, "messages": [AIMessage(said)] if said else []}
        await self.graphs[schema].aupdate_state(_thread(id), state, as_node=START)

    async def record(self, id: str) -> dict:
        return (await self.saver.aget(_thread(id)))["channel_values"]["record"]


class Idiomatic(Peer):
    """The model and its tools in a loop, with a checkpoint at each step and the reply streamed."""

    def graph(self, settings: Settings) -> StateGraph:
        named = {"title": "update_settings", "description": "Change settings."}
        model = self.model.bind_tools([settings.patch.model_json_schema() | named])

        async def agent(state: State) -> dict:
            told = SystemMessage(settings.instructions(state["record"]))
            return {"messages": [await model.ainvoke([told, *state["messages"]])]}

        async def tools(state: State) -> dict:
            record, results = state["record"], []
            for call in state["messages"][-1].tool_calls:
                try:
                    record, result = settings.changed(record, call["args"]), "Saved."
                except ValueError as error:
                    result = str(error)
                results.append(ToolMessage(result, tool_call_id=call["id"]))
            return {"record": record, "messages": results}

        graph = StateGraph(State).add_node(agent).add_node(tools).add_edge(START, "agent")
        return graph.add_conditional_edges("agent", tools_condition).add_edge("tools", "agent")

    async def turn(self, schema: str, id: str, text: str) -> AsyncIterator[str]:
        said = {"messages": [HumanMessage(text)]}
        async for piece, _ in self.graphs[schema].astream(said, _thread(id), stream_mode="messages"):
            if isinstance(piece, AIMessage) and piece.content:
                yield piece.content


class Tuned(Peer):
    """One node, one call in JSON mode that is not streamed, and one checkpoint at the end."""

    def graph(self, settings: Settings) -> StateGraph:
        model, told = self.model.bind(extra_body=JSON_MODE), SystemMessage(settings.tuned_instructions)

        async def agent(state: State) -> dict:
            *earlier, last = state["messages"][-SHORT_HISTORY - 1 :]
            messages = [told, *earlier, HumanMessage(settings.tuned_message(state["record"], last.content))]
            for _ in range(ATTEMPTS):
                response = await model.ainvoke(messages)
                try:
                    answer = Answer.model_validate_json(response.content)
                    record = settings.changed(state["record"], answer.set)
                    return {"record": record, "messages": [AIMessage(answer.reply)]}
                except ValueError as error:
                    messages += [response, HumanMessage(f"Refused: {error}\n{last.content}")]
            return {"messages": [AIMessage("Sorry, I could not do that.")]}

        return StateGraph(State).add_node(agent).add_edge(START, "agent")

    async def turn(self, schema: str, id: str, text: str) -> str:
        said = {"messages": [HumanMessage(text)]}
        state = await self.graphs[schema].ainvoke(said, _thread(id), durability="exit")
        return state["messages"][-1].content


def build(form: str, cases: str, folder: str, model_url: str, today: str) -> FastAPI:
    peer = {"idiomatic": Idiomatic, "tuned": Tuned}[form]
    return api_of(peer(settings_in(cases, today), f"{folder}/langgraph-{form}.db", model_url))
