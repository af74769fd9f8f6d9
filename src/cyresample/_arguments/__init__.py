"""Checking a caller's options, and writing the recipe that they ask for."""
