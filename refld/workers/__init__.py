"""Worker processes, local or on a Dask cluster, under time and memory limits."""
