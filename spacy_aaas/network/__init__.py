"""The BART pointer network. It needs torch and transformers, and never spaCy."""
