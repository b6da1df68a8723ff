"""creditlab example"""

from argparse import Namespace
from pathlib import Path

from ..verbs.example.function import write_example
from .terminal import say, suggest


def main(arguments: Namespace) -> None:
    files = write_example(arguments.folder)
    here = arguments.folder.resolve() == Path.cwd().resolve()
    place = "this folder" if here else f"'{arguments.folder}'"
    say(f"A synthetic loan book is in {place}. It describes no real person or lender.", "bold")
    width = max(len(file.name) for file in files)
    for file in files:
        say(f"  {file.name:<{width}}  {file.about}")
    if not here:
        say("Work in that folder.")
    suggest(
        (["check", "data=loans"], "the columns, and any traps"),
        (["run", "model=all", "data=loans"], "every family, then the verdict"),
    )
