"""The lookup of symbols, judged by the real loader."""

import sys
import sysconfig
from pathlib import Path

import pytest
from support.project import cli_json
from support.roots import Root, real_error

USER = "int call() { return f(); }"
TWO_VERSIONS = 'int a() {} int b() {} __asm__(".symver a,f@V1"); __asm__(".symver b,f@@V2");'


@pytest.mark.parametrize("style", ["gnu", "sysv"])
@pytest.mark.parametrize(
    ("user", "at_link_time", "at_run_time", "loads"),
    [
        (USER, ("int f() {}", ""), ("int f() {}", ""), True),
        (USER, ("int f() {}", ""), ("int g() {}", ""), False),
        (USER, ("int f() {}", ""), ("static int f() {} void *p = f;", ""), False),
        (f"int f() __attribute__((weak)); {USER}", ("int f() {}", ""), ("", ""), True),
        (f"static {USER} static void *p __attribute__((used)) = call;", ("int f() {}", ""), ("", ""), False),
        ('__asm__(".globl f"); int unused;', ("int f() {}", ""), ("", ""), True),
        (USER, ("int f() {}", "V1 { f; };"), ("int f() {} int g() {}", "V1 { g; }; V2 { f; };"), False),
        (USER, ("int f() {}", "V1 { f; };"), (TWO_VERSIONS, "V1 {}; V2 {};"), True),
        (USER, ("int f() {}", "V1 { f; };"), ("int f() {} int g() {}", "V1 { g; };"), True),
        (USER, ("int f() {}", ""), ("int f() {} int g() {}", "V1 { g; }; V2 { f; };"), True),
    ],
)
def test_agrees_with_the_real_loader(tmp_path, style, user, at_link_time, at_run_time, loads):
    root = Root(tmp_path)
    hashing = f"-Wl,--hash-style={style}"

    def supplier(code, versions):
        root.write({"/map": versions})
        flags = [f"-Wl,--version-script={root.path('/map')}"] if versions else []
        return root.library("/here/libsupplier.so", code, flags=[hashing, *flags])

    needs = [supplier(*at_link_time)]
    path = root.path(root.library("/here/libuser.so", user, needs=needs, flags=[hashing, "-Wl,-rpath,$ORIGIN"]))
    supplier(*at_run_time)
    assert ("undefined symbol: f" not in real_error(path)) == loads
    (file,) = cli_json("libs", path, code=0 if loads else 1)["files"]
    assert [symbol["symbol"] for symbol in file["undefined_symbols"]] == ([] if loads else ["f"])


def test_the_extension_modules_of_this_very_python_have_all_their_symbols():
    modules = sorted(Path(sysconfig.get_path("platlib")).rglob("*.cpython-*.so"))
    files = cli_json("libs", *modules, "--env", f"PATH={Path(sys.executable).parent}")["files"]
    assert len(files) > 2 and not any(file["undefined_symbols"] for file in files)
