"""`preprocess` in the place of Pillow, OpenCV and Hugging Face's processors, and in a loader."""

import functools

import numpy as np
import pytest
from peers import peer
from skimage import data
from support import noise

from cyresample import preprocess
from cyresample._running import _threads

IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
#: A few roundings of a float32 below 4. One 8-bit level is thousands of times as much.
ROUNDING = 1e-6


@pytest.fixture(scope="module")
def photos():
    pillow, astronaut = peer("PIL.Image"), data.astronaut()
    arrays = [astronaut[:375, :500], astronaut[:, :333], data.camera()[:101, :130]]
    arrays += [noise((301, 260, 4), "u1"), noise((224, 224, 3), "u1"), noise((256, 777, 3), "u1")]
    return [*map(pillow.fromarray, arrays), pillow.fromarray(astronaut[:300]).convert("P")]


@functools.cache
def _processor(kind, model):
    return getattr(peer("transformers"), f"{kind}ImageProcessorPil").from_pretrained(model)


@pytest.mark.parametrize(
    ("kind", "model", "options"),
    [
        ("ViT", "google/vit-base-patch16-224", {"mean": 0.5, "std": 0.5}),
        (
            "ConvNext",
            "microsoft/resnet-50",
            {"fit": "cover", "shortest_edge": 256, "kernel": "cubic", **IMAGENET},
        ),
    ],
)
def test_it_equals_hugging_face(backend, photos, kind, model, options):
    theirs = _processor(kind, model)([p.convert("RGB") for p in photos], return_tensors="np")
    ours = preprocess(photos, 224, like="pillow", backend=backend, **options)
    np.testing.assert_allclose(ours, theirs["pixel_values"], 0, ROUNDING, strict=True)


@pytest.mark.parametrize("kernel", ["nearest", "box", "linear", "hamming", "cubic", "lanczos"])
def test_a_training_crop_equals_pillows(backend, kernel):
    pillow = peer("PIL.Image")
    image, box = pillow.fromarray(noise((90, 120, 3), "u1")), (10.5, 4, 100.5, 64)
    method = pillow.Resampling[("bi" * (kernel in ("linear", "cubic")) + kernel).upper()]
    cropped = image.resize((48, 32), method, box).crop((8, 0, 40, 32))
    theirs = np.asarray(cropped.transpose(pillow.Transpose.FLIP_LEFT_RIGHT))
    options = {"fit": "cover", "boxes": [box], "flip": True, "kernel": kernel, "like": "pillow"}
    options |= {"layout": "NHWC", "backend": backend}
    np.testing.assert_array_equal(preprocess(image, 32, dtype="u1", **options)[0], theirs)
    normalised = (theirs / 255 - IMAGENET["mean"]) / IMAGENET["std"]
    np.testing.assert_allclose(
        preprocess(image, 32, **options, **IMAGENET)[0], normalised, 0, ROUNDING
    )


def test_it_equals_opencvs_blob(backend):
    images, mean = [noise((50, 70, 3), "f4"), noise((20, 15, 3), "f4")], (0.1, 0.5, 0.7)
    theirs = peer("cv2").dnn.blobFromImages(images, 1.0, (40, 30), mean, swapRB=True)
    ours = preprocess(images, (30, 40), like="opencv", mean=mean, swap_rb=True, backend=backend)
    np.testing.assert_allclose(ours, theirs, 0, 1e-5)


def _collate(images):
    return preprocess(images, 64, fit="cover", **IMAGENET), _threads.default()


def _collate_on_threads(images):
    return preprocess(images, 64, fit="cover", threads=2, **IMAGENET), _threads.default()


@pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*use of fork")
@pytest.mark.parametrize("collate", [_collate, _collate_on_threads])
def test_in_a_loader_with_workers(photos, collate, monkeypatch):
    monkeypatch.delenv("CYRESAMPLE_NUM_THREADS", raising=False)
    # The workers are forked from a process whose pool has started.
    expected, _ = _collate_on_threads(photos * 2)
    loader = peer("torch.utils.data").DataLoader(
        photos * 2, 5, num_workers=2, collate_fn=collate, timeout=60, multiprocessing_context="fork"
    )
    batches, threads = zip(*loader, strict=True)
    np.testing.assert_array_equal(np.concatenate(batches), expected)
    assert threads == (1, 1, 1)
