# %% [markdown]
# # Workshop: from k-anonymity to differential privacy
#
# The printed worksheet's numbers. 100 points.
#
# How can you publish something useful about a group of people without exposing any one of them? You
# will first try to make a *table* safe, and see how that fails. Then you will make the *method* safe,
# with differential privacy, and find out what it costs and what it promises. You need basic
# probability and Python. Everything else is taught here.
#
# **Conventions for the whole worksheet**
#
# - A **number** must be within 0.1% of the right value. Write the expression and let Python work it
#   out, or round to at least four significant figures. Three, where they are too few, earn three
#   quarters of the points. `e` is the base of every logarithm.
# - A **formula** is a string of Python arithmetic, such as `"2 * h / (n + 1)"`.
# - For a **choice**, give the letter printed beside the option, as a string such as `"Z"`.
# - A **function** is tested on inputs that you have not seen. It returns its result without
#   rounding, and may use numpy, pandas or plain Python. `rng` is a numpy `Generator`: take your
#   randomness from it.
# - Two datasets are **neighbours** when one is the other with one record added or removed.
#   Randomised response is the exception, and says so.
# - **Labs** are not graded. They plot what your own code does, so a strange plot is a useful warning.
#
# The questions follow the week 4 workshop of COMP90073, Trustworthy Machine Learning, and the table in
# question 1 is modelled on that workshop's. No record here is a real person's.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
# 4. For a written part, edit the text cell that begins "Your answer".
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.
# It needs Python with numpy, pandas, matplotlib.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=dp-workshop for=original revision=ec01dcf3
def _worksheet_tools(names, heading='The tools of dp-workshop for original'):
    import glob, linecache

    for file in [names.get("__file__", ""), (lambda: 0).__code__.co_filename, *glob.glob("*.py")]:
        lines = [line[4:] for line in linecache.getlines(file) if line.startswith("#:: ")]
        if lines and heading in lines[0]:
            return exec("".join(lines), names)
    print("The self-checks and data are missing. Save the whole file here, and run it again.")
    for name in ("self_check", "self_check_results", "show_lab"):
        names[name] = lambda *args, **kwargs: []


_worksheet_tools(globals())

# %% [markdown]
# ## Question 1: k-anonymity with Incognito (20 points)
#
# Points: `column_roles` 1, `min_class_size` 2, `generalise` 2, `suppressed_rows` 2, `size_after_suppression` 1, `incognito` 4, `minimal_releases` 3, `homogeneous_class` 2, `guess_bound` 1, `smallest_class` 1, `missed_column` 1.

# %% [markdown]
# A bank wants to publish which of its customers were granted a loan. Deleting the names is not
# enough: anyone who knows a neighbour's postcode and age can often find the one row that fits.
# Latanya Sweeney found the governor of Massachusetts in "anonymous" hospital records this way.
#
# ### Three kinds of column
#
# - An **identifier** singles a person out by itself. It is always removed.
# - A **quasi-identifier** is shared by many people, and an outsider could look it up or estimate
#   it. A few of them together can single a person out.
# - A **sensitive** column is what the outsider does not know and should not learn.
#
# *Example.* In a hospital's file the patient number is an identifier, the date of admission is a
# quasi-identifier, and the diagnosis is sensitive.
#
# Here is the bank's table, with income in thousands. Assume that an outsider can tell where a
# customer lives, how old they are, what they earn, and the everyday facts that any neighbour would
# know, but nothing about their dealings with the bank.
#
# | row | postcode | age | income | loan |
# | --- | --- | --- | --- | --- |
# | 0 | 3000 | 29 | 100 | Y |
# | 1 | 3100 | 39 | 70 | N |
# | 2 | 3022 | 22 | 60 | Y |
# | 3 | 3001 | 46 | 80 | Y |
# | 4 | 3140 | 41 | 110 | Y |
# | 5 | 3101 | 27 | 40 | N |
# | 6 | 3200 | 25 | 55 | Y |
# | 7 | 3516 | 33 | 80 | N |
# | 8 | 3097 | 40 | 30 | Y |
# | 9 | 3482 | 52 | 50 | N |
# | 10 | 3561 | 41 | 55 | Y |
# | 11 | 3000 | 25 | 45 | Y |
#
# **Task.** Besides `postcode`, `age`, `income` and `loan`, the bank's full file has the columns
# `credit_score`, `full_name`, `gender`. Set `column_roles` to a dictionary from each of these
# seven names to its role: `"identifier"`, `"quasi-identifier"` or `"sensitive"`.

# %%
import pandas as pd

customers = pd.DataFrame({
    "postcode": [3000, 3100, 3022, 3001, 3140, 3101, 3200, 3516, 3097, 3482, 3561, 3000],
    "age": [29, 39, 22, 46, 41, 27, 25, 33, 40, 52, 41, 25],
    "income": [100, 70, 60, 80, 110, 40, 55, 80, 30, 50, 55, 45],
    "loan": ['Y', 'N', 'Y', 'Y', 'Y', 'N', 'Y', 'N', 'Y', 'N', 'Y', 'Y'],
})
k = 3

# bands[column][level] maps each label to its lowest and highest value, both included.
bands = {
    "postcode": [
        {'30*': (3000, 3099), '31*': (3100, 3199), '3[2,4,5]*': (3200, 3599)},
        {'3[0,1]*': (3000, 3199), '3[2,4,5]*': (3200, 3599)},
        {'3*': (3000, 3599)},
    ],
    "age": [
        {'21-30': (21, 30), '31-40': (31, 40), '41+': (41, 120)},
        {'21-30': (21, 30), '31+': (31, 120)},
        {'*': (21, 120)},
    ],
    "income": [
        {'0-49': (0, 49), '50-99': (50, 99), '100+': (100, 999)},
        {'*': (0, 999)},
    ],
}

# %%
column_roles = ...

# %% [markdown]
# ### Hiding in a crowd
#
# Rows that agree on *all* the chosen columns form an **equivalence class**. A table is
# **$k$-anonymous** on those columns if every class has at least $k$ rows, so that whoever is looked
# up, at least $k$ rows fit. The bank wants $k = 3$.
#
# *Example.* The five rows (north, cat), (north, cat), (north, dog), (south, dog), (south, dog) have
# classes of 3 and 2 on the first column, and of 2 and 3 on the second. On both together the classes
# have 2, 1 and 2 rows. Each column alone is 2-anonymous, and the pair is not.
#
# **Task.** Write `min_class_size(table, columns)`. `table` is a DataFrame with at least one row and
# no missing values, and `columns` is a list of one or more of its column names. Return the number
# of rows in the smallest class. A combination of values that no row has is not a class. Take care:
# if the columns are categorical, as those made by `pd.cut` are, pandas may list such combinations
# with a count of 0.

# %%
def min_class_size(table, columns):
    ...

# %% [markdown]
# ### Generalising and suppressing
#
# There are two ways to be rid of a small class. To **generalise** is to replace each value in a
# column by a coarser label, so that classes merge. Each column has a hierarchy of levels, given
# above as `bands`. Level 0 is already coarser than the raw values.
#
# | Level | postcode | age | income |
# |---|---|---|---|
# | 0 | `30*`, `31*`, `3[2,4,5]*` | `21-30`, `31-40`, `41+` | `0-49`, `50-99`, `100+` |
# | 1 | `3[0,1]*`, `3[2,4,5]*` | `21-30`, `31+` | `*` |
# | 2 | `3*` | `*` | |
#
# A choice of one level for each column is a **node**, written (postcode, age, income). To
# **suppress** is to delete the rows of every class with fewer than $k$ rows. Losing a few outliers
# can save a whole column from being coarsened, but the table has changed, so test it again.
#
# *Example.* With postcode at level 1, age at level 0 and income at level 0, a customer with the
# values 3150, 58, 72 becomes `3[0,1]*`, `41+`, `50-99`. If a node's classes have 9, 8, 2 and 1
# rows and $k$ is 5, suppression deletes three rows, and the smallest class left has 8.
#
# **Tasks.**
#
# - Write `generalise(table, levels)`. `levels` is a dictionary such as `{"age": 1, "income": 0}`
#   that names some or all of the columns in `bands`. Return a new DataFrame in which those columns
#   hold their labels from `bands`, with the other columns and the order of the rows as they were.
#   Do not change `table` itself.
# - At the node (1, 2, 0) `customers` is not 3-anonymous. Set `suppressed_rows` to a list
#   or set of the row numbers that suppression deletes. Rows count from 0, as in the table above.
# - Set `size_after_suppression` to the size of the smallest class that is left.

# %%
def generalise(table, levels):
    ...

# %%
suppressed_rows = ...
size_after_suppression = ...

# %% [markdown]
# ### Searching the lattice with Incognito
#
# From here on, use the whole table and suppress nothing. A node **passes** if the table, generalised
# to it, is $k$-anonymous. This table has only 18 nodes, but ten columns of four levels have a
# million, and each test reads every row. Incognito (LeFevre, DeWitt and Ramakrishnan, 2005) also
# tests nodes on *some* of the columns, and avoids most tests by two rules.
#
# - **Roll-up: success spreads to coarser levels.** If a node passes, so does every node on the same
#   columns whose levels are all at least as high.
# - **The subset property: failure spreads to larger sets of columns.** If a node fails, so does every
#   node that adds columns to it, since another column can only split classes.
#
# The algorithm takes every single column, then every pair, and so on up to all of them. For each set
# of columns it goes through the nodes from fine to coarse, and for each node:
#
# 1. If leaving out any one column gives a node that failed, this one fails. No test.
# 2. Otherwise, if a finer node on the same columns passed, this one passes. No test.
# 3. Otherwise, test it.
#
# *Example.* Column `x` has levels 0 and 1, and column `y` has levels 0, 1 and 2.
#
# | Node | Result | How we know |
# |---|---|---|
# | `x` 0 | passes | test |
# | `x` 1 | passes | roll-up |
# | `y` 0 | fails | test |
# | `y` 1 | passes | test |
# | `y` 2 | passes | roll-up |
# | (0, 0) and (1, 0) | fail | subset property: `y` 0 failed |
# | (0, 1) | fails | test: each column passes alone, which proves nothing about the pair |
# | (0, 2) and (1, 1) | pass | one test each |
# | (1, 2) | passes | roll-up |
#
# **Task.** Write `incognito(top_levels, is_anonymous)`, for any number of columns.
#
# - `top_levels` maps each column to its highest level, such as `{"x": 1, "y": 2}`.
# - `is_anonymous(node)` is the test. Give it one dictionary from one or more of the columns to their
#   levels, such as `{"y": 0}` or `{"x": 0, "y": 1}`. It returns `True` or `False`.
# - Return a list or set of **every** passing node on all the columns, each a tuple of levels in the
#   order of `top_levels`. It may be empty. In the example it is `[(0, 2), (1, 1), (1, 2)]`.
#
# Half the points are for the result. The other half are for pruning, and your calls of
# `is_anonymous` are recorded: never test a node that your earlier results settle, and never test one
# until each node made by leaving out one of its columns is known to pass. `itertools.combinations`
# gives the sets of columns, and `itertools.product` gives nodes with finer ones always first.

