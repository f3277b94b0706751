"""The README's chart: seconds on the English corpus, beside the peers."""

from tests.benchmarks.peers import WRITE_IDS
from tests.benchmarks.report import LISTED, OURS

TITLES = {
    "learn": "learn 32,000 merges, as subword-nmt does",
    "apply": "apply them",
    "bytes": "learn 32,000 byte-level merges",
    "o200k": "encode with o200k",
}
OURS_AGAIN = ("filtered", "Python kernels")


def _bars(task, entries):
    """Each tool's label and seconds, the slowest first."""
    bars = []
    for name in LISTED[task]:
        if name not in OURS_AGAIN and "seconds" in entries.get(name, {}):
            label = f"{name} (ids)" if task == "apply" and name in WRITE_IDS else name
            bars.append((label, entries[name]["seconds"]))
    return sorted(bars, key=lambda bar: -bar[1])


def draw(tasks, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "bpelab"})
    bars = {task: _bars(task, tasks[task]) for task in TITLES}
    heights = [len(bars["apply"]), len(bars["o200k"])]
    size = 9, 0.8 + 0.25 * sum(heights)
    figure, axes = plt.subplots(2, 2, figsize=size, height_ratios=heights, layout="constrained")
    for plot, (task, title) in zip(axes.flat, TITLES.items(), strict=True):
        labels, seconds = zip(*bars[task], strict=True)
        colours = ["#d9730d" if label == OURS else "#9aa5b1" for label in labels]
        plot.bar_label(plot.barh(labels, seconds, color=colours), fmt="%.1f s", padding=3)
        plot.set_title(title, loc="left", fontsize=11)
        plot.set_xlim(0, seconds[0] * 1.2)
        plot.xaxis.set_visible(False)
        plot.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
