method: undersample
