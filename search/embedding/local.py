"""Runs ONNX models in this process."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from search.embedding import files, pooling
from search.embedding.config import POOLING, THREADS, Unavailable

MAX_TOKENS = 512  # whatever a model could read: passages are shorter, and attention takes memory
PAIR_TOKENS = 256


class Network:
    """A model's tokenizer and graph."""

    def __init__(self, model: str, max_tokens: int = MAX_TOKENS) -> None:
        self._folder, graph = files.locate(model)
        tokenizer = Tokenizer.from_file(self._folder / files.TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(
            max_length=min(max_tokens, files.length(self._folder) or max_tokens)
        )
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        # No pool of its own, which would spin; texts run side by side instead.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Both would keep the memory of the longest text for ever.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._cores = ThreadPoolExecutor(max(1, THREADS.value), "onnx")

    def _run(self, output: str, text: str, pair: str | None = None) -> np.ndarray:
        tokens = self._tokenizer.encode(text if pair is None else (text, pair))
        ids, types = np.array([tokens.ids], dtype=np.int64), np.array([tokens.type_ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        return self._session.run([output], {name: known[name] for name in self._inputs})[0][0]


class LocalModel(Network):
    def __init__(self, model: str, mode: str = "") -> None:
        """`mode` overrides the pooling that the model's files name."""
        super().__init__(model)
        self._marks = len(self._tokenizer.encode("").ids)
        outputs = [made.name for made in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs and not mode else outputs[0]
        if mode:
            self._modes = pooling.modes({"pooling_mode": mode}, POOLING.name)
        else:
            self._modes = pooling.modes(files.settings(self._folder, files.POOLING), files.POOLING)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        # Never batched: an int8 model scales a batch as a whole, so a vector would depend on its company.
        if len(texts) == 1:
            return self._encode(texts[0])[None]
        return np.stack(list(self._cores.map(self._encode, texts)))

    def pieces(self, text: str) -> int:
        """How many tokens it takes, besides those that mark a text's start and end."""
        return len(self._tokenizer.encode(text).ids) - self._marks

    def _encode(self, text: str) -> np.ndarray:
        states = self._run(self._output, text)
        return states if states.ndim == 1 else pooling.pool(states, self._modes)


class CrossEncoder(Network):
    """Reads a query and a text together."""

    def __init__(self, model: str) -> None:
        super().__init__(model, PAIR_TOKENS)
        if "logits" not in (made.name for made in self._session.get_outputs()):
            raise Unavailable(f"The model {model} is no cross-encoder: it gives no logits.")

    def score(self, query: str, texts: Sequence[str], seconds: float) -> np.ndarray:
        """A logit for each text. After that time it raises TimeoutError, and starts no further pair."""
        logits = self._cores.map(partial(self._run, "logits", query), texts, timeout=seconds)
        return np.array([one.ravel()[-1] for one in logits], dtype=float)
