import re
from dataclasses import dataclass
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.core.fields import FLAG, key, one_of
from imagepatch.loader.path import PathRule
from imagepatch.node import layout
from imagepatch.node.cuda import find_compat
from imagepatch.steps.image.base import Image, ImageStep
from imagepatch.steps.image.ldconfig import remove_folders

_DNF_LOCKS = ("/etc/dnf/plugins/versionlock.list", "/etc/dnf/versionlock.toml")


@dataclass(frozen=True, kw_only=True)
class CudaCompat(ImageStep):
    """Decide on each node whether the image's cuda-compat library is used."""

    mode: str = key(one_of("auto", "always", "never"), "`auto` uses it where the host needs it and it works.", "auto")
    hold: bool = key(FLAG, "Pin the cuda-compat packages. That blocks their security fixes too.", False)

    @property
    def path_rule(self) -> PathRule:
        return PathRule(aliases=(layout.COMPAT_ALIAS,), remove=layout.COMPAT_FOLDERS)

    @property
    def needs_node(self) -> bool:
        return True

    def plan(self, image: Image) -> dict[str, Any]:
        if self.mode == "always" and not find_compat(image.tree):
            raise Drift(
                "a compat library in /usr/local/cuda/compat",
                "none",
                fix="install cuda-compat, or use `auto`",
                key="mode",
            )
        # On a node, the container toolkit may have made its own choice, which stays.
        if not image.tree.glob(layout.TOOLKIT_CHOICE):
            remove_folders(image, layout.COMPAT_FOLDERS)
        if self.hold:
            _hold(image)
        return {"do": "cuda-compat", "mode": self.mode}


def _hold(image: Image) -> None:
    tree = image.tree
    if tree.is_file("/var/lib/dpkg/status"):
        pattern = r"^Package: (cuda-compat\S*)\n(?:.+\n)*?Status: (\w+) ok installed$"
        packages = re.findall(pattern, tree.text("/var/lib/dpkg/status"), re.MULTILINE)
        if loose := [name for name, selection in packages if selection != "hold"]:
            image.run(("apt-mark", "hold", *loose))
        if packages:
            return
    elif tree.is_dir("/etc/dnf") and find_compat(tree):
        if not any("cuda-compat" in tree.text(path) for path in _DNF_LOCKS):
            image.run(("dnf", "--disablerepo=*", "versionlock", "add", "cuda-compat-*"))
        return
    raise Drift("a cuda-compat package to hold, from apt or dnf", "none", fix="remove `hold`", key="hold")