# %%
def incognito(top_levels, is_anonymous):
    ...

# %% [markdown]
# ### Choosing a release, and attacking it
#
# Coarser data is less useful, so we want a **minimal** release: a passing node such that no other
# passing node is at least as fine in every column. There can be several, none finer than another.
# In the example (0, 2) and (1, 1) are minimal, and (1, 2) is not.
#
# $k$-anonymity hides *which row* is yours. It says nothing about what the rows contain. If everyone
# in your class has the same sensitive value, the attacker learns yours without finding your row.
# Such a class is **homogeneous**, and this is the **homogeneity attack**.
#
# **Tasks.**
#
# - Set `minimal_releases` to a list or set of all the minimal nodes of `customers`, each a tuple
#   (postcode, age, income). You can give your `incognito` the test
#   `lambda node: min_class_size(generalise(customers, node), list(node)) >= k`, or work by hand.
# - Among all the classes of those releases, exactly one is homogeneous in `loan`. Set
#   `homogeneous_class` to a list or set of its row numbers.

# %%
minimal_releases = ...
homogeneous_class = ...

# %% [markdown]
# ### What $k$-anonymity promises
#
# **`guess_bound`.** A release is 3-anonymous. An attacker knows your quasi-identifiers and
# nothing else, and picks at random among the rows that fit. Give the largest probability, from 0 to
# 1, that the row picked is yours.
#
# **`smallest_class`.** Which change to a table can make its smallest class smaller?
#
# - **A.** Coarsening a column can, and deleting rows cannot.
# - **B.** Neither can.
# - **C.** Deleting rows can, and coarsening a column cannot.
# - **D.** Both can.
#
# **`missed_column`.** The bank adds each customer's branch to a 3-anonymous release, believing
# that no outsider knows it. An attacker does know yours. How many rows now fit you?
#
# - **A.** At least 3: the guarantee holds whatever an attacker knows.
# - **B.** Perhaps only one: the guarantee is only as good as the guess of what attackers know.
# - **C.** At least 2: each column that was missed costs one row.

# %% otter={"tests": ["column_roles", "min_class_size", "generalise", "suppressed_rows", "size_after_suppression", "incognito", "minimal_releases", "homogeneous_class", "guess_bound", "smallest_class", "missed_column"]}
guess_bound = ...
smallest_class = ...
missed_column = ...

# %% [markdown]
# ### Lab: the lattice, and your releases side by side
#
# The first plot shows the smallest class at each node, by your own functions, with a line from each
# node to the next coarser ones. Raise $k$ and watch the passing region retreat upwards. The second
# shows the loans in each class of your `minimal_releases`. What does a bar of one colour give away?

# %% tags=["otter_ignore"]
def plot_lattice(wanted_k):
    import itertools
    import matplotlib.pyplot as plt

    nodes = list(itertools.product(*(range(len(levels)) for levels in bands.values())))
    place = {}
    for node in nodes:
        layer = [other for other in nodes if sum(other) == sum(node)]
        place[node] = (layer.index(node) - (len(layer) - 1) / 2, sum(node))
    _, axes = plt.subplots(figsize=(8, 6))
    for node, (x, y) in place.items():
        for other, (x2, y2) in place.items():
            if y2 == y + 1 and all(a <= b for a, b in zip(node, other)):
                axes.plot([x, x2], [y, y2], color="0.8", linewidth=1)
        size = min_class_size(generalise(customers, dict(zip(bands, node))), list(bands))
        box = {"boxstyle": "round", "facecolor": "#9ecae1" if size >= wanted_k else "white"}
        axes.text(x, y, f"{node}\nsmallest: {size}", ha="center", va="center", bbox=box)
    axes.set(xticks=[], xlim=(-2.6, 2.6), ylim=(-0.5, 5.5), xlabel="Nodes, as (postcode, age, income)")
    axes.set(ylabel="Total of the levels (higher is coarser)", title=f"Shaded nodes pass at k = {wanted_k}")


show_lab(plot_lattice, needs=["min_class_size", "generalise"], wanted_k=(1, 8, 1, 3))

# %% tags=["otter_ignore"]
def plot_releases():
    import matplotlib.pyplot as plt

    nodes = sorted(tuple(int(level) for level in node) for node in minimal_releases)
    _, panels = plt.subplots(
        1, len(nodes), figsize=(5 * len(nodes), 3.5), squeeze=False, sharex=True, layout="constrained"
    )
    for axes, node in zip(panels[0], nodes):
        release = generalise(customers, dict(zip(bands, node)))
        names = release[list(bands)].astype(str).agg(", ".join, axis=1)
        counts = pd.crosstab(names, release["loan"])
        counts.plot.barh(stacked=True, ax=axes, color={"N": "#e69f00", "Y": "#0072b2"})
        axes.set(title=f"Release {node}", xlabel="Customers", ylabel="Class (postcode, age, income)")
        axes.locator_params(axis="x", integer=True)
        axes.legend(title="Loan", loc="upper left", bbox_to_anchor=(1, 1))


show_lab(plot_releases, needs=["generalise", "minimal_releases"])

# %% [markdown]
# ### Lab: Incognito, one test at a time
#
# This replays the tests that your `incognito` makes on `customers`. Each row is a set of columns, and
# each box is a node. A test is numbered, and the nodes that it settles turn pale: those are pruned, and
# need no test. Step through it. Which single test saves the most work? A red edge marks a test that your
# earlier results had already settled.

# %% tags=["otter_ignore"]
def plot_search(tests_shown):
    import itertools
    import matplotlib.pyplot as plt
    from matplotlib.patches import Patch

    tests = []

    def recorded(node):
        tests.append((dict(node), min_class_size(generalise(customers.copy(), node), list(node)) >= k))
        return tests[-1][1]

    def settled(node, earlier):
        for other, passed in earlier:
            coarser, finer = (node, other) if passed else (other, node)
            if all(column in finer and level >= finer[column] for column, level in coarser.items()):
                return "pruned: must pass" if passed else "pruned: must fail"
        return "not known yet"

    incognito({column: len(levels) - 1 for column, levels in bands.items()}, recorded)
    shown = tests[:tests_shown]
    colours = {"tested: passes": "#56b4e9", "pruned: must pass": "#d9edf9", "tested: fails": "#e69f00"}
    colours.update({"pruned: must fail": "#faebcc", "not known yet": "white"})
    rows = [columns for size in (1, 2, 3) for columns in itertools.combinations(bands, size)]
    figure, axes = plt.subplots(figsize=(11, 5), layout="constrained")
    for y, columns in enumerate(rows):
        for x, levels in enumerate(itertools.product(*(range(len(bands[c])) for c in columns))):
            node, text, edge = dict(zip(columns, levels)), ",".join(map(str, levels)), "0.6"
            state = settled(node, shown)
            for number, (tested, passed) in enumerate(shown):
                if tested == node:
                    state, text = "tested: passes" if passed else "tested: fails", f"{text}\n#{number + 1}"
                    edge = edge if settled(node, shown[:number]) == "not known yet" else "red"
            axes.barh(y, 0.9, 0.8, x, color=colours[state], edgecolor=edge, linewidth=1 + 2 * (edge == "red"))
            axes.text(x + 0.45, y, text, ha="center", va="center", fontsize=9)
    axes.set_yticks(range(len(rows)), [", ".join(columns) for columns in rows])
    axes.set(xticks=[], xlabel="Nodes, by their levels", ylabel="Columns", xlim=(-0.1, 18), ylim=(6.6, -0.6))
    axes.set_title(f"After {len(shown)} of your {len(tests)} tests")
    axes.legend(handles=[Patch(facecolor=c, edgecolor="0.6", label=name) for name, c in colours.items()])


show_lab(plot_search, needs=["min_class_size", "generalise", "incognito"], tests_shown=(0, 47, 1, 8))

# %% tags=["otter_ignore"]
self_check("k-anonymity")

# %% [markdown]
# ## Question 2: Randomised response (11 points)
#
# Points: `p_truth` 3, `respond` 3, `estimate_rate` 2, `true_rate` 1, `epsilon_direction` 1, `trust_model` 1.

