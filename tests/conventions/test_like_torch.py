"""``compat.torch.interpolate`` and ``like="torch"`` against PyTorch."""

import inspect

import numpy as np
import pytest
from peers import peer
from support import noise

import cyresample
from cyresample import Plan, resample

torch = peer("torch")
theirs = torch.nn.functional.interpolate
ours = cyresample.compat.torch.interpolate
OPERATOR = torch.ops.cyresample.interpolate.default

#: The mode, how many axes it resizes, and antialias.
METHODS = [
    *[(mode, axes, False) for mode in ("nearest", "nearest-exact", "area") for axes in (1, 2, 3)],
    ("linear", 1, False),
    ("trilinear", 3, False),
    *[(mode, 2, antialias) for mode in ("bilinear", "bicubic") for antialias in (False, True)],
    ("lanczos", 2, True),
]
BYTE_METHODS = [m for m in METHODS if m[0] not in ("area", "linear", "trilinear")]
CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}


def calls(method, dtype, count):
    """Random calls, without those on which PyTorch is wrong or disagrees with itself."""
    mode, axes, antialias = method
    rng = np.random.default_rng([axes, antialias, *mode.encode()])
    for seed in range(count):
        longest = 12 if axes == 3 else rng.choice([8, 40, 150])
        sides, size = rng.integers(1, longest, axes), rng.integers(2, longest, axes)
        options = {"mode": mode, "antialias": antialias, "size": tuple(size.tolist())}
        factors = (size + rng.choice([0.01, 0.3, 0.9], axes)) / sides
        if rng.random() < 0.3 and not (size == sides).any():
            options |= {"size": None, "scale_factor": factors.tolist()}
            options["recompute_scale_factor"] = rng.choice([None, False, True])
        if mode.endswith(("linear", "cubic")) and not antialias:
            options["align_corners"] = rng.choice([None, False, True])
        channels = rng.integers(1, 4 if mode.startswith("nearest") else 7)
        tensor = torch.from_numpy(noise((rng.integers(1, 3), channels, *sides), dtype, seed))
        if axes > 1 and rng.random() < 0.5:
            tensor = tensor.contiguous(memory_format=CHANNELS_LAST[axes + 2])
        yield tensor, options


def assert_same(result, expected, atol=0.0, note=None):
    torch.testing.assert_close(result, expected, atol=atol, rtol=0, msg=lambda m: f"{m}\n{note}")


@pytest.mark.parametrize("method", BYTE_METHODS, ids=str)
def test_uint8_is_bit_for_bit(method):
    for tensor, options in calls(method, "u1", 150):
        assert_same(ours(tensor, **options), theirs(tensor, **options), 0, (tensor.shape, options))


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("antialias", [False, True])
def test_uint8_weights_that_round_on_a_tie(mode, antialias, backend):
    for seed, sides in enumerate([(75, 100), (37, 333), (301, 45)]):
        array = noise((1, 3, *sides), "u1", seed)
        for size in (224, 96), (48, 256):
            expected = theirs(torch.from_numpy(array), size, mode=mode, antialias=antialias)
            options = {"kernel": mode[2:], "antialias": antialias, "backend": backend}
            result = resample(array, size, axes=(2, 3), like="torch", **options)
            np.testing.assert_array_equal(result, expected.numpy())


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize(("dtype", "atol"), [("f4", 3e-6), ("f8", 1e-12)])
def test_floats(method, dtype, atol):
    for tensor, options in calls(method, dtype, 60):
        result, expected = ours(tensor, **options), theirs(tensor, **options)
        assert_same(result, expected, atol, (tensor.shape, options))


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "bilinear", "bicubic"])
def test_long_axes_keep_float32_coordinates(mode):
    tensor = torch.from_numpy(noise((1, 1, 3, 4000), "f4"))
    assert_same(ours(tensor, (2, 3001), mode=mode), theirs(tensor, (2, 3001), mode=mode), 3e-6)


