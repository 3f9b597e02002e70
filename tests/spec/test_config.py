"""The settings of several packs together."""

import itertools

import imagepatch
from imagepatch.spec.config import config_change


def test_any_mix_of_packs_gives_one_order():
    orders = set()
    for packs in itertools.permutations(["efa", "verbs", "cuda-compat"]):
        orders.add(":".join(config_change(imagepatch.load(*packs).patches).path.ordered("/usr/local/cuda/compat:/own")))
    (order,) = orders
    assert order.startswith("/opt/amazon/efa/lib:") and order.endswith(
        "install/lib:/opt/imagepatch/run/verbs:/opt/imagepatch/run/cuda-compat:/own"
    )
    assert imagepatch.environment(
        imagepatch.load("verbs"), imagepatch.environment(imagepatch.load("efa"))
    ) == imagepatch.environment(imagepatch.load("verbs", "efa"))
