"""Inference on a CPU or a GPU, from windows to readings. It never needs spaCy."""
