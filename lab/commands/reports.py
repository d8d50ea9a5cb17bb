"""`--report FILE`: it is checked before anything runs, and appears whole or not at all."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from lab.commands.inputs import Named, listed
from lab.formats.column_maps import Reading
from lab.formats.files import exists, first_bytes
from lab.formats.staging import home_of, move_into_place, part_in
from lab.model.comparison import Profile
from lab.model.errors import InputError
from lab.report.page import MARK

_SUFFIXES = (".html", ".md", ".json")
_HEAD = 400


@dataclass(frozen=True)
class ReportFile:
    path: Path
    with_pictures: bool
    force: bool | None
    """None where the command's `--force` is for its `--out`."""

    @staticmethod
    def each_of(names: Named | Iterable[Named] | None, charts: bool, force: bool | None = None) -> list["ReportFile"]:
        files = [ReportFile(path, charts, force) for path in dict.fromkeys(map(Path, listed(names)))]
        for file in files:
            if file._form not in _SUFFIXES:
                raise InputError(f"--report: {file.path} has an unknown file type; end its name in .html, .md or .json")
            file._check_writable()
        if charts and not any(file._form == ".md" for file in files):
            raise InputError("--charts: this writes pictures beside a Markdown report; add --report FILE.md")
        return files

    @property
    def _form(self) -> str:
        return self.path.suffix.lower()

    @property
    def has_charts(self) -> bool:
        return self._form == ".html" or (self._form == ".md" and self.with_pictures)

    def check(self, inputs: Iterable[Path]) -> None:
        if any(each.resolve() == self.path.resolve() for each in inputs if exists(each)):
            raise InputError(f"--report: {self.path} is one of the inputs; name another file")
        self._check_free(self.path)

    def _check_writable(self) -> None:
        home = next(each for each in self.path.absolute().parents if exists(each))
        if not home.is_dir():
            raise InputError(f"--report: {self.path} cannot be written: {home} is a file")
        if not os.access(home, os.W_OK):
            raise InputError(f"--report: {self.path} cannot be written: {home} is read-only; name another place")

    def _check_free(self, path: Path) -> None:
        """Refuses to overwrite a file, unless it is an earlier report or `--force` allows it."""
        if exists(path) and path.is_dir():
            raise InputError(f"--report: {path} is a folder; name a file")
        if not (exists(path) and (head := first_bytes(path, _HEAD))) or MARK.encode() in head:
            return
        # JSON may be a trace, a policy or the summary of a run.
        may_be_forced = self.force is not None and not (path.suffix.lower() == ".json" and b'"' in head)
        if not (may_be_forced and self.force):
            fix = "add --force" if may_be_forced else "remove it"
            raise InputError(f"--report: {path} already exists, and is not a lab report; name another, or {fix}")

    def _render(self, summary: dict[str, Any], profiles: Sequence[Profile | None]) -> dict[Path, str]:
        if self._form == ".json":
            return {self.path: json.dumps({"generator": MARK} | summary, indent=2) + "\n"}
        from lab.report.page import html, markdown, outline

        blocks = outline.outline(summary, profiles if self.has_charts else None)
        if self._form == ".html":
            return {self.path: html.render(blocks)}
        text, pictures = markdown.render(blocks, self.path.stem)
        return {self.path.with_name(name): picture for name, picture in pictures.items()} | {self.path: text}

    @staticmethod
    def write_all(files: Sequence["ReportFile"], summary: dict[str, Any], profiles: Sequence[Profile | None]) -> None:
        texts: dict[Path, str] = {}
        for file in files:
            for path, text in file._render(summary, profiles).items():
                file._check_free(path)
                texts[path] = text
        try:
            with contextlib.ExitStack() as stack:
                places = {}
                for path, text in texts.items():
                    part = stack.enter_context(part_in(home_of(path.parent)))
                    part.write_text(text, encoding="utf-8", errors="replace", newline="\n")
                    places[part] = path
                move_into_place(places)
        except OSError as error:
            raise InputError(f"--report: {path} cannot be written: {error.strerror or error}") from None


def command_line(words: Sequence[Named], flags: Mapping[str, Any], timezone: str, reading: Reading) -> str:
    """A flag's value may be a list, or empty. A policy given as a mapping is shown as JSON."""
    line = ["lab", *map(str, words)]
    for flag, given in {**flags, "--timezone": None if timezone == "UTC" else timezone}.items():
        for value in filter(None, listed(given.total_seconds() if isinstance(given, timedelta) else given)):
            line += [flag, json.dumps(value, default=str) if isinstance(value, dict) else str(value)]
    return shlex.join(line + reading.flags)
