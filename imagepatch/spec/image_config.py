"""An image's config, and the change that a spec makes to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from imagepatch.node.layout import BASH_HOOK
from imagepatch.node.loader.path import VARIABLE, PathRule

BASH_ENV = "BASH_ENV"
BASES_BASH_ENV = "IMAGEPATCH_BASH_ENV"  # our hook reads this file first


class ImageConfig(NamedTuple):
    """How an image starts its processes. None means that we don't know."""

    variables: Mapping[str, str] | None = None
    user: str = ""
    entrypoint: Sequence[str] | None = None
    command: Sequence[str] = ()
    workdir: str = ""
    labels: Mapping[str, str] = {}
    triggers: Sequence[str] = ()  # its ONBUILD instructions

    @property
    def whole_command(self) -> list[str]:
        return [*(self.entrypoint or ()), *self.command]


@dataclass(frozen=True, kw_only=True)
class ConfigChange:
    """Dockerfile lines, Modal and the launchers each render this one value, and `verify` checks it."""

    path: PathRule = field(default_factory=PathRule)
    variables: Mapping[str, str] = field(default_factory=dict)  # those that are the same on every node
    entrypoint: tuple[str, ...] = ()  # goes ahead of the image's own
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def sets_environment(self) -> bool:
        return bool(self.path or self.variables)

    def then(self, later: "ConfigChange") -> "ConfigChange":
        """Both changes. Of two that set one variable, the later wins."""
        return ConfigChange(
            path=self.path.then(later.path),
            variables={**self.variables, **later.variables},
            entrypoint=later.entrypoint or self.entrypoint,
            labels={**self.labels, **later.labels},
        )

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """The variables that it sets. Values in `inherited` win, and its loader path is kept."""
        result = {}
        if self.path:
            result[VARIABLE] = ":".join(self.path.ordered(inherited.get(VARIABLE)))
        for name, value in self.variables.items():
            result[name] = inherited.get(name, value)
        return result

    def settings(self, base: ImageConfig) -> dict[str, str]:
        """The variables as an image gets them. Unlike in `environment`, ours win."""
        inherited = base.variables or {}
        settings = {**self.environment(inherited), **self.variables}
        if self.entrypoint:  # launchers that skip it run bash
            settings[BASES_BASH_ENV] = unhooked({**inherited, **settings}).get(BASH_ENV, "")
            settings[BASH_ENV] = BASH_HOOK
        return settings

    def applied_to(self, base: ImageConfig) -> ImageConfig:
        """As a Dockerfile's lines would leave it."""
        variables = {**(base.variables or {}), **self.settings(base)}
        return base._replace(variables=variables, entrypoint=self.chained(base.entrypoint or ()))

    def is_made_in(self, base: ImageConfig) -> bool:
        """Whether an image with this config needs no change. An empty label is as good as none."""
        changed = self.applied_to(base)
        has_labels = all(base.labels.get(name, "") == value for name, value in self.labels.items())
        has_entrypoint = changed.entrypoint == list(base.entrypoint or ())
        return has_labels and has_entrypoint and changed.variables == dict(base.variables or {})

    def chained(self, own: Sequence[str]) -> list[str]:
        """The new entrypoint of an image that has this one. Patching an image twice doesn't chain twice."""
        if tuple(own[: len(self.entrypoint)]) == self.entrypoint:
            return list(own)
        return [*self.entrypoint, *own]


def unhooked(variables: Mapping[str, str]) -> Mapping[str, str]:
    """With the BASH_ENV that ours has taken the place of."""
    if variables.get(BASH_ENV) != BASH_HOOK:
        return variables
    return {**variables, BASH_ENV: variables.get(BASES_BASH_ENV, "")}
