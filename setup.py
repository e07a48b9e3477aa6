"""Builds the compiled twins in `models/pages/native/`. Without a compiler, the install goes on."""

import shutil
from pathlib import Path

import lxml
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

FOLDER = Path("models/pages/native")


class BuildWhatChanged(build_ext):
    """Reuses an editable install's last build, since uv installs again after any edit."""

    def build_extensions(self) -> None:
        super().build_extensions()
        # An editable install would fail to link a file that was not built.
        built = [e for e in self.extensions if Path(self.get_ext_fullpath(e.name)).exists()]
        self.extensions[:] = built

    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name))
        last = FOLDER / target.name
        if self.editable_mode and last.exists():
            if last.stat().st_mtime > Path(extension.sources[0]).stat().st_mtime:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(last, target)
                return
            last.unlink()
        # If compiling fails now, the Python must run, and not an outdated twin.
        target.unlink(missing_ok=True)
        super().build_extension(extension)


twins = [
    Extension(
        f"formgrove.models.pages.native.{source.stem}",
        [str(source)],
        language="c++",
        include_dirs=lxml.get_include(),
        extra_compile_args=["-O3", "-g0"],
    )
    for source in sorted(FOLDER.glob("*.pyx"))
]
extensions = cythonize(
    twins,
    build_dir="build/cython",
    exclude_failures=True,
    compiler_directives={"language_level": 3, "c_string_type": "str", "c_string_encoding": "utf8"},
)
for extension in extensions:
    extension.optional = True  # `cythonize` would drop this.
setup(
    ext_modules=extensions,
    cmdclass={"build_ext": BuildWhatChanged},
    options={"build_ext": {"parallel": True}},
)
