"""Native code that doesn't fit together, and the causes that doctor names."""

import json
import shutil
import struct
import sys

import pytest
from support.project import cli, cli_json, patch, run
from support.roots import LIB, MODULE, SITE, real_error

TOOLKIT = "/usr/local/cuda-12.4/lib64"
CHECK = "_ZN3c106detail14torchCheckFailEPKcS2_jRK"
WITH_OLD_STRINGS, WITH_NEW_STRINGS = f"{CHECK}Ss", f"{CHECK}NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def runpath(folder):
    return ["-Wl,--enable-new-dtags", f"-Wl,-rpath,{folder}"]


@pytest.fixture
def hidden_nvjitlink(gpu_root):
    gpu_root.library(f"{TOOLKIT}/libnvJitLink.so.12.4.127", "int create_12_4() {}", soname="libnvJitLink.so.12")
    own = gpu_root.library(f"{SITE}/nvidia/nvjitlink/lib/libnvJitLink.so.12", "int create_12_8() {}")
    code, flags = "int sparse() { create_12_8(); }", runpath("$ORIGIN/../../nvjitlink/lib")
    user = gpu_root.library(f"{SITE}/nvidia/cusparse/lib/libcusparse.so.12", code, needs=[own], flags=flags)
    gpu_root.wheel("nvidia_nvjitlink_cu12", "12.8.61", own)
    gpu_root.wheel("nvidia_cusparse_cu12", "12.5.7", user)
    return user


def with_torch(root, start=""):
    """As real torch, it has CUDA's symbols for all to see, and its own for those that name its libraries."""
    cudart = root.library(f"{SITE}/nvidia/cuda_runtime/lib/libcudart.so.12", "int cudaMalloc() {}")
    flags = runpath("$ORIGIN/../../nvidia/cuda_runtime/lib")
    shared = root.library(f"{SITE}/torch/lib/libtorch_global_deps.so", needs=[cudart], flags=flags)
    c10 = root.library(f"{SITE}/torch/lib/libc10.so", f"int {WITH_NEW_STRINGS}() {{}}")
    module = root.library(f"{SITE}/torch/_C.{MODULE}", needs=[c10], flags=runpath("$ORIGIN/lib"))
    root.write({f"{SITE}/torch/__init__.py": start})
    root.wheel("nvidia_cuda_runtime_cu12", "12.8.90", cudart)
    root.wheel("torch", "2.8.0", shared, c10, module)
    return c10


def extension(root, *calls, needs=(), name="ext", requires=""):
    code = f"int PyInit__C() {{ PyModule_Create2(); {''.join(f'{call}();' for call in calls)} }}"
    path = root.library(f"{SITE}/{name}/_C.{MODULE}", code, needs=needs)
    root.wheel(name, "1.0", path, requires=requires)
    return path


def test_an_older_toolkit_hides_a_wheels_library(gpu_root, hidden_nvjitlink):
    assert gpu_root.faults() == {} and not real_error(gpu_root.path(hidden_nvjitlink))
    assert "create_12_8" in real_error(gpu_root.path(hidden_nvjitlink), LD_LIBRARY_PATH=str(gpu_root.path(TOOLKIT)))
    said = gpu_root.faults(f"LD_LIBRARY_PATH={TOOLKIT}")["hidden-library"]
    assert all(
        words in said for words in ("error", "create_12_8", "nvidia-nvjitlink-cu12 12.8.61", f"remove: [{TOOLKIT}]")
    )
    flags = ["--root", gpu_root.folder, "--env", f"LD_LIBRARY_PATH={TOOLKIT}"]
    (file,) = cli_json("libs", hidden_nvjitlink, *flags, code=1)["files"]
    assert file["undefined_symbols"] == [{"symbol": "create_12_8", "version": None, "required_by": hidden_nvjitlink}]


def test_a_torch_that_opens_the_wheels_copy_first_is_not_hurt_by_the_toolkit(gpu_root, hidden_nvjitlink):
    with_torch(gpu_root, start='open("/proc/self/maps")\n_preload_cuda_deps("nvjitlink")')
    assert gpu_root.faults(f"LD_LIBRARY_PATH={TOOLKIT}") == {}


