"""creditlab check"""

from argparse import Namespace

import pandas as pd

from ..composition import Composer, make_job, parse_overrides
from ..verbs.common.profiling import profile_dataset
from .terminal import say, show, show_data


def main(arguments: Namespace) -> None:
    job = make_job(Composer(arguments.config_dir), parse_overrides(arguments.overrides))
    profiled = profile_dataset(job.searches[0])
    show_data(profiled.profile, profiled.findings, every_column=True)
    if not profiled.findings:
        say("The checks found nothing.")
    if profiled.profile.correlations:
        say("\nStrongest correlations, on the training rows:")
        show(pd.DataFrame(profiled.profile.correlations[:5]))
    say(f"Data hash {profiled.dataset.data_hash[:16]}")
