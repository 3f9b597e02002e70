"""What only `modal_image` has to get right."""

import pytest
from support.environment import STEPS
from support.modal_in_docker import Recorder
from support.project import contents, patch

import imagepatch

NARROW = {"python_versions": ["3.11"], "arch": ["x86_64"]}


def modal_calls(spec, **options):
    import modal

    image = imagepatch.modal_image(Recorder(modal.Image.debian_slim()), spec, **options)
    assert isinstance(image.image, modal.Image)
    return image.calls


def test_the_bases_entrypoint_is_never_dropped_unasked(bundle):
    with pytest.raises(imagepatch.UsageError, match=r"entrypoint=\[\]"):
        modal_calls(imagepatch.load("verbs"), **NARROW)
    name, (words,), _ = modal_calls(imagepatch.load("verbs"), entrypoint=["/start"], **NARROW)[-1]
    assert name == "entrypoint" and words[0].endswith("imagepatch-node") and words[-1] == "/start"


def test_what_cannot_be_known_of_the_base_is_warned_of(project, bundle):
    project.spec(patch(STEPS, target=""))
    with pytest.warns(UserWarning, match="can't remove folders"):
        modal_calls(project.load(), **NARROW)


def test_it_applies_again_to_the_named_pythons_with_a_narrow_bundle(bundle):
    calls = modal_calls(imagepatch.load("verbs"), pythons=["/opt/venvs/*"], after_overlay=True, **NARROW)
    assert [name for name, _, _ in calls] == ["add_local_dir", "run_commands", "run_commands"]
    assert calls[1][1][0].endswith("apply verbs '--python=/opt/venvs/*' --in-build --after-overlay --then-verify")
    assert size_of(calls[0][1][0]) < size_of(bundle) / 2


def size_of(folder):
    return sum(map(len, contents(folder).values()))
