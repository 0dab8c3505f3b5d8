"""A run that can be left alone: workers, state, safe output and a report."""
