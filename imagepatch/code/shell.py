"""Works out the variables that a shell script sets, as far as that can be done without running anything."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_ASSIGNMENT = re.compile(rf"({_NAME})(\+?)=(.*)", re.DOTALL)
_REFERENCE = re.compile(rf"\$({_NAME})|\$\{{({_NAME})\}}")
_CHOICE = re.compile(rf"\$\{{({_NAME})(:?)([-+])(.*)\}}", re.DOTALL)  # such as ${NAME:-default}
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||<<<|<<-?|[\n;&|()<>]")
_CLOSERS = {'"': '"', "${": "}", "$(": ")", "(": ")", "`": "`"}

_BLOCKS = {"if": "fi", "case": "esac", "for": "done", "while": "done", "until": "done", "{": "}", "(": ")"}
_BEFORE_A_COMMAND = {"if", "then", "elif", "else", "while", "until", "do", "{", "!", "&&", "||", "|", "&", "(", ")"}
_SETTING_NOTHING = {":", "alias", "echo", "mkdir", "printf", "true", "ulimit", "umask"}
_MAX_VALUE = 1 << 17  # Linux passes no longer variable to a program


class _Unreadable(Exception):
    """The rest of the script can't be read."""


class _Command(NamedTuple):
    line: int
    words: list[str]  # as they are written, with the operators among them


