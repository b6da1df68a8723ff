"""From a lender's raw tables to a modelling sample and to vintages, by a recipe that runs as SQL in DuckDB."""
