"""The spaCy component, its thinc model and its scorer."""
