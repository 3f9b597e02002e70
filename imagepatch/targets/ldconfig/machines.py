"""What differs between the ldconfig of one processor and that of another."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from imagepatch.node.loader.elf import ARM64, I386, X86_64, Elf, Kind

# The flags of a cache entry. The loader takes only entries with its own.
PLAIN_ELF = 0x0001  # a 32-bit library that shows no sign of using glibc
GLIBC = 0x0003
_X86_64, _X32, _ARM_HARD_FLOAT, _ARM64, _ARM_SOFT_FLOAT = 0x0303, 0x0803, 0x0903, 0x0A03, 0x0B03

# In the header of a 32-bit Arm file.
_EABI_SHIFT, _EABI_5 = 24, 5
_SOFT_FLOAT, _HARD_FLOAT = 0x200, 0x400

_GLIBC_LIBRARIES = {"libc.so.6", "libm.so.6"}
_GLIBC_LOADERS = {"/lib/ld-linux.so.2", "/lib/ld-linux.so.3", "/lib/ld-linux-armhf.so.3"}
_TLS_BIT = 63


class Hwcaps(NamedTuple):
    """Before glibc 2.37, a folder with one of these names is only for processors with that feature."""

    bits: Mapping[str, int]
    subfolders: frozenset[str]  # those that ldconfig enters without being told to


class Machine(NamedTuple):
    kind: Kind
    loader: str
    triplet: str
    third_folder: str  # that ldconfig tries after `lib` and `lib64`
    flags_of: Callable[[Elf], int | None]  # None for a library that it passes over
    signed_chars: bool
    hwcaps: Hwcaps
    early_hwcaps: Hwcaps  # before glibc 2.26


def _flags_of_32_bits(elf: Elf) -> int:
    uses_glibc = elf.interpreter in _GLIBC_LOADERS or not _GLIBC_LIBRARIES.isdisjoint(elf.needed)
    return GLIBC if uses_glibc else PLAIN_ELF


def _flags_on_x86(elf: Elf) -> int | None:
    if elf.kind.machine == X86_64:
        return _X86_64 if elf.kind.bits == 64 else _X32
    if elf.kind == Kind(32, I386):
        return _flags_of_32_bits(elf)
    return None


def _flags_on_arm(elf: Elf) -> int:
    """This ldconfig never looks at a library's machine, so it enters those of x86-64 as its own."""
    if elf.kind.bits == 64:
        return _ARM64
    if elf.flags >> _EABI_SHIFT != _EABI_5:
        return _flags_of_32_bits(elf)
    if elf.flags & _HARD_FLOAT:
        return _ARM_HARD_FLOAT
    return _ARM_SOFT_FLOAT if elf.flags & _SOFT_FLOAT else GLIBC


def _with_tls(bits: Mapping[str, int], subfolders: Iterable[str]) -> Hwcaps:
    return Hwcaps({**bits, "tls": _TLS_BIT}, frozenset({*subfolders, "tls"}))


NO_HWCAPS = Hwcaps({}, frozenset())
_EARLY_X86_BITS = {"sse2": 26, "i386": 48, "i486": 49, "i586": 50, "i686": 51}
_X86_BITS = {"sse2": 0, "x86_64": 1, "avx512_1": 2, "i586": 48, "i686": 49, "haswell": 50, "xeon_phi": 51}
_ARM_FEATURES = (
    "fp asimd evtstrm aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm jscvt fcma lrcpc dcpop sha3 sm3 "
    "sm4 asimddp sha512 sve asimdfhm dit uscat ilrcpc flagm ssbs sb paca pacg"
)
_ARM_BITS = {name: bit for bit, name in enumerate(_ARM_FEATURES.split())}

MACHINES = (
    Machine(
        kind=Kind(64, X86_64),
        loader="/lib64/ld-linux-x86-64.so.2",
        triplet="x86_64-linux-gnu",
        third_folder="libx32",
        flags_of=_flags_on_x86,
        signed_chars=True,
        hwcaps=_with_tls(_X86_BITS, subfolders=_X86_BITS),
        early_hwcaps=_with_tls(_EARLY_X86_BITS, subfolders=_EARLY_X86_BITS),
    ),
    Machine(
        kind=Kind(64, ARM64),
        loader="/lib/ld-linux-aarch64.so.1",
        triplet="aarch64-linux-gnu",
        third_folder="libilp32",
        flags_of=_flags_on_arm,
        signed_chars=False,
        hwcaps=_with_tls(_ARM_BITS, subfolders=["atomics"]),
        early_hwcaps=_with_tls({}, subfolders=[]),
    ),
)
