"""The model file: arrays in NumPy's zip format beside a JSON header. It holds no code."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from kbpir.errors import InputError
from kbpir.linking.ranker.lexicon import Lexicon
from kbpir.linking.ranker.network import Network
from kbpir.linking.ranker.usage import Embedding, Usage

MODEL_FORMAT_VERSION = 4
SHIPPED_MODEL = Path(__file__).with_name("model.npz")

_NETWORKS = ("detector", "local", "joint")
_LEXICON_ARRAYS = ("terms", "words", "cues", "cue_weights")


class _Shape(msgspec.Struct):
    features: tuple[str, ...]
    supports: tuple[str, ...]
    layers: int
    sharpness: float


class _Header(msgspec.Struct):
    format_version: int
    language: str
    word_count: float
    networks: dict[str, _Shape]


@dataclass(frozen=True, eq=False)
class Model:
    lexicon: Lexicon
    detector: Network
    local: Network
    """Scores candidates from their name and text alone."""
    joint: Network
    """Scores them again, knowing what `local` made of the document's other names."""

    def to_bytes(self) -> bytes:
        networks: dict[str, Network] = {name: getattr(self, name) for name in _NETWORKS}
        header = _Header(
            MODEL_FORMAT_VERSION,
            self.lexicon.language,
            self.lexicon.word_count,
            {
                name: _Shape(it.features, it.supports, len(it.weights), it.sharpness)
                for name, it in networks.items()
            },
        )
        arrays: dict[str, Any] = {name: getattr(self.lexicon, name) for name in _LEXICON_ARRAYS}
        for name, embedding in self.lexicon.usage._asdict().items():
            arrays[f"{name}_signs"], arrays[f"{name}_vectors"] = embedding.signs, embedding.vectors
        for name, network in networks.items():
            for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
                arrays[f"{name}_weights_{layer}"], arrays[f"{name}_biases_{layer}"] = weights, biases
        content = io.BytesIO()
        np.savez_compressed(content, header=np.frombuffer(msgspec.json.encode(header), np.uint8), **arrays)
        return content.getvalue()


def load_model(path: str | None = None) -> Model:
    file = SHIPPED_MODEL if path is None else Path(path)
    if not file.is_file():
        raise InputError(f"{file}: no such model file")
    return _read_model(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read_model(path: Path, _version: int) -> Model:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays:
            fields = msgspec.json.decode(arrays["header"].tobytes(), type=dict)
            if fields["format_version"] > MODEL_FORMAT_VERSION:
                raise InputError(f"{path}: the model was made by a newer kbpir; upgrade kbpir")
            if fields["format_version"] < MODEL_FORMAT_VERSION:
                raise InputError(f"{path}: the model is from before kbpir's first release; train it again")
            header = msgspec.convert(fields, _Header)
            networks = {
                name: Network(
                    shape.features,
                    shape.supports,
                    tuple(arrays[f"{name}_weights_{layer}"] for layer in range(shape.layers)),
                    tuple(arrays[f"{name}_biases_{layer}"] for layer in range(shape.layers)),
                    shape.sharpness,
                )
                for name, shape in header.networks.items()
            }
            usage = Usage(
                *(Embedding(arrays[f"{it}_signs"], arrays[f"{it}_vectors"]) for it in Usage._fields)
            )
            counts = {name: arrays[name] for name in _LEXICON_ARRAYS}
            lexicon = Lexicon(header.language, header.word_count, **counts, usage=usage)
            return Model(lexicon, **{name: networks[name] for name in _NETWORKS})
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, msgspec.DecodeError):
        raise InputError(f"{path}: not a model written by `kbpir train`, or damaged") from None
