"""Draws each system's accuracy against its speed."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure


def plot_speed(points: Mapping[str, tuple[float, float]], path: Path) -> None:
    """`points` has each system's words a second, and its F1."""
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.scatter(*point, color="#0b6e7f" if name.startswith("ours") else "#8a94a3")
        axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center", size=8)
    axes.set(xscale="log", xlabel="Words a second", ylabel="F1 on VUA all-POS")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.2, y=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)
