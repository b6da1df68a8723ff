"""Each study's one command, in an empty folder."""

from .common import CREDITLAB, empty_folder, process


def main(*studies: str) -> None:
    for study in studies or ("german_study", "australian_study", "bank_study", "titanic_rules"):
        with empty_folder():
            done = process(*CREDITLAB, "run", f"experiments={study}", memory=True)
        print(f"{done.output}\n{study}: {done.seconds / 60:.1f} min, {done.megabytes:,.0f} MB\n", flush=True)
