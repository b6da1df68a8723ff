"""`python -m creditlab` is the `creditlab` command."""

from .cli import main

if __name__ == "__main__":
    main()