# %% [markdown]
# Deleting names and blurring details protects people only if you guess rightly what an attacker
# knows. **Differential privacy** (DP) needs no such guess. It puts randomness into the method, so that
# whatever comes out would have been almost as likely had your data been different.
#
# The oldest example is a survey with an awkward question, such as "Have you ever cheated in an exam?".
# In **randomised response** each person, in private,
#
# - tells the truth with probability $p$, and otherwise
# - ignores the question and tosses a biased coin, saying Yes with probability $q$ and No with
#   probability $1 - q$.
#
# Any one report can be blamed on the coin. How well is measured by $\varepsilon$ (epsilon): for each
# report, divide its probability under one true answer by its probability under the other. The
# **largest** such ratio, over both reports and both orders, is $e^\varepsilon$.
#
# **Convention for this question only.** Everyone is seen to send a report, so taking part is no secret.
# What must look alike is one person's two possible *true answers*: a record is changed, and not added
# or removed.
#
# *Example.* Take $p = 1/3$ and $q = 1/4$. Someone whose true answer is Yes reports Yes either
# truthfully or by the coin, with probability $\frac13 + \frac23 \cdot \frac14 = \frac12$.
#
# | Report | If the truth is Yes | If the truth is No | Larger over smaller |
# |---|---|---|---|
# | Yes | $1/2$ | $1/6$ | $3$ |
# | No | $1/2$ | $5/6$ | $5/3$ |
#
# So $e^\varepsilon = 3$: no report can multiply anyone's odds that you cheated by more than 3.
#
# **Tasks.** Your survey has $q = 0.5$, given below as `coin`.
#
# - Set `p_truth` to the $p$ for which $e^\varepsilon$ is exactly 7.
# - Write `respond(truth, p, rng)`, which makes one person's report. `truth` is `True` for Yes and
#   `False` for No; return `True` or `False` likewise. Use your survey's $q$, and the `p` that is
#   passed in. `rng.random()` is uniform between 0 and 1.

# %%
import numpy as np

coin = 0.5  # q
ratio = 7  # e to the power epsilon
survey_size, yes_count = 1000, 410

# %%
p_truth = ...

# %%
def respond(truth, p, rng):
    ...

# %% [markdown]
# ### Learning about the crowd
#
# No single report can be trusted, but we know exactly how the reports were distorted, so over many
# people we can undo it. An estimate is **unbiased** if its average, over many repeats of the survey,
# is the true value.
#
# *Example.* With $p = 1/3$ and $q = 1/4$, suppose that 200 of 600 people report Yes. We expect 400 to
# have used the coin, and 100 of those to have said Yes. That leaves 100 Yes reports from the 200 who
# told the truth, so we estimate that half of all people are a true Yes.
#
# **Tasks.**
#
# - Write `estimate_rate(reports, p)`. `reports` is a numpy array of `True` and `False`, made with
#   this `p` (above 0) and your survey's $q$. Return the unbiased estimate of the share of people
#   whose true answer is Yes. By bad luck it can fall below 0 or above 1: return it as it is.
# - The survey is run with your `p_truth`, and 410 of 1000 people report Yes.
#   Set `true_rate` to the estimate, as a share and not a percentage.

# %%
def estimate_rate(reports, p):
    ...

# %%
true_rate = ...

# %% [markdown]
# ### Who adds the noise?
#
# Randomised response is **local** DP: each person randomises their own answer before it leaves them.
# In **central** DP, the subject of the questions after this one, a curator collects the true answers and
# randomises only the result that is published.
#
# **`epsilon_direction`.** With $q$ fixed, $p$ is raised towards 1. What happens?
#
# - **A.** ε rises, and privacy is weaker.
# - **B.** ε falls, and privacy is stronger.
# - **C.** ε stays the same, since it depends only on q.
# - **D.** ε rises, and privacy is stronger.
#
# **`trust_model`.** For a large survey at the same $\varepsilon$, how do the two models compare?
#
# - **A.** Local DP needs a trusted curator, and central DP does not.
# - **B.** Local DP needs no trusted curator, and is also the more accurate.
# - **C.** Local DP needs no trusted curator, but is the less accurate.

# %% otter={"tests": ["p_truth", "respond", "estimate_rate", "true_rate", "epsilon_direction", "trust_model"]}
epsilon_direction = ...
trust_model = ...

# %% [markdown]
# ### Lab: what deniability costs
#
# This runs many surveys with your `respond` and your `estimate_rate`. The band should be centred on
# the true share for every $p$. How many more people do you need to halve its width?

# %% tags=["otter_ignore"]
def plot_estimates(people, true_share):
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    truths = [i < round(true_share * people) for i in range(people)]
    ps = np.linspace(0.1, 1, 10)
    surveys = [
        [estimate_rate(np.array([respond(t, p, rng) for t in truths]), p) for _ in range(60)]
        for p in ps
    ]
    low, middle, high = np.percentile(np.array(surveys, dtype=float), [5, 50, 95], axis=1)
    _, axes = plt.subplots(figsize=(7, 4))
    axes.fill_between(ps, low, high, alpha=0.3, label="Middle 90% of your estimates")
    axes.plot(ps, middle, marker="o", label="Median estimate")
    axes.axhline(true_share, color="black", linestyle="--", label="True share")
    axes.set(xlabel="p, the probability of telling the truth", ylabel="Estimated share of Yes")
    axes.set_title(f"60 surveys of {people} people at each p")
    axes.legend()


show_lab(
    plot_estimates,
    needs=["respond", "estimate_rate"],
    people=(100, 1600, 100, 200),
    true_share=(0.0, 1.0, 0.1, 0.1),
)

# %% tags=["otter_ignore"]
self_check("randomised-response")

# %% [markdown]
# ## Question 3: Laplace noise for a sum and a mean (15 points)
#
# Points: `sum_sensitivity` 1, `mean_sensitivity` 1, `sum_scale_formula` 1, `mean_scale_formula` 1, `sum_scale` 2, `mean_scale` 2, `private_sum` 4, `signed_sensitivity` 2, `more_records` 1.

# %% [markdown]
# A supermarket publishes its customers' total spending. If it publishes again after you join, the
# difference is exactly what you spent. Even a total over thousands of people needs noise.
#
# A **mechanism** is a randomised method of answering a query. It is **$\varepsilon$-DP** if adding or
# removing one record changes the probability of any result by a factor of at most $e^\varepsilon$. The
# noise must be wide enough to hide one person, so first ask how much one person can matter. The
# **sensitivity** $\Delta$ of a query $f$ is the most that it can change between neighbours:
#
# $$\Delta = \max_{D, D'} |f(D) - f(D')|.$$
#
# The maximum is over every pair of neighbours that *could* occur, not only over the data you hold.
#
# The **Laplace mechanism** publishes $f(D)$ plus one draw of noise whose density is proportional to
# $e^{-|x| / b}$. The number $b$ is its **scale**. Moving that curve sideways by $\Delta$ changes its
# height at any point by a factor of at most $e^{\Delta / b}$, so the smallest scale that gives
# $\varepsilon$-DP is the one at which $\Delta / b = \varepsilon$.
#
# *Example.* "How many customers bought coffee?" One person more or fewer changes the count by at most
# 1, so $\Delta = 1$, and $\varepsilon = 1/4$ needs $b = 4$. If each customer can buy up to 6 cups,
# "How many cups were sold?" has $\Delta = 6$, and needs $b = 24$.
#
# **Convention.** Each value lies in $[l, h]$, with $0 \le l < h$. A neighbour **adds or removes** one
# record. The mean is the sum divided by a **public** number $n$, fixed beforehand, which is the same
# for both neighbours. (Some texts let a neighbour *replace* a record, and get other answers.)
#
# **Tasks.**
#
# - Give four formulas, as strings in any of `l`, `h`, `n` and `epsilon`: the sensitivities
#   `sum_sensitivity` and `mean_sensitivity`, and the smallest Laplace scales that make each query
#   $\varepsilon$-DP by itself, `sum_scale_formula` and `mean_scale_formula`.
# - Give those two scales as numbers, `sum_scale` and `mean_scale`, for $l = 15$, $h = 130$,
#   $n = 250$ and $\varepsilon = 0.4$.

# %%
import numpy as np

l, h, n, epsilon = 15, 130, 250, 0.4

# %%
sum_sensitivity = ...
mean_sensitivity = ...
sum_scale_formula = ...
mean_scale_formula = ...

# %%
sum_scale = ...
mean_scale = ...

# %% [markdown]
# ### From a formula to a mechanism
#
# Real data breaks its promises, and one value out of range would break yours. So a mechanism enforces
# the range by **clipping**: a value below it counts as the lower end, and a value above it as the upper
# end. Clipped to $[0, 10]$, the values 3, 12 and $-4$ count as 3, 10 and 0.
#
# Assume that the attacker has read your code. The bound must be public, since a bound taken from the
# data is itself a fact about someone, and the noise must be new on every call.
#
# **Task.** Write `private_sum(values, h, epsilon, rng)`. `values` is a numpy array of one or more
# numbers. Clip each to $[0, h]$ and return their sum as one number, made $\varepsilon$-DP with Laplace
# noise of the smallest scale that will do. Do not round or clip the result. `rng.laplace(0, b)` is one
# draw at scale `b`. The test calls your function thousands of times and examines the distribution.

# %%
def private_sum(values, h, epsilon, rng):
    ...

# %% [markdown]
# ### Changing the assumptions
#
# **`signed_sensitivity(low, high)`.** Refunds make some values negative. Write a function that returns
# the sensitivity of a sum whose values lie between `low` and `high`, where `low < high` and either or
# both may be negative. A neighbour still adds or removes one record.
#
# **`more_records`.** The supermarket doubles its number of customers, and $n$ with it. The range
# $[l, h]$ stays the same. Which sensitivities fall?
#
# - **A.** Both the sum's and the mean's.
# - **B.** Only the mean's. The sum's is unchanged.
# - **C.** Neither. Both are unchanged.
# - **D.** Neither. The sum's rises, and the mean's is unchanged.

# %% otter={"tests": ["sum_sensitivity", "mean_sensitivity", "sum_scale_formula", "mean_scale_formula", "sum_scale", "mean_scale", "private_sum", "signed_sensitivity", "more_records"]}
def signed_sensitivity(low, high):
    return ...


more_records = ...

# %% [markdown]
# ### Lab: can you tell two neighbours apart?
#
# These are the outputs of your `private_sum` on two neighbours: one has an extra customer, who spent
# the most allowed. An attacker sees one draw and must say which curve it came from. On the right the
# scale is logarithmic, so a constant ratio is a constant gap. At what $\varepsilon$ would you feel safe?

