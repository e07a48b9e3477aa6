"""Builds the compiled twins in `models/pages/native/`. Without a compiler, the install goes on."""

from pathlib import Path

import lxml
from Cython.Build import cythonize
from setuptools import Extension, setup

twins = [
    Extension(
        f"formgrove.models.pages.native.{source.stem}",
        [str(source)],
        language="c++",
        include_dirs=lxml.get_include(),
        extra_compile_args=["-O2", "-g0"],
    )
    for source in sorted(Path("models/pages/native").glob("*.pyx"))
]
extensions = cythonize(
    twins,
    build_dir="build/cython",
    exclude_failures=True,
    compiler_directives={"language_level": 3, "c_string_type": "str", "c_string_encoding": "utf8"},
)
for extension in extensions:
    extension.optional = True  # `cythonize` would drop this.
setup(ext_modules=extensions, options={"build_ext": {"parallel": True}})
