import os
import stat

import pytest

from runy.kinds import folder
from runy.kinds.interface import ApplyError


@pytest.fixture
def conf(stay):
    return stay.root / "conf"


@pytest.fixture
def render(stay):
    return lambda files, **spec: stay.apply(folder, path="conf", files=files, **spec)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_folder_is_made_with_its_parents_and_outlasts_its_resource(stay):
    status = stay.apply(folder, path="./data/pg/")
    folder.release(stay.order("web", {"path": "./data/pg/"}))
    assert status["path"] == str(stay.root / "data/pg")
    assert os.path.isdir(status["path"])


def test_a_path_with_a_nul_is_refused(stay):
    with pytest.raises(ApplyError, match="NUL"):
        stay.apply(folder, path="a\0b")


@pytest.mark.parametrize("mode", ["0770", "770", "0o770"])
def test_mode_is_octal_whatever_the_umask_and_is_put_back(render, conf, mode):
    render({}, mode=mode)
    assert mode_of(conf) == 0o770
    conf.chmod(0o700)
    render({}, mode=mode)
    assert mode_of(conf) == 0o770


def test_a_mode_that_is_not_octal_makes_nothing(render, conf):
    with pytest.raises(ApplyError, match="like 0755"):
        render({}, mode="rwx")
    assert not conf.exists()


def test_a_read_only_folder_still_gets_its_files(render, conf):
    render({"a": "1"}, mode="0555")
    render({"a": "2"}, mode="0555")
    assert ((conf / "a").read_text(), mode_of(conf)) == ("2", 0o555)


def test_files_are_written_only_when_different_and_the_digest_follows_them(render, conf):
    first = render({"a.ini": "é\r\n", "deep/b.ini": "2"})
    before = (conf / "a.ini").stat()
    assert render({"deep/b.ini": "2", "a.ini": "é\r\n"}) == first
    assert render({"a.ini": "é\r\n", "deep/b.ini": "3"})["digest"] != first["digest"]
    assert (conf / "a.ini").stat().st_ino == before.st_ino
    assert (conf / "a.ini").read_bytes() == "é\r\n".encode()
    assert sorted(path.name for path in conf.rglob("*")) == ["a.ini", "b.ini", "deep"]


def test_a_file_gets_ordinary_permissions_and_keeps_those_it_is_given(render, conf):
    render({"run": "1"})
    (conf / "ordinary").touch()
    assert mode_of(conf / "run") == mode_of(conf / "ordinary")
    (conf / "run").chmod(0o700)
    render({"run": "2"})
    assert mode_of(conf / "run") == 0o700


def test_an_edited_file_is_not_overwritten_and_nothing_else_is_written(render, conf):
    render({"a": "1", "b": "1"})
    (conf / "b").write_text("mine")
    with pytest.raises(ApplyError, match="conf/b has content that runy didn't write"):
        render({"a": "2", "b": "2"})
    assert [(conf / name).read_text() for name in "ab"] == ["1", "mine"]
    (conf / "b").unlink()
    render({"a": "2", "b": "2"})
    assert [(conf / name).read_text() for name in "ab"] == ["2", "2"]


def test_a_file_that_already_has_the_wanted_content_is_adopted(render, conf):
    conf.mkdir()
    (conf / "a").write_text("1")
    render({"a": "1"})
    render({"a": "2"})
    assert (conf / "a").read_text() == "2"


def test_a_file_dropped_from_the_spec_is_left_alone_and_may_come_back(render, conf):
    render({"a": "1"})
    render({})
    assert (conf / "a").read_text() == "1"
    render({"a": "2"})
    assert (conf / "a").read_text() == "2"


@pytest.mark.parametrize("name", ["../x", "a/../../x", "out/x", "link", "{root}/x", "../conf"])
def test_no_file_is_written_outside_the_folder(stay, render, conf, name):
    conf.mkdir()
    (conf / "out").symlink_to("..")
    (conf / "link").symlink_to("../x")
    with pytest.raises(ApplyError, match="leads outside"):
        render({name.format(root=stay.root): "text"})
    assert not (stay.root / "x").exists()


def test_a_folder_may_itself_be_a_symlink(stay, render, conf):
    (stay.root / "real").mkdir()
    conf.symlink_to("real")
    assert render({"a": "1"})["path"] == str(conf)
    assert (stay.root / "real/a").read_text() == "1"


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"a/": ""}, "not a file's name"),
        ({"a\0": ""}, "not a file's name"),
        ({"a": "", "./a": ""}, "are one file"),
        ({"a": "", "a/b": ""}, "also the folder of"),
        ({"a": "\ud800"}, "surrogate"),
    ],
)
def test_files_that_cannot_be_written_are_refused_before_anything_is_made(render, conf, files, complaint):
    with pytest.raises(ApplyError, match=complaint):
        render(files)
    assert not conf.exists()


def test_what_is_in_the_way_is_named(stay, render, conf):
    conf.write_text("")
    with pytest.raises(ApplyError, match="conf is a file, where a folder is needed"):
        stay.apply(folder, path="conf/deeper")
    conf.unlink()
    conf.mkdir()
    os.mkfifo(conf / "pipe")
    with pytest.raises(ApplyError, match="pipe is not a regular file"):
        render({"pipe": ""})