# %% tags=["otter_ignore"]
def plot_neighbours(lab_epsilon):
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    datasets = {"Without the customer": [2.0, 5.0, 4.0], "With the customer": [2.0, 5.0, 4.0, 10.0]}
    draws = {
        name: np.array([private_sum(np.array(values), 10, lab_epsilon, rng) for _ in range(10_000)], dtype=float)
        for name, values in datasets.items()
    }
    low, high = np.percentile(list(draws.values()), [1, 99])
    figure, panels = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for axes, scale in zip(panels, ["linear", "log"]):
        for name, outputs in draws.items():
            axes.hist(outputs, np.linspace(low - 1, high + 1, 50), density=True, alpha=0.5, label=name)
        axes.set(xlabel="Published sum", ylabel=f"Density ({scale} scale)", yscale=scale)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle(f"Your private_sum with h = 10 and epsilon = {lab_epsilon:.1f}")


show_lab(plot_neighbours, needs=["private_sum"], lab_epsilon=(0.1, 5.0, 0.1, 1.0))

# %% [markdown]
# ### Lab: a sum or a mean, for few people or many
#
# Each customer spends between 0 and 10. The sum is your `private_sum`, and the mean is that divided by
# the number of customers. Switch between them, then add customers. Which error changes? And which
# release would you trust for a village shop?

# %% tags=["otter_ignore"]
def plot_crowds(query, customers, lab_epsilon):
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    spending = rng.uniform(0, 10, 1000)

    def releases(count):
        """The true answer, and 300 private ones."""
        divisor = count if query == "mean" else 1
        sums = [private_sum(spending[:count].copy(), 10, lab_epsilon, rng) for _ in range(300)]
        return spending[:count].sum() / divisor, np.array(sums, dtype=float) / divisor

    counts = sorted({10, 30, 100, 300, 1000, customers})
    runs = {count: releases(count) for count in counts}
    errors = {count: np.abs(noisy - truth).mean() for count, (truth, noisy) in runs.items()}
    truth, noisy = runs[customers]
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    left.hist(noisy, np.linspace(min(0, noisy.min()), max(2 * truth, noisy.max()), 80), label="Your releases")
    left.axvline(truth, color="black", linestyle="--", label=f"True {query}")
    left.set(xlabel=f"Published {query}", ylabel="Releases")
    left.legend()
    right.semilogx(counts, list(errors.values()), marker="o")
    right.plot(customers, errors[customers], "o", color="#d55e00", markersize=12, fillstyle="none")
    right.set(xlabel="Customers", ylabel=f"Average error of the {query}", ylim=(0, 1.2 * max(errors.values()) or 1))
    share = errors[customers] / truth
    figure.suptitle(f"The {query} over {customers} customers is out by {share:.1%} on average")


show_lab(
    plot_crowds,
    needs=["private_sum"],
    query=["sum", "mean"],
    customers=(10, 1000, 10, 30),
    lab_epsilon=(0.1, 5.0, 0.1, 0.5),
)

# %% tags=["otter_ignore"]
self_check("laplace-noise")

# %% [markdown]
# ## Question 4: One wider value (4 points)
#
# Points: `wide_sensitivity` 1, `wide_scale` 2, `wide_releases` 1.

# %% [markdown]
# Differential privacy is a promise to *everyone*, and the people with unusual data have the most to
# lose. So when records have different ranges, go back to the definition: which pair of neighbours
# changes the query most?
#
# *Example.* A class counts the prizes that its pupils won. Each pupil could enter one contest, except
# the captain, who could enter five. Two neighbours that differ in an ordinary pupil differ by at
# most 1. Two that differ in the captain can differ by 5, and noise made to hide a change of 1 would let the
# captain's results show through.
#
# Return to the supermarket, with the same $l = 15$, $h = 130$, $n = 250$ and
# $\varepsilon = 0.4$. It is public knowledge that one possible customer, a caterer, has a
# value in $[l, c \cdot h]$, with $c = 2$. Everyone else's is still in $[l, h]$. The caterer's
# value is not to be clipped, and a neighbour still adds or removes one record.
#
# **Tasks.** For the **sum**, give its new sensitivity as the number `wide_sensitivity`, and the
# smallest Laplace scale that keeps it $\varepsilon$-DP as the number `wide_scale`.
#
# **`wide_releases`.** Which releases of the sum must use that scale?
#
# - **A.** Only those whose data includes the caterer.
# - **B.** Only those in which the caterer really spent more than h.
# - **C.** All of them, whether or not the caterer is in the data.

# %%
c = 2

# %% otter={"tests": ["wide_sensitivity", "wide_scale", "wide_releases"]}
wide_sensitivity = ...
wide_scale = ...
wide_releases = ...

# %% tags=["otter_ignore"]
self_check("wider-value")

# %% [markdown]
# ## Question 5: A large ε (11 points)
#
# Points: `dp_definition` 1, `probability_source` 1, `epsilon_meaning` 1, `ratio_bound` 2, `max_probability` 1, `rare_bound` 1, `still_forbidden` 1, `epsilon_reading` 3.

# %% [markdown]
# A company announces: "Our analytics are differentially private, with $\varepsilon = 50$.
# Your data is mathematically guaranteed to be safe." The first sentence may well be true. To judge the
# second, you must be able to read the definition exactly.
#
# Write $M$ for the mechanism, $D$ and $D'$ for neighbouring datasets, and $S$ for a set of possible
# outputs, such as "any number above 100". Think of $S$ as something that an attacker watches for.
# $\Pr[M(D) \in S]$ is the probability of seeing it when $M$ is run on $D$. In the last few
# questions you made such probabilities stay within a factor of each other, whoever the extra person
# was and whatever was watched for.
#
# **`dp_definition`.** Which is the definition of $\varepsilon$-DP?
#
# - **A.** For some neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].
# - **B.** For all neighbours D and D' and some S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].
# - **C.** For all neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε + Pr[M(D') ∈ S].
# - **D.** For all neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].
#
# **`probability_source`.** What are those probabilities taken over? Think of what was random in your
# `private_sum`.
#
# - **A.** The sampling of the dataset from a population, so the data must be typical.
# - **B.** The mechanism's own random draws alone, so its code may be public.
# - **C.** The attacker's doubt about how the mechanism works, so its code must be secret.
#
# **`epsilon_meaning`.** Which is the best way to think of $\varepsilon$?
#
# - **A.** The probability that your record is revealed.
# - **B.** The percentage of records that go unprotected.
# - **C.** A price, paid in privacy for accuracy: it limits the evidence that an output gives about you.

# %%
import math

large_epsilon = 50
rare_probability = 2e-23

# %%
dp_definition = ...
probability_source = ...
epsilon_meaning = ...

# %% [markdown]
# ### What the number allows
#
# *Example.* At $\varepsilon = \ln 3$, about 1.1, one probability can be up to 3 times the other. If
# your insurer would raise your premium with probability 2% without your record, then with it the
# probability is at most 6%. If it was 40% without you, three times that is 120%, so all that we learn
# is what we knew of any probability. Adding to $\varepsilon$ *multiplies* the factor: at twice this
# $\varepsilon$ it is 9, and at ten times it is 59,049.
#
# **Tasks.**
#
# - Set `ratio_bound` to the largest ratio of the two probabilities that the company's $\varepsilon$
#   allows.
# - Write `max_probability(neighbour_probability, epsilon)`. Given $\Pr[M(D') \in S]$, return the
#   largest $\Pr[M(D) \in S]$ allowed. Use only the inequality for $S$ itself, and what is true of every
#   probability. (The inequality for the outputs *outside* $S$ can tighten this. Leave that out.)
# - Without your record, some output has probability $2 \times 10^{-23}$, so nobody will ever
#   see it. Set `rare_bound` to the largest probability that the company's $\varepsilon$ allows it with
#   your record.
#
# **`still_forbidden`.** What does the company's $\varepsilon$ still forbid?
#
# - **A.** An output that is possible with your record and has probability exactly 0 without it.
# - **B.** An output that is a billion times as likely with your record as without it.
# - **C.** Nothing: every mechanism meets so large an ε.

# %% otter={"tests": ["dp_definition", "probability_source", "epsilon_meaning", "ratio_bound", "max_probability", "rare_bound", "still_forbidden"]}
def max_probability(neighbour_probability, epsilon):
    return ...


ratio_bound = ...
rare_bound = ...
still_forbidden = ...

# %% [markdown]
# **`epsilon_reading`.** A friend asks whether the announcement means that their data is safe. Reply in
# three to five sentences. Say what is guaranteed, use your numbers to show what is still allowed, and
# say what your friend can and cannot conclude.

# %% [markdown]
# **Your answer (`epsilon_reading`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# ### Lab: what $\varepsilon$ allows
#
# By your `max_probability`, everything in the shaded region is allowed. On the dashed line your record
# makes no difference. Raise $\varepsilon$: how soon does the region fill the square?

# %% tags=["otter_ignore"]
def plot_allowed(lab_epsilon):
    import matplotlib.pyplot as plt

    grid = [i / 1000 for i in range(1001)]
    most = [float(max_probability(p, lab_epsilon)) for p in grid]
    # The definition also holds with the two datasets exchanged.
    least = [next((p for p, top in zip(grid, most) if top >= other), 1) for other in grid]
    _, axes = plt.subplots(figsize=(5.5, 5))
    axes.fill_between(grid, least, most, alpha=0.3, label="Allowed")
    axes.plot(grid, most, label="Your max_probability")
    axes.plot(grid, grid, color="black", linestyle="--", label="No difference")
    axes.set(xlabel="Probability without your record", ylabel="Probability with your record")
    axes.set_title(f"What epsilon = {lab_epsilon:.1f} allows")
    axes.legend(loc="lower right")


show_lab(plot_allowed, needs=["max_probability"], lab_epsilon=(0.0, 8.0, 0.1, 1.0))

