import shutil

from scenes import Scene
from support.pool import Pool
from support.project import write


def pool_slot(stage):
    pool = Pool(stage.project.root)
    slot = pool.add("main", "--detach")
    pool.run("release", slot)
    write(slot, {"late.txt": "written late"})

    def check_gone():
        assert not slot.exists()

    def check_saved_part():
        assert (slot / "late.txt").read_text() == "written late"
        shutil.rmtree(slot)

    return Scene(["pool", "prune", slot], [{"path": str(slot)}], (), check_gone, check_saved_part)


def output_base(stage):
    base = stage.home / "bazel" / ("a" * 32)
    write(stage.home, {".bazelrc": f"startup --output_user_root={base.parent}"})
    write(base, {"DO_NOT_BUILD_HERE": str(stage.home / "gone"), "execroot/out": "built", "lock": ""})

    def check_gone():
        assert not base.exists()

    return Scene(["pool", "gc"], [{"path": str(base)}], check_gone=check_gone)
