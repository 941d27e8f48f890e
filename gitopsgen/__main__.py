"""The `gitopsgen` process."""

import gc
import sys

from gitopsgen.cli import main


def run() -> None:
    # A run builds millions of objects and hardly a cycle, so the usual collections only cost time.
    # A watch runs for months, and must free each round's garbage as any other program does.
    if "--watch" not in sys.argv:
        gc.set_threshold(2_000_000)
    try:
        main()
    finally:
        gc.freeze()  # Spares the search for garbage as the process ends.


if __name__ == "__main__":
    run()
