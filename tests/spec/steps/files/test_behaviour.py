"""Steps on generated packages. The patched code is run, and must do what the step asked for."""

import json
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support.project import Project, patch, run

# Ways for pkg.mod to reach NAME in pkg.lib: the package's own file, the import, and the expression.
ROUTES = [
    ("", "from pkg.lib import NAME", "NAME"),
    ("", "from .lib import NAME as alias", "alias"),
    ("", "import pkg.lib", "pkg.lib.NAME"),
    ("", "from . import lib as other", "other.NAME"),
    ("", "from pkg.lib import *", "NAME"),
    ("from .lib import NAME as again", "from pkg import again", "again"),
    ("from .lib import *", "import pkg", "pkg.NAME"),
    ("from . import lib as other", "from pkg import other\nalias = other.NAME", "alias"),
]
SEEN = "{k: v for k, v in locals().items() if k in ('host', 'tries', 'timeout')}"
# Ways to define `thing`, with what follows its name in the callee, and what gives the arguments that it got.
FUNCTIONS = [
    ("def thing(PARAMETERS): return SEEN", "", ""),
    ("thing = lambda PARAMETERS: SEEN", "", ""),
    ("def inner(PARAMETERS): return SEEN\ndef thing(*args, **kwargs): return inner(*args, **kwargs)", "", ""),
    ("def inner(first, PARAMETERS): return SEEN\nthing = functools.partial(inner, 0)", "", ""),
    ("@functools.lru_cache\ndef thing(PARAMETERS): return SEEN", "", ""),
    ("class A:\n    def go(self, PARAMETERS): return SEEN\nclass thing(A): pass", "().go", ""),
    ("class A:\n    def go(self, PARAMETERS): return SEEN\nthing = A().go", "", ""),
    ("class thing:\n    @staticmethod\n    def go(PARAMETERS): return SEEN", "().go", ""),
    ("class thing:\n    @classmethod\n    def go(cls, PARAMETERS): return SEEN", ".go", ""),
    ("class A:\n    def __init__(self, PARAMETERS): self.seen = SEEN\nclass thing(A): pass", "", ".seen"),
]
RECORDS = [
    ("@dataclasses.dataclass\nclass thing:\n    FIRST\n    REST", "", ".__dict__"),
    ("@dataclasses.dataclass\nclass A:\n    FIRST\n@dataclasses.dataclass\nclass thing(A):\n    REST", "", ".__dict__"),
    ("class thing(typing.NamedTuple):\n    FIRST\n    REST", "", "._asdict()"),
]


@contextmanager
def package(files):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write({f"pkg/{name}.py": code + "\n" for name, code in files.items()})
        yield project


def behaviour(project):
    """What pkg.mod.go() returns, or None if that fails."""
    code = "import json, pkg.mod; print(json.dumps(pkg.mod.go()))"
    done = run(sys.executable, "-B", "-S", "-c", code, cwd=project.tree, code=None)
    return None if done.returncode else json.loads(done.stdout)


def apply(project, step, module):
    project.spec(patch(f"- {json.dumps(step)}", target=f"module: {module}"))
    (result,) = project.apply().patches
    return result


def route_to(name):
    return st.sampled_from([[part.replace("NAME", name) for part in route] for route in ROUTES])


@st.composite
def calls(draw):
    """A package's files, the callee as it is written, and whether the argument can surely be set."""
    names = draw(st.permutations(["host", "tries", "timeout"]))[: draw(st.integers(2, 3))]
    default = draw(st.sampled_from(["5", "900", "SHORT", "LONG", "conf.LONG", "15 * SHORT", "Limits.LONG"]))
    defaults = {"host": "1", "tries": "2", "timeout": default}
    definition, suffix, reader = draw(st.sampled_from(FUNCTIONS + RECORDS))
    parameters = [f"{name}={defaults[name]}" for name in names]
    most_unnamed = len(names)
    if "PARAMETERS" in definition and draw(st.booleans()):
        most_unnamed = draw(st.integers(0, len(names) - 1))
        parameters.insert(most_unnamed, "*")
    first, *rest = [f"{name}: int = {defaults[name]}" for name in names]
    fillings = {"PARAMETERS": ", ".join(parameters), "SEEN": SEEN, "FIRST": first, "REST": "; ".join(rest)}
    for placeholder, text in fillings.items():
        definition = definition.replace(placeholder, text)

    unnamed = draw(st.integers(0, most_unnamed))
    value = st.sampled_from([30, 700])
    arguments = [str(draw(value)) for _ in range(unnamed)]
    named = [f"{name}={draw(value)}" for name in names[unnamed:] if draw(st.booleans())]
    stars = draw(st.sampled_from(["", "", "", "*", "**"]))
    if stars == "*":
        arguments = [f"*[{', '.join(arguments)}]"]
    elif stars:
        named = [f"**dict({', '.join(named)})"]
    init, imports, thing = draw(route_to("thing"))
    head = "import dataclasses, functools, typing\nfrom pkg import conf\nfrom pkg.conf import *"
    files = {
        "__init__": init,
        "conf": "SHORT = 60\nLONG = 20 * SHORT\nclass Limits:\n    LONG = LONG",
        "lib": f"{head}\n{definition}",
        "mod": f"{imports}\ndef go(): return {thing}{suffix}({', '.join(arguments + named)}){reader}",
    }
    return files, thing + suffix, "timeout" in names and not stars