class Variables:
    """The variables of one shell, which reads scripts in turn."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._exported: set[str] = set()
        self._is_exact = True

    def exported(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if name in self._exported}

    def export(self, name: str, value: str) -> None:
        self.values[name] = value
        self._exported.add(name)

    def read(self, script: str) -> list[int]:
        """Follow its assignments. Returns the lines of all else that could set a variable, such as `if` or `source`."""
        unfollowed = []
        open_blocks: list[str] = []
        line = 0
        try:
            for line, words in _commands(script):
                if not open_blocks and not self._follow(words):
                    unfollowed.append(line)
                    if words[0] in ("return", "exit"):
                        break
                _track_blocks(words, open_blocks)
        except (_Unreadable, RecursionError):
            unfollowed.append(line)
        return unfollowed

    def programs(self, script: str, arguments: Sequence[str] = ()) -> Iterator[list[str]]:
        """Each command that the script may run, in any branch, with its words expanded. Assignments take effect."""
        with contextlib.suppress(_Unreadable, RecursionError):
            for _, line in _commands(script):
                for words in _simple_commands(line):
                    if not self._follow(words):
                        yield [value for word in words for value in self._expanded(word, arguments)]

    def _expanded(self, word: str, arguments: Sequence[str]) -> Sequence[str]:
        if word.strip('"') in ("$@", "${@}", "$*"):
            return arguments
        return [self._expand(word, is_quoted=False)]

    def _follow(self, words: list[str]) -> bool:
        """Whether we know all that the command does to the variables."""
        self._is_exact = True
        program, *arguments = words
        if "&&" in words:
            return self._follow_chain(words)
        if any(_OPERATOR.fullmatch(word) for word in words):
            return False
        if all(_ASSIGNMENT.fullmatch(word) for word in words):
            for word in words:
                self.values.update([self._assigned(word)])
            return self._is_exact
        if program == "export" and all(re.match(rf"{_NAME}(\+?=|$)", word) for word in arguments):
            self.values.update([self._assigned(word) for word in arguments if "=" in word])
            self._exported.update(re.split(r"\+?=", word)[0] for word in arguments)
            return self._is_exact
        if program == "unset" and all(re.fullmatch(_NAME, word) for word in arguments):
            for name in arguments:
                self.values.pop(name, None)
                self._exported.discard(name)
            return True
        return program in _SETTING_NOTHING

    def _follow_chain(self, words: list[str]) -> bool:
        """An assignment succeeds, so what stands after its `&&` is run."""
        split = words.index("&&")
        first, rest = words[:split], words[split + 1 :]
        return bool(first and rest) and self._follow(first) and self._follow(rest)

    def _assigned(self, word: str) -> tuple[str, str]:
        assignment = _ASSIGNMENT.fullmatch(word)
        assert assignment
        name, appends, written = assignment.groups()
        kept = self.values.get(name, "") if appends else ""
        return name, kept + self._expand(written, is_quoted=False)

    def _expand(self, text: str, *, is_quoted: bool) -> str:
        value = ""
        start = 0
        while start < len(text):
            end = _end_of_part(text, start, is_quoted=is_quoted)
            value += self._expand_part(text[start:end], is_quoted=is_quoted)
            if len(value) > _MAX_VALUE:
                raise _Unreadable
            start = end
        return value

    def _expand_part(self, part: str, *, is_quoted: bool) -> str:
        if len(part) == 1:
            return part
        if part == "\\\n":
            return ""
        if part.startswith("\\"):
            return part if is_quoted and part[1] not in '$`"\\' else part[1]
        if part.startswith("'"):
            return part[1:-1]
        if part.startswith('"'):
            return self._expand(part[1:-1], is_quoted=True)
        if reference := _REFERENCE.fullmatch(part):
            return self.values.get(reference[1] or reference[2], "")
        if choice := _CHOICE.fullmatch(part):
            name, colon, sign, other = choice.groups()
            is_set = bool(self.values.get(name)) if colon else name in self.values
            if sign == "-" and is_set:
                return self.values[name]
            if sign == "+" and not is_set:
                return ""
            return self._expand(other, is_quoted=is_quoted)
        self._is_exact = False  # such as a command's output, which stays in the value as it is written
        return part


def _simple_commands(words: list[str]) -> Iterator[list[str]]:
    """The parts of a line between its operators, without the keywords ahead of them."""
    for is_operator, part in itertools.groupby(words, lambda word: bool(_OPERATOR.fullmatch(word))):
        command = list(itertools.dropwhile(_BEFORE_A_COMMAND.__contains__, part))
        if command and not is_operator:
            yield command


def _commands(script: str) -> Iterator[_Command]:
    words: list[str] = []
    line, counted = 1, 0
    for start, token in _tokens(script):
        if token == "\n" and words and words[-1] in ("&&", "||", "|"):
            continue
        if token not in ("\n", ";"):
            if not words:
                line, counted = line + script.count("\n", counted, start), start
            words.append(token)
        elif words:
            yield _Command(line, words)
            words = []


def _tokens(script: str) -> Iterator[tuple[int, str]]:
    """Each word and operator with its offset, up to a last newline. Comments and here-documents are left out."""
    script += "\n"
    delimiters: list[str] = []
    previous = ""
    start = _after_blanks(script, 0)
    while start < len(script):
        operator = _OPERATOR.match(script, start)
        end = operator.end() if operator else _end_of_word(script, start)
        token = script[start:end]
        yield start, token
        if previous in ("<<", "<<-"):
            delimiters.append(re.sub(r"""['"\\]""", "", token))
        while token == "\n" and delimiters:
            last_line = re.compile(rf"^\t*{re.escape(delimiters.pop(0))}\n", re.MULTILINE).search(script, end)
            end = last_line.end() if last_line else len(script)
        previous = token
        start = _after_blanks(script, end)
    yield start, "\n"


def _after_blanks(script: str, start: int) -> int:
    blanks = _BLANKS.match(script, start)
    return blanks.end() if blanks else start


def _end_of_word(script: str, start: int) -> int:
    """A word whose quotation is never closed takes the rest of the script."""
    try:
        while start < len(script) and script[start] not in " \t\n;&|()<>":
            start = _end_of_part(script, start, is_quoted=False)
    except (_Unreadable, RecursionError):
        return len(script)
    return start


def _end_of_part(text: str, start: int, *, is_quoted: bool) -> int:
    """A part is a character, an escaped one, a quotation, or what a `$` or a backtick starts."""
    if text[start] == "\\":
        return start + 2
    if not is_quoted and text.startswith(("'", "$'"), start):
        quotation = re.compile(r"'[^']*'|\$'(?:[^'\\]|\\.)*'", re.DOTALL).match(text, start)
        if not quotation:
            raise _Unreadable
        return quotation.end()
    if reference := _REFERENCE.match(text, start):
        return reference.end()
    for opener in ('"', "`", "${", "$("):
        if text.startswith(opener, start):
            return _end_of_enclosed(text, start, opener, is_quoted=is_quoted)
    if re.match(r"\$[0-9@*#?$!-]", text[start : start + 2]):
        return start + 2
    return start + 1


def _end_of_enclosed(text: str, start: int, opener: str, *, is_quoted: bool) -> int:
    is_quoted = opener == '"' or (opener == "${" and is_quoted)
    closer = _CLOSERS[opener]
    position = start + len(opener)
    while position < len(text):
        if text[position] == closer:
            return position + 1
        if closer == ")" and text[position] == "(":
            position = _end_of_enclosed(text, position, "(", is_quoted=False)
        else:
            position = _end_of_part(text, position, is_quoted=is_quoted)
    raise _Unreadable


def _track_blocks(words: list[str], closers: list[str]) -> None:
    """Update `closers`, which has the word that will end each open block."""
    previous = ""
    for index, word in enumerate(words):
        starts_command = index == 0 or previous in _BEFORE_A_COMMAND or words[0] == "function"
        is_syntax = starts_command or word in ("(", ")")
        if is_syntax and word in _BLOCKS:
            closers.append(_BLOCKS[word])
        elif is_syntax and closers and word == closers[-1]:  # a pattern of `case` ends in a `)` that closes nothing
            closers.pop()
        previous = word
