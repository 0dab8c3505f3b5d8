"""From read papers to a dataset: works are merged and linked, and everything gets its URI."""
