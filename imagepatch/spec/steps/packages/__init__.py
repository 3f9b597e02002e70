"""Steps that install or remove a distribution."""
