"""Parenthesised text into nested lists. Lines are worked out only for an error."""

import re
from itertools import islice
from typing import Any, NoReturn

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import check_size, shortened

MAX_NESTING = 64

Group = list[Any]
"""The words and groups between one pair of parentheses."""

_COMMENT = re.compile(r";[^\r\n]*")


class Source:
    """One text, with comments removed and letter case folded."""

    def __init__(self, text: str, name: str | None, line: int | None = None) -> None:
        """`line` is where a short text stands within a larger file."""
        check_size(text, name)
        self.name = name
        self._line = line
        self._text = _COMMENT.sub("", text.removeprefix("\ufeff")).lower()
        self.top = self._parse()

    def fail(self, message: str, group: Group, word: object = None) -> NoReturn:
        raise InputError(message, self.name, self.line(group, word))

    def line(self, group: Group, word: object = None) -> int:
        """Of `word` within `group`, or else of the group's opening parenthesis."""
        pending, count = [self.top], 0
        while (current := pending.pop() if pending else group) is not group:
            pending += [item for item in reversed(current) if isinstance(item, list)]
            count += 1
        opening = next(islice(re.finditer(r"^|\(", f" {self._text}"), count, None), None)
        start = max(opening.start() - 1, 0) if opening else 0
        if isinstance(word, str):
            whole = re.compile(rf"(?<![\w?-]){re.escape(word[:200])}(?![\w-])")
            if found := whole.search(self._text, start):
                start = found.start()
        return self._line_at(start)

    def _line_at(self, offset: int) -> int:
        return self._line or 1 + len(re.findall(r"\r\n?|\n", self._text[:offset]))

    def _parse(self) -> Group:
        words = self._text.replace("(", " ( ").replace(")", " ) ").replace("?", " ?").split()
        if not "".join(words).isprintable():
            at = next(i for i, c in enumerate(self._text) if not (c.isprintable() or c.isspace()))
            message = f"remove the invisible character U+{ord(self._text[at]):04X}."
            raise InputError(message, self.name, self._line_at(at))
        group: Group = []
        around: list[Group] = []
        for word in words:
            if word == "(":
                around.append(group)
                group = []
                if len(around) > MAX_NESTING:
                    self._unbalanced()
            elif word != ")":
                group.append(word)
            elif around:
                around[-1].append(group)
                group = around.pop()
            else:
                self._unbalanced()
        if around:
            self._unbalanced()
        return group

    def _unbalanced(self) -> NoReturn:
        opened: list[int] = []
        for found in re.finditer(r"[()]", self._text):
            at = found.start()
            if found[0] == "(":
                opened.append(at)
            elif opened:
                opened.pop()
            else:
                raise InputError('this ")" closes nothing.', self.name, self._line_at(at))
            if len(opened) > MAX_NESTING:
                message = f"parentheses nest deeper than the limit of {MAX_NESTING}."
                raise InputError(message, self.name, self._line_at(at))
        message = 'a ")" is missing within the "(" that opens here.'
        raise InputError(message, self.name, self._line_at(opened[-1]))


def quoted(item: str | Group) -> str:
    """A word or group, cut to a length that suits a message."""
    return f'"{shortened(_text(item), 60)}"'


def _text(item: str | Group) -> str:
    return item if isinstance(item, str) else f"({' '.join(map(_text, item[:20]))})"
