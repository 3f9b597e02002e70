"""Small images as OCI layouts, made and read with nothing of imagepatch."""

import gzip
import hashlib
import io
import json
import os
import stat
import tarfile
from pathlib import Path
from typing import NamedTuple

import zstandard

from support.markers import need_programs
from support.project import run

SITE = "/usr/lib/python3.11/site-packages"
_OCI = "application/vnd.oci.image"
_PACKERS = {"+gzip": lambda data: gzip.compress(data, mtime=0), "+zstd": zstandard.compress, "": bytes}
PYTHON = {"usr/bin/python3.11": "not run", "usr/bin/python3": "-> python3.11", "usr/lib/python3.11/os.py": ""}


class Member(NamedTuple):
    """`content` is a file's, `-> X` for a link, `=> X` for a hard link, or None for a folder."""

    content: str | bytes | None
    mode: int = 0o644
    owner: tuple = (0, 0)
    xattrs: dict | None = None


def tar(members):
    """`members` maps names to a Member, or to only its content."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for name, given in members.items():
            member = given if isinstance(given, Member) else Member(given, 0o755 if given is None else 0o644)
            archive.addfile(*_header_and_content(name, member))
    return data.getvalue()


def _header_and_content(name, member):
    header, content = tarfile.TarInfo(name), member.content
    header.mode, (header.uid, header.gid), header.mtime = member.mode, member.owner, 1_700_000_000
    header.pax_headers = {f"SCHILY.xattr.{key}": value for key, value in (member.xattrs or {}).items()}
    if content is None:
        header.type = tarfile.DIRTYPE
        return header, None
    if content[:3] in ("-> ", "=> "):
        header.type = tarfile.SYMTYPE if content[0] == "-" else tarfile.LNKTYPE
        header.linkname = content[3:]
        return header, None
    data = content.encode() if isinstance(content, str) else content
    header.size = len(data)
    return header, io.BytesIO(data)


def digest_of(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Layout:
    def __init__(self, folder):
        self.folder = Path(folder)

    def address(self, tag="base"):
        return f"oci:{self.folder}:{tag}"

    def path_of(self, digest):
        return self.folder / "blobs" / digest.replace(":", "/")

    def blob(self, media_type, data):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        path = self.path_of(digest_of(data))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return {"mediaType": media_type, "digest": digest_of(data), "size": len(data)}

    def manifest(self, *layers, packing="+gzip", architecture="amd64", system="linux", **settings):
        """Each layer is a tar file's bytes, or its members."""
        tars = [layer if isinstance(layer, bytes) else tar(layer) for layer in layers]
        platform = {"os": system, "architecture": architecture}
        rootfs = {"type": "layers", "diff_ids": [digest_of(data) for data in tars]}
        config = {**platform, "created": "2025-01-02T03:04:05.678Z", "config": settings, "rootfs": rootfs}
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{_OCI}.manifest.v1+json",
            "config": self.blob(f"{_OCI}.config.v1+json", config),
            "layers": [self.blob(f"{_OCI}.layer.v1.tar{packing}", _PACKERS[packing](data)) for data in tars],
        }
        return {**self.blob(manifest["mediaType"], manifest), "platform": platform}

    def index(self, *manifests):
        media_type = f"{_OCI}.index.v1+json"
        return self.blob(media_type, {"schemaVersion": 2, "mediaType": media_type, "manifests": manifests})

    def tag(self, descriptor, tag="base"):
        others = [entry for name, entry in self.tags().items() if name != tag]
        entry = {**descriptor, "annotations": {"org.opencontainers.image.ref.name": tag}}
        (self.folder / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [*others, entry]}))
        (self.folder / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
        return self.address(tag)

    def image(self, *layers, tag="base", **options):
        return self.tag(self.manifest(*layers, **options), tag)

    def tags(self):
        index = self.folder / "index.json"
        entries = json.loads(index.read_text())["manifests"] if index.exists() else []
        return {entry["annotations"]["org.opencontainers.image.ref.name"]: entry for entry in entries}

    def document(self, descriptor):
        return json.loads(self.path_of(descriptor["digest"]).read_bytes())

    def config(self, tag):
        return self.document(self.document(self.tags()[tag])["config"])

    def top_layer(self, tag):
        """Its members, by name."""
        with tarfile.open(self.path_of(self.document(self.tags()[tag])["layers"][-1]["digest"])) as layer:
            return {member.name: member for member in layer}

    def unpacked(self, tag):
        """The root folder, as umoci makes it."""
        need_programs("umoci")
        bundle = self.folder.with_name(f"{self.folder.name}-{tag}")
        rootless = ["--rootless"] if os.geteuid() else []
        run("umoci", "raw", "unpack", *rootless, "--image", f"{self.folder}:{tag}", bundle)
        return bundle


def described(root):
    """The mode, owner and content of each entry."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in [*folders, *files]:
            path = Path(folder, name)
            status = path.lstat()
            content = os.readlink(path) if path.is_symlink() else None
            if stat.S_ISREG(status.st_mode):
                content = digest_of(path.read_bytes())
            found[f"/{path.relative_to(root)}"] = (oct(status.st_mode), status.st_uid, status.st_gid, content)
    return found


def package(source="A = 1\n", **others):
    """The layer of the package `pkg`, whose module `mod` has this source."""
    files = {"__init__.py": "", "mod.py": source, **others}
    return {f"{SITE[1:]}/pkg/{name}": content for name, content in files.items()}