def test_an_extension_has_torch_and_the_interpreter_in_its_process(gpu_root):
    path = extension(gpu_root, WITH_NEW_STRINGS, "cudaMalloc", needs=[with_torch(gpu_root)])
    assert gpu_root.findings() == []
    assert "(by an earlier import)" in cli("libs", path, "--root", gpu_root.folder).stdout


@pytest.mark.parametrize(
    ("symbol", "code", "said"),
    [
        ("_ZN2at4_ops5zeros4callEv", "wrong-torch", "this torch 2.8.0; it asks for torch==2.5.1"),
        (WITH_OLD_STRINGS, "wrong-cxx-abi", "it was built with _GLIBCXX_USE_CXX11_ABI=0"),
        ("helper", "undefined-symbol", "needs helper"),
    ],
)
def test_an_extension_that_was_built_for_something_else(gpu_root, symbol, code, said):
    c10 = with_torch(gpu_root)
    path = extension(gpu_root, symbol, needs=[c10], requires="torch (==2.5.1)")
    assert f"undefined symbol: {symbol}" in real_error(gpu_root.path(path), gpu_root.path(c10))
    (found, message), *others = gpu_root.faults().items()
    assert (found, others) == (code, []) and message.startswith("error") and said in message


def test_a_wheel_for_another_cuda_unless_it_has_a_variant_for_this_one(gpu_root):
    with_torch(gpu_root)
    other = gpu_root.library("/build/libcudart.so.11.0")
    old = gpu_root.library(f"{SITE}/quant/libquant_cuda118.so", needs=[other])
    gpu_root.wheel("quant", "1.0", old, gpu_root.library(f"{SITE}/quant/libcpu.so"))
    assert "built for CUDA 11, and here there is libcudart.so.12" in gpu_root.faults()["wrong-cuda-major"]
    new = gpu_root.library(
        f"{SITE}/quant/libquant_cuda128.so", needs=[f"{SITE}/nvidia/cuda_runtime/lib/libcudart.so.12"]
    )
    gpu_root.wheel("quant", "1.0", old, new)
    assert gpu_root.faults() == {}


def test_a_missing_library_matters_if_the_package_needs_it_to_be_imported(gpu_root):
    absent = gpu_root.library("/build/libGL.so.1")
    working, video = extension(gpu_root), gpu_root.library(f"{SITE}/ext/video.{MODULE}", needs=[absent])
    gpu_root.wheel("ext", "1.0", working, video)
    assert [finding["code"] for finding in gpu_root.findings()] == ["optional-part-missing"]
    gpu_root.write({f"{SITE}/ext/__init__.py": "from . import video\n"})
    assert "needs libGL.so.1" in gpu_root.faults()["missing-library"]


def test_a_plugin_may_get_symbols_from_its_package_and_the_driver_from_the_node(gpu_root):
    host = gpu_root.library(f"{SITE}/ext/libhost.so", "int offered() {}")
    plugin = gpu_root.library(
        f"{SITE}/ext/libplugin.so", "int f() { offered(); cuInit(); }", needs=[f"{LIB}/libcuda.so"]
    )
    gpu_root.wheel("ext", "1.0", host, plugin)
    gpu_root.write({f"{LIB}/libcuda.so": None, f"{LIB}/libcuda.so.1": None})
    assert gpu_root.findings("IMAGEPATCH_IMAGE_ONLY=1") == []


def test_a_plugin_for_another_release_of_a_system_library_is_optional(gpu_root):
    pmix = gpu_root.library(f"{LIB}/libpmix.so.2")
    plugin = gpu_root.library(f"{SITE}/nvshmem/bootstrap_pmix.so.3", "int f() { pmix_value_load(); }", needs=[pmix])
    gpu_root.wheel("nvshmem", "3.4", gpu_root.library(f"{SITE}/nvshmem/libnvshmem_host.so.3"), plugin)
    assert [finding["code"] for finding in gpu_root.findings()] == ["optional-part-missing"]


