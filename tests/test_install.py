import os
import shutil
import subprocess
import sys
from pathlib import Path

import afield


def test_it_works_where_compiled_kernels_cannot_be_kept(tmp_path):
    """A file in the place of each cache folder stops even root from writing there."""
    package = tmp_path / "site" / "afield"
    shutil.copytree(
        Path(afield.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for folder in [path.parent for path in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    code = """
import afield
model = afield.star_model("baseline").fit(afield.read([("a", "x", 4), ("b", "x", 2)]))
print(afield.__file__, model.predict([("a", "x")])["prediction"][0] > 3)
"""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "XDG"))}
    env |= {"PYTHONPATH": str(package.parent), "HOME": str(tmp_path / "home")}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{package / '__init__.py'} True\n", "")
    assert not list(tmp_path.rglob("*.nbi"))
