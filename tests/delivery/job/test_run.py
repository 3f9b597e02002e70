"""`imagepatch run`, on real venvs that don't have imagepatch."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.downloads import conda
from support.project import block, cli, patch, run, stamps, write_files
from support.venvs import Venv

SET = "- set_value: {name: A, to: 2}"
SHOW = "from pkg import mod; print(mod.A)"


@pytest.fixture
def env(project, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("IMAGEPATCH_STATE", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    project.spec(patch(SET))
    return Venv(tmp_path / "env")


def job(env, script, *flags, **options):
    write_files(".", {"job.py": block(script)})
    return run(sys.executable, "-m", "imagepatch", "run", *flags, "--", env.python, "job.py", **options)


def test_every_python_below_the_command_is_patched_and_nothing_is_written(env):
    run(env.python, "-c", SHOW)
    before = stamps(env.folder)
    code = f"""
        import multiprocessing, os, subprocess, sys
        show = [sys.executable, "-c", {SHOW!r}]
        def value():
            from pkg import mod
            return mod.A
        if __name__ == "__main__":
            subprocess.run(show, env={{}})
            subprocess.run(show, env={{"PYTHONPATH": "/elsewhere"}}, close_fds=False)
            os.environ["PYTHONPATH"] = "/elsewhere"
            subprocess.run(["sh", "-c", '"$@"', "sh", *show])
            for method in ("spawn", "forkserver"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(value), flush=True)
            os.execve(show[0], show, {{}})
    """
    assert job(env, code).stdout.split() == ["2"] * 6
    assert stamps(env.folder) == before and run(env.python, "-c", SHOW).stdout == "1\n"


def test_a_patched_module_is_where_it_was_and_shows_its_new_text(env, project):
    env.write({"pkg/mod.py": "def fail():\n    raise KeyError(1)\nclass Kernel:\n    A = 1\n", "pkg/data": "found"})
    project.spec(patch("- insert: {at: start, code: B = 7}\n- replace: {find: KeyError(1), with: KeyError(2)}"))
    code = """
        import importlib.util, inspect, linecache, pathlib, runpy, threading
        from pkg import mod
        linecache.clearcache()
        print(pathlib.Path(mod.__file__).with_name("data").read_text(), "B = 7" in inspect.getsource(mod))
        print(inspect.getsource(mod.fail) + inspect.getsource(mod.Kernel), end="")
        by_path = importlib.util.spec_from_file_location("other", mod.__file__).loader
        print("B = 7" in by_path.get_source("other"), runpy.run_path(mod.__file__)["B"])
        thread = threading.Thread(target=mod.fail)
        thread.start(), thread.join()
        mod.fail()
    """
    done = job(env, code, code=1)
    assert done.stdout == "found True\ndef fail():\n    raise KeyError(2)\nclass Kernel:\n    A = 1\nTrue 7\n"
    assert done.stderr.count("    raise KeyError(2)\n") == 2


def test_the_environments_own_sitecustomize_runs(env):
    env.write({"sitecustomize.py": "OWN = 'own'"})  # on Debian, the standard library's comes first
    show_it = "import sitecustomize; print(sitecustomize.__file__)"
    assert job(env, f"{show_it}; {SHOW}").stdout == run(env.python, "-c", show_it).stdout + "2\n"


def test_modules_are_added_and_deleted(env, project):
    env.write({"pkg/old.py": "B = 1\n"})
    write_files(".", {"delete.patch": "--- a/pkg/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-B = 1\n"})
    added = [f"- add_file: {{file: {name}.py, content: N = {len(name)}}}" for name in ("pkg/new", "pkg/a/b", "top")]
    project.spec(patch("\n".join([*added, "- diff: {path: delete.patch}"]), target=""))
    code = """
        import pkgutil, pkg.new, pkg.a.b, top
        print(pkg.new.N, pkg.a.b.N, top.N, [each.name for each in pkgutil.iter_modules(pkg.__path__)])
        import pkg.old
    """
    done = job(env, code, code=1)
    assert done.stdout == "7 7 3 ['mod', 'new']\n" and "No module named 'pkg.old'" in done.stderr


def in_other(other, code=SHOW):
    return f"import subprocess, sys; sys.exit(subprocess.run([{str(other.python)!r}, '-c', {code!r}]).returncode)"


def test_another_venv_gets_a_plan_for_its_own_copy_or_fails(env, project, tmp_path):
    other = Venv(tmp_path / "other", "B = 'own'\nA = 5\n")
    other.write({"extra.py": "C = 1\n"})
    project.spec(patch(SET), patch("- set_value: {name: C, to: 3}", "extra", "module: extra", "optional: true"))
    assert job(env, in_other(other, f"{SHOW}; import extra; print(mod.B, extra.C)")).stdout == "2\nown 3\n"
    other.write({"pkg/mod.py": "RENAMED = 1\n"})
    done = job(env, in_other(other, "try: import pkg\nexcept ImportError: pass"), code=1)
    assert f"pkg in {other.python} is not the copy that was planned" in done.stderr and "case: expected" in done.stderr


def test_a_copy_of_another_version_or_in_a_ruled_out_venv_stays_as_it_is(env, project, tmp_path):
    newer, ruled_out = Venv(tmp_path / "newer"), Venv(tmp_path / "ruled-out")
    newer.write({"pkg-2.0.dist-info/METADATA": "Name: pkg\nVersion: 2.0\n"})
    project.spec(patch(SET, extra="requires: pkg<2"), rest=f"pythons: ['!{ruled_out.folder}']")
    assert [job(env, in_other(other)).stdout for other in (env, newer, ruled_out)] == ["2\n", "1\n", "1\n"]


def test_a_checkout_that_hides_the_installed_copy_is_patched(env):
    write_files("checkout", {"pkg/__init__.py": "", "pkg/mod.py": "A = 1\nB = 'checkout'\n"})
    assert job(env, f"import sys; sys.path.insert(0, 'checkout'); {SHOW}; print(mod.B)").stdout == "2\ncheckout\n"
    assert job(env, f"{SHOW}; print(mod.B)", "--path", "checkout").stdout == "2\ncheckout\n"


def test_a_file_that_changes_under_a_job_is_never_served_from_the_old_plan(env):
    change = f"open({str(env.site / 'pkg/mod.py')!r}, 'a').write('B = 3\\n')"
    assert job(env, f"{change}; {SHOW}; print(mod.B)").stdout == "2\n3\n"
    assert "has changed since the patches were planned" in job(env, f"import pkg; {change}; {SHOW}", code=1).stderr


def test_the_cache_goes_by_content_and_survives_damage(env, project, tmp_path):
    assert job(env, SHOW).stdout == "2\n"
    warm = run(sys.executable, "-X", "importtime", "-m", "imagepatch", "run", "--", env.python, "job.py")
    assert warm.stdout == "2\n" and "imagepatch.plan.run" not in warm.stderr
    (hook,) = (tmp_path / "cache").rglob("__init__.py")
    hook.unlink()
    assert job(env, SHOW).stdout == "2\n"
    module = env.site / "pkg/mod.py"
    old = module.stat()
    module.write_text("Z = 1\n")
    os.utime(module, ns=(old.st_atime_ns, old.st_mtime_ns))
    done = job(env, "print('started')", code=1)
    assert done.stdout == "" and "drifted" in done.stderr


def test_many_ranks_start_at_once(env):
    command = [sys.executable, "-m", "imagepatch", "run", "--", env.python, "-c", SHOW]
    ranks = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(8)]
    assert [rank.communicate()[0] for rank in ranks] == [b"2\n"] * 8


def test_the_exit_code_and_the_signals_are_the_commands_own(env):
    job(env, "raise SystemExit(7)", code=7)
    cli("run", "--python", env.folder, "--", "sh", "-c", "kill -PIPE $$", code=-signal.SIGPIPE)
    assert "can't run nothing" in cli("run", "--python", env.folder, "--", "nothing", code=127).stderr
    assert "after `--`" in cli("run", "python3", code=2).stderr


def test_what_a_hook_cannot_deliver_is_refused(env, project):
    assert "under -I" in cli("run", "--", env.python, "-uI", "-c", SHOW, code=2).stderr
    assert "runs as a script" in cli("run", "--", env.python, env.site / "pkg/mod.py", code=1).stderr
    env.write({"early.pth": "import pkg.mod"})
    assert "imported before any hook" in job(env, SHOW, code=1).stderr
    env.write({"pkg/tile.h": "TILE 64\n"})
    project.spec(patch("- text: {file: pkg/tile.h, find: TILE 64, with: TILE 32}", target=""))
    assert "tile.h, and an import hook can deliver only" in job(env, "", code=2).stderr
    project.spec(patch(f"- ldconfig: {{add: [{env.folder}]}}", target=""))
    assert "has to write /etc/ld.so.conf.d" in job(env, "", code=2).stderr


def test_variables_the_loader_path_and_the_nodes_decisions(env, project):
    steps = f"""
        - env: {{set: {{MODE: fast}}}}
        - loader_path: {{prepend: [/first]}}
        - env: {{set: {{HERE: '1'}}, if_exists: [{env.folder}]}}
        - env: {{set: {{ABSENT: '1'}}, if_exists: [/nowhere]}}
    """
    project.spec(
        patch(steps, target=""), patch("- env: {set: {SKIPPED: '1'}}", "b", "", "optional: true\nrequires: none")
    )
    script = "echo $MODE $LD_LIBRARY_PATH $HERE $ABSENT $SKIPPED"
    assert (
        cli("run", "--", "sh", "-c", script, env={**os.environ, "LD_LIBRARY_PATH": "/own"}).stdout
        == "fast /first:/own 1\n"
    )


def test_a_target_that_has_the_patch_or_an_earlier_version_of_it(env, project):
    cli("apply", "--python", env.folder)
    assert job(env, SHOW).stdout == "2\n"
    project.spec(patch("- set_value: {name: A, from: 1, to: 3}"))
    assert job(env, SHOW).stdout == "3\n"


def test_two_nested_runs_never_lose_a_patch(env, project):
    write_files(".", {"inner.yaml": "version: 1\npatches:\n" + patch("- insert: {at: end, code: B = 1}", "inner")})
    inner = [sys.executable, "-m", "imagepatch", "run", "inner.yaml", "--", env.python, "-c", SHOW]
    assert "two nested runs" in run(*inner[:4], "--python", env.folder, "--", *inner, code=1).stderr


@pytest.mark.downloads
@pytest.mark.parametrize("version", ["3.10", "3.13"])
def test_other_pythons(env, project, version):
    shutil.copytree(env.site / "pkg", project.tree / "pkg", dirs_exist_ok=True)
    code = "import inspect, subprocess, sys; from pkg import mod; print(inspect.getsource(mod), flush=True)"
    code += f"; subprocess.run([sys.executable, '-c', {SHOW!r}], env={{'PYTHONPATH': 'tree'}})"
    python = Path(conda(f"python={version}"), "bin/python3")
    assert cli("run", "--path", "tree", "--", python, "-c", code).stdout == "A = 2\n\n2\n"


@pytest.mark.parametrize("name", ["__init__", "operator", "functools"])
def test_a_patched_file_may_have_the_name_of_one_in_the_standard_library(env, project, name):
    env.write({f"pkg/{name}.py": "A = 1\n"})
    module = f"pkg.{name}".removesuffix(".__init__")
    project.spec(patch(SET, target=f"module: {module}"))
    assert job(env, f"import collections, functools, {module}\nprint({module}.A)").stdout == "2\n"


def test_a_job_that_compiles_the_package_leaves_no_patched_bytecode(env):
    job(env, "import compileall, pkg\ncompileall.compile_dir(pkg.__path__[0], force=True)")
    assert run(env.python, "-c", SHOW).stdout == "1\n"


def test_threads_may_make_the_first_imports_at_once(env, project):
    names = [f"top{number}" for number in range(6)]
    env.write({f"{name}.py": "A = 1\n" for name in names})
    project.spec("".join(patch(SET, id=name, target=f"module: {name}") for name in names))
    code = f"""
        import _thread, sys, time
        sys.setswitchinterval(1e-6)
        found = []
        def load(name):
            try:
                found.append(__import__(name).A)
            except Exception as error:
                found.append(error)
        for name in {names}:
            _thread.start_new_thread(load, (name,))
        while len(found) < 6:
            time.sleep(0.01)
        print(found)
    """
    assert job(env, code).stdout == "[2, 2, 2, 2, 2, 2]\n"
