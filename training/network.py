"""The encoder's three graphs in PyTorch, and their export to int8 ONNX."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from confiqure.reader.encoder import MAX_TOKENS
from confiqure.reader.layout import ACTIONS, FLAG, FLAGS, PAIR_FLAGS
from confiqure.reader.tokens import WEIGHTS

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, SHARED_LAYERS, SMALL = 384, 12, 2, 96
FAR = -1e4
RAREST = 26_500
"""Whole words past this rank are spelt from pieces instead, which keeps the weights under 30 MB."""


def pretrained() -> dict[str, Tensor]:
    return load_file(hf_hub_download(BASE, "model.safetensors"))


class Layer(nn.Module):
    """One BERT layer, with its three attention projections in one matrix."""

    def __init__(self, weights: dict[str, Tensor], number: int) -> None:
        super().__init__()
        self.qkv, self.merge = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        sources = {
            "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "merge": ["attention.output.dense"],
            "norm1": ["attention.output.LayerNorm"],
            "up": ["intermediate.dense"],
            "down": ["output.dense"],
            "norm2": ["output.LayerNorm"],
        }
        self.load_state_dict({
            f"{name}.{kind}": torch.cat([weights[f"encoder.layer.{number}.{part}.{kind}"] for part in parts])
            for name, parts in sources.items()
            for kind in ("weight", "bias")
        })  # fmt: skip

    def forward(self, x: Tensor, bias: Tensor | float = 0.0) -> Tensor:
        batch, length = x.shape[0], x.shape[1]
        q, k, v = self.qkv(x).view(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4).unbind(0)
        attention = ((q * (WIDTH // HEADS) ** -0.5) @ k.transpose(-1, -2) + bias).softmax(-1)
        mixed = self.merge((attention @ v).transpose(1, 2).reshape(batch, length, WIDTH))
        x = self.norm1(x + functional.dropout(mixed, 0.1, self.training))
        return self.norm2(x + functional.dropout(self.down(functional.gelu(self.up(x))), 0.1, self.training))


class Lower(nn.Module):
    def __init__(self, weights: dict[str, Tensor], kept: list[int]) -> None:
        super().__init__()
        table = weights["embeddings.word_embeddings.weight"][kept]
        scales = table.abs().amax(1, keepdim=True) / 127
        places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        self.register_buffer("table", (table / scales).round().to(torch.int8))
        self.register_buffer("scales", scales)
        self.register_buffer("places", places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({k: weights[f"embeddings.LayerNorm.{k}"] for k in ("weight", "bias")})
        self.layers = nn.Sequential(*(Layer(weights, n) for n in range(SHARED_LAYERS)))

    def forward(self, ids: Tensor) -> Tensor:
        return self.layers(
            self.norm(self.table[ids].float() * self.scales[ids] + self.places[: ids.shape[1]])
        )


class Sentence(nn.Module):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(Layer(weights, n) for n in range(SHARED_LAYERS, 6)))

    def forward(self, states: Tensor) -> Tensor:
        return functional.normalize(self.layers(states).mean(1), dim=-1)


class Network(nn.Module):
    """Reads several fields against one message in a single pass.

    The message sees itself and the question. A field sees those and itself, never another field, so its
    result does not depend on the shortlist. A small head then walks the message once for each field.
    """

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(weights, n) for n in range(SHARED_LAYERS, 6))
        self.flag = nn.Linear(len(FLAGS), WIDTH, bias=False)
        nn.init.normal_(self.flag.weight, std=0.02)
        self.token, self.aligned = nn.Linear(WIDTH, SMALL), nn.Linear(WIDTH, SMALL)
        self.field = nn.Linear(WIDTH + len(FLAGS), SMALL)
        self.mix, self.match = nn.Linear(3 * SMALL, SMALL), nn.Linear(len(PAIR_FLAGS) + 2, SMALL)
        self.walk = nn.ModuleList(nn.Conv1d(SMALL, SMALL, 3, padding=d, dilation=d) for d in (1, 2, 4))
        self.norm, self.tags = nn.LayerNorm(SMALL), nn.Linear(SMALL, 4)
        self.action = nn.Sequential(nn.Linear(4 * SMALL + 1, 128), nn.GELU(), nn.Linear(128, len(ACTIONS)))
        self.option = nn.Sequential(nn.Linear(WIDTH + len(FLAGS) + 2, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(self, states: Tensor, flags: Tensor, segments: Tensor, pairs: Tensor) -> tuple[Tensor, ...]:
        """Logits: each field's action; its value's start, end and inside by token; each option token's."""
        visible = (segments[:, None, :] == 0) | (segments[:, None, :] == segments[:, :, None])
        x = functional.dropout(states, 0.1, self.training) + self.flag(flags)
        bias = (~visible)[:, None].float() * FAR
        for layer in self.layers:
            x = layer(x, bias)

        count, length = pairs.shape[1], pairs.shape[2]
        own = (segments[:, None, :] == torch.arange(1, count + 1)[None, :, None]).float()
        said = flags[:, :length, FLAG["message"]]
        share = own / own.sum(-1, keepdim=True).clamp(min=1)
        field = self.field(share @ torch.cat([x, flags], -1))
        alike = torch.stack([_cosines(states, length), _cosines(x, length)], -1)
        within = alike[:, None] + (1 - own)[:, :, None, :, None] * FAR
        aligned = (within.sum(-1) * 8).softmax(-1) @ self.aligned(x)[:, None]
        token = self.token(x[:, :length])[:, None]
        match = self.match(torch.cat([pairs, within.amax(3).clamp(min=-1) * 3], -1))
        joined = torch.cat([token * field[:, :, None], token * aligned, aligned], -1)
        y = self._walk(self.mix(joined) + token + field[:, :, None] + match, said)

        outside = (1 - said)[:, None, :, None] * FAR
        tags = self.tags(y) + outside
        focus = (tags[..., 3:].softmax(2) * y).sum(2)
        whole = (said[:, None] @ x[:, :length]) / said.sum(-1)[:, None, None]
        topic = functional.cosine_similarity(share @ x, whole, dim=-1)[..., None] * 5
        summary = torch.cat([field, field * focus, focus, (y + outside).amax(2), topic], -1)
        nearest = (alike + (1 - said)[:, :, None, None] * FAR).amax(1) * 3
        return self.action(summary), tags[..., :3], self.option(torch.cat([x, flags, nearest], -1))[..., 0]

    def _walk(self, y: Tensor, said: Tensor) -> Tensor:
        shape = y.shape
        for convolution in self.walk:
            inner = (functional.gelu(y) * said[:, None, :, None]).flatten(0, 1).transpose(1, 2)
            y = y + convolution(inner).transpose(1, 2).reshape(shape)
        return self.norm(y)


