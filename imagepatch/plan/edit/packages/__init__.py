"""Plans the steps on packages. They go ahead of all others, which then see the new versions."""
