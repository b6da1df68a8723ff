method: oversample
