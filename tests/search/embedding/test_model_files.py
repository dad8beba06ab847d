"""What a local model's files say about how to run it."""

import json
import shutil
from fnmatch import fnmatch

import huggingface_hub
import numpy as np
import onnx
import pytest

from search import embedding
from search.embedding import classifiers, files, pooling, registry
from search.embedding.config import MODEL, ModelSpec
from search.embedding.local import LocalModel
from search.index import drift
from search.models import Statement, Vector
from tests.client import drain
from tests.search.asking import remember

STATES = np.array([[1.0, 6.0], [4.0, 0.0]])


@pytest.fixture
def folder(tmp_path):
    """The default model, in a folder of its own."""
    source, graph = files.locate(MODEL.default)
    folder = tmp_path / "model"
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / files.TOKENIZER).symlink_to(source / files.TOKENIZER)
    shutil.copy(graph, folder / "model.onnx")
    return folder


@pytest.mark.parametrize(
    ("config", "vector"),
    [
        ({}, [2.5, 3]),
        ({"pooling_mode": "cls"}, [1, 6]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 6]),
        ({"pooling_mode_lasttoken": True}, [4, 0]),
        ({"pooling_mode_weightedmean_tokens": True}, [3, 2]),
        ({"pooling_mode": ["max", "mean"]}, [4, 6, 2.5, 3]),
    ],
)
def test_pooling_is_read_in_both_forms(config, vector):
    assert pooling.pool(STATES, pooling.modes(config, "")).tolist() == vector


@pytest.mark.parametrize("config", [{"pooling_mode": "median"}, {"pooling_mode_median": True}])
def test_an_unknown_pooling_is_refused(config):
    with pytest.raises(embedding.Unavailable, match="'median'"):
        pooling.modes(config, files.POOLING)


def test_the_operator_s_pooling_makes_another_model(api, monkeypatch):
    registry.attend()
    remember(api, "Has a cat")
    monkeypatch.setenv("MEMORY_EMBEDDING_POOLING", "cls")
    registry.attend()
    drain()
    mean, first = (row.embedding for row in Vector.objects.order_by("id"))
    assert mean != first
    monkeypatch.delenv("MEMORY_EMBEDDING_POOLING")
    registry.attend()
    assert {source.pooling for source in embedding.in_use()} == {"", "cls"}


@pytest.mark.parametrize(("name", "key"), files.LENGTHS.items())
def test_a_model_reads_no_more_than_its_length(folder, name, key):
    (folder / name).write_text(json.dumps({key: 8}))
    one, other = LocalModel(str(folder)).encode(["tea " * 8 + "cat", "tea " * 8 + "rent"])
    assert (one == other).all()


def test_the_default_model_is_run_as_in_the_first_release():
    model = LocalModel(MODEL.default)
    assert ModelSpec(MODEL.default).name == "Xenova/all-MiniLM-L6-v2"
    assert files.locate(MODEL.default)[1].name == "model_quantized.onnx"
    assert (model.pieces("tea " * 600), model._modes) == (510, ["mean"])


def test_a_publisher_s_int8_graph_is_preferred(folder):
    (folder / "onnx").mkdir()
    for name in ("model", "model_qint8_arm64", "model_quint8_avx2"):
        (folder / "onnx" / f"{name}.onnx").touch()
    assert "int8" in files.locate(str(folder))[1].name


def test_external_data_is_fetched_whatever_its_name(folder, tmp_path, monkeypatch):
    graph, cache = folder / "model.onnx", tmp_path / "cache"
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="Constant_7_attr__value")
    offered = [path.name for path in folder.iterdir() if path.is_file()]
    cache.mkdir()

    def download(model, allow_patterns):
        for name in offered:
            if any(fnmatch(name, pattern) for pattern in allow_patterns):
                shutil.copy(folder / name, cache)
        return cache

    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda model: offered)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert LocalModel(str(files._download("acme/large")[0])).encode(["Has a cat"]).shape == (1, 384)


@pytest.mark.parametrize(("mode", "remade"), [("mean", 0), ("cls", 2), (["cls", "mean"], 2)])
def test_vectors_are_made_again_if_the_files_now_give_others(api, folder, monkeypatch, mode, remade):
    monkeypatch.setenv("MEMORY_EMBEDDING_MODEL", str(folder))
    monkeypatch.setenv("MEMORY_EMBEDDING_DEADLINE", "60")
    remember(api, "Has a cat", "Pays rent")
    (folder / files.POOLING).write_text(json.dumps({"pooling_mode": mode}))
    del embedding._embedders[ModelSpec.configured()]  # as after a restart

    drift.check()
    assert api.get("")["pending"] == remade
    api.post("search", query="Has a cat")  # the process now holds a copy of the old vectors
    drain()
    [best] = api.post("search", query="Has a cat", mode="semantic", min_similarity=0.999)["results"]
    assert (best["text"], api.get("")["pending"]) == ("Has a cat", 0)


def test_statements_and_their_classifier_follow_the_files_too(api, folder, monkeypatch):
    def weights():
        return classifiers.STATEMENTS.file_name(ModelSpec.configured())

    monkeypatch.setenv("MEMORY_EMBEDDING_MODEL", str(folder))
    monkeypatch.setenv("MEMORY_EMBEDDING_DEADLINE", "60")
    # Fitting takes long, and the default model's weights have the right shape.
    fitted = classifiers.STATEMENTS._load(ModelSpec(MODEL.default))
    monkeypatch.setitem(classifiers.STATEMENTS._weights, str(folder), fitted)
    api.post("episodes", text="I keep bees in my garden.", role="user")
    drain()
    old_weights, old_vector = weights(), Statement.objects.get().embedding
    (folder / files.POOLING).write_text(json.dumps({"pooling_mode": "cls"}))
    del embedding._embedders[ModelSpec.configured()]
    drift._checked.clear()
    drift.check()

    drain()
    assert Statement.objects.get().embedding != old_vector
    assert weights() != old_weights