# %% [markdown]
# ### Lab: all the way to $\varepsilon = 50$
#
# On the left, a count of 100 is published with Laplace noise, without you and with you. On the right is
# your `max_probability` again, on scales that can show very rare outputs. Slide $\varepsilon$ down from 50.
# When do the two curves on the left begin to overlap?

# %% tags=["otter_ignore"]
def plot_large_epsilon(lab_epsilon):
    import matplotlib.pyplot as plt

    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    outputs = [98 + i / 200 for i in range(1001)]
    for count, label in [(100, "Without you"), (101, "With you")]:
        heights = [lab_epsilon / 2 * math.exp(-lab_epsilon * abs(x - count)) for x in outputs]
        left.fill_between(outputs, heights, alpha=0.5, label=label)
    left.set(xlabel="Published count", ylabel="Density", ylim=(0, None))
    left.legend()
    chances = [10 ** (-i / 10) for i in range(251)]
    right.loglog(chances, [float(max_probability(p, lab_epsilon)) for p in chances], label="Your max_probability")
    right.loglog(chances, chances, color="black", linestyle="--", label="No difference")
    right.set(xlabel="Probability without your record", ylabel="Largest probability with it")
    right.legend(loc="lower right")
    figure.suptitle(f"Epsilon = {lab_epsilon:.1f}")


show_lab(plot_large_epsilon, needs=["max_probability"], lab_epsilon=(0.5, 50.0, 0.5, 50.0))

# %% tags=["otter_ignore"]
self_check("large-epsilon")

# %% [markdown]
# ## Question 6: Returning a random record (7 points)
#
# Points: `output_probability` 1, `counterexample` 3, `exact_query` 1, `constant_query` 1, `population_facts` 1.

# %% [markdown]
# A colleague suggests a simpler mechanism: "Pick one record uniformly at random, and publish it. It is
# random, and in a large dataset yours will almost surely not be the one." But *random* is not the same
# as *private*, and a promise that nearly always holds is no comfort to the person it fails.
#
# The definition speaks of all neighbours and every set of outputs, so one **counterexample** refutes
# it: a pair of neighbours and a set $S$ that break the inequality. To show that a mechanism is DP for
# *no* $\varepsilon$, they must break it however large $e^\varepsilon$ is.
#
# *Example.* Another mechanism publishes the number of records plus the roll of a fair die. Let $D$ have
# 11 records, and $D'$ be $D$ without one of them. Then $M(D)$ is one of 12 to 17, and $M(D')$ is one
# of 11 to 16. The set $S = \lbrace 14 \rbrace$ shows nothing: its probability is $1/6$ for both. But
# $S = \lbrace 17 \rbrace$ would need $1/6 \le e^\varepsilon \cdot 0$, which no $\varepsilon$ can give.
# This is why Laplace noise has tails that never end.
#
# **Tasks.** For your colleague's mechanism, a dataset is a list of one or more records. Each record is
# a whole number from 1 to 100, and two records may be equal.
#
# - Write `output_probability(dataset, outputs)`: the exact probability that the record published from
#   the list `dataset` is in the set `outputs`. It should work for any whole numbers.
# - Set `counterexample` to a dictionary which shows that the mechanism is DP for no $\varepsilon$. Any
#   valid one earns the points. It has these five keys:
#
# | Key | Value |
# |---|---|
# | `"first"`, `"second"` | two lists of records, one being the other with one record added |
# | `"outputs"` | the set $S$, as a set or list |
# | `"p_first"`, `"p_second"` | the probability of an output in $S$ for each dataset, as numbers |

# %%
lowest_record, highest_record = 1, 100

# %%
def output_probability(dataset, outputs):
    return ...

# %%
counterexample = ...

# %% [markdown]
# ### The edges of the definition
#
# Try the same reasoning on three more cases. A mechanism with no randomness gives each set of outputs a
# probability of either 0 or 1.
#
# **`exact_query`.** A query is answered exactly, with no randomness, and its answer is not the same for
# all datasets. For which $\varepsilon$ is that DP?
#
# - **A.** For any ε that is at least its sensitivity.
# - **B.** For none.
# - **C.** For a small ε, provided that the dataset is large.
#
# **`constant_query`.** A mechanism ignores the data and always publishes "no comment". What is the
# smallest $\varepsilon$ for which it is DP?
#
# - **A.** There is none, because it is not random.
# - **B.** ε = 1.
# - **C.** ε = 0.
#
# **`population_facts`.** A large DP study finds that smoking causes cancer. Sam, who is known to smoke,
# took part, and now pays more for insurance. Was the promise broken?
#
# - **A.** No. The study would have found the same without Sam, and facts about a population stay learnable.
# - **B.** Yes. DP promises that nothing new can be inferred about anyone who takes part.
# - **C.** Yes. With enough noise for DP, the study could not have found the link.

# %% otter={"tests": ["output_probability", "counterexample", "exact_query", "constant_query", "population_facts"]}
exact_query = ...
constant_query = ...
population_facts = ...

# %% [markdown]
# ### Lab: the two output distributions
#
# These are the probabilities of each output on the two datasets of your `counterexample`, by your
# `output_probability`. Add the same extra records to both. Does a bigger crowd mend the flaw?

# %% tags=["otter_ignore"]
def plot_outputs(extra_records):
    import matplotlib.pyplot as plt

    first, second = list(counterexample["first"]), list(counterexample["second"])
    unused = [r for r in range(lowest_record, highest_record + 1) if r not in first + second]
    extra = unused[:extra_records]
    values = sorted(set(first + second + extra))
    _, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for shift, name, dataset in [(-0.2, "first", first), (0.2, "second", second)]:
        heights = [float(output_probability(dataset + extra, {value})) for value in values]
        bars = axes.bar([i + shift for i in range(len(values))], heights, 0.4, label=name)
        axes.bar_label(bars, fmt="%.2f", fontsize=8)
    axes.set_xticks(range(len(values)), [str(value) for value in values])
    axes.set(xlabel="Record published", ylabel="Probability", title="One random record from each dataset")
    axes.margins(y=0.25)
    axes.legend(title="Dataset", ncols=2)


show_lab(plot_outputs, needs=["output_probability", "counterexample"], extra_records=(0, 8, 1, 0))

# %% tags=["otter_ignore"]
self_check("random-record")

# %% [markdown]
# ## Question 7: Unbounded income (13 points)
#
# Points: `income_sensitivity` 1, `clipped_sensitivity` 1, `clipped_mean` 2, `clipping_bias` 1, `private_mean` 4, `mean_rmse` 2, `best_bound` 1, `larger_survey` 1.

# %% [markdown]
# A statistics office wants to publish the mean income. As before, the mean is the sum divided by a
# public $n$, and a neighbour adds or removes one record. This time nobody has promised a range: an
# income is never negative, but it can be as large as you like.
#
# **`income_sensitivity`.** With no clipping, what is the sensitivity of the mean?
#
# - **A.** The largest income in the dataset, divided by n.
# - **B.** 1 / n.
# - **C.** It is infinite, so no Laplace scale is large enough.
#
# In practice the office chooses a public bound $C$, **before looking at the data**, and clips each
# income to $[0, C]$. That changes the question being answered. The **bias** is the clipped mean minus
# the true mean: an error that is there before any noise is added.
#
# *Example.* The values 2, 4, 6 and 14 have mean 6.5. With $C = 10$ they count as 2, 4, 6 and 10, whose
# mean is 5.5, so the bias is $-1$. The person with 14 is still counted.
#
# **Tasks.**
#
# - Give the sensitivity of the clipped mean as the formula `clipped_sensitivity`, in `C` and `n`.
# - Three people earn 42, 88 and 310 thousand, with $n = 3$ and
#   $C = 100$. Give `clipped_mean`, without noise, and `clipping_bias`, with its sign. Both
#   are in thousands.

# %%
import numpy as np

incomes = np.array([42, 88, 310])
income_cap = 100  # C

# Last year's incomes, which are already public.
public_incomes = np.array([
    18, 23, 27, 31, 34, 38, 41, 44, 47, 49, 52, 55, 58, 61, 64,
    68, 72, 79, 83, 89, 96, 104, 113, 126, 141, 163, 188, 224, 297, 520,
], dtype=float)
candidate_bounds = [60, 90, 140, 200, 280, 400, 600]
survey_epsilon = 0.3

# %%
income_sensitivity = ...
clipped_sensitivity = ...
clipped_mean = ...
clipping_bias = ...

# %% [markdown]
# ### The mechanism
#
# Everything that shapes the noise must be public, and the same for both neighbours. Under our
# convention even the number of records is private, since it is just what neighbours differ in. The
# office uses a number fixed beforehand, such as the planned size of the survey.
#
# **Task.** Write `private_mean(values, bound, n, epsilon, rng)`. `values` is a numpy array of one or
# more numbers, `bound` is $C$, and `n` is the public divisor, which need not be the number of values.
# Clip each value to $[0, C]$ (a typing error may have made one negative), and return their sum divided
# by `n` as one number, made $\varepsilon$-DP with Laplace noise of the smallest scale that will do. Do
# not round or clip the result.

# %%
def private_mean(values, bound, n, epsilon, rng):
    ...

# %% [markdown]
# ### Choosing the bound
#
# A low bound cuts off much of the income, and a high bound needs much noise. The **root mean squared
# error** (RMSE) puts both on one scale. The noise averages to zero, so
#
# $$\text{RMSE}^2 = \text{bias}^2 + \text{variance of the noise},$$
#
# and Laplace noise of scale $b$ has variance $2 b^2$. Trying bounds on the private data would leak it,
# so the office tries them on similar data that is already public.
#
# *Example.* For the four values above, with $C = 10$ and $\varepsilon = 5/4$, the bias is $-1$ and the
# scale is 2. The RMSE is $\sqrt{1 + 8} = 3$.
#
# **Tasks.**
#
# - Write `mean_rmse(values, bound, epsilon)`: the exact RMSE of `private_mean` as an estimate of the
#   true mean of `values`. Do not simulate. `values` is a numpy array with no negative numbers. It is
#   public, so here $n$ is its length.
# - Set `best_bound` to the one of `candidate_bounds` with the lowest RMSE on `public_incomes`, at
#   $\varepsilon = 0.3$.
#
# **`larger_survey`.** The office surveys a hundred times as many people from the same population, with
# $n$ to match and the same $C$ and $\varepsilon$. What happens to the two errors?
#
# - **A.** The noise and the bias both shrink towards 0.
# - **B.** The noise shrinks, and the bias stays about the same.
# - **C.** The bias shrinks, and the noise stays about the same.

