from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw

from stylediff.base.arrays import unit_rows
from stylediff.encoders import siglip_windows
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.protocol import encode
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip_graph import window_graph
from stylediff.encoders.siglip_windows import SiglipWindowEncoder
from stylediff.encoders.windows import most_distinct, pack_windows, sliding_windows, window_vectors


def test_windows_cover_the_grid_and_hold_the_tokens_of_their_boxes():
    members, boxes = sliding_windows(8, 3, 2)
    grid = np.arange(64).reshape(8, 8)
    assert len(members) == 16 and set(members.ravel()) == set(range(64))
    for inside, (left, top, right, bottom) in zip(members, (boxes * 8).astype(int), strict=True):
        assert inside.tolist() == grid[top:bottom, left:right].ravel().tolist()


def test_a_window_is_the_pooling_head_on_its_tokens(tiny_model):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    checkpoint, (members, _) = Checkpoint(tiny_model), sliding_windows(6, 3, 2)
    tokens = np.random.default_rng(0).normal(size=(1, 36, 32)).astype(np.float32)
    graph = window_graph(partial(checkpoint.tensor, "vision"), checkpoint.tower("vision"), members, "float32")
    with torch.inference_mode():
        head = transformers.SiglipModel.from_pretrained(tiny_model).eval().vision_model.head
        expected = head(torch.tensor(tokens[0, members])).numpy()
    [vectors] = open_session(graph.SerializeToString(), threads=1).run(None, {"tokens": tokens})
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_a_lone_window_is_kept_among_many_alike():
    rng = np.random.default_rng(0)
    kinds = np.repeat(np.arange(4), [90, 1, 60, 2])
    vectors = unit_rows(rng.normal(size=(4, 64))[kinds] + rng.normal(0, 0.1, (len(kinds), 64)))
    assert sorted(kinds[most_distinct(vectors, 4)]) == [0, 1, 2, 3]


def test_packing_is_small_and_keeps_products_unbiased():
    rng = np.random.default_rng(0)
    vectors = unit_rows(rng.normal(size=(48, 768)) + rng.normal(size=768)).astype(np.float32)
    record = pack_windows(vectors, rng.random((48, 4)))
    [unpacked] = window_vectors(np.frombuffer(record.tobytes(), record.dtype))
    errors = (unpacked - vectors) @ vectors.T
    assert record.nbytes < 11_500
    assert errors.std() < 0.012 and abs(errors.diagonal().mean()) < 0.003


def test_equal_windows_are_packed_as_they_are():
    vectors = np.full((5, 32), 0.25, np.float32)
    assert np.array_equal(window_vectors(pack_windows(vectors, np.zeros((5, 4)))), vectors)


@pytest.mark.parametrize(("x", "y"), [(0.8, 0.2), (0.15, 0.65)])
def test_the_window_that_changes_most_lies_on_what_was_added(tiny_model, monkeypatch, x, y):
    monkeypatch.setattr(siglip_windows, "most_distinct", lambda vectors, count: np.arange(count))
    encoder, frame = SiglipWindowEncoder(Checkpoint(tiny_model), 2), Image.new("RGB", (320, 180), "grey")
    before = window_vectors(encode(encoder, [frame]).view(encoder.record)[0, 0])
    ImageDraw.Draw(frame).rectangle([320 * x - 24, 180 * y - 14, 320 * x + 24, 180 * y + 14], "magenta")
    after = encode(encoder, [frame]).view(encoder.record)[0, 0]
    left, top, right, bottom = after["boxes"][np.linalg.norm(window_vectors(after) - before, axis=1).argmax()]
    assert left < x < right and top < y < bottom
