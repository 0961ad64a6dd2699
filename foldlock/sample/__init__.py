"""A synthetic experiment to try Foldlock on."""
