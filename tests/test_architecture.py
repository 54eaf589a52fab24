import ast
import subprocess
import sys
from collections import defaultdict

SOURCE = ("adsee", "adsee_engine", "db", "dashboard")
IMPORT_EVERY_WORKFLOW = """
import importlib, pkgutil, sys
from adsee_engine import workflows
for module in pkgutil.walk_packages(workflows.__path__, "adsee_engine.workflows."):
    importlib.import_module(module.name)
print(*sorted({"torch", "dlib", "ray"} & sys.modules.keys()), end="")
"""


def test_no_two_classes_share_a_name(pytestconfig):
    places, root = defaultdict(list), pytestconfig.rootpath
    for path in (path for package in SOURCE for path in (root / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path.relative_to(root).as_posix())
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_importing_a_workflow_loads_no_model_library():
    assert subprocess.check_output([sys.executable, "-c", IMPORT_EVERY_WORKFLOW]) == b""
