"""A configuration checked against its data, so that every mistake shows before any work or any run."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..config import AUTO, Config
from ..data.dataset import Dataset, check_plan, outer_plan, within_fold
from ..data.splits import Plan
from ..errors import TrialFailed, UserError, require_choice
from ..models import make_family
from ..models.family import Family, Params
from ..prepare.fold import Fold
from ..prepare.inference import reweighted
from ..prepare.learn import copy_name
from ..prepare.recipe import Recipe, unsuited_keys
from ..prepare.sampler import build_sampler
from .forward_selection import ForwardSelector
from .recipes import hyperparameters, is_recipe_key, recipe_key, recipe_of, searched_configs, with_dotted_names
from .samplers import key_of, planned_trials
from .space import Space, parse_space

# Up to this size, forward selection follows the whole path.
_SMALL_TABLE_ROWS = 2_000
_SMALL_TABLE_COLUMNS = 30
_PATIENCE = 3
TOKEN_ROWS = 2_000


@dataclass(frozen=True)
class Setup:
    config: Config
    dataset: Dataset
    family: Family
    recipe: Recipe  # of the configuration; a trial's own is `recipe_for`
    space: Space
    trials: int
    objective: str
    search_plan: Plan  # what trials are validated on
    final_plan: Plan  # what the winner is validated on
    selector: ForwardSelector | None
    outer_plan: Plan | None = None  # the outer folds of nested cross-validation

    @property
    def label(self) -> str:
        return self.config.label or str(self.config.model.name)

    @property
    def sampled(self) -> bool:
        search, final = self.search_plan, self.final_plan
        return (len(search.rows), len(search.validated)) != (len(final.rows), len(final.validated))

    @property
    def has_token_budget(self) -> bool:
        return self.config.search.budget == "token"

    @property
    def prunes(self) -> bool:
        """Return whether trials are pruned.

        Grids never are, nor folds in time, whose small first folds favour simple settings.
        """
        search = self.config.search
        return search.prune and search.sampler != "grid" and not self.search_plan.forward

    @property
    def searches_recipes(self) -> bool:
        return any(is_recipe_key(dimension.name) for dimension in self.space.dimensions)

    def recipe_for(self, params: Params) -> Recipe:
        """Return the recipe of a trial with these parameters."""
        return (
            recipe_of(self.config.with_trial(params), self.family) if any(map(is_recipe_key, params)) else self.recipe
        )

    def with_recipe(self, recipe: Recipe) -> "Setup":
        return replace(self, recipe=recipe)

    def share_key(self, params: Params) -> Hashable:
        """Return what is equal for the candidates that share their work on a fold."""
        try:
            shared = self.family.share_key(self.family.complete(hyperparameters(params)))
        except TrialFailed:
            return key_of(params)
        return recipe_key(self.recipe_for(params)), shared

    def inside(self, fold: Fold) -> "Setup":
        """Return the same search on the training side of an outer fold, with its other side as the test set."""
        config, dataset = self.config, within_fold(self.dataset, fold, self.config)
        search_plan, final_plan = _plans(config, dataset, self.family)
        selector = _selector(config, dataset, self.family, self.objective)
        return replace(
            self, dataset=dataset, search_plan=search_plan, final_plan=final_plan, selector=selector, outer_plan=None
        )

    def with_search(self, **keys: Any) -> "Setup":
        """Return this setup with other `search` keys."""
        return set_up(replace(self.config, search=replace(self.config.search, **keys)), self.dataset)


def set_up(config: Config, dataset: Dataset, lenient: bool = False) -> Setup:
    """Check a configuration against its data.

    With `lenient`, preparation keys that do not suit the family are ignored.
    """
    task = dataset.task
    columns = [column.name for column in dataset.train.columns]
    spec = with_dotted_names(config.space or config.model.space)
    family = make_family(config.model, task.name, config.code, hyperparameters(spec))
    if objection := family.objection(dataset.train):
        raise UserError(f"model={config.model.name} {objection}")
    family.memory_bytes = config.search.memory_mb * 2**20
    family.required_columns = frozenset(config.selection.columns)
    family.read_files(config.model.params, dataset.train)
    objective = _objective("objective", config.objective or task.headline, dataset)
    if lenient and (ignored := unsuited_keys(family.needs, config.prepare)):
        config = replace(config, prepare=replace(config.prepare, **dict.fromkeys(ignored, AUTO)))  # type: ignore[arg-type]
    if lenient and _chooses_columns(config, family):
        config = replace(config, prepare=replace(config.prepare, max_features=None))

    if not spec and not config.model.params and family.settings:
        raise UserError("The space is empty. Give it a hyperparameter, or fix them with model.params.NAME=VALUE.")
    idle = {name for name, setting in family.settings.items() if setting.classes_only and not task.outcome.classes}
    space = parse_space({name: spec[name] for name in spec if name not in idle}, config.model.params, columns)
    if config.search.budget == "token":
        space = parse_space({}, (family.budget.token or {}) | config.model.params, columns)
    if family.is_fixed:
        space = parse_space({}, config.model.params, columns)
        if config.inference.method != "none" or config.selection.columns or _chooses_columns(config, family):
            raise UserError("A given card learns nothing. Remove inference= and the selection. keys.")
    recipes = _checked_recipes(config, dataset, family, space)
    _check_inference(config, dataset, recipes[0])

    search_plan, final_plan = _plans(config, dataset, family)
    setup = Setup(
        config=config,
        dataset=dataset,
        family=family,
        recipe=recipe_of(config, family),
        space=space,
        trials=planned_trials(space, config.search),
        objective=objective,
        search_plan=search_plan,
        final_plan=final_plan,
        selector=_selector(config, dataset, family, objective),
    )
    _check_plans(setup, recipes)
    return _with_outer_folds(setup, recipes) if config.outer_folds else setup


def _checked_recipes(config: Config, dataset: Dataset, family: Family, space: Space) -> list[Recipe]:
    """Return the recipes that trials can have, once each is known to suit the family and the data."""
    recipes = {}
    for searched in searched_configs(space, config, family, bool(dataset.task.outcome.classes)):
        if unsuited := unsuited_keys(family.needs, searched.prepare):
            raise UserError(f"model={config.model.name} cannot follow prepare.{unsuited[0]}. Remove that key.")
        if searched.prepare.max_features and _chooses_columns(config, family):
            raise UserError(
                "prepare.max_features cannot be combined with selection.columns or forward selection. "
                "Remove it, or use selection.enabled=false with no selection.columns."
            )
        recipe = recipe_of(searched, family)
        recipes[recipe_key(recipe)] = recipe
    first = hyperparameters({one.name: one.values[0] for one in space.dimensions} | space.fixed)
    for recipe in recipes.values():
        _check_named_columns(config, dataset, recipe)
        if recipe.balance.sampler:
            build_sampler(recipe.balance.sampler, config.seed)
    for method in sorted({recipe.balance.method for recipe in recipes.values()}):
        family.check_setup(first, [column.name for column in dataset.train.columns], method)
    return list(recipes.values())


def _check_inference(config: Config, dataset: Dataset, recipe: Recipe) -> None:
    declined, method = dataset.table.declined, config.inference.method
    if method != "none" and declined and dataset.table.times and declined.times is None:
        raise UserError(
            f"With data.time, inference needs '{dataset.table.data.time}' for every declined applicant, so that no "
            "fold learns from later ones. Add it, or remove data.time."
        )
    if method == "reweighting":
        try:
            reweighted(dataset.train, recipe)
        except TrialFailed as error:
            raise UserError(f"{error}.") from None


def _check_plans(setup: Setup, recipes: list[Recipe]) -> None:
    for balance in {(one.balance.method, one.balance.neighbours): one.balance for one in recipes}.values():
        for plan in (setup.search_plan, setup.final_plan):
            check_plan(setup.dataset, plan, balance)


def _with_outer_folds(setup: Setup, recipes: list[Recipe]) -> Setup:
    plan = outer_plan(setup.dataset, setup.config)
    for fold in plan.folds:
        try:
            _check_plans(setup.inside(fold), recipes)
        except UserError as error:
            raise UserError(f"outer_folds={len(plan.folds)} leaves too few rows for an inner search. {error}") from None
    return replace(setup, outer_plan=plan)


def _check_named_columns(config: Config, dataset: Dataset, recipe: Recipe) -> None:
    terms = [column.name for column in dataset.train.columns]
    if isinstance(recipe.copies, list):
        numbers = [column.name for column in dataset.train.columns if not column.nominal]
        for name in recipe.copies:
            require_choice("numeric column in prepare.copies", name, numbers)
    if recipe.copies:
        terms += [copy_name(name) for name in terms]
    for name in config.selection.columns:
        require_choice("column in selection.columns", name, terms)


def _plans(config: Config, dataset: Dataset, family: Family) -> tuple[Plan, Plan]:
    if not family.reads_columns:
        return dataset.plan, dataset.plan
    search, budget = config.search, family.budget
    sample = budget.sample if search.sample == AUTO else search.sample
    validation = budget.validation_sample if search.validation_sample == AUTO else search.validation_sample
    final = budget.final_sample if search.final_sample == AUTO else search.final_sample
    if search.final_sample == AUTO and final is not None:
        # The winner gets no fewer rows than the trials had. None is all of them.
        final = None if sample is None else max(sample, final)
    if search.budget == "token":
        sample = final = min(sample or TOKEN_ROWS, TOKEN_ROWS)
        validation = None
    thinned = partial(dataset.plan.thinned, dataset.structure, seed=config.seed)
    return thinned(sample, validation), thinned(final, None)


def _objective(key: str, name: str, dataset: Dataset) -> str:
    require_choice(f"{key} for a {dataset.task.name} target", name, dataset.task.directions)
    return name


def _chooses_columns(config: Config, family: Family) -> bool:
    """Return whether the search's columns are named by the user, or found by forward selection."""
    selection = config.selection
    return bool(selection.columns or (family.selects_columns if selection.enabled == AUTO else selection.enabled))


def _selector(config: Config, dataset: Dataset, family: Family, objective: str) -> ForwardSelector | None:
    selection = config.selection
    wanted = _chooses_columns(config, family)
    if selection.columns or config.search.budget == "token" or not (wanted and family.reads_columns):
        return None
    names = [column.name for column in dataset.train.columns]
    settings = [config.model.params | point for point in parse_space(selection.at, {}, names).grid()]
    for params in settings:
        family.check_setup(params, names, config.balance.method)
        try:
            family.complete(params)
        except TrialFailed as error:
            raise UserError(f"{error}.") from None
    patience = selection.patience
    if patience == AUTO:
        rows, columns = dataset.train.coded.shape
        patience = None if rows <= _SMALL_TABLE_ROWS and columns <= _SMALL_TABLE_COLUMNS else _PATIENCE
    return ForwardSelector(
        family,
        dataset.task,
        _objective("selection.objective", selection.objective or objective, dataset),
        settings,
        patience,
    )
