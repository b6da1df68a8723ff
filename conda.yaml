# Dependencies stand in pyproject.toml alone. MLflow shares this environment between checkouts, and src/run.py sees to
# it that each runs its own code.
name: creditlab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - .
