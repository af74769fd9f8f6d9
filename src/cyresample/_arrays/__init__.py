"""Arrays in memory as callers hold them: viewing them in NumPy, and the way back to their kind."""
