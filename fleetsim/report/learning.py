"""Charts of training."""

from collections.abc import Iterator, Mapping
from typing import Any

from fleetsim.report.style import Chart, axis, colours, figure, line

Curves = Mapping[str, Mapping[str, list[Any]]]  # curves.csv by column, by controller


def learning_curves(curves: Curves, palette: dict[str, str], unit: str) -> Iterator[Chart]:
    """The objective of each learner; for a single one, also its loss and its layers."""
    curves = {label: columns for label, columns in curves.items() if "objective" in columns}
    if not curves:
        return
    x = axis("Episodes of training")
    traces = [_line(label, columns, "objective", palette[label]) for label, columns in curves.items()]
    caption = "On validation runs, which are apart from those of training and of measuring. Lower is better."
    drawn = figure(traces, x, axis(f"Objective ({unit})"))
    yield Chart("learning", "Learning curve", caption, drawn)
    if len(curves) > 1:
        return
    [(label, columns)] = curves.items()
    if any(columns.get("loss", ())):
        y = (
            axis("Loss", type="log", exponentformat="power")
            if all(map(_positive, columns["loss"]))
            else axis("Loss")
        )
        drawn = figure([_line(label, columns, "loss", palette[label])], x, y)
        yield Chart("loss", "Training loss", "The mean over each round's updates.", drawn)
    for kind, plural in (("weight", "weights"), ("bias", "biases")):
        layers = colours(name for name in columns if name.startswith(f"{kind}:"))
        traces = [_line(name.partition(":")[2], columns, name, colour) for name, colour in layers.items()]
        if traces:
            yield Chart(
                plural, f"Mean {plural}", "A line for each layer.", figure(traces, x, axis(f"Mean {kind}"))
            )


def _line(name: str, columns: Mapping[str, list[Any]], column: str, colour: str) -> dict[str, Any]:
    mode = "lines" if len(columns[column]) > 3 else "lines+markers"
    return line(name, columns["episodes"], columns[column], colour, connectgaps=True, mode=mode)


def _positive(value: float | None) -> bool:
    return value is None or value > 0
