"""Drawings are compared by their data, whichever library drew them."""

import json
import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from grader import call, function
from grader.checks.probes.figures import axes_of, read_axes
from grader.checks.probes.observation import observation_from_json, observation_to_json
from grader.checks.probes.observe import observe
from tests.checks.answers.judging import case_for

matplotlib.use("Agg")
TABLE = pd.DataFrame(
    {
        "shop": ["ash", "birch", "cedar", "dale"],
        "year": [2019, 2020, 2021, 2022],
        "day": pd.date_range("2024-01-01", periods=4),
        "month": pd.date_range("2024-01-31", periods=4, freq="ME"),
        "sold": [5, 9, 2, 7],
        "cost": [1.5, 2.5, 0.5, 4.0],
    }
)
PART = function("f", calls=lambda v, rng: [call(TABLE)])

# For each solution, code that draws the same and code that does not.
DRAWINGS = {
    "plt.bar(t.shop, t.sold)": (
        [
            "return t.set_index('shop').sold.plot.bar(color='red')",
            "t.sort_values('sold').plot.barh(x='shop', y='sold'); plt.axvline(3)",
            "plt.bar(range(4), t.sold); plt.xticks(range(4), t.shop); plt.show(); plt.close()",
            "[plt.bar(a, b, yerr=1) for a, b in zip(t.shop, t.sold)]; plt.clf()",
            "Figure().subplots().bar(t.shop, t.sold); print('drawn')",
            "sns.barplot(t, x='shop', y='sold', hue='shop', legend=True)",
        ],
        [
            "plt.figure()",
            "plt.plot(t.shop, t.sold)",
            "plt.bar(t.shop, t.cost)",
            "plt.bar(t.shop[::-1], t.sold)",
            "plt.bar(range(4), t.sold)",
        ],
    ),
    "plt.bar(t.year, t.sold)": (["t.plot.bar(x='year', y='sold')"], ["t.sold.plot.bar()"]),
    "plt.bar(t.day, t.sold)": (["t.plot.bar(x='day', y='sold')"], ["plt.bar(t.month, t.sold)"]),
    "t.plot.bar(x='shop', y=['sold', 'cost'])": (
        ["sns.barplot(t.melt('shop', ['sold', 'cost']), x='shop', y='value', hue='variable')"],
        ["t.plot.bar(x='shop', y='sold')"],
    ),
    "plt.plot(t.year, t.sold); plt.plot(t.year, t.cost)": (
        [
            "t.plot(x='year', y=['cost', 'sold'], marker='o')",
            "sns.lineplot(t.set_index('year')[['sold', 'cost']])",
        ],
        ["t.plot(x='year', y='sold')", "plt.plot(t.year + 0.001, t[['sold', 'cost']])"],
    ),
    "plt.plot(t.shop, t.sold)": (
        ["t.plot(x='shop', y='sold')"],
        ["plt.plot(t.shop[::-1], t.sold)"],
    ),
    "plt.plot(t.day, t.sold)": (["t.plot(x='day', y='sold')"], ["t.sold.plot()"]),
    "plt.plot(t.month, t.sold)": (["t.plot(x='month', y='sold')"], ["t.plot(x='day', y='sold')"]),
    "plt.scatter(t.cost, t.sold)": (
        [
            "plt.plot(t.cost[::-1], t.sold[::-1], 'o')",
            "t.plot.scatter('cost', 'sold', c='year')",
            "sns.scatterplot(t, x='cost', y='sold', hue='shop')",
        ],
        ["plt.scatter(t.sold, t.cost)", "plt.plot(t.cost, t.sold)"],
    ),
    "plt.hist(t.sold, bins=5)": (
        [
            "t.sold.hist(bins=5, rwidth=0.8)",
            "plt.hist(t.sold, bins=5, histtype='step')",
            "plt.hist(t.sold, bins=5, histtype='stepfilled')",
            "plt.stairs(*np.histogram(t.sold, 5))",
            "sns.histplot(t.sold, bins=5)",
        ],
        ["plt.hist(t.sold, bins=4)", "plt.hist(t.sold, bins=5, density=True)"],
    ),
    "plt.imshow(t[['sold', 'cost']])": (
        ["plt.colorbar(plt.pcolormesh(t[['sold', 'cost']]))", "sns.heatmap(t[['sold', 'cost']])"],
        ["plt.imshow(t[['sold', 'cost']].T)"],
    ),
    "plt.pie(t.sold, labels=t.shop)": (
        ["t.set_index('shop').sold.plot.pie(startangle=90, shadow=True)"],
        ["plt.pie(t.cost, labels=t.shop)"],
    ),
    "return t.sold.plot.box()": (["plt.boxplot(t.sold)"], ["plt.boxplot(t.cost)"]),
    "plt.fill_between(t.year, t.sold)": ([], ["plt.fill_between(t.year, t.cost)"]),
}


def drawn_by(code, **names):
    namespace = {"plt": plt, "np": np, "Figure": Figure, **names}
    if "sns" in code:
        namespace["sns"] = pytest.importorskip("seaborn")
    exec(f"def f(t):\n    {code}", namespace)
    return namespace


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("solution", "answer", "expected"),
    [
        (solution, answer, expected)
        for solution, both in DRAWINGS.items()
        for expected, answers in zip(("correct", "wrong"), both, strict=True)
        for answer in answers
    ],
)
def test_a_function_that_draws(solution, answer, expected):
    case = case_for(PART, drawn_by(solution)["f"])
    sent = json.dumps(observation_to_json(observe(case.probe, drawn_by(answer))))
    verdict = PART.type.verdict(observation_from_json(json.loads(sent)), case)
    assert verdict.status == expected, (verdict.feedback, verdict.expected)


def test_figures_left_open_are_not_drawn_over_and_a_named_one_is_watched():
    case = case_for(PART, drawn_by("plt.plot(t.sold)")["f"])
    figure, axes = plt.subplots()
    axes.plot([1, 2])
    try:
        for code in ("plt.plot(t.sold)", "axes.plot(t.sold)"):
            assert len(axes.lines) == 1
            seen = observe(case.probe, drawn_by(code, axes=axes))
            assert PART.type.verdict(seen, case).status == "correct"
            assert plt.gcf() is figure
    finally:
        plt.close(figure)


def test_labels_legend_and_scales_are_in_the_data():
    axes = Figure().subplots()
    axes.bar(["a"], [2], bottom=1, label="sold")
    axes.set(title="Sales", xlabel="shop", ylabel="units", yscale="log")
    axes.legend()
    (plot,) = map(read_axes, axes_of(axes.figure))
    assert (plot.title, plot.x_label, plot.y_label) == ("Sales", "shop", "units")
    assert (plot.x_scale, plot.y_scale, plot.legend) == ("linear", "log", ("sold",))
    assert (plot.marks[0].label, plot.marks[0].names, *plot.marks[0].bases) == ("sold", ("a",), 1)


def test_matplotlib_is_loaded_only_by_the_call_itself():
    script = """
import sys
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import Calls, call

def draw():
    import matplotlib.pyplot as plt
    plt.plot([1, 2]); plt.close()

observe(Calls("f", (call([1]),)), {"f": print})
assert not {"matplotlib", "pandas"} & set(sys.modules)
assert observe(Calls("f", (call(),)), {"f": draw}).outcomes[0].effects.plots
"""
    subprocess.run([sys.executable, "-c", script], check=True)
