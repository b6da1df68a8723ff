"""Where rows come from: built-in data sets, databases and files, with the limits on their size."""
