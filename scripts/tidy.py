#!/usr/bin/env python3
"""Runs clang-tidy over the sources named, and over a source that includes each header named.

A clean result is remembered under a hash of all that decides it, none of which is the checkout's
path. So a fresh clone checks only what differs from some earlier one.
"""

import collections
import concurrent.futures
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "laneway" / "tidy"
CACHE_LIFETIME_S = 30 * 24 * 3600
CLANG_TIDY = shutil.which("clang-tidy-22") or "clang-tidy"
# The compiler of the same release: only its precompiled headers can be read.
CLANG = Path(shutil.which(CLANG_TIDY) or CLANG_TIDY).resolve().with_name("clang++")

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
MOC_OUTPUT = re.compile(r"\w+\.moc|moc_\w+\.cpp")


@functools.cache
def content(path):
    return path.read_text(errors="replace")


def clang_flags(command):
    """GCC's command without its files, its precompiled header and its warning options."""
    flags = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c", "-include"):
            next(words)
        elif not word.startswith("-W"):
            flags.append(word)
    return flags


class Unit:
    """A source file, how it is compiled, and the project's files that it reads."""

    def __init__(self, source, command):
        self.source = source
        self.flags = clang_flags(command)
        words = shlex.split(command)
        # The header that its target precompiles, with the flags that it is read under.
        self.prelude = ((words[words.index("-include") + 1], *self.flags)
                        if "-include" in words else None)
        self.files = {source}
        self.moc_outputs = set()
        folders = [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]
        unread = [source]
        while unread:
            includer = unread.pop()
            for name in INCLUDE.findall(content(includer)):
                if MOC_OUTPUT.fullmatch(name):
                    self.moc_outputs.add(name)
                    continue
                places = (folder / name for folder in [includer.parent, *folders])
                header = next((place.resolve() for place in places if place.is_file()), None)
                if header and header not in self.files:
                    self.files.add(header)
                    unread.append(header)

    def cache_entry(self, tool):
        configs = [folder / ".clang-tidy" for folder in self.source.parents
                   if folder.is_relative_to(ROOT) and (folder / ".clang-tidy").exists()]
        facts = [tool, self.flags, [(str(path), content(path))
                                    for path in configs + sorted(self.files)]]
        text = json.dumps(facts, ensure_ascii=False).replace(str(ROOT) + "/", "")
        return CACHE / hashlib.sha256(text.encode()).hexdigest()

    def findings(self, precompiled):
        """What clang-tidy has to say, or None if the source is clean."""
        # Empty files stand in for moc's output, so that nothing has to be built first.
        with tempfile.TemporaryDirectory() as stand_ins:
            for name in self.moc_outputs:
                Path(stand_ins, name).touch()
            run = subprocess.run(
                [CLANG_TIDY, "--quiet", self.source, "--", "-w", "-I" + stand_ins, *self.flags,
                 *precompiled.get(self.prelude, [])],
                cwd=BUILD, capture_output=True, text=True, errors="replace", check=False)
        if run.returncode == 0:
            return None
        # A library's headers are found through a link to its folder; name the real file.
        return re.sub(re.escape(str(BUILD)) + r"/include/[^:\n]+",
                      lambda path: os.path.realpath(path[0]), run.stdout or run.stderr)


def precompile(units, folder, pool):
    """The flags that load each prelude that several units share. That saves two thirds of the time."""
    def compile_one(prelude):
        header, *flags = prelude
        output = Path(folder, hashlib.sha256(repr(prelude).encode()).hexdigest())
        subprocess.run([CLANG, "-w", "-x", "c++-header", header, "-fpch-instantiate-templates",
                        "-o", output, *flags], cwd=BUILD, check=True)
        return ["-include-pch", output]

    uses = collections.Counter(unit.prelude for unit in units if unit.prelude)
    shared = [prelude for prelude, count in uses.items() if count > 1 and CLANG.exists()]
    return dict(zip(shared, pool.map(compile_one, shared)))


def select_units(files):
    """The units that cover `files`, and the files that none covers."""
    commands = {Path(entry["file"]).resolve(): entry["command"]
                for entry in json.loads(content(BUILD / "compile_commands.json"))}
    units = [Unit(source, command) for source, command in sorted(commands.items())
             if source.exists() and not source.is_relative_to(BUILD.resolve())]
    selected = [unit for unit in units if unit.source in files]
    uncovered = []
    for file in sorted(files):
        if any(file in unit.files for unit in selected):
            continue
        readers = [unit for unit in units if file in unit.files]
        if readers:
            selected.append(min(readers, key=lambda unit: len(unit.files)))
        else:
            uncovered.append(file)
    return selected, uncovered


def main():
    units, uncovered = select_units({Path(name).resolve() for name in sys.argv[1:]})
    for file in uncovered:
        print(f"{file}: error: no target compiles or includes this file")

    # The later lines of the version name the processor.
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    tool = [re.search(r"version \S+", version)[0], content(Path(__file__))]
    CACHE.mkdir(parents=True, exist_ok=True)
    entries = {unit: unit.cache_entry(tool) for unit in units}
    unchecked = [unit for unit in units if not entries[unit].exists()]

    failures = 0
    with (tempfile.TemporaryDirectory() as folder,
          concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool):
        precompiled = precompile(unchecked, folder, pool)
        outcomes = pool.map(lambda unit: unit.findings(precompiled), unchecked)
        for unit in units:
            findings = next(outcomes) if unit in unchecked else None
            if findings is None:
                entries[unit].touch()
            else:
                failures += 1
                print(findings, end="", flush=True)

    for entry in CACHE.iterdir():
        if entry.stat().st_mtime < time.time() - CACHE_LIFETIME_S:
            entry.unlink(missing_ok=True)
    print(f"clang-tidy: {len(units)} sources, {len(units) - len(unchecked)} known to be clean, "
          f"{failures} with findings")
    return 1 if failures or uncovered else 0


if __name__ == "__main__":
    sys.exit(main())
