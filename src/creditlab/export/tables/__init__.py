"""Writers of tables: delimited text, Parquet and workbooks."""