@pytest.mark.skipif(
    not torch.backends.cpu.get_cpu_capability().startswith("AVX"), reason="ties depend on FMA"
)
@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_nearest_exact_breaks_ties_as_pytorch_does(dtype):
    for n in range(1, 11):
        tensor = torch.from_numpy(np.arange(n, dtype=dtype).reshape(1, 1, 1, n))
        for m in range(41, 329, 2):
            assert_same(*(f(tensor, (1, m), mode="nearest-exact") for f in (ours, theirs)), 0, m)


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_types_round_the_float32_result(method, dtype):
    for tensor, options in calls(method, "f4", 8):
        result = ours(tensor.to(dtype), **options)
        assert result.dtype == dtype
        expected = theirs(tensor.to(dtype).float(), **options)
        assert_same(result.float(), expected, torch.finfo(dtype).eps / 2 + 3e-6)


@pytest.mark.parametrize("method", [m for m in METHODS if m[0] != "nearest-exact"], ids=str)
def test_gradients(method):
    for tensor, options in calls(method, "f4", 30):
        tensor.requires_grad_()
        results = ours(tensor, **options), theirs(tensor, **options)
        weights = torch.from_numpy(noise(results[0].shape, "f4"))
        result, expected = (torch.autograd.grad(y, tensor, weights)[0] for y in results)
        torch.testing.assert_close(result, expected, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_gradcheck_to_second_order(method):
    mode, axes, antialias = method
    tensor = torch.from_numpy(noise((1, 2, *(4, 3, 2)[:axes]))).requires_grad_()

    def resize(x):
        return ours(x, scale_factor=(0.8, 1.7, 2)[:axes], mode=mode, antialias=antialias)

    assert torch.autograd.gradcheck(resize, tensor, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(resize, tensor)


@pytest.mark.parametrize(
    ("dtype", "layout", "source"),
    [
        (torch.float32, torch.contiguous_format, None),
        (torch.float64, torch.channels_last, [9, 4]),
        (torch.bfloat16, torch.channels_last, None),
        (torch.uint8, torch.channels_last, None),
    ],
)
def test_opcheck(dtype, layout, source):
    tensor = torch.from_numpy(noise((2, 3, 5, 7), "u1")).to(dtype, memory_format=layout)
    tensor.requires_grad_(dtype.is_floating_point)
    size = [5, 7] if source else [8, 3]
    report = torch.library.opcheck(OPERATOR, (tensor, source, size, None, "bicubic", False, True))
    assert set(report.values()) == {"SUCCESS"}


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_to_one_graph(dynamic):
    def model(x, resize):
        larger = resize(x * 2, scale_factor=1.5, mode="bicubic")
        return resize(larger, x.shape[-2:], mode="bilinear", antialias=True)

    graphs = []

    def backend(graph, inputs):
        graphs.append([node.target for node in graph.graph.nodes])
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    torch.compiler.reset()
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=dynamic)
    for shape in (2, 3, 6, 8), (2, 3, 9, 7):
        tensor = torch.from_numpy(noise(shape)).requires_grad_()
        results = compiled(tensor, ours), model(tensor, theirs)
        assert_same(*results, 1e-12)
        assert_same(*(torch.autograd.grad(y.square().sum(), tensor)[0] for y in results), 1e-11)
    assert [graph.count(OPERATOR) for graph in graphs] == [2] * (1 if dynamic else 2)


@pytest.mark.parametrize("shape", [(2, 3, 5, 4), (1, 1, 5, 4), (2, 3, 1, 1), (1, 4, 3, 2, 5)])
def test_memory_format_is_kept(shape):
    plain = torch.from_numpy(noise(shape))
    last = plain.clone(memory_format=CHANNELS_LAST[len(shape)])
    for tensor in plain, last, last[..., ::2], plain.mT, plain[:1, :1].expand(shape):
        result, expected = ours(tensor, 7), theirs(tensor, 7)
        assert_same(result, expected)
        assert result.stride() == expected.stride()


def test_the_engine_serves_ordinary_calls():
    with torch.profiler.profile() as profile:
        ours(torch.ones(1, 3, 8, 8), [5, np.int64(6)], mode="bilinear")
        ours(torch.nn.Parameter(torch.ones(1, 3, 8)), scale_factor=2).sum().backward()
    names = {event.name for event in profile.events()}
    assert "cyresample::interpolate" in names
    assert not [name for name in names if "upsample" in name]


def test_a_dispatch_mode_sees_the_operator():
    trace = peer("torch.fx.experimental.proxy_tensor").make_fx(lambda x: ours(x, 3))
    other = torch.from_numpy(noise((1, 1, 5)))
    assert_same(trace(torch.zeros_like(other))(other), theirs(other, 3))


def test_pytorch_serves_the_rest():
    tensor = torch.from_numpy(noise((2, 3, 4, 5)))
    assert ours(tensor.to("meta"), 7).is_meta
    assert ours(tensor[:0], 7).shape == (0, 3, 7, 7)
    assert_same(torch.vmap(lambda x: ours(x, 7))(tensor), theirs(tensor, (4, 7)))
    slopes = [torch.func.grad(lambda x, f=f: f(x, 7).sum())(tensor) for f in (ours, theirs)]
    assert_same(*slopes)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"size": 3, "scale_factor": 2},
        {"size": (3, 3, 3)},
        {"size": (3.0, 3.0)},
        {"size": 0},
        {"size": 3, "recompute_scale_factor": True},
        {"scale_factor": 0.01},
        {"scale_factor": (2,)},
        {"scale_factor": -1.0},
        {"size": 3, "mode": "cubic"},
        {"size": 3, "mode": "linear"},
        {"size": 3, "align_corners": False},
        {"size": 3, "antialias": True},
        {"size": 3, "mode": "lanczos"},
        {"size": 3, "mode": "lanczos", "antialias": True, "align_corners": True},
        {"size": 3, "mode": "area", "input": torch.zeros((1, 1, 4, 4), dtype=torch.uint8)},
        {"size": 3, "input": torch.zeros((1, 1, 4, 4), dtype=torch.int32)},
        {"size": 3, "input": torch.zeros((4, 4))},
    ],
    ids=lambda options: " ".join(options),
)
def test_errors_are_pytorchs(options):
    options = {"input": torch.zeros((1, 1, 4, 4))} | options
    with pytest.raises((ValueError, TypeError, RuntimeError)) as expected:
        theirs(**options)
    with pytest.raises(expected.type) as raised:
        ours(**options)
    assert str(raised.value) == str(expected.value)


