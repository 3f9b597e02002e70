"""Finding known failures in a log."""

import gzip

import pytest
from support.project import cli, cli_json


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("libfabric.so.1: version `FABRIC_1.8' not found (required by x)", "old-libfabric"),
        ("ImportError: libibverbs.so.1: version `IBVERBS_PRIVATE_34' not found", "split-verbs"),
        ("libefa.so.1: version `EFA_1.3' not found", "verbs-conflict"),
        ("NCCL WARN Failed to initialize any NET plugin", "nccl-plugin-failed"),
        ("core_worker_process.cc:88:  Check failed: !core_worker_process", "ray-after-shutdown"),
        (
            "cudaGetDeviceCount(). Did you run some cuda functions before? Error 802: system not yet initialized",
            "fabric-manager",
        ),
        ("\x1b[36m(pid=1)\x1b[0m Cuda failure 803", "compat-shadows-driver"),
        ("CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "compat-unsupported"),
        ("CUDA driver version is insufficient for CUDA runtime version", "driver-too-old"),
        ("CUDA error 34", "stub-shadows-driver"),
        ("UCX ERROR connect(fd=9, dest_addr=172.17.0.1:4000) failed: Connection refused", "ucx-bridge"),
        ("ibv_reg_dmabuf_mr(address=0x1) failed: Unknown error 524", "dmabuf-524"),
        ("step 802 loss 0.35 on cuda:0, 803 tokens, error rate 34", None),
    ],
)
def test_explain(tmp_path, line, code):
    (tmp_path / "log.gz").write_bytes(gzip.compress(b"\xff noise\n" + f"{line}\n".encode() * 8))
    findings = cli_json("explain", tmp_path / "log.gz", code=1 if code else 0)["findings"]
    assert [finding["code"] for finding in findings] == ([code] if code else [])
    assert all("Line 2 and 7 more" in finding["message"] for finding in findings)


def test_explain_reads_standard_input_and_admits_what_no_patch_can_fix():
    assert (
        "no image patch can fix this"
        in cli("explain", "-", input="Error 802: system not yet initialized", code=1).stdout
    )