# %%
def mean_rmse(values, bound, epsilon):
    ...

# %% otter={"tests": ["income_sensitivity", "clipped_sensitivity", "clipped_mean", "clipping_bias", "private_mean", "mean_rmse", "best_bound", "larger_survey"]}
best_bound = ...
larger_survey = ...

# %% [markdown]
# ### Lab: bias against noise
#
# The line is your `mean_rmse` on the public incomes, and the dots are errors measured by running your
# `private_mean`. If both are right, they agree. Make the survey larger by taking several copies of the
# data: which side of the valley falls, and where does the best bound move?

# %% tags=["otter_ignore"]
def plot_rmse(copies, lab_epsilon):
    import matplotlib.pyplot as plt

    rng = np.random.default_rng(0)
    values = np.tile(public_incomes, copies)
    bounds = np.linspace(10, 1.1 * max(candidate_bounds), 100)
    measured = []
    for bound in candidate_bounds:
        runs = [private_mean(values.copy(), bound, len(values), lab_epsilon, rng) for _ in range(1000)]
        measured.append(np.sqrt(np.mean((np.array(runs, dtype=float) - values.mean()) ** 2)))
    _, axes = plt.subplots(figsize=(7, 4))
    axes.plot(bounds, [float(mean_rmse(values.copy(), b, lab_epsilon)) for b in bounds], label="Your mean_rmse")
    axes.plot(candidate_bounds, measured, "o", label="Measured from your private_mean")
    axes.set(xlabel="Clipping bound C (thousands)", ylabel="RMSE (thousands)", ylim=(0, None))
    axes.set_title(f"{len(values)} people, epsilon = {lab_epsilon:.2f}")
    axes.legend()


show_lab(
    plot_rmse,
    needs=["private_mean", "mean_rmse"],
    copies=(1, 20, 1, 1),
    lab_epsilon=(0.05, 2.0, 0.05, 0.3),
)

# %% tags=["otter_ignore"]
self_check("unbounded-income")

# %% [markdown]
# ## Question 8: Membership inference (9 points)
#
# Points: `advantage` 2, `advantage_bound` 1, `vacuous_epsilon` 1, `ruled_out_epsilon` 1, `post_processing` 1, `attack_argument` 3.

# %% [markdown]
# A trained model is a release too. Models tend to be more confident on the records that they were
# trained on, and a **membership inference attack** uses this to guess whether a given person was in
# the training data. If the model was trained on a cancer clinic's patients, membership is the secret.
#
# The attack's **true positive rate** (TPR) is the probability that it says "member" for a member. Its
# **false positive rate** (FPR) is the probability that it says "member" for a non-member. Its
# **advantage** is TPR $-$ FPR, which is 0 for any way of guessing blindly.
#
# *Example.* An attack is tried on 100 members and 100 non-members. It says "member" for 62 of the
# members and 58 of the non-members, so its advantage is $4 / 100$. It is right about $62 + 42$ of the
# 200 people, so its accuracy is 52%.
#
# ### How DP limits such an attack
#
# **Post-processing:** anything computed from an $\varepsilon$-DP release, without looking at the
# private data again, is also $\varepsilon$-DP. That covers attacks that nobody has invented yet. So if
# training is $\varepsilon$-DP, the attack's guess is as well, and "member" is one of its outputs:
#
# $$\text{TPR} \le e^\varepsilon \cdot \text{FPR}.$$
#
# Subtract FPR from both sides, then use FPR $\le 1$, and you have a bound on the advantage that depends
# on $\varepsilon$ alone. In the example, training with $e^\varepsilon = 21/20$ would hold the advantage
# to at most $1/20$. The bound holds for every attack, but it says something only while $\varepsilon$ is
# small, as you will find. Tighter bounds exist, but use this simple one throughout.
#
# **Tasks.** An attack on your company's model has accuracy 0.73, on equally many
# members and non-members. Treat that figure as exact.
#
# - Set `advantage` to this attack's advantage.
# - Write `advantage_bound(epsilon)`, which returns the simple bound. Return it as it is, even when it is
#   above 1.
# - Set `vacuous_epsilon` to the smallest $\varepsilon$ at which the bound says nothing, because even a
#   perfect attack meets it.
# - Set `ruled_out_epsilon` to the $\varepsilon$ below which the bound makes this attack impossible.
#
# **`post_processing`.** Another model was trained without DP, and its weights were published. The team
# now rounds the weights, publishes them again, and cites the post-processing rule. Is the model now DP?
#
# - **A.** Yes. Rounding is post-processing, and the result of post-processing is DP.
# - **B.** No. The rule preserves a guarantee, and cannot repair a release that had none.
# - **C.** Yes, provided that the rounding is coarse enough to defeat the known attack.

# %%
import math

attack_accuracy = 0.73

# %% otter={"tests": ["advantage", "advantage_bound", "vacuous_epsilon", "ruled_out_epsilon", "post_processing"]}
def advantage_bound(epsilon):
    return ...


advantage = ...
vacuous_epsilon = ...
ruled_out_epsilon = ...
post_processing = ...

# %% [markdown]
# **`attack_argument`.** Your manager asks: "Why should DP training protect us from attacks that we have
# never tested? And why not just run this attack, and ship the model if it fails?" Answer in four to six
# sentences. Argue from the definition to the bound, and say what the measured attack shows about
# $\varepsilon$ and what a failed one would.

# %% [markdown]
# **Your answer (`attack_argument`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# ### Lab: the bound against the attack
#
# The curve is your `advantage_bound`, and the dashed line is your `advantage`. In the shaded range the
# attack could not exist. Models are often trained with $\varepsilon$ between 1 and 10: widen the plot,
# and see what this bound says about them.

# %% tags=["otter_ignore"]
def plot_advantage(largest_epsilon):
    import matplotlib.pyplot as plt

    grid = [largest_epsilon * i / 400 for i in range(401)]
    bounds, measured = [float(advantage_bound(e)) for e in grid], float(advantage)
    _, axes = plt.subplots(figsize=(7, 4))
    axes.plot(grid, bounds, label="Your advantage_bound")
    axes.axhline(measured, color="#d55e00", linestyle="--", label="Your measured advantage")
    axes.fill_between(grid, 0, 1.5, where=[b < measured for b in bounds], alpha=0.15, label="Attack ruled out")
    axes.set(xlabel="Epsilon of the training", ylabel="Advantage", xlim=(0, largest_epsilon), ylim=(0, 1.5))
    axes.set_title("How well can any attack do?")
    axes.legend(loc="upper left")


show_lab(plot_advantage, needs=["advantage_bound", "advantage"], largest_epsilon=(1, 10, 1, 1))

# %% tags=["otter_ignore"]
self_check("membership-inference")

# %% [markdown]
# ## Question 9: Composition (10 points)
#
# Points: `total_epsilon` 2, `Ledger` 3, `repeat_scale` 1, `repeat_variance` 2, `repeat_verdict` 1, `alex_diagnosis` 1.

# %% [markdown]
# Nobody publishes just once, and an attacker reads everything. What makes DP usable is that we can say
# exactly how much several releases give away together. This is called **composition**.
#
# If two mechanisms draw their noise independently, the probability of a *pair* of outputs is the
# product of the two probabilities. So the bounds on the ratios multiply as well.
#
# *Example.* One release can make an output 2 times as likely, so it has $\varepsilon = \ln 2$. Another
# can make it 5 times as likely, with $\varepsilon = \ln 5$. Seen together they can make a pair of
# outputs 10 times as likely, so together they have $\varepsilon = \ln 10$.
#
# **Task.** A hospital publishes a count with $\varepsilon = 0.2$ and a mean with
# $\varepsilon = 0.3$, both about the same patients. Set `total_epsilon` to the
# $\varepsilon$ that this argument guarantees for the two together.

# %%
first_epsilon, second_epsilon = 0.2, 0.3

# %%
total_epsilon = ...

# %% [markdown]
# ### A privacy budget
#
# A curator fixes a total $\varepsilon$, the **budget**, charges each release to it, and stops answering
# when it is spent. With a budget of 4, a charge of 3 is accepted, a second charge of 3 is refused, and a
# charge of 1 is then still accepted.
#
# **Task.** Complete the class `Ledger`. Each `Ledger(budget)` keeps an account of its own.
#
# - `charge(epsilon)` records the charge and returns `True` if the total would stay within the budget.
#   Otherwise it returns `False` and changes nothing. It raises no exception.
# - A charge of 0 always fits. A negative charge is refused, since a release cannot be taken back.
# - `remaining()` returns the budget that is left, as a number, to within $10^{-9}$.
#
# Amounts have at most four decimal places. Charges of 0.1 and 0.2 must fit a budget of 0.3, and 0.0001
# more must not. Before you start, see what Python makes of `0.1 + 0.2 <= 0.3`.

# %%
class Ledger:
    def __init__(self, budget):
        ...

    def charge(self, epsilon):
        ...

    def remaining(self):
        ...

