"""The table of verbs, from which `--help`, shell completion and `creditlab.__all__` come.

A verb is one folder of this package, and one line of `VERBS`. The folder has:

- `function.py`, with the public function, which returns a `display.result.Result`;
- `flags.py`, with `add_flags(parser)`, whose destinations are that function's parameters. It is imported for `--help`,
  so it imports nothing slow. It may define `call(**flags)` for the command to call in place of the function.
"""

from dataclasses import dataclass

BUILD = "build and compare models"
DECIDE = "put a model into use"
SCORE = "score applicants"
REVIEW = "review a model"


@dataclass(frozen=True)
class Verb:
    """One verb of the command line."""

    name: str
    job: str  # its group in `--help`
    help: str
    function: str = ""  # its name in Python, if that is not `name`
    ends: bool = True  # a server runs until it is stopped, and has no result

    @property
    def folder(self) -> str:
        return self.name.replace("-", "_")


VERBS = [
    Verb("example", BUILD, "write a synthetic loan book to practise on"),
    Verb("vintages", BUILD, "show how loans go bad over time, to choose a horizon and a definition of bad"),
    Verb("sample", BUILD, "build a modelling sample from applications, history and monthly performance"),
    Verb("check", BUILD, "describe the data and look for problems, without fitting a model"),
    Verb("run", BUILD, "search for the best model, and log every trial to MLflow"),
    Verb("compare", BUILD, "rank the searches of one data set or several, and test their differences"),
    Verb("bins", BUILD, "write a scorecard's bins to a file that you can edit"),
    Verb("ui", BUILD, "open MLflow's UI on this store", ends=False),
    Verb("clean", BUILD, "remove the models of losing trials, to free disk space"),
    Verb("cutoff", DECIDE, "show what each cut-off approves and earns, and recommend one"),
    Verb("promote", DECIDE, "make the best model the champion, if it passes the gates"),
    Verb("sign-off", DECIDE, "make the proposed challenger the champion, or refuse it", function="sign_off"),
    Verb("recalibrate", DECIDE, "adjust the champion's probabilities to a new default rate, as a new version"),
    Verb("rollback", DECIDE, "restore the previous champion"),
    Verb("predict", SCORE, "score a file with the champion"),
    Verb("serve", SCORE, "serve the champion over REST, following promotions and rollbacks", ends=False),
    Verb("export", SCORE, "write the champion as SQL or PMML, with rows to test it on", function="export_model"),
    Verb("expected-loss", SCORE, "work out a book's 12-month and lifetime expected loss", function="expected_loss"),
    Verb("monitor", REVIEW, "check the champion on new applicants and their outcomes"),
    Verb("validate", REVIEW, "test any PD or score against its outcomes, without refitting it"),
    Verb("diff", REVIEW, "show what changed between two models or versions"),
    Verb("document", REVIEW, "write the model development document, for a validator"),
    Verb("history", REVIEW, "list promotions, recalibrations and rollbacks"),
]

# The module of each public function. The last three have no verb of their own.
FUNCTIONS = {verb.function or verb.name: f"{__name__}.{verb.folder}.function" for verb in VERBS} | {
    "repeat": f"{__name__}.repeat.function",
    "load_search": f"{__name__}.load.function",
    "load_champion": f"{__name__}.load.function",
}
