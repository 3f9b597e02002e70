"""Patterns that are clauses, or have a run in a dict or an import."""

import pytest
from support.project import block, patch

import imagepatch

CHAIN = block("""
    def f(x):
      if x == 1:
        return "a"
      # the second
      elif x == 2: return "b"
      else:
        if x == 3:
          return "c"
""")
NEW = 'code: "elif x == 9:\\n    return \\"\\"\\"z\\n\\"\\"\\""'
WRITTEN = '  elif x == 9:\n    return """z\n"""\n'
TRY = (
    "def f(x):\n    try:\n        x()\n    except OSError as error:\n        print(error)\n    finally:\n        x()\n"
)
MATCH = (
    "def f(x):\n    match x:\n        case 1:\n            return 1\n        case [a, _] if a:\n            return a\n"
)


@pytest.mark.parametrize(
    ("place", "above"),
    [
        ('before: "elif x == 2: $$$_"', "  # the second"),
        ('after: "if x == 1: $$$_"', "  # the second"),
        ('after: "elif x == $_: $$$_"', "  else:"),
        ('before: "else: $$$_"', "  else:"),
    ],
)
def test_a_new_branch(project, place, above):
    assert project.edit(CHAIN, f"- insert: {{{place}, {NEW}}}") == CHAIN.replace(above, WRITTEN + above)


def test_a_new_handler_and_a_new_case(project):
    step = '- insert: {after: "except OSError as $E: $$$_", code: "except ValueError as $E: print($E)"}'
    assert project.edit(TRY, step) == TRY.replace("    fin", "    except ValueError as error: print(error)\n    fin")
    step = '- insert: {after: "case $_ if a: $$$_", code: "case _:\\n    raise ValueError(x)"}'
    assert project.edit(MATCH, step) == MATCH + "        case _:\n            raise ValueError(x)\n"


@pytest.mark.parametrize(
    ("source", "step", "old", "new"),
    [
        (
            TRY,
            'replace: {find: "except OSError as $E: $$$B", with: "except (OSError, KeyError) as $E: $$$B"}',
            "OSError",
            "(OSError, KeyError)",
        ),
        (
            CHAIN,
            'replace: {find: "elif x == 2: $$$B", with: "elif x > 1: $$$B"}',
            'x == 2: return "b"',
            'x > 1:\n    return "b"',
        ),
        (MATCH, 'replace: {find: "case $P if a: $$$B", with: "case $P if a > 1: $$$B"}', "if a:", "if a > 1:"),
        (CHAIN, 'delete: {find: "elif x == 2: $$$_"}', 'elif x == 2: return "b"', "# imagepatch: removed by case"),
        ("case = 1\n", "replace: {find: case = 1, with: case = 2}", "1", "2"),
    ],
)
def test_replace_and_delete(project, source, step, old, new):
    has_a_rival = "elif x > 1" in step  # `if x == 1` could be the old clause, changed
    assert project.edit(source, f"- {step}", needs_record=has_a_rival) == source.replace(old, new)


def test_a_step_beneath_a_new_clause_is_recognised(project):
    steps = f"""
        - replace: {{find: "elif x == 2: $$$B\\nelse: $$$C", with: "elif x == 4: $$$B\\nelse: $$$C"}}
        - insert: {{before: "else: $$$_", {NEW}}}
    """
    assert WRITTEN in project.edit(CHAIN, steps)


@pytest.mark.parametrize(
    ("source", "keys", "said"),
    [
        (CHAIN, f'before: "elif x == 3: $$$_", {NEW}', "the nearest is else: if x == 3"),
        (CHAIN, 'before: "else: $$$_", code: "elif x == 1: pass"', "takes all the cases"),
        (MATCH.replace("1:", "1 | 2:"), 'after: "case $_: $$$_", code: "case 2: pass"', "takes all the cases"),
        (CHAIN, f'after: "else: $$$_", {NEW}', "invalid syntax"),
        (TRY, 'after: "except $_ as $_: $$$_", code: "except TimeoutError: pass"', "takes all the cases"),
    ],
)
def test_what_is_drift(project, source, keys, said):
    assert said in project.drift(source, f"- insert: {{{keys}}}")


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (f"insert: {{at: end, {NEW}}}", "a clause of its kind"),
        (f'insert: {{after: "except A: $$$_", {NEW}}}', "a clause of its kind"),
        (f'insert: {{before: "if x: $$$_", {NEW}}}', "no clause can come before"),
        ('insert: {after: "elif x: $$$_", code: print()}', "must be one too"),
        ('replace: {find: "elif x: $$$_", with: print()}', "clauses of one kind"),
        ('delete: {find: "elif x: pass\\nprint()"}', "only clauses"),
        ('delete: {find: "from a import $$$NAMES"}', "can't capture imported names"),
    ],
)
def test_bad_steps(project, step, said):
    project.spec(patch(f"- {step}"))
    with pytest.raises(imagepatch.UsageError, match=said):
        project.load()


@pytest.mark.parametrize(
    ("find", "new", "before", "after"),
    [
        ("{$$$A}", "{$$$A, 'z': 0}", "{'a': 1, **b}", "{'a': 1, **b, 'z': 0}"),
        ("{$$$A}", "{$$$A, 'z': 0}", "{}", "{'z': 0}"),
        ("{$$$A, 'k': 1, $$$B}", "{$$$A, 'k': 2, $$$B}", "{**b, ('j'): (0), 'k': 1}", "{**b, ('j'): (0), 'k': 2}"),
        ("{'k': 1, $$$B}", "{'k': 2, $$$B}", "{'k': 1, 'f': lambda a, b: 0}", "{'k': 2, 'f': lambda a, b: 0}"),
        ("{lambda a=1: 0, $$$A}", "{0, $$$A}", "{lambda a=1: 0, b}", "{0, b}"),
    ],
)
def test_runs_in_braces(project, find, new, before, after):
    step = f'- replace: {{find: "X = {find}", with: "X = {new}"}}'
    assert project.edit(f"b = {{}}\nX = {before}\n", step) == f"b = {{}}\nX = {after}\n"


def test_an_entry_that_the_run_has_already_is_not_added_again(project):
    step = """- replace: {find: "X = {$$$A}", with: "X = {$$$A, 'z': 0}"}"""
    assert "it has `'z': 5` already" in project.drift("X = {'z': 5, 'a': 1}\n", step)


def test_a_run_among_imported_names(project):
    step = '- insert: {after: "from os import sep, $$$_", code: print(sep)}'
    source = "from os import name\nfrom os import path, sep\n"
    assert project.edit(source, step) == source + "print(sep)\n"


def test_a_handler_that_takes_over_a_later_one_is_drift(project):
    result = project.objection(TRY, '- insert: {before: "except $_ as $_: $$$_", code: "except Exception: pass"}')
    assert result.code == "never-runs" and "`except OSError" in result.message
