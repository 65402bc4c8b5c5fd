"""The `spacy-aaas` command. Commands import spaCy late, so that help and errors are quick."""
