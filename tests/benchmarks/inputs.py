"""The benchmarks' data, made on first use and kept."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.measure import timed

SHARED = Path(__file__).parents[3] / "shared"
STAND_INS = SHARED / "tools/standin_scans.py"
REAL_SCAN = SHARED / "data/real/scannet/scans/scene0000_00"


class Inputs:
    def __init__(self, work):
        self.work = work
        self.origin = (
            "stand-in scans (real layouts, synthetic surfaces)" if STAND_INS.exists() else "synthetic rooms"
        )

    def fresh(self, name):
        shutil.rmtree(self.work / "scratch" / name, ignore_errors=True)
        return self.work / "scratch" / name

    def scans(self, name):
        """The root of `scannet`, `scannetpp` or `3rscan`."""
        if not (self.work / name).exists():
            making = self.fresh("making")
            if STAND_INS.exists():
                subprocess.run([sys.executable, STAND_INS, name, making / name], check=True)
            else:
                timed("toll-data", "synth", making, "--rooms", 150)
            for root in making.iterdir():
                if root.is_dir() and not (self.work / root.name).exists():
                    root.rename(self.work / root.name)
        return self.work / name

    def one_scan(self):
        return REAL_SCAN if REAL_SCAN.exists() else min((self.scans("scannet") / "scans").iterdir())

    def shards(self, name):
        out = self.work / f"{name}-shards"
        timed("toll-data", "build-3dssg" if name == "3rscan" else "build", self.scans(name), "--out", out)
        return out

    def copies(self, name, folders, times):
        """A ScanNet root in which links make each scan appear under several ids."""
        root = self.fresh(name)
        for number, folder in enumerate(folders * times):
            scene = f"scene{number // 2:04}_{number % 2:02}"
            (root / scene).mkdir(parents=True)
            for file in folder.iterdir():
                (root / scene / file.name.replace(folder.name, scene)).symlink_to(file)
        return root
