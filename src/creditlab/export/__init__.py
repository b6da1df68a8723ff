"""Files for other programs: scored tables and SQL."""