def bundled() -> Network:
    """The network that ships in the package, as near as its rounded weights allow."""
    graph, network = onnx.load(WEIGHTS / "network.onnx").graph, Network(pretrained())
    held = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    for node in (node for node in graph.node if node.op_type == "MatMulInteger"):
        *outer, own, _ = node.name.strip("/").split("/")  # /layers.0/qkv/MatMul, /action/action.0/MatMul
        module, matrix = own if "." in own else ".".join([*outer, own]), node.input[1]
        held[f"{module}.weight"] = (held[matrix] * held[matrix.replace("quantized", "scale")]).T
    network.load_state_dict({name: held[name] for name in network.state_dict()})
    return network


def _cosines(x: Tensor, length: int) -> Tensor:
    unit = functional.normalize(x, dim=-1)
    return unit[:, :length] @ unit.transpose(1, 2)


def export_base() -> None:
    """Writes the vocabulary and the two untouched graphs. Tokens of other scripts are dropped."""
    weights = pretrained()
    tokens = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_text(encoding="utf-8"))
    vocabulary = {
        token: index
        for token, index in tokens["model"]["vocab"].items()
        if not token.startswith("[unused") and (token.isascii() or token in "€£¥₹°–—’“”…×")
        if index < RAREST or not token.isalpha()
    }
    (WEIGHTS / "vocabulary.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    lower = Lower(weights, list(vocabulary.values()))
    _export("lower", lower, {"ids": (torch.ones(1, 7, dtype=torch.int64), {1: "tokens"})})
    _export("sentence", Sentence(weights), {"states": (torch.rand(1, 7, WIDTH), {1: "tokens"})})


def export_network(network: Network) -> None:
    inputs = {
        "states": (torch.rand(1, 9, WIDTH), {1: "tokens"}),
        "flags": (torch.ones(1, 9, len(FLAGS)), {1: "tokens"}),
        "segments": (torch.tensor([[0, 0, 0, 0, 0, 1, 1, 2, 2]]), {1: "tokens"}),
        "pairs": (torch.rand(1, 2, 4, len(PAIR_FLAGS)), {1: "fields", 2: "said"}),
    }
    _export("network", network, inputs)


def _export(name: str, module: nn.Module, inputs: dict[str, tuple[Tensor, dict[int, str]]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "plain.onnx"
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            plain,
            input_names=list(inputs),
            dynamic_axes={key: axes for key, (_, axes) in inputs.items()},
            opset_version=18,
            dynamo=False,
        )
        # Seven-bit weights cannot saturate on processors without VNNI, so all machines read alike.
        quantize_dynamic(
            plain,
            WEIGHTS / f"{name}.onnx",
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
