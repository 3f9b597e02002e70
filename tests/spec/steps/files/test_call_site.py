"""What set_argument learns from the callee's signature."""

import pytest
from support.project import block, patch, states

NET = block("""
    import dataclasses as dc
    import functools, os
    from typing import ClassVar, NamedTuple
    from pkg.conf import MINUTE
    def wait(host, timeout=15 * MINUTE): pass
    def only(host, timeout=900, /): pass
    def keyword(*hosts, timeout=900): pass
    def passes(*args, **kwargs): return wait(*args, **kwargs)
    def reads(**kwargs): return kwargs.get("timeout", 900)
    def presets(host, **kwargs): return wait(host, timeout=1, **kwargs)
    def other(host, deadline=5): pass
    def hands_on(**kwargs): return other("h", **kwargs)
    def tuned(timeout=int(os.getenv("TIMEOUT", "2000"))): pass
    def drops(**kwargs): pass
    def traced(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs): return function(*args, **kwargs)
        return wrapper
    def injects(function):
        def wrapper(*args, timeout=1, **kwargs): return function(*args, **kwargs)
        return wrapper
    @traced
    def wrapped(host, timeout=900): pass
    @injects
    def injected(host): pass
    local = functools.partial(wait, "localhost")
    class Base:
        SLOW = 900
        def __init__(self, host="h", timeout=SLOW): pass
        def wait(self, host, timeout=900): pass
        def __call__(self, host, timeout=900): pass
        @staticmethod
        def static(host, timeout=900): pass
        @classmethod
        def make(cls, host, timeout=900): pass
    class Child(Base):
        def __init__(self, name, *args, **kwargs): super().__init__(*args, **kwargs)
    @dc.dataclass
    class Host:
        count: ClassVar[int] = 0
        host: str
        seen: int = dc.field(default=0, init=False)
        tag: str = dc.field(default="", kw_only=True)
    @dc.dataclass
    class Config(Host):
        timeout: int = dc.field(default=900)
    class Pair(NamedTuple):
        host: str
        timeout: int = 900
""")
CALLS = [
    "net.wait('h'{})",
    "pkg.again('h'{})",
    "net.only('h'{})",
    "net.passes('h'{})",
    "net.wrapped('h'{})",
    "net.Base('h'{})",
    "net.Base().wait('h'{})",
    "net.Base()('h'{})",
    "net.Base.wait(self, 'h'{})",
    "net.Base.static('h'{})",
    "net.Base.make('h'{})",
    "net.Child('n', 'h'{})",
    "net.Config('h'{})",
    "net.Pair('h'{})",
    "self.wait('h'{})",
    "self.static('h'{})",
    "super().wait('h'{})",
    "super().__init__('n', 'h'{})",
]


@pytest.fixture(autouse=True)
def package(project):
    project.write(
        {"pkg/net.py": NET, "pkg/conf.py": "MINUTE = 60", "pkg/__init__.py": "from .net import wait as again"}
    )


def source(call):
    return f"import pkg\nfrom pkg import net\nclass A(net.Child):\n    def go(self, client, *rest): {call}\n"


def step(call, rule="to: 600"):
    return f"- set_argument: {{call: '{call.rpartition('(')[0]}', name: timeout, {rule}}}"


def applied(project, call, rule):
    project.source(source(call))
    project.spec(patch(step(call, rule)))
    (result,) = project.apply().patches
    assert result.state == "applied", result
    return " ".join(result.warnings)


@pytest.mark.parametrize("call", [*CALLS, "net.local(0{})"])
def test_an_unnamed_argument_is_changed_in_its_place(project, call):
    before, after = [call.format(f", {value}").replace("(0, ", "(") for value in (30, 600)]
    assert not applied(project, before, "to: 600")
    assert project.module.read_text() == source(after)


@pytest.mark.parametrize(
    "call", [*CALLS, "net.local()", "net.reads()", "net.keyword(*rest)", "net.wait('h', net.Base.SLOW)"]
)
def test_at_least_leaves_a_larger_default(project, call):
    call = call.format("")
    result = project.outcome(source(call), step(call, "at_least: 600"))
    assert (result.state, result.warnings) == ("present", ())


@pytest.mark.parametrize(
    ("before", "after"),
    [("net.only('h')", "net.only('h', 1000)"), ("net.keyword(*rest)", "net.keyword(*rest, timeout=1000)")],
)
def test_adds_as_the_callee_takes_it(project, before, after):
    assert project.edit(source(before), step(before, "at_least: 1000")) == source(after)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("net.other('h')", "other takes only host, deadline"),
        ("net.hands_on()", "other takes only"),
        ("net.presets('h')", "passed to wait already"),
        ("net.Host('h')", "Host takes only host, tag"),
        ("net.tuned()", "2000 in some cases"),
        ("net.only()", "only by position"),
        ("net.wait('h', *rest)", "starred"),
        ("net.wait('h', **client)", "starred"),
    ],
)
def test_what_the_callee_would_not_take(project, call, words):
    assert words in project.drift(source(call), step(call, "at_least: 1000"))


@pytest.mark.parametrize(
    ("call", "rule", "words"),
    [
        ("client.wait('h', 30)", "to: 600", "passed twice"),
        ("client.wait(30)", "to: 600", "passed twice"),
        ("client.wait('h')", "at_least: 600", "may lower"),
        ("net.wait('h', 30)", "to: 600, position: 0", "passed over"),
    ],
)
def test_what_cannot_be_seen_is_a_warning(project, call, rule, words):
    assert words in applied(project, call, rule)


@pytest.mark.parametrize(
    ("call", "rule"), [("client.wait('h')", "to: 600"), ("client.wait('h', 3)", "to: 6, position: 1")]
)
def test_an_unknown_callee_is_no_warning_by_itself(project, call, rule):
    assert not applied(project, call, rule)


def test_an_override_with_a_larger_default(project):
    project.write({"pkg/sub.py": "from pkg.mod import A\nclass B(A):\n    def wait(self, host, timeout=5000): pass"})
    result = project.objection(source("self.wait('h')"), step("self.wait('h')", "at_least: 1000"))
    assert result.code == "ambiguous" and "pkg.sub:3" in result.message


def test_later_patches_count(project):
    project.source(source("net.other('h'); net.wait('h')"))
    give = patch("- text: {find: deadline=5, with: timeout=5}", id="give", target="module: pkg.net")
    project.spec(patch(step("net.other()")), give)
    project.settles()
    lower = patch("- set_value: {name: MINUTE, to: 1}", id="lower", target="module: pkg.conf")
    project.spec(patch(step("net.wait()", "at_least: 600")), lower)
    assert states(project.apply()) == ["drifted", "pending"]


def test_an_argument_that_the_callee_never_reads(project):
    assert project.objection(source("net.drops()"), step("net.drops()")).code == "no-effect"
