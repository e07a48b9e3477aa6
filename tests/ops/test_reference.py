import os
import subprocess
import sys

from ops.reference import REFERENCE, reference


def test_the_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference(), "run `python -m ops.reference`"


def test_it_depends_on_neither_the_machine_nor_the_environment():
    script = (
        "import os; os.cpu_count = lambda: 7; "
        "from ops.reference import reference; print(reference(), end='')"
    )
    variables = os.environ | {"FORMGROVE_PORT": "1", "COLUMNS": "30", "PYTHONUTF8": "1"}
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script], cwd=REFERENCE.parents[1], env=variables
    )
    assert elsewhere.decode() == reference()
