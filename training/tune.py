"""Tunes the network."""

from __future__ import annotations

import functools
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from confiqure.playbook.fields import Field, Json
from confiqure.reader.answers import tidy
from confiqure.reader.encoder import Encoded, encode
from confiqure.reader.layout import ACTIONS, Layout, Shown, encode_question, lay_out, show, sort_of
from confiqure.reader.targets import Target, targets_of
from training.corpus import Sample
from training.data import situation_of
from training.labels import Label, label
from training.network import Network

BATCH, NEGATIVES = 12, 3
ENCODER_RATE, HEAD_RATE = 1.2e-4, 8e-4
Turns = Callable[[random.Random], Iterator[tuple[Sample, Json]]]

shown_once = functools.cache(show)


@dataclass
class Example:
    message: Encoded
    layout: Layout
    fields: list[tuple[Field, Shown, Label]]


def example(sample: Sample, case: Json, chance: random.Random) -> Example:
    situation, message = situation_of(sample, case), encode(tidy(case["user"]), 64)
    targets = _targets_to_show(targets_of(situation), case, message, chance)
    rows = [(shown_once(t.field, described=chance.random() > 0.1), t.asked, t.value) for t in targets]
    layout = lay_out(message, encode_question(case["assistant"]), rows, bool(case["asked"]))
    fields = [(t.field, row[0], label(case, t, situation)) for t, row in zip(targets, rows, strict=True)]
    return Example(message, layout, fields)


def _targets_to_show(
    targets: list[Target], case: Json, message: Encoded, chance: random.Random
) -> list[Target]:
    """Those written or asked for, and a few others, mostly ones that are easy to mistake for them."""
    targets = [target for target in targets if target.path not in case.get("optional", {})]
    needed = [target for target in targets if target.path in case["writes"] or target.asked]
    sorts = {sort_of(target.field) for target in needed if target.path in case["writes"]}

    def appeal(target: Target) -> float:
        likeness = float(shown_once(target.field, described=True).encoded.embedding @ message.embedding)
        return likeness + 0.15 * (sort_of(target.field) in sorts) + chance.gauss(0, 0.13)

    return needed + sorted((t for t in targets if t not in needed), key=appeal, reverse=True)[:NEGATIVES]


def batches(turns: Turns, chance: random.Random) -> Iterator[list[Example]]:
    """Examples of like length go together, so that little is padding."""
    stream = turns(chance)
    while True:
        pool = [example(*next(stream), chance) for _ in range(BATCH * 16)]
        pool.sort(key=lambda made: len(made.layout.inputs["segments"]))
        groups = [pool[start : start + BATCH] for start in range(0, len(pool), BATCH)]
        yield from chance.sample(groups, len(groups))


def _padded(batch: list[Example], name: str) -> Tensor:
    arrays = [made.layout.inputs[name] for made in batch]
    shape = np.max([array.shape for array in arrays], axis=0)
    padded = np.full((len(arrays), *shape), -(name == "segments"), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)


def loss_of(network: Network, batch: list[Example]) -> Tensor:
    actions, tags, options = network(*(_padded(batch, n) for n in ("states", "flags", "segments", "pairs")))
    right, edges, inside = torch.zeros_like(actions), torch.zeros_like(tags[..., :2]), torch.zeros_like(tags)
    losses = []
    for row, made in enumerate(batch):
        for column, (target, shown, wanted) in enumerate(made.fields):
            right[row, column, [ACTIONS.index(action) for action in wanted.actions]] = 1
            for tokens in filter(None, (made.message.tokens_in(*span) for span in wanted.spans)):
                edges[row, column, tokens[0], 0] = edges[row, column, tokens[-1], 1] = 1
                inside[row, column, tokens, 0] = 1
            inside[row, column, : len(made.message.offsets), 1] = (
                bool(wanted.spans) or "none" in wanted.actions
            )
            if wanted.members and shown.options:
                losses.append(_option_loss(options[row, made.layout.starts[column] :], target, shown, wanted))
    marked = functional.binary_cross_entropy_with_logits(
        tags[..., 2], inside[..., 0], inside[..., 1], reduction="sum"
    )
    total = _any_of(actions, right, -1) + 0.5 * _any_of(tags[..., :2], edges, 2) + 0.15 * marked
    return (total + sum(losses)) / len(batch)


def _any_of(logits: Tensor, right: Tensor, axis: int) -> Tensor:
    """Cross-entropy where several answers are right. Rows with none count for nothing."""
    loss = logits.logsumexp(axis) - (logits + (right - 1) * 1e4).logsumexp(axis)
    return (loss * right.amax(axis)).sum()


def _option_loss(logits: Tensor, target: Field, shown: Shown, wanted: Label) -> Tensor:
    scores = torch.stack([logits[tokens].mean() for _, tokens in shown.options])
    right = torch.tensor([float(member in wanted.members) for member, _ in shown.options])
    if target.item is None:
        return _any_of(scores, right, 0)
    return 0.5 * functional.binary_cross_entropy_with_logits(scores, right, reduction="sum")


def tune(network: Network, turns: Turns, count: int, seed: int, final_rate: float, out: Path) -> None:
    """Takes `count` turns. The rate falls towards `final_rate` of its peak, and `out` is saved as it goes."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    head = [weight for name, weight in network.train().named_parameters() if not name.startswith("layers")]
    groups = [
        {"params": network.layers.parameters(), "top": ENCODER_RATE},
        {"params": head, "top": HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    steps, losses = count // BATCH, []
    for step, batch in zip(range(1, steps + 1), batches(turns, random.Random(seed)), strict=False):
        for group in optimizer.param_groups:
            group["lr"] = group["top"] * min(step / 40, 1, max(final_rate, (1 - step / steps) / 0.7))
        loss = loss_of(network, batch)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        losses.append(loss.item())
        if step % 100 == 0 or step == steps:
            print(
                f"{time.strftime('%X')} {step * BATCH} of {count} turns, loss {np.mean(losses[-100:]):.3f}",
                flush=True,
            )
            torch.save(network.state_dict(), out.with_suffix(".part"))
            out.with_suffix(".part").replace(out)
