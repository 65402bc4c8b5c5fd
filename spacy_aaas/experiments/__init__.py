"""Measuring and tuning a trained pipeline on labelled data."""
