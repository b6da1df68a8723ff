kind: dask
address: null  # the scheduler's address, as in tcp://127.0.0.1:8786
