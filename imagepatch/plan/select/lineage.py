"""How the patches that the record holds are related to those of a run."""

from collections.abc import Sequence, Set

from imagepatch.core.record import History, Stage
from imagepatch.spec.identity import Kinship, has_let_go, kinship
from imagepatch.spec.model import Patch


class Lineage:
    def __init__(self, patches: Sequence[Patch], adopted: Set[tuple[str, str]] = frozenset()) -> None:
        """`adopted` is as in `Setbacks`."""
        self._by_id = {patch.id: patch for patch in patches}
        self._specs = {patch.spec for patch in patches}
        self._by_fingerprint: dict[str, Patch] | None = None
        self._kinships: dict[tuple[str, str], Kinship] = {}
        self.adopted = adopted

    def kinship(self, stage: Stage) -> Kinship:
        """Of the stage's spec to those of the run."""
        key = (stage.author.patch, stage.spec)
        if key in self.adopted or not stage.spec:
            return "same"
        if key not in self._kinships:
            self._kinships[key] = kinship(stage.spec, stage.author.patch, self._specs)
        return self._kinships[key]

    def namesake(self, stage: Stage) -> Patch | None:
        """The run's patch with the same id."""
        return self.patch_named(stage.author.patch)

    def patch_named(self, id_: str) -> Patch | None:
        return self._by_id.get(id_)

    def heir(self, stage: Stage, history: History) -> Patch | None:
        """The run's patch that wrote the stage: as it is now, in an earlier version, or under another id."""
        patch = self.namesake(stage)
        if patch:
            if _is_another_specs_claim(stage, patch, history):
                return None
            return patch if patch.author == stage.author or self.kinship(stage) == "same" else None
        twin = self._twin(stage)
        if twin and twin.id not in history.patches and self.kinship(stage) != "other":
            return twin
        return None

    def new_owner(self, stage: Stage) -> Patch | None:
        """The run's patch, if it has moved here from another spec, unchanged."""
        patch = self.namesake(stage)
        if not patch or patch.spec == stage.spec or patch.author != stage.author:
            return None
        return patch if has_let_go(stage.spec, patch.id) else None

    def was_dropped(self, stage: Stage) -> bool:
        """Whether a spec of this run applied it, and no longer has it."""
        return bool(stage.spec) and not self.namesake(stage) and self.kinship(stage) == "same"

    def _twin(self, stage: Stage) -> Patch | None:
        if self._by_fingerprint is None:
            self._by_fingerprint = {patch.fingerprint: patch for patch in self._by_id.values()}
        return self._by_fingerprint.get(stage.author.fingerprint)


def _is_another_specs_claim(stage: Stage, patch: Patch, history: History) -> bool:
    """Two specs may have the very same patch. Each then has its own stage."""
    twins = [other for other in history.stages if other.author == stage.author]
    named = patch.via or patch.spec
    return (stage.via or stage.spec) != named and any((other.via or other.spec) == named for other in twins)
