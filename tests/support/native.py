"""Compiled libraries: small ones made here, and a real host's EFA stack."""

import shutil
from pathlib import Path

import pytest

from support.downloads import cached, conda
from support.markers import need_programs
from support.project import run

PLUGIN = "/opt/amazon/ofi-nccl/lib/libnccl-net-ofi.so"
SYSTEM = "/usr/lib/x86_64-linux-gnu"
C_FROM_STDIN = ["-xc", "-", "-xnone"]


def library(path, *, soname=None, needs=(), versions=(), uses=(), flags=()):
    """Compile a library. It defines a function for each of `versions`, and calls one for each of `uses`."""
    need_programs("gcc")
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    code = "".join(f"void f_{version}(void) {{}}\n" for version in versions)
    code += "".join(f"void f_{version}(void); void *use_{version} = f_{version};\n" for version in uses)
    script = path.with_name("versions.map")
    script.write_text("".join(f"{version} {{ global: f_{version}; }};\n" for version in versions))
    options = ["-shared", "-fPIC", f"-Wl,-soname,{soname or path.name}", "-Wl,--no-as-needed", *flags]
    if versions:
        options.append(f"-Wl,--version-script={script}")
    run("gcc", "-o", path, *C_FROM_STDIN, *options, *needs, input=code or "int unused;")
    script.unlink()
    return path


@pytest.fixture(scope="session")
def host_stack():
    """conda-forge's newer libfabric and verbs as a host would inject them, and a plugin that is linked against them."""
    need_programs("gcc", "patchelf")

    def make(folder):
        prefix = conda("libfabric1=2.1.0", "rdma-core=59.0")
        for name in ("libfabric.so.1", "libibverbs.so.1", "libefa.so.1", "librdmacm.so.1", "libmlx5.so.1"):
            shutil.copyfile(prefix / "lib" / name, folder / name)
            run("patchelf", "--remove-rpath", folder / name)  # it would hide the failure
        code = "int fi_getinfo(); int start(void) { return fi_getinfo(); }"
        options = ["-shared", "-fPIC", "-Wl,-soname,libnccl-net-ofi.so", "-o", folder / "libnccl-net-ofi.so"]
        run("gcc", *options, *C_FROM_STDIN, folder / "libfabric.so.1", input=code)

    return cached("host-stack", make)


def injected(host_stack, folder, *names):
    """Mounts that put these libraries of the host into a folder of a container."""
    return {f"{folder}/lib{name}.so.1": host_stack / f"lib{name}.so.1" for name in names}
