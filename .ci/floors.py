"""Print pip constraints that pin each requirement to the lowest release that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = [each for name, group in project["optional-dependencies"].items() if name != "dev" for each in group]
for requirement in project["dependencies"] + extras:
    if not requirement.startswith(project["name"]):
        if not (floor := re.match(r"([\w.-]+)[^;]*?>= *([\w.]+)", requirement)):
            raise SystemExit(f"pyproject.toml gives no lowest version for {requirement}")
        print(f"{floor[1]}=={floor[2]}")
