"""Reading, profiling, checking and splitting the data."""