# %% [markdown]
# ### Can you average the noise away?
#
# An analyst has an idea: ask the same query $k$ times, and average the answers. The average of $k$
# independent draws has $1 / k$ of the variance of one. But the ledger makes the $k$ repeats share one
# budget $\varepsilon$ equally, and Laplace noise of scale $b$ has variance $2 b^2$.
#
# *Example.* A query has $\Delta = 3$, and the budget is 1. Asked once, it gets noise of scale 3 and
# variance 18. Asked twice, each repeat has half the budget, and so gets noise of scale 6.
#
# **Tasks.** In both functions `epsilon` is the whole budget, and `repeats` is $k$.
#
# - Write `repeat_scale(sensitivity, epsilon, repeats)`: the Laplace scale of each single repeat.
# - Write `repeat_variance(sensitivity, epsilon, repeats)`: the exact variance of their average.
#
# **`repeat_verdict`.** Compared with asking once with the whole budget, the average has
#
# - **A.** 1 / k of the variance.
# - **B.** the same variance.
# - **C.** k times the variance.
# - **D.** k² times the variance.

# %%
def repeat_scale(sensitivity, epsilon, repeats):
    return ...


def repeat_variance(sensitivity, epsilon, repeats):
    return ...


repeat_verdict = ...

# %% [markdown]
# ### $k$-anonymity does not compose
#
# Two DP releases lose privacy gradually, by an amount that you can add up. Two $k$-anonymous releases
# can lose all of it at once. Two clinics each publish a 3-anonymous table of their own patients, in
# which every class has three different diagnoses, so that neither is open to the homogeneity attack.
#
# | Clinic | Class | Diagnoses of its three patients |
# |---|---|---|
# | First | age `21-40` | diabetes, eczema, epilepsy |
# | First | age `41-60` | glaucoma, gout, hepatitis |
# | Second | postcode `30*` | eczema, gout, insomnia |
# | Second | postcode `31*` | diabetes, glaucoma, influenza |
#
# **Task.** Your neighbour Alex is 34, lives in postcode 3121, and went to
# both clinics with the same illness. Set `alex_diagnosis` to its name, as a string.

# %% otter={"tests": ["total_epsilon", "Ledger", "repeat_scale", "repeat_variance", "repeat_verdict", "alex_diagnosis"]}
alex_diagnosis = ...

# %% [markdown]
# ### Lab: error against repeats
#
# The line is the square root of your `repeat_variance`, for a count. The dots are measured, by averaging
# Laplace draws at your `repeat_scale`. If both are right, they agree. How many repeats would you ask for?

# %% tags=["otter_ignore"]
def plot_repeats(lab_epsilon):
    import matplotlib.pyplot as plt
    import numpy as np

    rng = np.random.default_rng(0)
    counts = range(1, 21)
    measured = [rng.laplace(0, repeat_scale(1, lab_epsilon, r), (2000, r)).mean(axis=1).std() for r in counts]
    _, axes = plt.subplots(figsize=(7, 4))
    axes.plot(counts, [repeat_variance(1, lab_epsilon, r) ** 0.5 for r in counts], label="From your repeat_variance")
    axes.plot(counts, measured, "o", label="Measured at your repeat_scale")
    axes.set(xlabel="Repeats that share the budget", ylabel="Standard deviation of the average")
    axes.set(xticks=[1, 5, 10, 15, 20], ylim=(0, None), title=f"A count, with a budget of {lab_epsilon:.1f}")
    axes.legend()


show_lab(plot_repeats, needs=["repeat_scale", "repeat_variance"], lab_epsilon=(0.1, 3.0, 0.1, 1.0))

# %% tags=["otter_ignore"]
self_check("composition")

