"""Builds the engine with CMake, and the few lines that tie it to Python with setuptools."""

import re
import shutil
import subprocess
from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

# Links into the repository, or in a source distribution a copy of what they lead to.
SOURCE = Path("source")


class BuildWithEngine(build_ext):
    def build_extension(self, ext: Pybind11Extension) -> None:
        if shutil.which("cmake") is None:
            raise SystemExit("cosift's engine is built by CMake, which is not installed.")
        folder = Path(self.get_ext_fullpath(ext.name)).parent.resolve()
        script = SOURCE / "scripts/package/build_library.cmake"
        subprocess.run(["cmake", f"-DDESTINATION={folder}", "-P", str(script)], check=True)
        ext.library_dirs.append(str(folder))
        super().build_extension(ext)

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        shutil.copy(Path(self.build_lib, "cosift/libcosift_package.so"), "src/cosift")


class PackWithEngine(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(
            base_dir, [name for name in files if Path(name).parts[0] != SOURCE.name]
        )
        shutil.copytree(
            SOURCE, Path(base_dir) / SOURCE, ignore=shutil.ignore_patterns("build", "node_modules")
        )


setup(
    version=re.findall(r"project\(cosift VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[
        0
    ],
    ext_modules=[
        Pybind11Extension(
            "cosift._engine",
            ["binding.cpp"],
            cxx_std=17,
            include_dirs=[str(SOURCE)],
            depends=[str(SOURCE / "drivers/package/package.h")],
            libraries=["cosift_package"],
            extra_compile_args=["-O1"],
            extra_link_args=["-Wl,-rpath,$ORIGIN"],
        )
    ],
    cmdclass={"build_ext": BuildWithEngine, "sdist": PackWithEngine},
)
