import json
import os
import random
import shutil
import time
from contextlib import suppress

import pytest

from runy.documents.fileset import FileSet
from runy.documents.globs import Globs


@pytest.fixture
def base(tmp_path):
    write(tmp_path / "app/src/a.py", "a")
    write(tmp_path / "app/src/lib/b.py", "b")
    (tmp_path / "app/.runy").mkdir()
    return tmp_path / "app"


@pytest.fixture
def files(base):
    return scanned(base)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def scanned(base):
    files = FileSet(Globs(str(base), ["src/**"]))
    files.scan()
    return files


def restored(files):
    return FileSet(files.globs, json.loads(json.dumps(files.dump())))


def notice(files, *names):
    base = files.globs.base
    return [os.path.relpath(path, base) for path in files.notice(os.path.join(base, name) for name in names)]


def test_the_first_scan_reports_every_file_and_the_second_none(base):
    files = FileSet(Globs(str(base), ["src/**"]))
    assert files.scan() == [f"{base}/src/a.py", f"{base}/src/lib/b.py"]
    assert files.scan() == []


def test_a_touch_moves_the_stamp_but_not_the_content(files, base):
    stamp, content = files.stamp, files.content()
    os.utime(base / "src/a.py", (1, 1))
    assert notice(files, "src/a.py") == ["src/a.py"]
    assert (files.stamp != stamp, files.content()) == (True, content)


def test_reading_chmod_and_irrelevant_files_change_nothing(files, base):
    stamp = files.stamp
    (base / "src/a.py").read_text()
    (base / "src/a.py").chmod(0o700)
    write(base / "src/.a.py.swp")
    write(base / "docs/x")
    assert notice(files, "src/a.py", "src/.a.py.swp", "docs/x", "docs", "src/never", "/elsewhere") == []
    assert files.stamp == stamp


def test_a_save_by_rename_is_seen_though_size_and_time_are_the_same(files, base):
    write(base / "src/new", "z")
    shutil.copystat(base / "src/a.py", base / "src/new")
    (base / "src/new").replace(base / "src/a.py")
    assert notice(files, "src/new", "src/a.py") == ["src/a.py"]


def test_only_the_hinted_paths_are_looked_at(files, base):
    write(base / "src/a.py", "changed")
    write(base / "src/lib/b.py", "changed")
    assert notice(files, "src/lib") == ["src/lib/b.py"]
    assert files.scan() == [f"{base}/src/a.py"]


def test_a_moved_folder_takes_its_files_along(files, base):
    (base / "src/lib").rename(base / "src/pkg")
    assert notice(files, "src/lib", "src/pkg") == ["src/lib/b.py", "src/pkg/b.py"]
    assert files.folders == {str(base), f"{base}/src", f"{base}/src/pkg"}


def test_a_hint_from_inside_a_new_folder_brings_in_all_of_it(files, base):
    write(base / "src/new/deep/c.py")
    write(base / "src/new/d.py")
    assert notice(files, "src/new/deep/c.py") == ["src/new/d.py", "src/new/deep/c.py"]


def test_a_base_that_is_deleted_and_made_again_is_followed(files, base):
    shutil.rmtree(base)
    assert len(files.notice([str(base)])) == 2
    assert files.folders == {str(base.parent)}
    write(base / "src/a.py")
    assert files.notice([str(base)]) == [f"{base}/src/a.py"]
    assert files.folders == {str(base), f"{base}/src"}


@pytest.mark.parametrize("name", [".gitignore", "src/.gitignore", "src/lib/.git"])
def test_a_folder_that_becomes_ignored_or_a_worktree_leaves_the_set(files, base, name):
    write(base / name, "lib")
    assert "src/lib/b.py" in notice(files, name)
    assert f"{base}/src/lib" not in files.folders


def test_a_change_to_a_symlinks_target_is_a_change_to_the_link(files, base):
    (base / "src/link").symlink_to("../shared/real")
    assert notice(files, "src/link") == []
    write(base / "shared/real", "1")
    assert notice(files, "shared") == ["src/link"]
    write(base / "shared/real", "22")
    assert notice(files, "shared/real") == ["src/link"]
    (base / "src/link").unlink()
    assert notice(files, "src/link") == ["src/link"]
    assert f"{base}/shared" not in files.folders


def test_content_is_the_same_in_a_copy_and_differs_after_a_rename(files, base):
    assert scanned(shutil.copytree(base, base.with_name("copy"))).content() == files.content()
    (base / "src/a.py").rename(base / "src/c.py")
    assert scanned(base).content() != files.content()


def test_content_sees_a_rewrite_that_kept_size_and_time(files, base):
    path, content = base / "src/a.py", files.content()
    before = path.stat()
    path.write_text("z")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    files.scan()
    assert files.content() != content


def test_hashes_are_saved_once_they_can_be_trusted_and_not_computed_again(files, base):
    deadline = time.monotonic() + 10
    while not all(entry[-1] for entry in files.dump()["files"].values()):
        assert time.monotonic() < deadline
        files.content()
    later = restored(files)
    shutil.rmtree(base / "src")
    assert later.content() == files.content()


def test_a_saved_set_reports_only_what_happened_meanwhile(files, base):
    later = restored(files)
    assert later.stamp == files.stamp
    (base / "src/a.py").unlink()
    write(base / "src/c.py")
    assert later.scan() == [f"{base}/src/a.py", f"{base}/src/c.py"]


@pytest.mark.parametrize(
    "saved", [[], "x", {"files": 3}, {"files": {"/a": [1], "b": [1, 2, 3, 4, ""], "/c": [1, 2, 3, None, ""]}}]
)
def test_garbage_in_saved_is_ignored(files, saved):
    later = FileSet(files.globs, saved)
    assert (len(later.scan()), later.stamp) == (2, files.stamp)


def test_a_name_that_is_not_utf8_works_throughout(files, base):
    name, content = os.fsdecode(b"src/caf\xe9"), files.content()
    write(base / name)
    assert notice(files, name) == [name]
    assert files.content() != content
    assert restored(files).scan() == []


def change_something(base, chance):
    """Returns the paths that a watcher would report."""
    path, other = (
        base.joinpath("src", *chance.choices(["a", "b", "node_modules"], k=chance.randrange(4))) for _ in "12"
    )
    rules = path / ".gitignore"
    action, *hints = chance.choice(
        [
            (lambda: write(path, "x" * chance.randrange(1000)), path),
            (lambda: write(rules, chance.choice(["a", "b/", ""])), rules),
            (lambda: path.mkdir(parents=True), path),
            (lambda: shutil.rmtree(path), path),
            (path.unlink, path),
            (lambda: path.rename(other), path, other),
        ]
    )
    with suppress(OSError):
        action()
    return [str(hint) for hint in hints]


@pytest.mark.parametrize("seed", range(5))
def test_following_hints_ends_where_a_fresh_scan_does(files, base, seed):
    chance = random.Random(seed)
    for _ in range(150):
        files.notice(change_something(base, chance))
        fresh = scanned(base)
        assert (files.stamp, files.folders, files.content()) == (fresh.stamp, fresh.folders, fresh.content())
