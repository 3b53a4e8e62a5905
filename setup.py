"""Generates the ROS interfaces with CMake, where ROS wheels exist. colcon does not use this."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from setuptools import Distribution, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

HERE = Path(__file__).resolve().parent


class WithInterfaces(Distribution):
    def has_ext_modules(self) -> bool:
        return find_spec("ament_package") is not None

    def has_data(self) -> bool:
        """The name under which an editable build asks for `has_data_files`."""
        return bool(self.data_files)


class BuildPython(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            config = Path(self.build_lib, "safety_gate", "config")
            shutil.copytree(HERE / "config", config, dirs_exist_ok=True)


class BuildInterfaces(build_ext):
    def run(self) -> None:
        work = Path(self.build_temp).resolve()
        stage = work / "stage"
        # The cache of an earlier build names that build's temporary environment.
        shutil.rmtree(work, ignore_errors=True)
        options = [
            f"-DCMAKE_INSTALL_PREFIX={stage}",
            f"-DPython3_EXECUTABLE={sys.executable}",
            "-DPYTHON_INSTALL_DIR=python",
            "-DBUILD_TESTING=OFF",
            # The wheel must not count on a control_msgs that happens to be sourced now.
            "-DCMAKE_DISABLE_FIND_PACKAGE_control_msgs=ON",
        ]
        path = os.pathsep.join([os.environ["PATH"], sysconfig.get_path("scripts")])
        for arguments in (
            ["-S", HERE, "-B", work, "-G", "Ninja", *options],
            ["--build", work, "--target", "install"],
        ):
            subprocess.run(["cmake", *arguments], check=True, env={**os.environ, "PATH": path})
        self._place(stage)

    def _place(self, stage: Path) -> None:
        python = stage / "python"
        patterns = [
            f"safety_gate/{part}" for part in ("msg/*.py", "srv/*.py", "action/*.py", "*.so")
        ]
        modules = [
            f
            for p in (*patterns, "control_msgs/**/*.py", "control_msgs/*.so")
            for f in python.glob(p)
        ]
        folders = {file: file.parent.relative_to(python) for file in modules}
        # The ROS wheels put every ros_*.libs folder on the library path.
        folders |= dict.fromkeys(stage.glob("lib/*.so"), Path("ros_safety_gate.libs"))
        site = Path(sysconfig.get_path("platlib")).relative_to(sysconfig.get_path("data"))
        for file, folder in folders.items():
            if self.editable_mode:  # An editable wheel carries data files, but no built modules.
                self.distribution.data_files.append((str(site / folder), [str(file)]))
            else:
                self.mkpath(str(self.build_lib / folder))
                shutil.copy(file, self.build_lib / folder)


setup(
    packages=find_packages(include=["safety_gate*"]),
    package_dir={"": "."},
    package_data={"safety_gate": ["py.typed"]},
    data_files=[],
    setup_requires=(HERE / "requirements/ros.txt").read_text(encoding="utf-8").splitlines(),
    distclass=WithInterfaces,
    cmdclass={"build_py": BuildPython, "build_ext": BuildInterfaces},
)
