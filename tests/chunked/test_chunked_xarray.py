"""A DataArray takes its arguments by name, and its coordinates move with its samples."""

import numpy as np
import pytest
from chunked_support import assert_same, da, task_size, watched
from peers import peer
from support import noise

import cyresample as cr

xr = peer("xarray")


@pytest.fixture
def scene():
    y, x = 100.0 - 10 * np.arange(12), np.arange(20, dtype=np.uint8)
    return xr.DataArray(
        noise((2, 12, 20), "u1"),
        dims=("band", "y", "x"),
        coords={
            "band": ["red", "green"],
            "y": ("y", y, {"units": "m"}),
            "x": x,
            "height": (("y", "x"), np.add.outer(y, 2.0 * x)),
            "site": "north",
        },
        name="scene",
        attrs={"sensor": "A"},
    )


def test_sizes_by_name(scene):
    small = cr.resample(scene, {"x": 5, "y": 24})
    assert_same(small.values, cr.resample(scene.values, (24, 5), axes=(1, 2)))
    assert (small.dims, small.name, small.attrs) == (scene.dims, "scene", {"sensor": "A"})
    assert small.x.values.tolist() == [1.5, 5.5, 9.5, 13.5, 17.5]
    assert small.y.values.tolist() == [102.5 - 5 * i for i in range(24)]
    assert small.y.attrs == {"units": "m"}
    np.testing.assert_allclose(small.height, small.y + 2 * small.x)
    assert (small.band.values.tolist(), small.site.item()) == (["red", "green"], "north")
    assert small.sel(x=5.5, band="red").shape == (24,)
    assert small.identical(cr.resample(scene, scale=(2, 0.25), axes=("y", "x")))
    assert small.identical(cr.resample(scene, scale={"y": 2, "x": 0.25}))
    assert small.identical(cr.Plan(scene.shape, "u1", (24, 5), axes=(1, 2))(scene))


@pytest.mark.parametrize(
    "call",
    [
        lambda a: cr.resample(a, {"x": 8}),
        lambda a: cr.resample(a, {"x": 50}, grid="corners"),
        lambda a: cr.resample(a, {"x": 70}, grid="top_left"),
        lambda a: cr.resample(a, {"x": 60}, box={"x": (4, 10.5)}),
        lambda a: cr.resample(a, scale={"x": 1.37}, like="onnx"),
        lambda a: cr.resize(a, {"x": 50}),
        lambda a: cr.rescale(a, {"x": 2.5}, channel_axis="band"),
        lambda a: cr.resize_local_mean(a, {"x": 10}),
        lambda a: cr.resize_local_mean(a, {"x": 14}, grid_mode=False),
        lambda a: cr.downscale_local_mean(a, {"x": 3}),
    ],
)
@pytest.mark.parametrize("lazy", [False, True])
def test_a_ramp_still_equals_its_coordinate(call, lazy):
    x = np.arange(40.0)
    ramp = xr.DataArray([x, x], {"x": x}, ("band", "x"))
    result = call(ramp.chunk(x=15) if lazy else ramp)
    assert isinstance(result.data, da.Array if lazy else np.ndarray)
    np.testing.assert_allclose(result[1, 2:-2], result.x[2:-2], atol=1e-5)


@pytest.mark.parametrize("function", [cr.resample, cr.resize])
def test_a_dict_is_not_taken_for_its_keys(function):
    with pytest.raises(TypeError, match="takes a dict"):
        function(np.zeros((9, 9, 9)), {1: 3, 2: 4})


def test_labels(scene):
    small = cr.resample_labels(scene, {"x": 4})
    assert_same(small.values, cr.resample_labels(scene.values, 4, axes=2))
    assert small.x.values.tolist() == [2, 7, 12, 17]
    assert small.y.identical(scene.y)
    assert cr.resample_labels(scene, {"x": 4}, method="nearest").x.identical(small.x)


def test_times_and_names():
    days = np.arange("2020-01-01", "2020-01-05", dtype="M8[D]").astype("M8[s]")
    series = xr.DataArray(np.zeros(4), {"time": days, "name": ("time", list("abcd"))}, "time")
    halved = cr.resample(series, 2)
    np.testing.assert_array_equal(halved.time, np.array(["2020-01-01T12", "2020-01-03T12"], "M8"))
    assert halved["name"].values.tolist() == ["b", "d"]
    assert (cr.resample(series[:1], 3).time == days[0]).all()
    zoned = series.assign_coords(time=series.indexes["time"].tz_localize("UTC"))
    assert cr.resample(zoned, 2).indexes["time"].equals(halved.indexes["time"].tz_localize("UTC"))


def test_it_stays_lazy(scene):
    data, reads = watched(scene.values, 5)
    lazy = scene.copy(data=data).assign_coords(height=scene.height.variable.chunk(5))
    small = cr.resample(lazy, {"y": 6, "x": 8}, chunks={"x": 3})
    assert not reads
    assert small.chunksizes["x"] == (3, 3, 2)
    assert isinstance(small.height.data, da.Array)
    assert small.compute().identical(cr.resample(scene, {"y": 6, "x": 8}))


def test_an_opened_file_is_read_by_slices(tmp_path):
    image = xr.DataArray(noise((64, 64)), dims=("y", "x")).chunk(16)
    image.to_dataset(name="image").to_zarr(tmp_path, consolidated=False)
    (tmp_path / "image/c/3/3").write_bytes(b"not a chunk")
    opened = xr.open_zarr(tmp_path, chunks=None, consolidated=False).image
    with task_size("10 kB"):
        part = cr.resample(opened, (4, 4), box=((2, 10), (2, 10)))
    assert_same(part.values, cr.resample(image.values, (4, 4), box=((2, 10), (2, 10))))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: cr.resample(a, {"z": 3}), "no dimension 'z'"),
        (lambda a: cr.resample(a, {"x": 3}, axes="y"), "different dimensions"),
        (lambda a: cr.rescale(a, {"band": 2}, channel_axis="band"), "cannot be resized"),
        (lambda a: cr.resize(a, (2, 3, 4, 5)), "cannot add dimensions"),
    ],
)
def test_wrong_names(scene, call, message):
    with pytest.raises(ValueError, match=message):
        call(scene)
