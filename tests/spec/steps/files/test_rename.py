"""The rename step."""

import pytest
from support.project import block

RENAME = "- rename: {name: save, to: _save}\n"
WRAPPER = '- insert: {at: end, code: "def save(x): return [_save(x)]"}\n'
CLASS = "class A:\n    def save(self):\n        return 1\n    def run(self):\n        return self.save()\n"


def test_callers_reach_the_wrapper_and_stubs_follow_the_definition(project):
    source = """
        from typing import overload
        @overload
        def save(x: int): ...
        def  save(x):  # save
            return x
        def train():
            return save(1)
    """
    result = project.edit(block(source), RENAME + WRAPPER)
    assert "def _save(x: int)" in result and "def  _save(x):  # save" in result
    assert project.python("from pkg import mod; print(mod.train())") == "[1]"


@pytest.mark.parametrize("keys", ["name: save, in: A", "name: A.save"])
def test_a_method(project, keys):
    wrapper = '- insert: {in: A, at: end, code: "def save(self): return self._save() + 1"}'
    project.edit(CLASS, f"- rename: {{{keys}, to: _save}}\n{wrapper}")
    assert project.python("from pkg import mod; print(mod.A().run())") == "2"


def test_the_wrapper_can_stand_right_after_a_decorated_definition(project):
    source = "import functools\n@functools.cache\ndef save(x) -> int:\n    return x\nFIRST = save(1)\n"
    project.edit(source, RENAME + '- insert: {after: "def _save($$$_): $$$_", code: "save = lambda x: [_save(x)]"}')
    assert project.python("from pkg import mod; print(mod.FIRST)") == "[1]"


@pytest.mark.parametrize(
    ("source", "steps", "said"),
    [
        ("def save(x): pass\ndef f(): save(1)\n", RENAME, "`save` is not defined"),
        ("def save(x): pass\n_save = 1\n", RENAME + WRAPPER, "the name _save to be free"),
        ("def save(x): pass\nsave(1)\n", RENAME + WRAPPER, "`save` is not defined"),
        ("def save(x): pass\ndef f(): save(1)\nf()\n", RENAME + WRAPPER, "to be defined in time"),
        ("def save(x): pass\n", RENAME + WRAPPER + WRAPPER.replace("[", "[1, "), "a save that lasts"),
        ("from os import getcwd as save\n", RENAME + WRAPPER, "no `def` or `class`"),
        ("def save(x): pass\nopen(1)\n", "- rename: {name: save, to: open}", "the name open to be free"),
        ("def saver(x): pass\n", RENAME + WRAPPER, "the nearest is saver"),
        (CLASS, "- rename: {name: A.save, to: _save}", "this module uses that name"),
        ("class A:\n    def __len__(self): return 0\n", "- rename: {name: A.__len__, to: n}", "Python itself calls"),
        (
            "class A:\n    def f(self): super(A, self).f()\n",
            '- rename: {name: A, to: B}\n- insert: {at: end, code: "class A(B): pass"}',
            "super(A, self)",
        ),
    ],
)
def test_what_is_drift(project, source, steps, said):
    assert said in project.drift(source, steps)


@pytest.mark.parametrize(
    ("source", "user", "step"),
    [
        ("def save(x): pass\n", "from pkg.mod import save\n", RENAME),
        ("class A:\n    def save(self): pass\n", "def f(a): a.save()\n", "- rename: {name: A.save, to: _save}"),
    ],
)
def test_another_module_may_need_the_name(project, source, user, step):
    project.write({"pkg/user.py": user})
    assert "user" in project.drift(source, step)


def test_a_method_that_only_an_unknown_base_class_could_replace_is_drift(project):
    source = "from x import Base\n" + CLASS.replace("A:", "A(Base):")
    assert project.objection(source, "- rename: {name: A.save, to: _save}").code == "missing-attribute"
