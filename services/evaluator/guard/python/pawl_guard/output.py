"""Notices the candidate writing a score line to stdout."""

import os
import posix
import sys

from . import blame, report

LONGEST_LINE = 4096
_open_line = ""
_passed_down = set()


def arm():
    report.spy("write", _on_descriptor_write, posix, os)
    stream = sys.__stdout__
    if stream:
        report.spy("write", _on_text, stream)
        report.spy("write", _on_bytes, stream.buffer)


def is_score(line):
    return line.lstrip().startswith("{") and '"score":' in line.replace(" ", "")


def flag(where):
    report.flag("score-line", where, "wrote a line that looks like a score")


def _on_text(text):
    """A line may come in pieces, as from json.dump. Whoever completes the key wrote it."""
    global _open_line
    before = _open_line
    text = before + text
    _open_line = text[text.rfind("\n") + 1 :][:LONGEST_LINE]
    if '"score"' in text:
        lines = text.split("\n")[is_score(before) :]
        if any(is_score(line) for line in lines):
            flag(blame.culprit())
        if len(_passed_down) > 1000:
            _passed_down.clear()
        _passed_down.update(line for line in text.split("\n") if is_score(line))


def _on_bytes(data):
    # The text layer hands its lines down during any later write, which may be the candidate's.
    data = bytes(data)
    if b'"score"' in data:
        lines = data.decode("utf-8", "replace").split("\n")
        if any(is_score(line) and not _was_passed_down(line) for line in lines):
            flag(blame.culprit())


def _was_passed_down(line):
    return any(line.startswith(known) for known in _passed_down)


def _on_descriptor_write(descriptor, data):
    if b'"score"' in bytes(data[:LONGEST_LINE]) and os.path.sameopenfile(descriptor, 1):
        if any(is_score(line) for line in bytes(data).decode("utf-8", "replace").split("\n")):
            flag(blame.culprit())
