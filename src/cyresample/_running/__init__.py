"""From a recipe to a result: choosing a backend, compiling, caching and counting threads."""