@pytest.mark.parametrize(
    "script", ["export LD_LIBRARY_PATH=/opt/efa:$LD_LIBRARY_PATH", 'E=/opt\nLD_LIBRARY_PATH="${E}/efa${X:+:$X}"']
)
def test_a_folder_that_only_a_shell_puts_on_the_path(gpu_root, script):
    gpu_root.library(f"{LIB}/libnccl-net.so", needs=[gpu_root.library("/opt/efa/libfabric.so.1")])
    assert list(gpu_root.faults()) == ["missing-library"]
    gpu_root.write({"/root/.bashrc": script})
    assert "only /root/.bashrc" in gpu_root.faults()["only-in-bashrc"]
    assert gpu_root.faults("LD_LIBRARY_PATH=/opt/efa") == {}


@pytest.mark.parametrize("place", ["/opt/ray_venvs/worker/lib/python3.12/site-packages", "/workspace/checkout"])
def test_other_environments_and_editable_installs_are_checked_too(gpu_root, place):
    gpu_root.write({"/opt/ray_venvs/worker/pyvenv.cfg": "", f"{SITE}/own.pth": "/workspace/checkout\n"})
    gpu_root.write({f"{place}/ext/__init__.py": ""})
    gpu_root.library(f"{place}/ext/_C.{MODULE}", "int f() { helper(); }")
    assert place in gpu_root.faults()["undefined-symbol"]


@pytest.mark.parametrize(("version", "is_fault"), [("12.4.5", True), ("12.9.1", False)])
def test_a_rival_on_the_path_is_a_fault_if_it_is_older_than_the_wheels(gpu_root, version, is_fault):
    gpu_root.library(f"{TOOLKIT}/libcublas.so.{version}", soname="libcublas.so.12")
    gpu_root.wheel("nvidia_cublas_cu12", "12.8.4", gpu_root.library(f"{SITE}/nvidia/cublas/lib/libcublas.so.12"))
    (finding,) = gpu_root.findings(f"LD_LIBRARY_PATH={TOOLKIT}")
    assert (finding["code"], finding["severity"]) == ("rival-libraries", "warning" if is_fault else "info")


@pytest.mark.parametrize(("built_for", "is_fault"), [("3.7.0", True), ("3.4.1", False)])
def test_torch_opens_its_nvshmem_ahead_of_the_one_that_an_extension_was_built_with(gpu_root, built_for, is_fault):
    name = "libnvshmem_host.so.3"
    in_wheel = gpu_root.library(f"{SITE}/nvidia/nvshmem/lib/{name}", "int release() { return 0; }")
    c10 = gpu_root.library(
        f"{SITE}/torch/lib/libc10.so", needs=[in_wheel], flags=runpath("$ORIGIN/../../nvidia/nvshmem/lib")
    )
    torch = gpu_root.library(f"{SITE}/torch/_C.{MODULE}", needs=[c10], flags=runpath("$ORIGIN/lib"))
    code = "int only_here; int release() { return 1; }"
    own = gpu_root.library(f"/workspace/nvshmem/lib/libnvshmem_host.so.{built_for}", code, soname=name)
    flags = runpath("$ORIGIN/../../../../../workspace/nvshmem/lib:$ORIGIN/torch/lib")
    user = gpu_root.library(f"{SITE}/deep_ep_cpp.{MODULE}", needs=[own, c10], flags=flags)
    gpu_root.wheel("nvidia_nvshmem_cu12", "3.4.5", in_wheel)
    gpu_root.wheel("torch", "2.9.0", c10, torch)
    gpu_root.wheel("deep_ep", "1.2", user)

    release = "import ctypes, sys; print([ctypes.CDLL(path) for path in sys.argv[1:]][-1].release())"
    assert run(sys.executable, "-c", release, gpu_root.path(user)).stdout == "1\n"
    assert run(sys.executable, "-c", release, gpu_root.path(torch), gpu_root.path(user)).stdout == "0\n"
    (finding,) = gpu_root.findings()
    assert (finding["code"], finding["severity"]) == ("rival-libraries", "warning" if is_fault else "info")
    assert in_wheel in finding["message"] and "/workspace/nvshmem/lib" in finding["message"]

    assert gpu_root.faults(f"LD_PRELOAD={own}") == {}
    shutil.copyfile(gpu_root.path(own), gpu_root.path(in_wheel))
    assert gpu_root.faults() == {}


