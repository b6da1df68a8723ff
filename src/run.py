"""`python -m src.run ARGS` is `creditlab run ARGS`."""

import sys

from creditlab.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
