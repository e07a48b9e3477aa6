"""Gathers the source folders into one package, and builds the compiled twins if it can."""

from pathlib import Path

import lxml
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("src/formgrove")

# With these links, setuptools finds every package, and an editable install sees each new file.
for folder in ("daemon", "models", "streams"):
    if not (PACKAGE / folder).exists():
        (PACKAGE / folder).symlink_to(f"../../{folder}")


class BuildAfresh(build_ext):
    """If compiling fails, the Python must run, and not an editable install's outdated twin."""

    def run(self) -> None:
        for outdated in PACKAGE.glob("models/**/*.so") if self.editable_mode else ():
            outdated.unlink()
        super().run()


twins = [
    Extension(
        f"formgrove.models.native.{source.stem}",
        [str(source)],
        language="c++",
        include_dirs=lxml.get_include(),
        extra_compile_args=["-O3", "-g0"],
    )
    for source in sorted(PACKAGE.glob("models/native/*.pyx"))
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
    cmdclass={"build_ext": BuildAfresh},
    options={"build_ext": {"parallel": True}},
)
