"""Works out which steps turn one module into another."""
