"""model=all with its defaults, on bank's columns at two sizes."""

from .common import CREDITLAB, empty_folder, grown_bank, process


def main(*sizes: str) -> None:
    for rows in map(int, sizes or (45_000, 450_000)):
        with empty_folder():
            grown_bank(rows).to_csv("rows.csv", index=False)
            done = process(
                *CREDITLAB, "run", "model=all", "data=file", "data.path=rows.csv", "data.target=y", memory=True
            )
        print(f"{done.output}\n{rows:,} rows: {done.seconds / 60:.1f} min, {done.megabytes:,.0f} MB\n", flush=True)
