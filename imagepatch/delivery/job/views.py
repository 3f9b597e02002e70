"""This machine, as a command or a running Python sees it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence

from imagepatch.code.environments.launch import launches
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.folder import folder_view
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


def view_of_command(reference: Reference, command: Sequence[str], variables: Mapping[str, str]) -> View:
    """Unless the user names a target, it is the Python that the command starts, as far as we can tell."""
    view = folder_view(reference)
    config = ImageConfig(variables=variables, command=command, workdir=os.getcwd())
    if not view.is_narrowed:
        pythons = [launch.python for launch in launches(view.tree, command, variables, config.workdir)]
        view = dataclasses.replace(view, pythons=tuple(dict.fromkeys(pythons)) if all(pythons) else ())
    return dataclasses.replace(view, config=config, is_image=True)


def view_of_process(python: str, paths: Sequence[str]) -> View:
    """`paths` is its sys.path."""
    view = folder_view(Reference("folder", "/", pythons=(python,), state=os.environ.get("IMAGEPATCH_STATE")))
    variables = {**os.environ, "PYTHONPATH": ":".join(map(os.path.abspath, paths))}
    view = dataclasses.replace(view, config=ImageConfig(variables=variables))
    return view.on(view.tree)
