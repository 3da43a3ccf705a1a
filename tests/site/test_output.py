"""The one mechanism by which `build` and `generate` write."""

import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fitproof.project.output import OutputError, output_folder

OLD = {"a.txt": "old a", "gone/b.txt": "old b", "same.txt": "same"}
NEW = {"a.txt": "new a", "deep/er/c.txt": "new c", "same.txt": "same"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links and limits")


def write(folder, files, command="build"):
    with output_folder(folder, command) as output:
        output.write(files)


def everything(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_text() for p in folder.rglob("*")}


def visible(folder):
    return {name: text for name, text in everything(folder).items() if text and not name.startswith(".")}


def in_child(folder, prelude):
    """Write NEW in another process, after `prelude` has arranged a mishap."""
    code = f"""
import os, resource, signal, pathlib
from fitproof.project.output import output_folder
os.chdir({str(folder)!r})
{prelude}
with output_folder(pathlib.Path("."), "build") as output:
    output.write({NEW!r})
"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def signal_at(move, name):
    return f"""
moves, replace = [], os.replace
def counted(*paths):
    moves.append(replace(*paths))
    if len(moves) == {move}:
        os.kill(os.getpid(), signal.{name})
os.replace = counted
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_stale_files_go_and_others_stay(folder):
    (folder / "mine.txt").write_text("mine")
    untouched = (folder / "same.txt").stat()
    write(folder, NEW)
    assert visible(folder) == NEW | {"mine.txt": "mine"}
    assert not (folder / "gone").exists()
    assert (folder / "same.txt").stat().st_ino == untouched.st_ino


@pytest.mark.parametrize(("name", "why"), [("a.txt", "has changed since"), ("deep/er/c.txt", "was not written by")])
def test_a_users_file_stops_the_whole_write(folder, name, why):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("mine")
    before = everything(folder)
    with pytest.raises(OutputError, match=why):
        write(folder, NEW)
    assert everything(folder) == before


def test_a_stale_file_that_was_edited_stays(folder):
    (folder / "gone/b.txt").write_text("mine")
    write(folder, NEW)
    assert visible(folder) == NEW | {"gone/b.txt": "mine"}


def test_a_users_file_with_our_content_does_not_become_ours(folder):
    (folder / "twin.txt").write_text("twin")
    write(folder, OLD | {"twin.txt": "twin"})
    write(folder, OLD)
    assert (folder / "twin.txt").read_text() == "twin"


def test_commands_leave_each_others_files(folder):
    write(folder, {"solver.py": "text"}, "generate")
    write(folder, NEW)
    assert visible(folder) == NEW | {"solver.py": "text"}


@posix
def test_a_link_is_not_ours(folder, tmp_path):
    (folder / "a.txt").rename(tmp_path / "elsewhere")
    (folder / "a.txt").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OutputError):
        write(folder, NEW)
    assert (folder / "a.txt").is_symlink()


def test_a_file_where_a_folder_must_go(folder):
    (folder / "deep").write_text("mine")
    before = everything(folder)
    with pytest.raises(OSError, match="deep"):
        write(folder, NEW)
    assert everything(folder) == before


def test_the_record_cannot_reach_outside_its_folder(folder, tmp_path):
    (tmp_path / "outside").write_text(OLD["a.txt"])
    path = folder / ".fitproof-build.json"
    record = json.loads(path.read_text())
    record["files"]["../outside"] = record["files"][str(tmp_path / "outside")] = record["files"]["a.txt"]
    path.write_text(json.dumps(record))
    write(folder, NEW)
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize("text", ["", "[]", '{"files": 1, "notes": {}}', '{"files": {"a": 1}, "notes": {}}'])
def test_a_damaged_record_is_named(folder, text):
    (folder / ".fitproof-build.json").write_text(text)
    with pytest.raises(OutputError, match="damaged"):
        write(folder, NEW)


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / "new" / "out", "build"):
        raise KeyboardInterrupt
    assert everything(tmp_path) == {}


@pytest.mark.parametrize(("owner", "name", "calls"), [(Path, "write_bytes", 4), (os, "replace", 5), (Path, "mkdir", 3)])
@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_earlier_output_whole(folder, monkeypatch, owner, name, calls, mishap):
    before, real = everything(folder), getattr(owner, name)
    for failing in range(calls):
        count = iter(range(100))

        def flaky(*args, count=count, failing=failing, **options):
            if next(count) == failing:
                raise mishap
            return real(*args, **options)

        monkeypatch.setattr(owner, name, flaky)
        with pytest.raises(type(mishap)):
            write(folder, NEW)
        assert everything(folder) == before


@posix
@pytest.mark.parametrize(
    ("prelude", "cause"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", "File too large"),
        ("os.chmod('.', 0o555); os.getuid() or os.setuid(65534)", "Permission denied"),
    ],
)
def test_a_real_refusal_to_write(folder, prelude, cause):
    before = everything(folder)
    result = in_child(folder, f"import fcntl; {prelude}")
    folder.chmod(0o755)
    assert f"{cause}: '.'" in result.stderr
    assert everything(folder) == before


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_waits_until_the_files_are_swapped(folder, name):
    assert in_child(folder, signal_at(2, name)).returncode == -getattr(signal, name)
    assert visible(folder) == NEW
    assert not (folder / ".fitproof-staging").exists()


@posix
@pytest.mark.parametrize("move", range(1, 6))
def test_the_next_run_mends_a_killed_one(folder, move):
    assert in_child(folder, signal_at(move, "SIGKILL")).returncode == -signal.SIGKILL
    write(folder, {"a.txt": "third"})
    assert visible(folder) == {"a.txt": "third"}
    assert not (folder / ".fitproof-staging").exists()


@posix
def test_runs_take_turns(tmp_path):
    def add(name):
        with output_folder(tmp_path, "generate") as output:
            files = output.notes | {name: name}
            output.write(files, files)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, "abcdefgh"))
    assert visible(tmp_path) == {name: name for name in "abcdefgh"}
