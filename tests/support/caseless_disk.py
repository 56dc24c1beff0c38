"""A disk like a Mac's, on Linux: it keeps a name as first written, and finds it in any case or composition.

caseless_disk.py STORE MOUNT COMMAND... shows the folder STORE at MOUNT while the command runs. It needs a mount
namespace and a pid namespace of its own, whose end takes the mount and its server away.
"""

import os
import subprocess
import sys
import time
import unicodedata

import fuse

_STAT_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size", "st_blocks")


def key(name):
    return unicodedata.normalize("NFD", name).lower()


class CaselessDisk(fuse.Operations):
    use_ns = True

    def __init__(self, store):
        self._store = store

    def stored(self, path):
        if os.path.lexists(self._store + path):
            return self._store + path
        parent, name = os.path.split(path)
        folder = self.stored(parent)
        for present in os.listdir(folder):
            if key(present) == key(name):
                return os.path.join(folder, present)
        return os.path.join(folder, name)

    def getattr(self, path, handle=None):
        status = os.fstat(handle) if handle else os.lstat(self.stored(path))
        fields = {name: getattr(status, name) for name in _STAT_FIELDS}
        return dict(fields, st_atime=status.st_atime_ns, st_mtime=status.st_mtime_ns, st_ctime=status.st_ctime_ns)

    def readdir(self, path, handle):
        with os.scandir(self.stored(path)) as entries:
            return [(entry.name, {"st_ino": entry.inode()}, 0) for entry in entries]

    def readlink(self, path):
        return os.readlink(self.stored(path))

    def mkdir(self, path, mode):
        os.mkdir(self.stored(path), mode)

    def rmdir(self, path):
        os.rmdir(self.stored(path))

    def unlink(self, path):
        os.unlink(self.stored(path))

    def symlink(self, path, target):
        os.symlink(target, self.stored(path))

    def link(self, path, target):
        os.link(self.stored(target), self.stored(path))

    def rename(self, old, new):
        os.rename(self.stored(old), self.stored(new))

    def chmod(self, path, mode):
        os.chmod(self.stored(path), mode)

    def chown(self, path, user, group):
        os.lchown(self.stored(path), user, group)

    def utimens(self, path, times):
        os.utime(self.stored(path), ns=times, follow_symlinks=False)

    def truncate(self, path, length, handle=None):
        os.truncate(handle or self.stored(path), length)

    def create(self, path, mode):
        return os.open(self.stored(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(self.stored(path), flags)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def release(self, path, handle):
        os.close(handle)


def main(store, mount, *command):
    if os.fork() == 0:
        # The kernel takes two spellings for two files, so it must remember nothing about either.
        forgetful = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
        fuse.FUSE(CaselessDisk(store), mount, foreground=True, nothreads=True, use_ino=True, **forgetful)
        os._exit(0)
    while not os.path.ismount(mount):
        if os.waitpid(-1, os.WNOHANG)[0]:
            sys.exit("the disk could not be mounted")
        time.sleep(0.01)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main(*sys.argv[1:])
