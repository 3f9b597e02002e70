"""A patched copy of a wheel. Others may use `build`."""
