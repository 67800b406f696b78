"""A sentence model in ONNX form, from a folder or from the Hugging Face Hub."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ..errors import EvalsError
from ..text import one_line
from .words import weighted_words

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_METHOD = b"2"  # Raise this when vectors are made differently, so that stored ones are made again.
_MOST_TOKENS = 192
_MOST_THREADS = 8
_LEAST_WEIGHT = 1e-6  # If no word counts, all count alike.
_ONLY_ERRORS = 3


class SentenceModel:
    def __init__(self, name: str) -> None:
        # Three libraries are at work here, and two of them raise plain `Exception`.
        try:
            tokenizer, weights = _file(name, [_TOKENIZER]), _file(name, _WEIGHTS)
            self._tokenizer = _tokenizer(tokenizer)
            self._session = _session(weights)
            self._token_ids = cache(self._uncached_token_ids)
            self._marks = self._tokenizer.encode("").ids  # Such as [CLS] and [SEP].
            self._vector(("A trial.", ""))
        except Exception as error:
            raise EvalsError(
                f"The sentence model {name} could not be loaded, so nothing was changed: "
                f"{one_line(str(error), 300)}\n"
                f"Check the name and the network, or give --model a folder that holds {_TOKENIZER} "
                "and model.onnx."
            ) from error
        self.digest = hashlib.sha256(_METHOD + weights.read_bytes()).hexdigest()

    def vectors(self, reasons: Sequence[tuple[str, str]]) -> list[bytes]:
        """A vector for each pair of a reason and its question, as one signed byte a dimension."""
        # In a batch, a quantised model's result for one text would depend on the others.
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        try:
            return list(threads.map(self._vector, reasons))
        finally:
            threads.shutdown(cancel_futures=True)

    def _vector(self, reason: tuple[str, str]) -> bytes:
        words = weighted_words(*reason)
        tokens = [(token, weight) for word, weight in words for token in self._token_ids(word)]
        opening, closing = self._marks[:1], self._marks[1:]
        tokens = [(m, 0.0) for m in opening] + tokens[:_MOST_TOKENS] + [(m, 0.0) for m in closing]
        ids = np.array([[token for token, _ in tokens]], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        wanted = {one.name: inputs[one.name] for one in self._session.get_inputs()}
        (by_token,), *_ = self._session.run(None, wanted)
        # Rare words have the longest vectors, and they tend to name the topic, not the fault.
        by_token /= np.linalg.norm(by_token, axis=1, keepdims=True)
        pooled: NDArray[Any] = np.array([w + _LEAST_WEIGHT for _, w in tokens]) @ by_token
        return bytes(np.round(pooled * 127 / np.abs(pooled).max()).astype(np.int8))

    def _uncached_token_ids(self, word: str) -> list[int]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)


def _file(model: str, candidates: Sequence[str]) -> Path:
    """The first of these files that the model has."""
    folder = Path(model).expanduser()
    is_folder = folder.exists() or folder.is_absolute() or model.startswith(".")
    problem: Exception = FileNotFoundError(f"There is no {folder / candidates[-1]}.")
    for name in candidates:
        if not is_folder:
            try:
                return Path(hf_hub_download(model, name))
            except EntryNotFoundError as error:
                problem = error
        elif (folder / name).is_file():
            return folder / name
    raise problem


def _tokenizer(path: Path) -> Any:
    settings = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
    # Python 3.10 has only tokenizers 0.x, which encodes without this step.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_ERRORS
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
