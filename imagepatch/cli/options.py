"""Options that several commands share."""

import functools
import os
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

import click

import imagepatch
from imagepatch.core.errors import UsageError, machine_errors
from imagepatch.core.trees.folder import Folder
from imagepatch.report.progress import ShownProgress
from imagepatch.spec.files import MOVED_FLAG, Moved
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.reference import Access

Command = Callable[..., None]


def _stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def assignments(flag: str, given: tuple[str, ...]) -> dict[str, str]:
    for text in given:
        if "=" not in text[1:]:
            raise UsageError(f"{flag} {text}: there is no value", f"write {flag} NAME=VALUE")
    return dict(text.split("=", 1) for text in given)


def _complete_spec(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    from imagepatch.spec.packs import pack_paths

    packs = [CompletionItem(name) for name in pack_paths() if incomplete and name.startswith(incomplete)]
    return packs or [CompletionItem(incomplete, type="file")]


specs_argument = click.argument("sources", metavar="[SPEC]...", nargs=-1, shell_complete=_complete_spec)
set_option = click.option(
    "--set", "params", metavar="NAME=VALUE", multiple=True, help="Override a param (or PACK.NAME)."
)


choice_options = _stack(
    click.option("--only", metavar="ID", multiple=True, help="Only the patches with this id or glob. Repeatable."),
    click.option("--skip", metavar="ID", multiple=True, help="Not the patches with this id or glob. Repeatable."),
)


def with_spec(command: Command) -> Command:
    """Takes SPEC..., --set, --only and --skip; passes `spec`."""

    @specs_argument
    @set_option
    @choice_options
    @click.option(MOVED_FLAG, "moved", nargs=2, hidden=True)
    @functools.wraps(command)
    def wrapper(
        sources: tuple[str, ...],
        params: tuple[str, ...],
        only: tuple[str, ...],
        skip: tuple[str, ...],
        moved: tuple[str, str] | None,
        **others: Any,
    ) -> None:
        from imagepatch.spec.choice import choose
        from imagepatch.spec.load import load

        click.get_current_context().meta["sources"] = sources  # reports for GitHub find the repository by them
        with machine_errors():
            spec = load(sources, assignments("--set", params), Moved(*moved) if moved else None)
        command(spec=choose(spec, only, skip), **others)

    return wrapper


root_option = click.option("--root", metavar="DIR", type=click.Path(), default="/", help="Treat DIR as the image's /.")


IMAGE_FORMS = "docker://HOST/NAME:TAG, oci:DIR, an archive, a .sqsh or .sif file, or a name in Docker"
image_option = click.option("--image", metavar="IMAGE", multiple=True, help=f"Look at {IMAGE_FORMS}. Repeatable.")
one_image_option = click.option("--image", metavar="IMAGE", help=f"Look at {IMAGE_FORMS}.")


def with_access(command: Command) -> Command:
    """Takes --platform and --insecure; passes `access`."""

    @click.option("--platform", metavar="OS/ARCH", multiple=True, help="Only this platform of the image. Repeatable.")
    @click.option("--insecure", is_flag=True, help="Allow plain HTTP and unknown certificates for a registry.")
    @functools.wraps(command)
    def wrapper(platform: tuple[str, ...], insecure: bool, **others: Any) -> None:
        if not others["image"] and (platform or insecure):
            flag = "--platform" if platform else "--insecure"
            raise UsageError(f"{flag} means nothing without an image", "name the image, or leave it out")
        command(access=Access(platform, insecure, ShownProgress()), **others)

    return wrapper


python_option = click.option(
    "--python",
    "pythons",
    metavar="PATH",
    type=click.Path(),
    multiple=True,
    help="An interpreter or venv, instead of the python3 on PATH. Globs work; repeatable.",
)
path_option = click.option(
    "--path",
    "paths",
    metavar="DIR",
    type=click.Path(),
    multiple=True,
    help="An import root, such as a checkout; nothing else is searched. Repeatable.",
)
state_option = click.option(
    "--state",
    metavar="DIR",
    type=click.Path(),
    envvar="IMAGEPATCH_STATE",
    help="Where the record and the originals are kept; with --image, a folder in the image.",
)


def with_target(command: Command) -> Command:
    """Takes --root, --python, --path and --state; passes `target`."""

    @root_option
    @python_option
    @path_option
    @state_option
    @functools.wraps(command)
    def wrapper(root: str, pythons: tuple[str, ...], paths: tuple[str, ...], state: str | None, **others: Any) -> None:
        command(target=imagepatch.Target(root=root, pythons=pythons, paths=paths, state=state), **others)

    return wrapper


def _remember(ctx: click.Context, param: click.Parameter, value: object) -> object:
    """For options that also say how an error is printed."""
    ctx.meta[param.name or ""] = value
    return value


build_report_option = click.option(
    "--report-to-build", is_flag=True, hidden=True, expose_value=False, callback=_remember
)


def with_image_start(command: Command) -> Command:
    """Takes the flags by which a build's lines say how the image will start; passes `building`."""

    @click.option("--in-build", is_flag=True, hidden=True)
    @click.option("--image-user", default="", hidden=True)
    @click.option("--image-workdir", default="", hidden=True)
    @click.option("--image-command", default="", hidden=True)
    @functools.wraps(command)
    def wrapper(in_build: bool, image_user: str, image_workdir: str, image_command: str, **others: Any) -> None:
        start = ImageConfig(user=image_user, workdir=image_workdir, command=shlex.split(image_command))
        command(building=start if in_build else None, **others)

    return wrapper


def format_option(*formats: str) -> Callable[[Command], Command]:
    """The first format is the default."""
    return click.option(
        "--format",
        "format_",
        type=click.Choice(formats),
        default=formats[0],
        callback=_remember,
        show_default=True,
        help="What to print.",
    )


with_policy = _stack(
    click.option(
        "--after-overlay", is_flag=True, help="Drift and unmet goals only warn, unless a patch says otherwise."
    ),
    click.option("--strict", is_flag=True, help="Warnings fail."),
)
image_python_option = click.option(
    "--python",
    "pythons",
    metavar="PATH",
    multiple=True,
    help="An interpreter or venv in the image. Globs work; repeatable.",
)
build_options = _stack(
    click.option(
        "--overlay",
        "overlays",
        metavar="SRC:DEST",
        multiple=True,
        help="Copy a checkout in, then patch again. Repeatable.",
    ),
    image_python_option,
    click.option(
        "--mounts/--no-mounts", default=None, help="--no-mounts uses COPY, for Modal, Kaniko and the classic builder."
    ),
    click.option("--strict", is_flag=True, help="Warnings fail the build."),
    click.option("--prune", is_flag=True, help="Take out the base's patches that this spec no longer has."),
)


class System(NamedTuple):
    tree: Folder
    overrides: dict[str, str]

    @property
    def variables(self) -> dict[str, str]:
        """The live system starts from our own environment; a folder has none."""
        inherited = dict(os.environ) if self.tree.live else {}
        return {**inherited, **self.overrides}


def with_system(command: Command) -> Command:
    """Takes --root and --env; passes `system`."""

    @root_option
    @click.option("--env", metavar="NAME=VALUE", multiple=True, help="Assume this variable. Repeatable.")
    @functools.wraps(command)
    def wrapper(root: str, env: tuple[str, ...], **others: Any) -> None:
        if not os.path.isdir(root):
            raise UsageError(f"--root {root} is not a folder")
        command(system=System(Folder(root), assignments("--env", env)), **others)

    return wrapper