# %%
#:: # The tools of dp-workshop for original. There is nothing here to edit.
#:: def _worksheet_tools(answers, listed):
#::     # Taken afresh, in case an answer reuses one of these names.
#::     from builtins import all, bool, dict, eval, isinstance, len, list, print, str, tuple, type, zip
#::     import dis, json, math, numbers, types
#::     forms, checks = json.loads(listed)
#::     checks = {q: [(name, *forms[at], example) for name, at, example in checks[q]] for q in checks}
#::     def say(text):
#::         print(text.encode("ascii", "backslashreplace").decode())
#::     def close(a, b, tolerance=1e-6):
#::         """Whether two numbers, or two collections of numbers, are nearly equal."""
#::         a, b = (x.tolist() if hasattr(x, "tolist") else x for x in (a, b))
#::         if isinstance(b, dict):
#::             return a.keys() == b.keys() and all(close(a[k], b[k], tolerance) for k in b)
#::         if isinstance(b, (tuple, list)):
#::             a = list(a)
#::             return len(a) == len(b) and all(close(x, y, tolerance) for x, y in zip(a, b))
#::         if isinstance(b, str) or b is None:
#::             return a == b
#::         return math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-12)
#::     helpers = {}
#::     def draws_of(function, *args, times=2000):
#::         """The results of many calls, each with a random generator as its last argument."""
#::         import copy, numpy
#::         rng = numpy.random.default_rng(1)
#::         return [function(*map(copy.copy, args), rng) for _ in [None] * times]
#::     helpers["draws_of"] = draws_of
#::     def unfinished(x):
#::         if isinstance(x, type):
#::             members = [getattr(m, "fget", m) for m in x.__dict__.values()]
#::             methods = [m for m in members if isinstance(m, types.FunctionType)]
#::             return bool(methods) and all(unfinished(m) for m in methods)
#::         if isinstance(x, types.FunctionType):
#::             idle = ("RESUME", "NOP", "RETURN_VALUE", "POP_TOP", "STORE_FAST", "NOT_TAKEN")
#::             in_gap = False
#::             for i in dis.get_instructions(x):
#::                 if in_gap:
#::                     in_gap = not i.opname.startswith(("STORE_", "RETURN_", "POP_TOP"))
#::                 elif i.opname.endswith("_CONST") and i.argval in (None, ...):
#::                     in_gap = i.opname == "LOAD_CONST" and i.argval is ...
#::                 elif i.opname not in idle:
#::                     return False
#::             return True
#::         return x is None or x is ...
#::     def check(name, looks_like, form, example):
#::         x = answers.get(name)
#::         if unfinished(x):
#::             return False, "not answered yet"
#::         try:
#::             in_form = bool(eval(form, {"x": x, "math": math, "numbers": numbers}))
#::         except Exception:
#::             in_form = False
#::         if not in_form:
#::             return False, "should be " + looks_like
#::         if not example:
#::             return True, "has the right form"
#::         names = {**helpers, **answers, "close": close}
#::         for clause in example:
#::             try:
#::                 passed = eval(clause, names)
#::                 passed = bool(passed.all() if hasattr(passed, "all") else passed)
#::             except Exception as error:
#::                 return False, "raised %s: %s in the example %s" % (type(error).__name__, error, clause)
#::             if not passed:
#::                 clause += ", where draws_of lists the results of many calls" * ("draws_of" in clause)
#::                 return False, "fails the example " + clause
#::         return True, "passes the example"
#::     def self_check_results(question):
#::         return [(part[0], *check(*part)) for part in checks[question] if part[2]]
#::     def self_check(question):
#::         for name, ok, message in self_check_results(question):
#::             say("%s %s: %s" % ("[ ok ]" if ok else "[todo]", name, message))
#::         for name, _, form, _ in checks[question]:
#::             if not form:
#::                 say("[text] %s: a written answer, which a tutor reads" % name)
#::     def show_lab(plot, needs=(), **controls):
#::         """Draw `plot`. A control is (low, high, step, start) or a list of choices."""
#::         missing = [name for name in needs if unfinished(answers.get(name))]
#::         if missing:
#::             return say("This lab uses your %s. Finish that, then run it again." % ", ".join(missing))
#::         def draw(**values):
#::             try:
#::                 import matplotlib.pyplot as plt
#::             except ImportError:
#::                 return say("This lab needs matplotlib. It is not graded, so you can skip it.")
#::             try:
#::                 plot(**values)
#::                 if plt.get_backend().lower() != "agg":
#::                     plt.show()
#::             except Exception as error:
#::                 say("This lab could not be drawn yet (%s: %s)." % (type(error).__name__, error))
#::                 say("Check %s, then run it again." % (", ".join(needs) or "the cells above"))
#::                 plt.close("all")
#::         try:
#::             import ipywidgets
#::             from IPython import get_ipython
#::             from IPython.display import display
#::             interactive = hasattr(get_ipython(), "kernel")
#::         except ImportError:
#::             interactive = False
#::         if not (interactive and controls):
#::             start = {k: c[0] if isinstance(c, list) else c[3] for k, c in controls.items()}
#::             if controls:
#::                 values = ", ".join("%s=%r" % each for each in start.items())
#::                 say("There are no sliders here. To explore, vary %s(%s)." % (plot.__name__, values))
#::             return draw(**start)
#::         widgets = {}
#::         for name, control in controls.items():
#::             style = {"description": name, "style": {"description_width": "initial"}}
#::             if isinstance(control, list):
#::                 widgets[name] = ipywidgets.Dropdown(options=control, **style)
#::                 continue
#::             whole = all(isinstance(number, numbers.Integral) for number in control)
#::             slider = ipywidgets.IntSlider if whole else ipywidgets.FloatSlider
#::             low, high, step, start = control
#::             widgets[name] = slider(start, min=low, max=high, step=step, continuous_update=False, **style)
#::         display(ipywidgets.VBox(list(widgets.values())), ipywidgets.interactive_output(draw, widgets))
#::     return self_check, self_check_results, show_lab
#:: self_check, self_check_results, show_lab = _worksheet_tools(globals(), r'''
#::  [[["a dictionary from each of age, credit_score, full_name, gender, income, loan, postcode to one of identifier, quasi-identifier, sensitive", "(hasattr(x, 'keys') and all(isinstance(i, str) for i in dict(x).values())) and (sorted(x.keys()) == ['age', 'credit_score', 'full_name', 'gender', 'income', 'loan', 'postcode'] and all(x[c].lower() in ['identifier', 'quasi-identifier', 'sensitive'] for c in x.keys()))"],
#::  ["a function", "callable(x)"],
#::  ["a list or a set of row numbers from 0 to 11, each once", "(hasattr(x, '__len__') and not isinstance(x, (str, bytes)) and not (isinstance(x, dict) and x) and all(hasattr(i, '__float__') for i in (x.values.tolist() if hasattr(x, 'columns') else x))) and (len(set(x)) == len(x) and set(x) <= set(range(12)))"],
#::  ["a number", "hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)"],
#::  ["a list or a set of tuples of levels (postcode, age, income), each once", "(hasattr(x, '__len__') and not isinstance(x, (str, bytes)) and not (isinstance(x, dict) and x) and all(hasattr(i, '__len__') and not isinstance(i, str) for i in (x.values.tolist() if hasattr(x, 'columns') else x))) and (len({(a, b, c) for a, b, c in x if {a, b, c} <= {0, 1, 2} and c < 2}) == len(x))"],
#::  ["a number from 0 to 1, not a percentage", "(hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)) and (0 <= x <= 1)"],
#::  ["one of 'A', 'B', 'C', 'D'", "str(x).strip(' \"().').casefold() in [*'abcd']"],
#::  ["one of 'A', 'B', 'C'", "str(x).strip(' \"().').casefold() in [*'abc']"],
#::  ["a formula in l, h, n, epsilon, in quotes, with * for every multiplication", "(hasattr(x, 'free_symbols') or isinstance(x, str)) and all(name.lower() in ['abs', 'ceil', 'ceiling', 'cos', 'e', 'eps', 'epsilon', 'exp', 'floor', 'h', 'inf', 'infinity', 'l', 'ln', 'log', 'log10', 'log2', 'math', 'max', 'min', 'n', 'np', 'numpy', 'oo', 'pi', 'sin', 'sqrt', 'tan', 'varepsilon'] and not __import__('re').search('[^\\\\w\\\\s.,+*/()|-]|//|(\\\\)|\\\\b[\\\\d.]+|\\\\b(l|h|n|epsilon))\\\\s*\\\\(', t) for x in [str(x)] for t in [x.split('=', 1)[-1].translate(str.maketrans({'^': '**', '\u00d7': '*', '\u00b7': '*', '\u00f7': '/', '\u2212': '-', '\u00b2': '**2', '\u00b3': '**3', '\u03b5': 'epsilon'})).replace('lambda', 'e')] for name in ('e', *compile(t.replace('|', '').strip(), '', 'eval').co_names))"],
#::  ["", ""],
#::  ["a dictionary in which first and second are lists of whole numbers from 1 to 100, outputs is a set, and p_first and p_second are from 0 to 1", "(True) and (all(len(x[key]) and all(record in range(1, 101) for record in x[key]) for key in ('first', 'second')) and all(isinstance(each, numbers.Real) for each in x['outputs']) and 0 <= x['p_first'] <= 1 and 0 <= x['p_second'] <= 1)"],
#::  ["a formula in C, n, in quotes, with * for every multiplication", "(hasattr(x, 'free_symbols') or isinstance(x, str)) and all(name.lower() in ['abs', 'c', 'ceil', 'ceiling', 'cos', 'e', 'exp', 'floor', 'inf', 'infinity', 'ln', 'log', 'log10', 'log2', 'math', 'max', 'min', 'n', 'np', 'numpy', 'oo', 'pi', 'sin', 'sqrt', 'tan'] and not __import__('re').search('[^\\\\w\\\\s.,+*/()|-]|//|(\\\\)|\\\\b[\\\\d.]+|\\\\b(C|n))\\\\s*\\\\(', t) for x in [str(x)] for t in [x.split('=', 1)[-1].translate(str.maketrans({'^': '**', '\u00d7': '*', '\u00b7': '*', '\u00f7': '/', '\u2212': '-', '\u00b2': '**2', '\u00b3': '**3'})).replace('lambda', 'e')] for name in ('e', *compile(t.replace('|', '').strip(), '', 'eval').co_names))"],
#::  ["one of candidate_bounds", "(hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)) and (x in [60, 90, 140, 200, 280, 400, 600])"],
#::  ["a class", "callable(x)"],
#::  ["one of 'anaemia', 'angina', 'arthritis', 'asthma', 'bronchitis', 'diabetes', 'eczema', 'epilepsy', 'glaucoma', 'gout', 'hepatitis', 'influenza', 'insomnia', 'measles', 'migraine', 'shingles'", "' '.join(str(x).casefold().replace('_', ' ').split()).strip('\"().') in ['anaemia', 'angina', 'arthritis', 'asthma', 'bronchitis', 'diabetes', 'eczema', 'epilepsy', 'glaucoma', 'gout', 'hepatitis', 'influenza', 'insomnia', 'measles', 'migraine', 'shingles']"]],
#::  {"k-anonymity": [
#::   ["column_roles", 0, []],
#::   ["min_class_size", 1, ["min_class_size(pd.DataFrame({\"a\": list(\"xxxxxyyy\"), \"b\": list(\"pppqqqqq\")}), [\"a\", \"b\"]) == 2"]],
#::   ["generalise", 1, ["generalise(pd.DataFrame({\"age\": [30, 58], \"loan\": [\"Y\", \"N\"]}), {\"age\": 1}).to_dict(\"list\") == {\"age\": [\"21-30\", \"31+\"], \"loan\": [\"Y\", \"N\"]}"]],
#::   ["suppressed_rows", 2, []],
#::   ["size_after_suppression", 3, []],
#::   ["incognito", 1, ["sorted(map(tuple, incognito({\"x\": 1, \"y\": 2}, lambda node: node.get(\"x\", 1) + node.get(\"y\", 2) >= 2))) == [(0, 2), (1, 1), (1, 2)]"]],
#::   ["minimal_releases", 4, []],
#::   ["homogeneous_class", 2, []],
#::   ["guess_bound", 5, []],
#::   ["smallest_class", 6, []],
#::   ["missed_column", 7, []]],
#::  "randomised-response": [
#::   ["p_truth", 5, []],
#::   ["respond", 1, ["abs(np.mean(draws_of(respond, False, 0.2)) - 0.8 * coin) < 0.05", "all(draws_of(respond, True, 1.0, times=20))"]],
#::   ["estimate_rate", 1, ["close(estimate_rate(np.array([True, False, False, False]), 0.2), 1.25 - 4 * coin)"]],
#::   ["true_rate", 5, []],
#::   ["epsilon_direction", 6, []],
#::   ["trust_model", 7, []]],
#::  "laplace-noise": [
#::   ["sum_sensitivity", 8, []],
#::   ["mean_sensitivity", 8, []],
#::   ["sum_scale_formula", 8, []],
#::   ["mean_scale_formula", 8, []],
#::   ["sum_scale", 3, []],
#::   ["mean_scale", 3, []],
#::   ["private_sum", 1, ["close(private_sum(np.array([3.0, 12.0, -4.0]), 10, 1e9, np.random.default_rng(1)), 13)", "20 < np.mean(np.abs(draws_of(private_sum, np.zeros(3), 6, 1 / 4, times=800))) < 28"]],
#::   ["signed_sensitivity", 1, ["close(signed_sensitivity(0, 24), 24)"]],
#::   ["more_records", 6, []]],
#::  "wider-value": [
#::   ["wide_sensitivity", 3, []],
#::   ["wide_scale", 3, []],
#::   ["wide_releases", 7, []]],
#::  "large-epsilon": [
#::   ["dp_definition", 6, []],
#::   ["probability_source", 7, []],
#::   ["epsilon_meaning", 7, []],
#::   ["ratio_bound", 3, []],
#::   ["max_probability", 1, ["close(max_probability(1 / 50, math.log(3)), 3 / 50)", "max_probability(0.4, math.log(3)) <= 1"]],
#::   ["rare_bound", 3, []],
#::   ["still_forbidden", 7, []],
#::   ["epsilon_reading", 9, []]],
#::  "random-record": [
#::   ["output_probability", 1, ["close(output_probability([7, 7, 8, 9, 9], {7, 8}), 3 / 5)"]],
#::   ["counterexample", 10, []],
#::   ["exact_query", 7, []],
#::   ["constant_query", 7, []],
#::   ["population_facts", 7, []]],
#::  "unbounded-income": [
#::   ["income_sensitivity", 7, []],
#::   ["clipped_sensitivity", 11, []],
#::   ["clipped_mean", 3, []],
#::   ["clipping_bias", 3, []],
#::   ["private_mean", 1, ["close(private_mean(np.array([2.0, 30.0, -4.0]), 10, 4, 1e9, np.random.default_rng(1)), 3)", "1.6 < np.mean(np.abs(draws_of(private_mean, np.zeros(2), 10, 4, 5 / 4, times=600))) < 2.4"]],
#::   ["mean_rmse", 1, ["close(mean_rmse(np.array([2.0, 4.0, 6.0, 14.0]), 10, 1.25), 3)"]],
#::   ["best_bound", 12, []],
#::   ["larger_survey", 7, []]],
#::  "membership-inference": [
#::   ["advantage", 5, []],
#::   ["advantage_bound", 1, ["close(advantage_bound(math.log(21 / 20)), 1 / 20)", "advantage_bound(3) > 1"]],
#::   ["vacuous_epsilon", 3, []],
#::   ["ruled_out_epsilon", 3, []],
#::   ["post_processing", 7, []],
#::   ["attack_argument", 9, []]],
#::  "composition": [
#::   ["total_epsilon", 3, []],
#::   ["Ledger", 13, ["(lambda ledger: [ledger.charge(3), ledger.charge(3), ledger.charge(1)])(Ledger(4)) == [True, False, True]", "list(map(Ledger(0.3).charge, [0.1, 0.2, -0.1])) == [True, True, False]"]],
#::   ["repeat_scale", 1, ["close(repeat_scale(3, 1, 2), 6)"]],
#::   ["repeat_variance", 1, ["close(repeat_variance(3, 1, 1), 18)", "close(repeat_variance(2, 1, 3), 24)"]],
#::   ["repeat_verdict", 6, []],
#::   ["alex_diagnosis", 14, []]]}]
#:: ''')