def test_signature():
    def listed(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert listed(ours) == listed(theirs)


def test_one_column_is_right_where_pytorch_is_not():
    column = torch.arange(8.0).reshape(1, 1, 8, 1)
    expected = theirs(column.repeat(1, 1, 1, 2), (4, 2), mode="bilinear", antialias=True)
    assert_same(ours(column, (4, 1), mode="bilinear", antialias=True), expected[..., :1], 3e-6)


def test_antialiased_corners_align():
    row = torch.arange(8.0).reshape(1, 1, 1, 8)
    result = ours(row, (1, 15), mode="bilinear", antialias=True, align_corners=True)
    assert_same(result.ravel(), torch.arange(15) / 2)


def test_a_factor_that_changes_no_length_copies():
    tensor = torch.from_numpy(noise((1, 1, 9, 9)))
    assert_same(ours(tensor, scale_factor=1.05, mode="bicubic"), tensor)


def test_plan_has_pytorchs_gradient():
    tensor = torch.from_numpy(noise((1, 2, 9, 14))).requires_grad_()
    result = theirs(tensor, scale_factor=(1.7, 0.6), mode="bicubic")
    weights = noise(result.shape, seed=1)
    result.backward(torch.from_numpy(weights))
    plan = Plan(tensor.shape, "f8", scale=(1.7, 0.6), axes=(2, 3), kernel="cubic", like="torch")
    np.testing.assert_allclose(plan.adjoint(weights), tensor.grad.numpy(), atol=1e-12)
