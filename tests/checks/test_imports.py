import subprocess
import sys

SCRIPT = """
import pkgutil, sys
import numpy
before = set(sys.modules)
import autograder.checks, autograder.practice
for package in autograder.checks, autograder.practice:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        __import__(module.name)
packages = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*sorted(packages - sys.stdlib_module_names - {"numpy"}))
"""


def test_the_checks_need_only_numpy():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["autograder"]