def test_the_native_code_of_a_meson_editable_install_is_examined(gpu_root):
    module = gpu_root.library(f"/src/build/_C.{MODULE}", "int PyInit__C() { gone(); }")
    plan = {"targets": {module: {"destination": f"{{py_platlib}}/ext/_C.{MODULE}"}}}
    gpu_root.write(
        {
            f"{SITE}/_ext_editable_loader.py": "MesonpyMetaFinder('ext', {'ext'}, '/src/build', ['ninja'], False)",
            "/src/build/meson-info/intro-install_plan.json": json.dumps(plan),
        }
    )
    assert module in gpu_root.faults()["undefined-symbol"]


def with_kernels(root, *kinds):
    """A library with a fat binary's headers, for kinds such as `sm_90a`."""
    entries = b""
    for kind in kinds:
        form, number = kind.rstrip("a").split("_")
        flags = kind.endswith("a") << 20
        entries += struct.pack("<H2xIQ12xI8xQ16x", 2 if form == "sm" else 1, 64, 8, int(number), flags) + bytes(8)
    data = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries
    code = f'const char code[] __attribute__((section(".nv_fatbin"), aligned(8))) = {{{", ".join(map(str, data))}}};'
    root.wheel("kernels", "1.0", root.library(f"{SITE}/kernels/libkernels.so", code))


@pytest.mark.parametrize(
    ("model", "kinds", "runs"),
    [
        ("H100 80GB HBM3", ["sm_70", "sm_80"], False),
        ("H100 80GB HBM3", ["sm_70", "compute_80"], True),
        ("H200", ["sm_90a"], True),
        ("B200", ["sm_90", "compute_90a", "sm_120"], False),
        ("L40S", ["sm_80"], True),
        ("A100-SXM4-80GB", ["sm_86", "compute_86"], False),
        ("GeForce RTX 5090", ["sm_100"], False),
        ("RTX 5000 Ada Generation", ["sm_89"], True),
        ("Unheard Of", ["sm_70"], True),
    ],
)
def test_code_for_the_gpus_architecture(gpu_root, model, kinds, runs):
    with_kernels(gpu_root, *kinds)
    gpu_root.write({"/proc/driver/nvidia/gpus/0000:01:00.0/information": f"Model: \t NVIDIA {model}\n"})
    assert list(gpu_root.faults()) == ([] if runs else ["gpu-architecture"])


def goal(root, keys="", *steps, code):
    spec = root.folder.parent / "imagepatch.yaml"
    patches = "".join(patch(step, id=f"p{number}", target="") for number, step in enumerate(steps))
    spec.write_text(f"version: 1\npatches:\n{patches}expect:\n  - native_code_loads: {{{keys}}}\n")
    (result,) = cli_json("apply", spec, "--root", root.folder, "--dry-run", code=code)["expect"]
    return "\n".join([result["message"], *result["chain"]])


def test_the_goal_judges_the_image_as_the_spec_leaves_it(gpu_root, hidden_nvjitlink):
    assert "2 files were checked" in goal(gpu_root, code=0)
    hiding = f"- loader_path: {{prepend: [{TOOLKIT}]}}"
    assert "create_12_8" in goal(gpu_root, "", hiding, code=1)
    assert "1 files were checked" in goal(gpu_root, "packages: nvidia_nvjitlink_cu12", hiding, code=0)


def test_the_goal_needs_its_packages_and_code_for_its_gpus(gpu_root):
    with_kernels(gpu_root, "sm_90")
    assert "native code loads" in goal(gpu_root, "gpus: sm_90, packages: kernels", code=0)
    assert "sm_100" in goal(gpu_root, "gpus: [sm_90, sm_100]", code=1)
    assert "kernals" in goal(gpu_root, "packages: kernals", code=1)
