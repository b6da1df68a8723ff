method: fuzzy
