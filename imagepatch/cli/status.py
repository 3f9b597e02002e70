"""`imagepatch status`."""

import posixpath
import sys

import click

import imagepatch
from imagepatch.api import reference_to
from imagepatch.cli.options import format_option, one_image_option, with_access, with_target
from imagepatch.cli.output import print_notes, print_to_stderr
from imagepatch.core.errors import MachineError, UsageError
from imagepatch.core.trees.tree import folders_above
from imagepatch.report import status
from imagepatch.targets.open import open_view
from imagepatch.targets.record.store import Store
from imagepatch.targets.record.summary import RecordedPatch, recorded_patches
from imagepatch.targets.reference import Access
from imagepatch.targets.view import View


@click.command("status")
@with_target
@one_image_option
@with_access
@click.option("--diff", "show_diff", is_flag=True, help="Print what each patch has changed, as a unified diff.")
@format_option("text", "json")
def command(target: imagepatch.Target, image: str | None, access: Access, show_diff: bool, format_: str) -> None:
    """List the patches that the record holds, and the spec that each came from. Never writes.

    \b
    Example:
      imagepatch status --path ~/src/miles
      imagepatch status --image trainer:patched --diff > review.diff
    """
    reference = reference_to(target)
    if image and reference.name != "/":
        raise UsageError("--root and --image each name what to look at", "give one of them")
    if image:
        reference = reference._replace(kind="image", name=image, access=access)
    with open_view(reference) as view:
        store = view.store
        if store.problem:
            raise MachineError(store.problem, "`imagepatch verify` says from the code alone what is in place")
        files = store.record.files
        covered = {path: files[path] for path in files if not view.is_narrowed or view.covers(files[path].root, path)}
        record = store.record._replace(files=covered)
        patches = recorded_patches(record, view.tree)
        notes = [*view.notes, *store.caveats]
        notes += [f"{folder} holds a record too, which was not read" for folder in view.other_states]
        if show_diff:
            _print_diffs(view, store._replace(record=record), patches, notes, format_)
            return
    render = status.as_json if format_ == "json" else status.as_text
    click.echo(render(patches, str(store.folder), notes))


def _print_diffs(view: View, store: Store, patches: list[RecordedPatch], notes: list[str], format_: str) -> None:
    from imagepatch.report import status_diff
    from imagepatch.report.diff import coloured
    from imagepatch.targets.record.patch_changes import work_of

    works = work_of(patches, store, view.tree)
    top = _top_folder(view, store)
    if not works:
        notes = [*notes, f"nothing is recorded in {store.folder}"]
    error = status_diff.incompleteness(works, store.loss)
    if format_ == "json":
        fields = {"record": str(store.folder), "diff_root": view.tree.shown(top), "notes": notes}
        click.echo(status_diff.as_json(works, top, error, **fields))
        if error:
            print_to_stderr(error)
            raise SystemExit(error.exit_code)
        return
    diff = status_diff.as_bytes(works, top)
    if sys.stdout.isatty():
        for line in coloured(diff):
            click.echo(line)
    else:
        click.echo(diff, nl=False)
        notes = [*notes, *status_diff.later_changes(works, top)]  # whoever pipes the diff doesn't see its comments
    print_notes(notes)
    if error:
        raise error


def _top_folder(view: View, store: Store) -> str:
    """Where the paths of the diff start. Anywhere in a checkout, `git apply` takes them to start at its top."""
    if not view.paths:
        return "/"
    common = posixpath.commonpath([*view.paths, *map(posixpath.dirname, store.record.files)])
    for folder in (common, *folders_above(common)):
        if view.tree.mode(posixpath.join(folder, ".git")):
            return folder
    return common
