"""Print pip constraints that pin each requirement to its lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["compare"] + extras["plot"] + extras["dask"]:
    print(re.sub(r"\[.*\]", "", requirement).replace(">=", "=="))
print("pyparsing<3.3")  # later ones warn about how the oldest matplotlib calls them
