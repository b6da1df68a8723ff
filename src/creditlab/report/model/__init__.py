"""One model's features, tables and charts, as the report and the development document show them."""
