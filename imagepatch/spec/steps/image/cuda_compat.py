"""The `cuda_compat` step."""

from dataclasses import dataclass
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.core.fields import FLAG, key, one_of
from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout
from imagepatch.node.compat_routes import has_toolkit_chosen, is_compat_folder, is_ngc_link
from imagepatch.node.cuda import find_compat
from imagepatch.node.loader.path import PathRule
from imagepatch.spec.actions import HoldPackages
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import NODE_ENTRYPOINT, Image, ImageStep
from imagepatch.spec.steps.image.ldconfig import remove_folders

# Whether compat/lib is NGC's link or a plain folder, only the files can tell. The runtime looks at those.
_ALL_BUT_NGC_LINK = ("/usr/local/cuda*/compat", f"{layout.NGC_LINK}?*", "/usr/local/cuda*/compat/[!l]*")
_DPKG_STATUS = "/var/lib/dpkg/status"
_DNF_LOCKS = ("/etc/dnf/plugins/versionlock.list", "/etc/dnf/versionlock.toml")


@dataclass(frozen=True, kw_only=True)
class CudaCompat(ImageStep):
    """Decide on each node whether the image's cuda-compat library is used."""

    mode: str = key(one_of("auto", "always", "never"), "`auto` uses it where the host needs it and it works.", "auto")
    hold: bool = key(FLAG, "Pin the cuda-compat packages. That blocks their security fixes too.", False)

    @property
    def config(self) -> ConfigChange:
        unwanted = layout.COMPAT_FOLDERS if self.mode == "never" else _ALL_BUT_NGC_LINK
        path = PathRule(aliases=(layout.COMPAT_ALIAS,), remove=unwanted)
        return ConfigChange(path=path, entrypoint=NODE_ENTRYPOINT)

    def plan(self, image: Image) -> dict[str, Any]:
        if self.mode == "always" and not find_compat(image.tree):
            fix = "install cuda-compat, or use `auto`"
            raise Drift("a compat library in /usr/local/cuda/compat", "none", fix=fix, key="mode", code="not-found")
        # On a node, the container toolkit may have made its own choice, which stays.
        if not has_toolkit_chosen(image.tree):
            remove_folders(image, lambda folder: self._is_unconditional(image.tree, folder))
        if self.hold:
            _hold(image)
        return {"do": "cuda-compat", "mode": self.mode}

    def _is_unconditional(self, tree: Tree, folder: str) -> bool:
        return is_compat_folder(folder) and (self.mode == "never" or not is_ngc_link(tree, folder))


def _hold(image: Image) -> None:
    tree = image.tree
    if selections := _compat_selections(tree):
        loose = tuple(name for name, selection in selections.items() if selection != "hold")
        if loose:
            image.request(HoldPackages("apt", loose))
    elif not tree.is_file(_DPKG_STATUS) and tree.is_dir("/etc/dnf") and find_compat(tree):
        if not any("cuda-compat" in tree.text(path) for path in _DNF_LOCKS):
            image.request(HoldPackages("dnf", ("cuda-compat-*",)))
    else:
        raise Drift(
            "a cuda-compat package to hold, from apt or dnf", "none", fix="remove `hold`", key="hold", code="not-found"
        )


def _compat_selections(tree: Tree) -> dict[str, str]:
    """For each installed cuda-compat package, what dpkg is to do with it: `install`, `hold`, and so on."""
    from email.parser import HeaderParser

    selections = {}
    for paragraph in tree.text(_DPKG_STATUS).split("\n\n"):
        if "cuda-compat" not in paragraph:
            continue
        fields = HeaderParser().parsestr(paragraph.lstrip("\n"))
        selection, _, status = fields.get("Status", "").partition(" ")
        if fields.get("Package", "").startswith("cuda-compat") and status == "ok installed":
            selections[fields["Package"]] = selection
    return selections
