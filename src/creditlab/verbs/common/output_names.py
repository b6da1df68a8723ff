"""Keeping the user's own columns beside outputs of the same name."""


def free_names(own: list[str], outputs: list[str]) -> dict[str, str]:
    """Return a new name for each of the `own` columns that is named like an output."""
    renamed = {}
    for name in (name for name in own if name in outputs):
        renamed[name] = f"{name} (input)"
        while renamed[name] in own:
            renamed[name] += " (input)"
    return renamed
