"""The wheel holds all that a run needs."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_outside_the_checkout(cli, sample):
    source, site = cli.folder / "source", cli.folder / "site"
    shutil.copytree(ROOT / "textcat", source / "textcat", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    [wheel] = (source / "dist").glob("textcat_cli-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
        files = {str(path.relative_to(source)) for path in (source / "textcat").rglob("*") if path.is_file()}
        assert files <= set(archive.namelist())

    kernels = os.environ.get("TEXTCAT_CACHE_DIR") or str(
        ROOT / "textcat" / "runtime" / "native" / "__pycache__"
    )
    env = {"PYTHONPATH": str(site), "TEXTCAT_CACHE_DIR": kernels}
    where = [sys.executable, "-c", "import textcat; print(textcat.__file__)"]
    assert subprocess.check_output(where, cwd=cli.folder, env=env, text=True).startswith(str(site))
    figures = cli.json(
        "evaluate", sample, "--folds", 2, "--preset", "textbook", "--report", "r.html", env=env
    )
    assert figures["accuracy"] > 0.8 and (cli.folder / "r.html").exists()
