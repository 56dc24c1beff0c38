"""Against a real Bazel: `make test-bazel BAZEL=PREFIX`, where PREFIX holds conda-forge's bazel."""

import os
import subprocess

import pytest

from support.project import write

PREFIX = os.environ.get("BAZEL", "")
pytestmark = pytest.mark.bazel


def test_a_real_bazel(project, pool, monkeypatch, home):
    monkeypatch.setenv("JAVA_HOME", f"{PREFIX}/lib/jvm")
    flags = f"--noenable_bzlmod --repository_disable_download --action_env=LD_LIBRARY_PATH={PREFIX}/lib"
    write(home, {".bazelrc": f"build {flags}\nstartup --max_idle_secs=120\n"})
    rule = 'genrule(name = "copy", srcs = ["app.txt"], outs = ["out.txt"], cmd = "cp $< $@")\n'
    project.advance({"WORKSPACE": "", "BUILD": rule})
    path = pool.new("a")

    def bazel(*arguments):
        return subprocess.check_output([f"{PREFIX}/bin/bazel-real", *arguments], cwd=path, text=True).strip()

    assert pool.slot(path)["warmth"] == "cold"
    bazel("build", "//:copy")
    slot = pool.slot(path)
    assert (slot["output_base"], slot["warmth"]) == (bazel("info", "output_base"), "hot")
    pool.run("release", "a")
    project.advance({"app.txt": "changed\n"})
    assert pool.json("add", "b", "--create")["warmth"] == "hot"
    bazel("build", "//:copy")
    assert (path / "bazel-bin/out.txt").read_text() == "changed\n"
    assert bazel("info", "server_pid") == str(slot["server_pid"])
    assert "would=0" in pool.run("gc", "--max-idle-days", "0").err
    bazel("shutdown")
    assert pool.slot(path)["warmth"] == "warm"
    pool.run("gc", "--max-idle-days", "0", "--apply")
    assert (pool.slot(path)["warmth"], pool.slot(path)["notes"]) == ("cold", ["base reclaimed"])
