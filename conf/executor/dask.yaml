kind: dask
address: null  # of the scheduler, as in tcp://127.0.0.1:8786
