"""creditlab check"""

from argparse import Namespace

import pandas as pd

from ..composition import Composer, make_job, parse_overrides
from ..verbs.common.profiling import examine
from .terminal import say, show, show_data


def main(arguments: Namespace) -> None:
    job = make_job(Composer(arguments.config_dir), parse_overrides(arguments.overrides))
    examined = examine(job.searches[0])
    show_data(examined.profile, examined.findings, every_column=True)
    if not examined.findings:
        say("The checks found nothing.")
    if examined.profile.correlations:
        say("\nStrongest correlations, on the training rows:")
        show(pd.DataFrame(examined.profile.correlations[:5]))
    say(f"Data hash {examined.dataset.data_hash[:16]}")
