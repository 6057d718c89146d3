"""`python -m benchmarks [CASE ...]`, in a Python that has bpy."""

import sys

from tools.extension import run_installed


def main() -> None:
    from . import suite  # It imports the extension, which must be installed first.

    suite.main(sys.argv[1:])


run_installed(main)