@given(calls(), st.sampled_from(["to", "at_least"]))
def test_set_argument_changes_that_argument_alone(generated, rule):
    files, callee, is_possible = generated
    with package(files) as project:
        before = behaviour(project)
        assert before
        result = apply(project, {"set_argument": {"call": callee, "name": "timeout", rule: 600}}, "pkg.mod")
        assert not result.warnings
        if result.state == "drifted":
            assert not is_possible, result
            return
        wanted = 600 if rule == "to" else max(before["timeout"], 600)
        assert behaviour(project) == {**before, "timeout": wanted}


BINDINGS = [
    "from pkg.conf import LIMIT",
    "from pkg.conf import *",
    "from pkg.empty import *",
    "class Probe:\n    LIMIT = 3",
    "def local():\n    LIMIT = 4",
    "def setter():\n    global LIMIT\n    LIMIT = 5",
    "def load():\n    global LIMIT\n    LIMIT = 6\nload()",
    "for LIMIT in [7]: pass",
    "if len('a'):\n    from pkg.conf import LIMIT",
    "try:\n    from pkg.absent import LIMIT\nexcept ImportError:\n    pass",
    "(LIMIT := 8)",
]
HARMLESS = BINDINGS[2:6]


@given(st.lists(st.sampled_from(BINDINGS), max_size=3, unique=True), st.integers(0, 4), route_to("LIMIT"))
def test_set_value_is_seen_or_says_why_not(others, place, route):
    init, imports, limit = route
    has_its_own = place <= len(others)
    statements = [*others[:place], "LIMIT = 30", *others[place:]] if has_its_own else others
    user = f"{imports}\ndef go(): return {limit}"
    files = {"__init__": init, "conf": "LIMIT = 1", "empty": "", "lib": "\n".join(statements), "mod": user}
    with package(files) as project:
        if behaviour(project) is None:
            return
        result = apply(project, {"set_value": {"name": "LIMIT", "to": 600}}, "pkg.lib")
        is_plain_success = result.state != "drifted" and not result.warnings
        if is_plain_success:
            assert behaviour(project) == 600
        if has_its_own and all(other in HARMLESS for other in others):
            assert is_plain_success, result


@given(
    route=route_to("USED"),
    guard=st.sampled_from(["", "", "ImportError", "AttributeError", "KeyError"]),
    other=st.sampled_from(["", "", "from pkg.conf import *", "from pkg.conf import USED", "__all__ = ['USED']"]),
    name=st.sampled_from(["USED", "USED", "SPARE"]),
)
def test_delete_is_refused_just_if_it_would_break_the_package(route, guard, other, name):
    init, imports, used = route
    user = f"{imports}\nVALUE = {used}"
    if guard:
        user = "try:\n    " + user.replace("\n", "\n    ") + f"\nexcept {guard}:\n    VALUE = 0"
    library = f"{other}\nUSED = 1\nSPARE = 1"
    user += "\ndef go():\n    exec('from pkg.lib import *', {})\n    return [VALUE]"
    files = {"__init__": init, "conf": "USED = 2", "lib": library, "mod": user}
    with package({**files, "lib": library.replace(f"{name} = 1", "")}) as by_hand:
        expected = behaviour(by_hand)
    with package(files) as project:
        result = apply(project, {"delete": {"find": f"{name} = 1"}}, "pkg.lib")
        assert result.state == ("applied" if expected else "drifted"), result
        assert behaviour(project) == (expected or [1])
