"""Users' files in and results out, in one process, in several, or on Ray."""
