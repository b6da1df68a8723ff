# Dependencies stand in pyproject.toml alone.
name: creditlab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --editable .
