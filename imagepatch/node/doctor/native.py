"""Extension modules and libraries that can't load, because a library or a symbol is missing."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.node.doctor.causes import TORCHS_SYMBOL, Cause, Causes
from imagepatch.node.doctor.findings import SEVERITIES, Finding, some
from imagepatch.node.doctor.loads import Load, Loader
from imagepatch.node.doctor.parts import Parts
from imagepatch.node.doctor.pythons import Package
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.binding import Undefined
from imagepatch.node.loader.graph import Graph

# What NCCL, UCX and their like open by name. They go on without one that fails, and seldom say so.
_OPENED_BY_NAME = re.compile(
    r"lib(nccl(-(net|tuner|profiler)[\w-]*)?|fabric|ibverbs|mlx5|efa|rdmacm|gdrapi|uc[pst]|nvshmem_host)\.so(\.\d+)?"
)
# A plugin may leave these to the process that opens it, without naming their library.
_HOSTS_SYMBOL = re.compile(rf"{TORCHS_SYMBOL.pattern}|(cuda|nccl|cu|nvml)[A-Z]|__cuda|P?MPI_|ompi_|(GOMP|omp|__kmpc)_")
_MOST_SHOWN = 200  # characters of a symbol


class Failure(NamedTuple):
    """One reason for which one file can't load."""

    path: str
    package: Package | None
    severity: str
    symptom: str
    cause: Cause


def check_native_code(system: System) -> Iterator[Finding]:
    yield from findings_for([*plugin_failures(system), *package_failures(system)])


def findings_for(failures: list[Failure]) -> Iterator[Finding]:
    """One for each cause, and one for all the optional parts."""
    by_cause: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        if failure.severity != "info":
            by_cause.setdefault((failure.cause.code, failure.cause.fix), []).append(failure)
    for same in by_cause.values():
        first = min(same, key=lambda failure: SEVERITIES.index(failure.severity))
        victims = some(list(dict.fromkeys(failure.path for failure in (first, *same))))
        message = "; ".join(filter(None, [first.symptom, first.cause.words, f"so these can't load: {victims}"]))
        yield Finding(first.cause.code, first.severity, _tidy(first.cause.file), _tidy(message), first.cause.fix)
    if optional := [failure for failure in failures if failure.severity == "info"]:
        owners = list(dict.fromkeys(failure.package.name for failure in optional if failure.package))
        files = {failure.path for failure in optional}
        yield Finding(
            code="optional-part-missing",
            severity="info",
            file=optional[0].path,
            message=f"{len(files)} of the files of {', '.join(owners)} can't load, but they look optional",
            fix="if the job uses one of them, `imagepatch libs FILE` says what it lacks",
        )


def _tidy(words: str) -> str:
    """Without the detours that `$ORIGIN/..` leaves in paths."""
    return re.sub(r"/\S*/\.\./\S*", lambda path: posixpath.normpath(path.group()), words)


def plugin_failures(system: System) -> Iterator[Failure]:
    loader = Loader(system.search)
    winners = [system.winner(name) for name in sorted(filter(_OPENED_BY_NAME.fullmatch, system.library_names))]
    paths = system.each_file_once([copy.path for copy in winners if copy and copy.elf] + system.ofi_plugins)
    for path in paths:
        load = loader.load(path)
        for symptom, cause, is_mismatch in _reasons(load, Causes(system, loader)):
            # An image's plugin may rest on libraries that the host mounts, and on symbols of the NCCL that opens it.
            is_sure = cause.code in ("only-in-bashrc", "hidden-library")
            if is_sure or (system.is_node and (is_mismatch or load.not_found)):
                yield Failure(path, None, "error" if is_sure else "warning", symptom, cause)


def package_failures(system: System) -> Iterator[Failure]:
    for loader in system.loaders():
        if not loader.python:
            continue
        for package in loader.python.packages:
            yield from _package_failures(system, loader, package)


def _package_failures(system: System, loader: Loader, package: Package) -> Iterator[Failure]:
    parts = Parts(system, loader, package)
    for path, load in parts.loads.items():
        is_bystander = load.graph.top.path != path  # torch loads it, and torch's own files have the report
        if is_bystander or not (load.not_found or load.undefined):
            continue
        if parts.has_working_variant(path):
            yield Failure(path, package, "info", "", Cause("", path, "", ""))
            continue
        for symptom, cause, is_mismatch in _reasons(load, Causes(system, loader)):
            is_idle_plugin = cause.blames_the_system and not parts.is_module(path)
            severity = parts.severity(path, is_mismatch=is_mismatch and not is_idle_plugin)
            yield Failure(path, package, severity, symptom, cause)


def _reasons(load: Load, causes: Causes) -> Iterator[tuple[str, Cause, bool]]:
    """A symptom, its cause, and whether things are there that don't fit each other."""
    graph = load.graph
    for name in load.not_found:
        needed_by = graph.needs[name].needed_by
        cause = causes.of_missing_library(name, graph)
        is_mismatch = cause is not None and cause.code != "missing-library"
        absent = Cause("missing-library", needed_by, "", f"install the package that has {name}")
        yield f"{needed_by} needs {name}, which the loader doesn't find", cause or absent, is_mismatch
    by_file: dict[str, list[Undefined]] = {}
    for undefined in load.undefined:
        by_file.setdefault(undefined.needed_by, []).append(undefined)
    for undefined_there in by_file.values():
        yield _undefined_reason(undefined_there, graph, causes)


def _undefined_reason(undefined: list[Undefined], graph: Graph, causes: Causes) -> tuple[str, Cause, bool]:
    first, needed_by = undefined[0]
    more = f" and {len(undefined) - 1} more" if len(undefined) > 1 else ""
    symptom = f"{needed_by} needs {str(first)[:_MOST_SHOWN]}{more}, which nothing that is loaded defines"
    fix = f"install a build of {posixpath.basename(needed_by)} for the libraries that are here"
    if cause := causes.of_undefined(undefined, graph):
        return symptom, cause, True
    may_be_plugin = all(_HOSTS_SYMBOL.match(each.reference.name) for each in undefined)
    return symptom, Cause("undefined-symbol", needed_by, "", fix), not may_be_plugin
