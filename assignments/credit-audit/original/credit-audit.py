# %% [markdown]
# # Auditing a credit scorer: privacy
#
# The printed worksheet's numbers. 100 points.
#
# A bank scores loan applications with a model, and you are writing the privacy chapter of its audit. The bank wants to share its data with researchers, publish statistics and let brokers query the model. You will attack each plan, repair it, and measure what the repair costs.
#
# **Every applicant, name and employer here is synthetic.**
#
# You need numpy, pandas and a first course in probability. Run the given cells unchanged. Functions are marked on other inputs than yours, so they must use their arguments. Keep full precision and let Python do the arithmetic. The labs are not marked.
#
# A slip in a function is charged once: a later answer still earns its marks if your code for it is right. So work each answer out in code, and do not type in a number that you saw printed. Mend any function that fails its self-check, and then run the cells that use it again.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
# 4. For a written part, edit the text cell that begins "Your answer".
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.
# It needs Python with numpy, pandas, scipy, matplotlib.
# Keep applicants.csv in the same folder while you work.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=credit-audit for=original revision=a69a390c
def _worksheet_tools(names, heading='The tools of credit-audit for original'):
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
# ## Question 1: Re-identification (12 points)
#
# Points: `unique_share` 2, `unique_on_birth` 1, `link` 3, `voters_linked` 1, `neighbour_income` 1, `unique_on_work` 1, `profiles_linked` 1, `linkage_finding` 2.

# %% [markdown]
# ### The data and the scorer
#
# `applicants.csv` holds 120,000 **synthetic** loan applicants, one a row, with the names removed.
#
# | Columns | Meaning |
# |---|---|
# | `id` | the bank's row number, which says nothing about the person |
# | `zip`, `birth_date`, `age`, `gender` | ZIP code, date of birth (year-month-day), age in years, F or M |
# | `employment`, `employer`, `income` | category of work, employer's code (or `none`), yearly income |
# | `purpose`, `loan` | what the loan is for, and its amount |
# | `debt_ratio`, `card_use` | debt as a percentage of income; percentage of the card limit in use |
# | `late_payments`, `history_years`, `enquiries` | the applicant's credit history |
# | `default` | 1 if the loan was not repaid: what the scorer predicts |
#
# The scorer is a logistic regression. It has weights $w$, gives an applicant with inputs $x$ the
# score $s(w \cdot x)$, where $s(u) = 1/(1 + e^{-u})$, and predicts default when $w \cdot x > 0$.
# Run the next cell. Later questions use its three functions.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit  # the function s

# Public round numbers, not statistics of the table, so using them leaks nothing.
CENTRE_AND_SPREAD = {
    "age": (42, 12),
    "income": (52000, 25000),
    "loan": (14000, 8000),
    "debt_ratio": (35, 16),
    "card_use": (45, 24),
    "late_payments": (1, 1.3),
    "history_years": (11, 8),
    "enquiries": (2, 1.5),
}


def scorer_inputs(table):
    """(X, y): a column of ones and eight standardised features, and the labels."""
    centre, spread = np.array(list(CENTRE_AND_SPREAD.values())).T
    features = (table[list(CENTRE_AND_SPREAD)].to_numpy(float) - centre) / spread
    X = np.column_stack([np.ones(len(table)), features])
    return X, table["default"].to_numpy()


def fit_logistic(X, y):
    """The weights of a lightly penalised logistic regression (Newton's method)."""
    X, y = np.asarray(X, float), np.asarray(y, float)
    w = np.zeros(X.shape[1])
    for _ in range(15):
        p = expit(X @ w)
        curvature = (X.T * (p * (1 - p))) @ X + np.eye(len(w))
        w -= np.linalg.solve(curvature, X.T @ (p - y) + w)
    return w


def scorer_accuracy(w, X, y):
    """The share of rows whose label the weights `w` predict."""
    return float(np.mean((X @ w > 0) == y))


applicants = pd.read_csv("applicants.csv")
applicants.head()

# %% [markdown]
# ### Removing names is not enough
#
# The bank calls this table anonymous because it has no names. But some columns are also known
# to outsiders, and together they can single a person out. They are called **quasi-identifiers**.
# Sweeney (2000) estimated that ZIP code, date of birth and gender alone are unique to 87% of
# the people in the United States.
#
# A row is **unique** on some columns when no other row has the same values in all of them.
# A **linkage attack** joins the table to a public list that has those columns and names. Where a
# combination occurs exactly once in *each* of the two, the attacker puts the name on the row and
# reads the rest of it.
#
# **Worked example.** A clinic's table, and a club's list of members:
#
# | id | town | year |
# |---|---|---|
# | 1 | Ayr | 1980 |
# | 2 | Ayr | 1980 |
# | 3 | Ayr | 1991 |
# | 4 | Bray | 1980 |
# | 5 | Bray | 1975 |
#
# | name | town | year |
# |---|---|---|
# | Ana | Ayr | 1991 |
# | Ben | Ayr | 1980 |
# | Cy | Bray | 1980 |
# | Di | Bray | 1980 |
#
# Rows 3, 4 and 5 are unique on town and year, a share of 3/5 = 0.6. Only Ana is linked, to
# row 3. Ben could be row 1 or row 2, and row 4 could be Cy or Di.

# %%
CLINIC = pd.DataFrame(
    {
        "id": [1, 2, 3, 4, 5],
        "town": ["Ayr", "Ayr", "Ayr", "Bray", "Bray"],
        "year": [1980, 1980, 1991, 1980, 1975],
    }
)
CLUB = pd.DataFrame(
    {
        "name": ["Ana", "Ben", "Cy", "Di"],
        "town": ["Ayr", "Ayr", "Bray", "Bray"],
        "year": [1991, 1980, 1980, 1980],
    }
)
roll = pd.read_csv("roll.csv")  # name, zip, birth_date, gender
profiles = pd.read_csv("profiles.csv")  # name, employer, income_band, birth_month
NEIGHBOUR = 'Sam G. Rowan'

# %% [markdown]
# **Task: `unique_share` (2 points).** Return the share of the rows of `table`, from 0 to 1,
# that are unique on the list `columns`. Do not round. Look up `DataFrame.duplicated` and its
# `keep` option.
#
# **Task: `unique_on_birth` (1 point).** The share of `applicants` who are unique on `zip`,
# `birth_date` and `gender`, to at least 4 decimal places.

# %%
def unique_share(table, columns):
    ...

# %%
unique_on_birth = ...

# %% [markdown]
# **Task: `link` (3 points).** `table` has a column `id`, `public` has a column `name`, and both
# have the `columns`. Return a dictionary from name to id, with one entry for each combination
# that occurs exactly once in each table. No name occurs twice on a public list.
#
# **Task: `voters_linked` (1 point).** `roll` is part of the public electoral roll. How many of
# its names can you link to an applicant on `zip`, `birth_date` and `gender`? A whole number.
#
# **Task: `neighbour_income` (1 point).** Your neighbour, Sam G. Rowan, is on the roll. Give the exact
# `income` in the row that your attack links to that name.

# %%
def link(table, public, columns):
    ...

# %%
...
voters_linked = ...
neighbour_income = ...

# %% [markdown]
# ### A second attack
#
# The bank offers to drop the ZIP code and to keep only the month of birth. But `profiles`, from a
# careers website, shows each member's employer, salary band and birthday month. Work out two
# new columns for the applicants, as the website defines them:
#
# - `income_band` is the income rounded **down** to a multiple of 5,000, so 48,730 gives 45000;
# - `birth_month` is the month as a whole number from 1 to 12, so 1984-03-27 gives 3.
#
# **Task: `unique_on_work` (1 point).** The share of all applicants who are unique on `employer`,
# `income_band` and `birth_month`, to at least 4 decimal places. Treat `none` as one more employer.
#
# **Task: `profiles_linked` (1 point).** How many profiles can you link on those three columns?

# %% otter={"tests": ["unique_share", "unique_on_birth", "link", "voters_linked", "neighbour_income", "unique_on_work", "profiles_linked"]}
...
unique_on_work = ...
profiles_linked = ...

# %% [markdown]
# **Task: `linkage_finding` (2 points).** In three or four sentences: does the bank's offer make
# the table anonymous? And since neither list covers the whole population, how could one of
# your links be wrong?

# %% [markdown]
# **Your answer (`linkage_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# **Lab: hiding in a crowd.** The plot runs your `unique_share` on more and more of the table.
# How much does a larger table help? How much does a coarser date?

# %% tags=["otter_ignore"]
def plot_uniqueness(place):
    import matplotlib.pyplot as plt

    table = pd.read_csv("applicants.csv")
    table["place"] = table["zip"] // {"ZIP code": 1, "ZIP district": 100, "region": 1000}[place]
    sizes = np.geomspace(50, len(table), 12).astype(int)
    _, axes = plt.subplots(figsize=(7, 4))
    for label, length in [("full date", 10), ("year and month", 7), ("year", 4)]:
        table["born"] = table["birth_date"].str[:length]
        shares = [unique_share(table.head(n), ["place", "born", "gender"]) for n in sizes]
        axes.plot(sizes, shares, marker="o", label=label)
    axes.set(xscale="log", ylim=(-0.03, 1.03), xlabel="Rows in the table", ylabel="Share unique")
    axes.set_title(f"Unique on {place}, birth and gender")
    axes.legend(title="Birth given as")


show_lab(plot_uniqueness, needs=["unique_share"], place=["ZIP code", "ZIP district", "region"])

# %% tags=["otter_ignore"]
self_check("linkage")

# %% [markdown]
# ## Question 2: A k-anonymous extract (15 points)
#
# Points: `generalise` 3, `suppress` 2, `release` 4, `kept_by_employment` 2, `auc_by_k` 2, `extract_finding` 2.

# %% [markdown]
# A research partner has asked for the first 2,000 applications, `extract`, to study who defaults. After the
# last question, the bank wants every row to hide in a crowd.
#
# Rows that agree on all the quasi-identifiers form a **class**. A table is **$k$-anonymous** when
# every class has at least $k$ rows, so that linking on those columns never narrows a person down
# to fewer than $k$. Two tools get there, and both keep the table truthful:
#
# - **Generalising** replaces a value by a range that holds it: the age 34 by `30-39`, the ZIP code
#   75011 by `750xx`, or anything by `*`.
# - **Suppressing** deletes the rows of classes that are still too small.
#
# Both destroy information, and they trade against each other: fine ranges leave many small
# classes to delete, while coarse ones blur every row. We measure the **loss** from 0 to 1.
#
# | Cell | Its loss |
# |---|---|
# | ZIP code | the number of `x`s, divided by 5 |
# | age band from $a$ to $b$ | $(b - a)/50$, at most 1 |
# | `*` | 1 |
# | an exact value | 0 |
#
# A released row loses the mean of its four quasi-identifiers' losses, and a suppressed row
# loses 1. The release loses the mean over all the original rows.
#
# **Worked example.** Make this table 2-anonymous.
#
# | id | zip | age | gender | employment | becomes |
# |---|---|---|---|---|---|
# | 1 | 75011 | 34 | F | employed | `750xx`, `30-39`, F, employed |
# | 2 | 75018 | 39 | F | employed | `750xx`, `30-39`, F, employed |
# | 3 | 75116 | 62 | M | retired | suppressed: alone in its class |
#
# Rows 1 and 2 each lose $(2/5 + 9/50 + 0 + 0)/4 = 0.145$, so the release loses
# $(0.145 + 0.145 + 1)/3 = 0.43$.

# %%
import numpy as np
import pandas as pd

QUASI = ["zip", "age", "gender", "employment"]
LOSS_LIMIT = 0.25
TOY = pd.DataFrame({"id": [1, 2, 3], "zip": [75011, 75018, 75116], "age": [34, 39, 62]})

first_4000 = pd.read_csv("applicants.csv", nrows=4000)[["id", *QUASI, "default"]]
extract, holdout = first_4000.iloc[:2000].copy(), first_4000.iloc[2000:].copy()


def information_loss(release):
    """The loss of a release of `extract`, as defined above."""

    def cell_loss(column, label):
        if label == "*":
            return 1
        if column == "age" and "-" in label:
            low, high = map(int, label.split("-"))
            return min((high - low) / 50, 1)
        return label.count("x") / 5 if column == "zip" else 0

    lost = sum(
        cell_loss(column, label) * rows / len(QUASI)
        for column in QUASI
        for label, rows in release[column].astype(str).value_counts().items()
    )
    return (lost + 2000 - len(release)) / 2000


def partner_auc(training, testing):
    """Train the partner's model on one generalised table; its AUC on another."""
    labels = pd.concat([training, testing])[QUASI].astype(str)
    both = pd.get_dummies(labels).to_numpy(float)
    w = fit_logistic(both[: len(training)], training["default"])
    ranks = pd.Series(both[len(training) :] @ w).round(9).rank().to_numpy()
    defaulted = testing["default"].to_numpy() == 1
    repayers_below = ranks[defaulted].mean() - (defaulted.sum() + 1) / 2
    return float(repayers_below / (~defaulted).sum())

# %% [markdown]
# **Task: `generalise` (3 points).** Return a new DataFrame, leaving `table` as it is, in which two
# columns of whole numbers have become text and any others are unchanged:
#
# - `zip` keeps its first `digits` digits, and an `x` replaces each of the rest. Every ZIP code has
#   five digits and none starts with 0.
# - `age` becomes a band of `width` years, written with a plain hyphen. A band starts at a
#   multiple of `width` and includes both ends: 34 is in `30-39` for width 10, and in `20-39` for 20.
#
# **Task: `suppress` (2 points).** Return the rows of `table`, with all its columns and no new
# ones, whose class on `columns` has at least `k` rows. Any row order and any index will do.
# `groupby(...)[...].transform("size")` gives each row the size of its group.

# %%
def generalise(table, digits, width):
    ...

# %%
def suppress(table, columns, k):
    ...

# %% [markdown]
# **Task: `release` (4 points).** Make a release of `extract` that is 10-anonymous on `QUASI` and
# has an `information_loss` of at most **0.25**. It is a DataFrame with the same six columns, with
# `id` and `default` unchanged. (`id` lets us check your work; the bank drops it before sending.)
#
# Any release that meets these rules earns full marks. Start by trying several values of `digits`
# and `width`. You may also treat different rows differently, or use `*`, so long as each label
# covers the true value. Rows are in one class only if their labels are the same text.

# %%
release = ...

# %% [markdown]
# ### What growing $k$ costs, and who pays
#
# The partner will train a model of default on the four quasi-identifiers, and we test it on the next
# 2,000 applications, `holdout`. Its **AUC** is the
# chance that it ranks a random defaulter as riskier than a random repayer: 0.5 is guessing and 1
# is perfect. For both tasks below, leave your own release aside and use **3 digits and bands of 10
# years**.
#
# **Task: `kept_by_employment` (2 points).** Generalise `extract` and suppress with $k = 10$. Give a
# dictionary from each of the four employment categories to the share of *that category's* rows
# that remain, to at least 3 decimal places. A category that vanishes has the share 0. For example,
# if 30 of 40 retired applicants remain, one entry is `"retired": 0.75`.
#
# **Task: `auc_by_k` (2 points).** A dictionary from each $k$ in 1, 10 and 25 to
# `partner_auc(training, testing)`, to at least 3 decimal places. `training` is `extract`, generalised and then
# suppressed with that $k$. `testing` is `holdout`, generalised but never suppressed, because
# the model will be used on everyone.

# %% otter={"tests": ["generalise", "suppress", "release", "kept_by_employment", "auc_by_k"]}
...
kept_by_employment = ...
auc_by_k = ...

# %% [markdown]
# **Task: `extract_finding` (2 points).** In three or four sentences, from your own figures: what
# does a larger $k$ cost the partner's model, whose rows are lost, and why does that matter in lending?

# %% [markdown]
# **Your answer (`extract_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# **Lab: blur or delete.** The plot runs your `generalise` and `suppress`. Where a line is flat, the
# loss comes from generalising; where it climbs, from suppressing.

# %% tags=["otter_ignore"]
def plot_loss(width):
    import matplotlib.pyplot as plt

    ks = [1, 2, 5, 10, 15, 20, 30, 40]
    _, axes = plt.subplots(figsize=(7, 4))
    for digits in (1, 2, 3, 4):
        table = generalise(extract.copy(), digits, width)
        losses = [information_loss(suppress(table, QUASI, k)) for k in ks]
        axes.plot(ks, losses, marker="o", label=f"{digits} of 5 ZIP digits")
    axes.axhline(LOSS_LIMIT, color="black", linestyle=":", label="your limit")
    axes.set(ylim=(0, 1.03), xlabel="k", ylabel="Information loss")
    axes.set_title(f"The price of k with age bands of {width} years")
    axes.legend()


show_lab(plot_loss, needs=["generalise", "suppress"], width=(5, 25, 5, 15))

# %% tags=["otter_ignore"]
self_check("anonymous-extract")

# %% [markdown]
# ## Question 3: l-diversity and t-closeness (13 points)
#
# Points: `l_diversity` 2, `t_closeness` 3, `bank_l` 0.5, `bank_t` 0.5, `undiverse_classes` 1, `skewed_classes` 2, `exposed_purpose` 2, `diversity_finding` 2.

# %% [markdown]
# $k$-anonymity hides *which row* is yours. That is no comfort if every row in your class says
# the same thing. Two stronger tests look at the **sensitive** column inside each class.
#
# - **$l$-diversity.** A table's $l$ is the smallest number of distinct sensitive values in any
#   class. With $l = 1$, finding somebody's class reveals their value: the *homogeneity attack*.
# - **$t$-closeness.** A class can hold several values and still be nearly all one of them: the
#   *skewness attack*. So compare the shares $P$ of the values in a class with their shares $Q$ in
#   the whole table. For unordered categories the distance is
#   $$d(P, Q) = \frac{1}{2} \sum_{v} \left| P(v) - Q(v) \right|,$$
#   summed over **every** value $v$ in the table, including those that the class lacks. It is the
#   share of the class that would have to change value to match the table. A table's $t$ is the
#   largest distance of any class.
#
# A large $l$ and a small $t$ are good.
#
# **Worked example.** A ward has ten patients, and the quasi-identifier is their town.
#
# | Class | flu | gout | mumps | Distinct values | Shares |
# |---|---|---|---|---|---|
# | Ayr | 3 | 1 | 0 | 2 | 3/4, 1/4, 0 |
# | Bray | 1 | 2 | 3 | 3 | 1/6, 2/6, 3/6 |
# | whole table | 4 | 3 | 3 | | 0.4, 0.3, 0.3 |
#
# Ayr's distance is $(0.35 + 0.05 + 0.3)/2 = 0.35$ and Bray's is 0.233. So $l = 2$ and $t = 0.35$.
#
# Last year the bank published `bank_release`, and a loan broker published `broker_release`. Both
# are synthetic, and both are 10-anonymous on `zip`, `age` and `gender`. The sensitive column is the
# loan's `purpose`: few people want it known that they borrowed for medical bills or old debts.

# %%
import pandas as pd

WARD = pd.DataFrame(
    {
        "town": ["Ayr"] * 4 + ["Bray"] * 6,
        "illness": ["flu"] * 3 + ["gout", "flu", "gout", "gout"] + ["mumps"] * 3,
    }
)
RELEASE_QUASI = ["zip", "age", "gender"]
COLLEAGUE = {'zip': 33419, 'age': 49, 'gender': 'F'}  # for the last task
bank_release = pd.read_csv("bank_release.csv")
broker_release = pd.read_csv("broker_release.csv")
bank_release.head()

# %% [markdown]
# **Task: `l_diversity` (2 points).** Return the $l$ of `table`, a whole number. `columns` is the list
# of quasi-identifiers and `sensitive` is the name of one column.
#
# **Task: `t_closeness` (3 points).** Return the $t$ of `table`, not rounded. `pd.crosstab` makes a table
# of counts like the one above.

# %%
def l_diversity(table, columns, sensitive):
    ...

# %%
def t_closeness(table, columns, sensitive):
    ...

# %% [markdown]
# Now audit `bank_release`. Write a class as a tuple `(zip, age, gender)` of its labels, such as
# `("750xx", "30-39", "F")`, and give classes in a list or a set, in any order.
#
# **Task: `bank_l` (0.5 points).** Its $l$.
#
# **Task: `bank_t` (0.5 points).** Its $t$, to at least 3 decimal places.
#
# **Task: `undiverse_classes` (1 point).** The classes with fewer than 3 distinct purposes.
#
# **Task: `skewed_classes` (2 points).** The classes that have 3 or more distinct purposes and yet are at
# a distance above 0.5 from the whole release. These are the leaks that 3-diversity misses.

# %%
bank_l = ...
bank_t = ...

# %%
...
undiverse_classes = ...
skewed_classes = ...

# %% [markdown]
# ### Two safe releases can make an unsafe pair
#
# All three tests look at one table at a time. An attacker looks at every table there is.
# Suppose that a patient's class holds flu, gout and mumps in one hospital's release, and asthma,
# gout and shingles in another's. Each class is 3-diverse, but only gout is in both. This is an
# **intersection attack**.
#
# **Task: `exposed_purpose` (2 points).** A colleague of yours applied to the bank through the broker, so
# the same loan is in both releases. Their ZIP code is **33419**, their age was **49** and their
# gender is **F**. What was the loan for? Give the purpose as text. The two releases generalise
# differently, so look at the labels of each.

# %% otter={"tests": ["l_diversity", "t_closeness", "bank_l", "bank_t", "undiverse_classes", "skewed_classes", "exposed_purpose"]}
...
exposed_purpose = ...

# %% [markdown]
# **Task: `diversity_finding` (2 points).** In three or four sentences: take one of your skewed classes
# and say, with figures, what an attacker learns about a person in it. Could the bank have ruled out
# the intersection attack by testing its own release for $k$, $l$ and $t$?

# %% [markdown]
# **Your answer (`diversity_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# **Lab: what merging classes buys.** Dropping a quasi-identifier merges classes. The plot runs your
# two functions on what is left. Is there a choice that is safe and still worth publishing?

# %% tags=["otter_ignore"]
def plot_diversity(publisher):
    import matplotlib.pyplot as plt

    table = pd.read_csv("bank_release.csv" if publisher == "bank" else "broker_release.csv")
    subsets = [["zip", "age", "gender"], ["zip", "age"], ["age", "gender"], ["age"], ["gender"]]
    labels = [", ".join(columns) for columns in subsets]
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True, layout="constrained")
    left.barh(labels, [l_diversity(table, columns, "purpose") for columns in subsets])
    right.barh(labels, [t_closeness(table, columns, "purpose") for columns in subsets], color="C1")
    left.set(xlabel="l (larger is safer)", ylabel="Quasi-identifiers published")
    right.set(xlabel="t (smaller is safer)", xlim=(0, 1))
    left.invert_yaxis()
    figure.suptitle(f"The {publisher}'s release with fewer columns")


show_lab(plot_diversity, needs=["l_diversity", "t_closeness"], publisher=["bank", "broker"])

# %% tags=["otter_ignore"]
self_check("diversity")

# %% [markdown]
# ## Question 4: A privacy budget (15 points)
#
# Points: `private_count` 2, `mean_sensitivity` 1, `private_mean` 3, `private_summary` 2, `income_sensitivity` 1, `count_rmse` 2, `mean_rmse` 2, `budget_finding` 2.

# %% [markdown]
# Releasing rows keeps going wrong, so the bank will publish two statistics in their place: how many
# applicants have a `debt_ratio` above 50, and the mean `income`. Exact statistics leak too. The mean
# before and after one person's record changes gives away that change.
#
# **Differential privacy** (DP) adds noise to hide any one person. A random mechanism $M$ is
# $\varepsilon$-DP when, for all *neighbouring* tables $D$ and $D'$ and every set of outputs $S$,
# $$\Pr[M(D) \in S] \le e^{\varepsilon} \Pr[M(D') \in S].$$
# A smaller $\varepsilon$ is more private. The promise holds whatever else an attacker knows.
#
# **Convention for this question: neighbours differ by replacing one record with another.** The
# number of rows $n$ is then the same in both, and is public. (Other texts add or remove a record,
# which gives a mean a different sensitivity.)
#
# - A query's **sensitivity** $\Delta$ is the most that its answer can differ between neighbours.
#   A count has $\Delta = 1$. Income has no limit, so first **clip** each value to public bounds
#   $[l, h]$: a value below $l$ becomes $l$, and one above $h$ becomes $h$.
# - The **Laplace mechanism** adds one draw of Laplace noise, centred on 0 with scale
#   $b = \Delta/\varepsilon$, and is $\varepsilon$-DP. The noise has variance $2b^2$, so its
#   root mean squared error (RMSE) is $\sqrt{2}\,b$.
# - **Composition:** answering an $\varepsilon_1$-DP and an $\varepsilon_2$-DP query on the same people is
#   $(\varepsilon_1 + \varepsilon_2)$-DP. So the bank sets a total **budget** and shares it out.
#
# **Worked example.** The values 5, 30, 40, 90 clipped to $[20, 60]$ are 20, 30, 40, 60, with mean 37.5.
# The largest change that one replacement can make is to turn a 20 into a 60, which moves the sum by
# 40 and the mean by $\Delta = 10$. Say that the total budget is 2 and a count takes a quarter of it.
# The count gets $\varepsilon = 0.5$ and $b = 2$. The mean gets $\varepsilon = 1.5$, so $b = 6.67$
# and its RMSE is 9.43.

# %%
import numpy as np
import pandas as pd

INCOME_LOW, INCOME_HIGH = 15000, 150000  # public: not read from the data
COUNT_SHARE = 0.25  # the count's share of the budget; the mean gets the rest
QUERY_EPSILON = 1.5  # the total that the bank plans to spend

queried = pd.read_csv("applicants.csv", usecols=["income", "debt_ratio"])
incomes = queried["income"].to_numpy(float)
in_debt = queried["debt_ratio"].to_numpy() > 50

# %% [markdown]
# In the next three functions `rng` is a numpy `Generator`: draw from it with
# `rng.laplace(0, scale)`, and do not make or seed your own. Return the noisy answer as it is,
# with no rounding or clipping afterwards. Each function is marked on the distribution of many calls.
#
# **Task: `private_count` (2 points).** `flags` is a numpy array of True and False, one for each
# person. Return an `epsilon`-DP count of the True ones, as one number.

# %%
def private_count(flags, epsilon, rng):
    ...

# %% [markdown]
# **Task: `mean_sensitivity` (1 point).** The sensitivity of the mean of $n$ values clipped to $[l, h]$,
# as a Python expression in quotes that uses `l`, `h` and `n`, in the style of `"2 * h + l / n"`.
#
# **Task: `private_mean` (3 points).** Return an `epsilon`-DP mean of the numpy array `values`, clipped
# to `low` and `high`, as one number.

# %%
mean_sensitivity = ...

# %%
def private_mean(values, low, high, epsilon, rng):
    ...

# %% [markdown]
# **Task: `private_summary` (2 points).** Return the pair `(count, mean)`, spending exactly `total`
# on the two together. The count gets the fraction `share` of it, and the mean gets the rest.

# %%
def private_summary(flags, values, low, high, total, share, rng):
    ...

# %% [markdown]
# ### What the noise costs
#
# Work these out from the formulas, not by simulation. They describe the noise alone, and leave out the
# bias that clipping adds.
#
# **Task: `income_sensitivity` (1 point).** The sensitivity of the mean of all the `incomes`, clipped to
# $[15000, 150000]$, to at least 4 significant figures.
#
# **Task: `count_rmse` (2 points).** The count gets 0.25 of the total. Give its RMSE when the *total* is 0.1
# and when it is 5, as a dictionary `{0.1: ..., 5: ...}`, to at least 3 significant figures.
#
# **Task: `mean_rmse` (2 points).** The same for the mean income, which gets the rest of the total.

# %%
income_sensitivity = ...

# %% otter={"tests": ["private_count", "mean_sensitivity", "private_mean", "private_summary", "income_sensitivity", "count_rmse", "mean_rmse"]}
count_rmse = ...
mean_rmse = ...

# %% [markdown]
# **Task: `budget_finding` (2 points).** In three or four sentences: compare your errors with the true
# count and mean. Are the statistics still useful at a total of 0.1? An analyst wants to ask the same
# two questions every day, with fresh noise, while the table stays the same. What do you tell them?

# %% [markdown]
# **Your answer (`budget_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# ### The same in OpenDP
#
# In production, use a vetted library: noise made from ordinary floating-point numbers can leak
# through its last digits. This text is for reading, and runs if you have `opendp` 0.16. OpenDP
# counts a replacement as a distance of 2, one removal and one addition. It derives each
# sensitivity itself and searches for the scale that meets the budget.
#
# ```python
# import opendp.prelude as dp
#
# dp.enable_features("contrib")
# n, rows = len(incomes), dp.symmetric_distance()
#
# zeros_and_ones = dp.vector_domain(dp.atom_domain(bounds=(0, 1)), size=n)
# count = (zeros_and_ones, rows) >> dp.t.then_sum()
#
# amounts = dp.vector_domain(dp.atom_domain(T=float, nan=False), size=n)
# bounds = (float(INCOME_LOW), float(INCOME_HIGH))
# mean = (amounts, rows) >> dp.t.then_clamp(bounds) >> dp.t.then_mean()
#
#
# def with_noise(query, epsilon):
#     def at_scale(b):
#         return query >> dp.m.then_laplace(b)
#
#     return dp.binary_search_chain(at_scale, d_in=2, d_out=epsilon)
#
#
# noisy_count = with_noise(count, COUNT_SHARE * QUERY_EPSILON)
# noisy_mean = with_noise(mean, (1 - COUNT_SHARE) * QUERY_EPSILON)
# print(noisy_count(in_debt.astype(int).tolist()), noisy_mean(incomes.tolist()))
# print("Spent:", noisy_count.map(2) + noisy_mean.map(2))
# ```

# %% [markdown]
# **Lab: sharing one budget.** The plot calls your `private_summary` 300 times. Move the share and watch
# one error shrink as the other grows. Then raise the total: why does the cloud settle away from the star?

# %% tags=["otter_ignore"]
def plot_summaries(total, share):
    import matplotlib.pyplot as plt

    rng = np.random.default_rng()
    arguments = (in_debt, incomes, INCOME_LOW, INCOME_HIGH, total, share, rng)
    counts, means = np.array([private_summary(*arguments) for _ in range(300)], float).T
    _, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    axes.scatter(counts, means, s=12, alpha=0.5, label="your private answers")
    axes.scatter(in_debt.sum(), incomes.mean(), s=160, marker="*", color="C3", label="exact, unclipped")
    axes.set(xlabel="Applicants with high debt", ylabel="Mean income")
    axes.set_title(f"A total of ε = {total:g}, with {share:.0%} for the count")
    axes.ticklabel_format(useOffset=False)
    axes.legend()


show_lab(
    plot_summaries,
    needs=["private_summary"],
    total=(0.1, 5.0, 0.1, 0.1),
    share=(0.05, 0.95, 0.05, 0.5),
)

# %% tags=["otter_ignore"]
self_check("query-budget")

# %% [markdown]
# ## Question 5: Training with DP-SGD (20 points)
#
# Points: `poisson_batch` 1, `sample_gradients` 1, `private_gradient` 4, `dp_sgd` 2, `rdp_step` 3, `epsilon_spent` 3, `noise_multipliers` 1, `private_accuracy` 2, `accuracy_lost` 1, `training_finding` 2.

# %% [markdown]
# A model's weights are statistics of its training data, and they can leak like any others.
# **DP-SGD** (Abadi et al., 2016) makes the training itself private. It is gradient descent in which
# no applicant can move a step very far, and noise hides what movement is left. Each step does this:
#
# 1. **Sample.** Every row joins the batch by its own coin toss, with probability $q$. This is *Poisson
#    sampling*. Of $n$ rows, a batch holds $B = qn$ on average, and it may be empty.
# 2. **Take one gradient for each row.** For logistic regression, $g_i = (s(w \cdot x_i) - y_i)\,x_i$.
# 3. **Clip each one.** A gradient whose Euclidean length is above $C$ is scaled down to length $C$. The
#    others are left alone. One person now changes the sum by at most $C$.
# 4. **Add noise and average.** With $z$ a vector of standard normal draws and $\sigma$ the *noise multiplier*,
#    $$\tilde{g} = \frac{1}{B} \left( \sum_i \operatorname{clip}(g_i) + \sigma C z \right).$$
#    The divisor is the expected size $B$, which is public, and never the batch's actual size.
# 5. **Step.** With the learning rate $\eta$, replace $w$ by $w - \eta\,\tilde{g}$.
#
# **Convention for this question only: neighbours differ by adding or removing one record.** The standard
# analysis of Poisson sampling is made that way.
#
# **Worked example.** Take $C = 2$, $\sigma = 1.5$, $B = 4$ and $z = (1, -1)$. The gradient $(3, 4)$ has length 5 and
# becomes $(1.2, 1.6)$. The gradient $(0.6, -0.8)$ has length 1 and stays. Their sum is $(1.8, 0.8)$, the noise is
# $(3, -3)$, and so $\tilde{g} = (4.8, -2.2)/4 = (1.2, -0.55)$.
#
# The next cell trains the ordinary scorer on half of the applicants and tests it on the rest. It also
# makes three **plans**, each holding the batches and the noise of one whole run. They are fixed so that
# your results can be repeated and marked. In real use this randomness must stay secret, or
# there is no privacy at all.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit, gammaln

SAMPLING_RATE, STEPS, CLIP_NORM, LEARNING_RATE = 0.08, 150, 2.0, 0.4
DELTA = 1e-6
EPSILONS = [0.1, 0.25, 1, 4]
ORDERS = [*range(2, 64), 128, 256]

all_inputs, all_labels = scorer_inputs(pd.read_csv("applicants.csv"))
X_train, X_test = np.split(all_inputs, 2)
y_train, y_test = np.split(all_labels, 2)
BATCH_SIZE = SAMPLING_RATE * len(X_train)


def fixed_plan(seed):
    """For each step, the pair (row numbers of the batch, standard normal noise z)."""
    state = np.random.RandomState(seed)  # the same draws in every version of numpy
    n, width = X_train.shape
    plan = []
    for _ in range(STEPS):
        rows = np.flatnonzero(state.random_sample(n) < SAMPLING_RATE)
        plan.append((rows, state.standard_normal(width)))
    return plan


PLANS = [fixed_plan(seed) for seed in (1, 2, 3)]
plain_accuracy = scorer_accuracy(fit_logistic(X_train, y_train), X_test, y_test)
print(f"Test accuracy without privacy: {plain_accuracy:.4f}")

# %% [markdown]
# **Task: `poisson_batch` (1 point).** The plans are fixed, but the bank will need fresh batches. Return the
# row numbers, from 0 to `n - 1`, of one Poisson sample with probability `q`, as an array or a list. Draw from
# `rng`, a numpy `Generator`. Despite the name, step 1 has no Poisson distribution in it.
#
# **Task: `sample_gradients` (1 point).** Return an array with the shape of `X`, whose row $i$ is $g_i$.
# `expit` is the function $s$.

# %%
def poisson_batch(n, q, rng):
    ...

# %%
def sample_gradients(w, X, y):
    ...

# %% [markdown]
# **Task: `private_gradient` (4 points).** Return $\tilde{g}$ as a one-dimensional array. `gradients` has a row for
# each member of the batch, `clip` is $C$, `batch_size` is $B$ and `noise` is $z$. Your function must cope with a row of
# zeros, and with an empty batch: an array with no rows, whose sum is zero.
#
# **Task: `dp_sgd` (2 points).** Start from weights of zero, take one step with the learning rate `rate` for each
# pair `(rows, noise)` in `plan`, and return the final weights. The batch is `X[rows]` and `y[rows]`.

# %%
def private_gradient(gradients, clip, sigma, batch_size, noise):
    ...

# %%
def dp_sgd(X, y, plan, clip, sigma, batch_size, rate):
    ...

# %% [markdown]
# ### The accountant
#
# Gaussian noise gives $(\varepsilon, \delta)$-DP, which allows a little slack:
# $\Pr[M(D) \in S] \le e^{\varepsilon} \Pr[M(D') \in S] + \delta$. Keep $\delta$ well below $1/n$.
#
# Adding up an $\varepsilon$ for every step would give a uselessly large total. An **accountant** keeps the books
# in a better currency, *Rényi DP* (RDP), which has a cost for each *order* $\alpha > 1$. For a whole number
# $\alpha$, one step costs (Mironov, Talwar and Zhang, 2019)
# $$r(\alpha) = \frac{1}{\alpha - 1} \ln \sum_{k=0}^{\alpha} \binom{\alpha}{k} (1 - q)^{\alpha - k} q^k \exp\left( \frac{k^2 - k}{2 \sigma^2} \right).$$
# Costs add, so $T$ steps cost $T\,r(\alpha)$. Each order then gives a valid $\varepsilon$, and we take the smallest:
# $$\varepsilon = \min_{\alpha} \left[ T\,r(\alpha) + \ln \frac{\alpha - 1}{\alpha} - \frac{\ln \delta + \ln \alpha}{\alpha - 1} \right].$$
# **Use this conversion**, as Google's dp-accounting and Opacus do. Older papers use
# $T\,r(\alpha) + \ln(1/\delta)/(\alpha - 1)$, which reads about 12% higher here at $\varepsilon = 4$, and up to a third higher at smaller $\varepsilon$.
#
# **Worked example.** With $q = 0.1$, $\sigma = 1$ and $\alpha = 2$, the sum is $0.81 + 0.18 + 0.01e = 1.01718$, so
# $r(2) = 0.017037$. For $T = 100$ and $\delta = 10^{-5}$, order 2 gives $1.704 - 0.693 + 10.820 = 11.83$. Order 3 is the best, with
# $\varepsilon = 7.973$.
#
# **Task: `rdp_step` (3 points).** Return $r(\alpha)$, not rounded, for $0 < q < 1$ and a whole number `alpha` up to 256. The
# terms overflow at high orders, so work out the *logarithm* of each term, for all $k$ at once, and combine them with
# `np.logaddexp.reduce(logs)`, which is the logarithm of the sum of the terms. `gammaln(m + 1)` is $\ln m!$.
#
# **Task: `epsilon_spent` (3 points).** Return $\varepsilon$, not rounded, taking the minimum over `ORDERS`.

# %%
def rdp_step(q, sigma, alpha):
    ...

# %%
def epsilon_spent(q, sigma, steps, delta):
    ...

# %% [markdown]
# ### What privacy costs
#
# In practice you choose $\varepsilon$ and ask how much noise it needs. This helper searches with your accountant.

# %%
def smallest_sigma(epsilon):
    """The smallest multiple of 0.01 that your accountant finds within `epsilon`."""
    too_small, enough = 0, 8192
    while enough - too_small > 1:
        middle = (too_small + enough) // 2
        if epsilon_spent(SAMPLING_RATE, middle / 100, STEPS, DELTA) <= epsilon:
            enough = middle
        else:
            too_small = middle
    return enough / 100

# %% [markdown]
# **Task: `noise_multipliers` (1 point).** A dictionary from each $\varepsilon$ in `EPSILONS` to its `smallest_sigma`.
#
# **Task: `private_accuracy` (2 points).** A dictionary from each $\varepsilon$ in `EPSILONS` to an accuracy from 0 to 1, to at
# least 4 decimal places. Train on `X_train` and `y_train` with that $\varepsilon$'s noise multiplier, `CLIP_NORM`,
# `BATCH_SIZE` and `LEARNING_RATE`, once for each of the three `PLANS`. Average the three models' `scorer_accuracy` on
# `X_test` and `y_test`.
#
# **Task: `accuracy_lost` (1 point).** `plain_accuracy` minus the private accuracy at $\varepsilon = 4$, in **percentage
# points**, to at least 2 decimal places. From 0.800 to 0.785 is 1.5 points. It can be negative.

# %%
noise_multipliers = ...

# %%
...
private_accuracy = ...

# %% otter={"tests": ["poisson_batch", "sample_gradients", "private_gradient", "dp_sgd", "rdp_step", "epsilon_spent", "noise_multipliers", "private_accuracy", "accuracy_lost"]}
accuracy_lost = ...

# %% [markdown]
# **Task: `training_finding` (2 points).** In three or four sentences: the price usually quoted for DP training is one
# to three points of accuracy. How do your results compare as $\varepsilon$ falls? Using the formula for $\tilde{g}$, what would
# ten times as many applicants do to the price, with the same $q$ and $T$?

# %% [markdown]
# **Your answer (`training_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# ### The same in Opacus
#
# For a PyTorch model, Opacus does all five steps and the accounting. This text is for reading only.
#
# ```python
# import torch
# from opacus import PrivacyEngine
#
# tensors = (torch.tensor(each).float() for each in (X_train, y_train))
# data = torch.utils.data.TensorDataset(*tensors)
# model = torch.nn.Linear(X_train.shape[1], 1, bias=False)
# epochs = round(SAMPLING_RATE * STEPS)
#
# engine = PrivacyEngine(accountant="rdp")
# model, optimizer, loader = engine.make_private_with_epsilon(
#     module=model,
#     optimizer=torch.optim.SGD(model.parameters(), lr=LEARNING_RATE),
#     data_loader=torch.utils.data.DataLoader(data, batch_size=round(BATCH_SIZE)),
#     target_epsilon=4,
#     target_delta=DELTA,
#     epochs=epochs,
#     max_grad_norm=CLIP_NORM,
# )
# for _ in range(epochs):
#     for inputs, labels in loader:  # Poisson batches
#         optimizer.zero_grad()
#         torch.nn.BCEWithLogitsLoss()(model(inputs)[:, 0], labels).backward()
#         optimizer.step()  # clips each row's gradient and adds the noise
# print("Spent:", engine.get_epsilon(DELTA))
# ```

# %% [markdown]
# **Lab: noise, privacy and accuracy.** Your accountant draws the left plot and your `dp_sgd` the right. Try a very
# small and a very large clip norm. Why does only one of the plots change?

# %% tags=["otter_ignore"]
def plot_tradeoff(clip):
    import matplotlib.pyplot as plt

    sigmas = np.geomspace(0.8, 80, 9)
    spent = [epsilon_spent(SAMPLING_RATE, sigma, STEPS, DELTA) for sigma in sigmas]
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    left.loglog(sigmas, spent, marker="o")
    left.set(xlabel="Noise multiplier σ", ylabel="ε spent", title=f"Privacy after {STEPS} steps")
    for number, plan in enumerate(PLANS, 1):
        models = [dp_sgd(X_train, y_train, plan, clip, s, BATCH_SIZE, LEARNING_RATE) for s in sigmas]
        scores = [scorer_accuracy(w, X_test, y_test) for w in models]
        right.semilogx(spent, scores, marker="o", label=f"plan {number}")
    right.axhline(plain_accuracy, color="black", linestyle=":", label="without privacy")
    right.set(xlabel="ε spent", ylabel="Test accuracy", title=f"Accuracy with clip norm {clip:g}")
    right.legend()


show_lab(plot_tradeoff, needs=["dp_sgd", "epsilon_spent"], clip=(0.1, 8.0, 0.1, 1.0))

# %% tags=["otter_ignore"]
self_check("dp-sgd")

# %% [markdown]
# ## Question 6: A shadow-model attack (15 points)
#
# Points: `attack_features` 2, `attack_accuracy` 4, `memorising_attack` 1, `attack_advantage` 1, `ruled_out_below` 1, `defended_attack` 3, `defences_that_work` 1, `attack_finding` 2.

# %% [markdown]
# Brokers will be able to send the model an applicant and get back a score. Can they tell whether that
# person was in the training data? This is **membership inference**, and it matters because membership
# is itself a secret: it says that someone asked this bank for a loan.
#
# A model that **memorises** is surer of the people it was trained on than of others. The attacker has to
# learn how sure is suspicious, without knowing any members. Shokri et al. (2017) showed how:
#
# 1. Get data like the bank's, and train a **shadow model** on part of it by the same method.
# 2. Score the people who were in the shadow's training data and people who were not. Here the attacker
#    knows which is which.
# 3. Train an **attack model** to tell those two groups apart by their scores.
# 4. Use it on the scores from the real model, the **target**.
#
# We use four separate groups of 1,000 applicants, and assume that the attacker knows each person's true label.
#
# | Group | Scored by | In that model's training data? |
# |---|---|---|
# | `members` | the target | yes |
# | `outsiders` | the target | no |
# | `shadow_in` | the shadow | yes |
# | `shadow_out` | the shadow | no |
#
# A score $p$, from 0 to 1, is the model's confidence in default. Its **confidence in the true label** is $c = p$ for a
# person who defaulted and $c = 1 - p$ for one who repaid. The attack model is a logistic regression on three features,
# $$\left( 1,\; c,\; -\ln(1.001 - c) \right).$$
# The last one spreads out the values near 1, where members crowd together.
#
# **Worked example.** A score of 0.2 for someone who repaid gives $c = 0.8$ and the features $(1, 0.8, 1.6045)$. Suppose
# that the shadow has $c = 1$ for everyone in its training data and $c = 0.6$ for everyone else. The attack learns to say
# "member" when $c$ is near 1. If the target gives four members 1, 1, 1, 0.6 and four outsiders 0.6, 0.5, 0.4, 0.6,
# the attack is right about 7 of the 8: an accuracy of 0.875, where guessing gets 0.5.
#
# The bank's data scientists propose a more flexible scorer, a *kernel ridge regression*, which scores you by how
# closely you resemble each training row. The next cell trains it twice: once so that it fits every row almost exactly,
# and once **regularised**, with a heavy penalty on wiggles. It also holds the weights of a logistic scorer that the bank trained
# on the members by DP-SGD, at $\varepsilon = 4$ and $\delta = 10^{-6}$. Each of the three has its own shadow.

# %%
import numpy as np
import pandas as pd
from scipy.special import expit

GROUPS = ["members", "outsiders", "shadow_in", "shadow_out"]
audit_inputs, audit_labels = scorer_inputs(pd.read_csv("applicants.csv", nrows=4000))
INPUTS = dict(zip(GROUPS, np.split(audit_inputs, 4)))
LABELS = dict(zip(GROUPS, np.split(audit_labels, 4)))


def kernel_scores(sharpness, penalty):
    """Train a target and its shadow, and return each group's scores."""

    def likeness(A, B):
        """exp(-sharpness * squared distance), for each row of A and each row of B."""
        exponent = (2 * sharpness * A) @ B.T
        exponent -= sharpness * (A**2).sum(axis=1)[:, None]
        exponent -= sharpness * (B**2).sum(axis=1)
        return np.exp(exponent, out=exponent)

    scores = {}
    for inside, outside in [GROUPS[:2], GROUPS[2:]]:
        own, other = (likeness(INPUTS[g], INPUTS[inside]) for g in (inside, outside))
        weights = np.linalg.solve(own + penalty * np.eye(1000), LABELS[inside] - 0.5)
        scores[inside] = np.clip(0.5 + own @ weights, 0, 1)
        scores[outside] = np.clip(0.5 + other @ weights, 0, 1)
    return scores


DP_TARGET = [-0.996, -0.529, -0.52, 0.467, 0.817, 0.459, 0.627, -0.275, 0.244]
DP_SHADOW = [-1.186, -0.612, -0.776, 0.306, 0.85, 0.751, 0.456, -0.291, 0.479]

MEMORISING_SCORES = kernel_scores(sharpness=0.5, penalty=0.001)
REGULARISED_SCORES = kernel_scores(sharpness=0.05, penalty=10)
DP_SCORES = {
    g: expit(INPUTS[g] @ (DP_SHADOW if "shadow" in g else DP_TARGET)) for g in GROUPS
}

# The worked example, in which everybody defaulted.
EXAMPLE_SCORES = {
    "members": np.array([1, 1, 1, 0.6]),
    "outsiders": np.array([0.6, 0.5, 0.4, 0.6]),
    "shadow_in": np.full(4, 1.0),
    "shadow_out": np.full(4, 0.6),
}
EXAMPLE_LABELS = {group: np.ones(4, int) for group in GROUPS}

MODELS = {
    "memorising": MEMORISING_SCORES,
    "regularised": REGULARISED_SCORES,
    "dp": DP_SCORES,
}
print("How often each target predicts default correctly:")
pd.DataFrame(
    {
        model: {g: f"{np.mean((p[g] > 0.5) == LABELS[g]):.0%}" for g in GROUPS[:2]}
        for model, p in MODELS.items()
    }
)

# %% [markdown]
# **Task: `attack_features` (2 points).** `scores` and `labels` are arrays of the same length. Return an array with one
# row for each person, holding the three features in the order above.
#
# **Task: `attack_accuracy` (4 points).** Here `scores` and `labels` are dictionaries from the four group names to arrays of one
# length, like `MEMORISING_SCORES` and `LABELS`. Fit the attack with `fit_logistic` from the first question, on the two shadow
# groups, with `shadow_in` as 1 and `shadow_out` as 0. With its weights $w$, guess "member" where $w \cdot \text{features} > 0$.
# Return the share of right guesses over the `members` and `outsiders` together, not rounded.

# %%
def attack_features(scores, labels):
    ...

# %%
def attack_accuracy(scores, labels):
    ...

# %% [markdown]
# Two numbers put an accuracy $a$ in context, when half of the people are members.
#
# - The attacker's **advantage** is $2a - 1$: 0 for guessing, and 1 for a perfect attack.
# - Against $\varepsilon$-DP training, no attack can have an expected accuracy above $e^{\varepsilon}/(1 + e^{\varepsilon})$, leaving
#   aside the tiny $\delta$. An accuracy of 0.75 is an advantage of 0.5, and is impossible when $\varepsilon < \ln 3 = 1.10$.
#
# **Task: `memorising_attack` (1 point).** Your attack's accuracy on `MEMORISING_SCORES`, to at least 3 decimal places.
#
# **Task: `attack_advantage` (1 point).** Its advantage, to at least 3 decimal places.
#
# **Task: `ruled_out_below` (1 point).** The $\varepsilon$ below which DP rules out that accuracy, to at least 2 decimal places.

# %%
memorising_attack = ...

# %%
attack_advantage = ...
ruled_out_below = ...

# %% [markdown]
# ### Four defences
#
# Two defences change the training. The other two keep the memorising model and blur its output. The attacker knows which is in
# use and treats the shadow the same way, so apply a defence to **all four** groups.
#
# | Key | Scores to attack |
# |---|---|
# | `"regularised"` | `REGULARISED_SCORES` |
# | `"dp"` | `DP_SCORES` |
# | `"rounded"` | the memorising scores, rounded to 1 decimal place |
# | `"labels"` | 1.0 where the memorising score is above 0.5, and 0.0 elsewhere |
#
# **Task: `defended_attack` (3 points).** A dictionary from those four keys to your attack's accuracy, to at least 3 decimal places.
# Leave `MEMORISING_SCORES` as it is.
#
# **Task: `defences_that_work` (1 point).** On 2,000 people, pure guessing lands within about 0.02 of 0.5. The audit passes a
# defence when the attack's accuracy is at most 0.56. List the keys of those that pass.

# %%
...
defended_attack = ...

# %% otter={"tests": ["attack_features", "attack_accuracy", "memorising_attack", "attack_advantage", "ruled_out_below", "defended_attack", "defences_that_work"]}
defences_that_work = ...

# %% [markdown]
# **Task: `attack_finding` (2 points).** In four or five sentences: explain your result for the `"labels"` defence from
# how often the memorising target predicts default correctly, in the table that the first cell of this question shows.
# Then compare regularisation with DP training. What does each let you promise about an attack that
# nobody has thought of yet?

# %% [markdown]
# **Your answer (`attack_finding`):**
#
# *Write your answer here, in place of this sentence.*

# %% [markdown]
# **Lab: what the attacker sees.** The histograms show your third feature for the target's two groups. The less they overlap, the
# easier the attack. The spike on the right holds the scores that were cut off at 0 or 1. What happens as you round to fewer decimals?

# %% tags=["otter_ignore"]
def plot_confidences(model, decimals):
    import matplotlib.pyplot as plt

    scores = {group: np.round(p, decimals) for group, p in MODELS[model].items()}
    _, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for group in GROUPS[:2]:
        feature = np.asarray(attack_features(scores[group], LABELS[group]))[:, 2]
        axes.hist(feature, bins=np.linspace(-0.1, 7.1, 37), alpha=0.6, label=group)
    axes.set(xlabel="−ln(1.001 − c): further right is surer of the true label", ylabel="People")
    axes.set_title(f"The {model} model: your attack scores {attack_accuracy(scores, LABELS):.3f}")
    axes.legend()


show_lab(
    plot_confidences,
    needs=["attack_features", "attack_accuracy"],
    model=["memorising", "regularised", "dp"],
    decimals=(0, 4, 1, 4),
)

# %% tags=["otter_ignore"]
self_check("shadow-attack")

# %% [markdown]
# ## Question 7: The model card (10 points)
#
# Points: `card_data` 1, `card_training` 1, `card_results` 1, `guaranteed_outputs` 1, `combined_epsilon` 2, `recommendation` 4.

# %% [markdown]
# A **model card** (Mitchell et al., 2019) is the short document that travels with a model. Its readers will never see
# your notebook, so its privacy section has to keep three things apart:
#
# - what is **guaranteed**: an $\varepsilon$, with its $\delta$ and its meaning of "neighbour";
# - what was **measured**: attacks, which can show that a leak exists but never that none does;
# - what is **not covered** at all.
#
# **Worked example.** "The model is anonymous" cannot be checked. This can: "Trained by DP-SGD at $\varepsilon = 2$,
# $\delta = 10^{-5}$, for adding or removing one patient, at a cost of 1.4 points of accuracy. A shadow-model attack reached 0.52 on 2,000
# people. Last year's published table is not covered."
#
# The card is in three dictionaries. They are marked against **your own** earlier answers, so a slip
# there is not counted twice. Use your variables, and do not round or retype them.
#
# **Task: `card_data` (1 point).** What the data gives away.
#
# | Key | Value |
# |---|---|
# | `"source"` | `"real"` or `"synthetic"` |
# | `"unique_share"` | the share of applicants unique on ZIP code, birth date and gender |
# | `"named_from_roll"` | how many you linked to the electoral roll |
# | `"l"` | the $l$ of the release that the bank published last year |
# | `"t"` | its $t$ |
#
# **Task: `card_training` (1 point).** The guarantee of the scorer that you trained at the *largest* $\varepsilon$ in `EPSILONS`.
#
# | Key | Value |
# |---|---|
# | `"epsilon"` | that $\varepsilon$ |
# | `"delta"` | its $\delta$ |
# | `"neighbours"` | `"replace"` or `"add or remove"` |
# | `"noise_multiplier"` | its $\sigma$ |
#
# **Task: `card_results` (1 point).** What you measured.
#
# | Key | Value |
# |---|---|
# | `"points_lost"` | the accuracy that DP-SGD cost at $\varepsilon = 4$, in percentage points |
# | `"undefended_accuracy"` | the attack's accuracy on the memorising model |
# | `"dp_advantage"` | the attack's *advantage* against the DP scorer of the last question, which chance can make negative |

# %%
card_data = ...

# %%
card_training = ...

# %%
card_results = ...

# %% [markdown]
# ### One applicant, every release
#
# An applicant's risk comes from everything that the bank publishes, so the card needs a total. Budgets add only when they use the
# same meaning of "neighbour". Replacing a record is removing one and then adding one. So a mechanism that is $\varepsilon$-DP for
# adding or removing is $2\varepsilon$-DP for replacing, and its $\delta$ grows to $(1 + e^{\varepsilon})\,\delta$. For example,
# training at 0.5 (add or remove) and a count at 0.3 (replace) come to 1.3 for replacing.
#
# **Task: `guaranteed_outputs` (1 point).** Which of these have a guarantee that holds whatever else an attacker knows? List
# all that do: `"extract"` (the 10-anonymous one), `"statistics"` (the noisy count and mean), `"dp scorer"`, `"regularised scorer"`.
#
# **Task: `combined_epsilon` (2 points).** The bank publishes one scorer trained by DP-SGD at $\varepsilon = 4$, and the two statistics
# once, with a total budget of 1.5. Give the exact $\varepsilon$ of all this together, for replacing one record.

# %%
guaranteed_outputs = ...

# %% otter={"tests": ["card_data", "card_training", "card_results", "guaranteed_outputs", "combined_epsilon"]}
combined_epsilon = ...

# %% [markdown]
# **Task: `recommendation` (4 points).** Write 120 to 200 words for the bank's risk committee, who are not technical. Using your own
# figures, say:
#
# - whether to share the table without names, and whether to share the extract;
# - which scorer to deploy, weighing how well it resists the attack against what it costs in accuracy;
# - what guarantee the bank can then give, and what it must do about further releases to keep it;
# - one thing that this audit does not show.

# %% [markdown]
# **Your answer (`recommendation`):**
#
# *Write your answer here, in place of this sentence.*

# %% tags=["otter_ignore"]
self_check("model-card")

# %%
#:: # The tools of credit-audit for original. There is nothing here to edit.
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
#::  [[["a function", "callable(x)"],
#::  ["a number from 0 to 1, not a percentage", "(hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)) and (0 <= x <= 1)"],
#::  ["a number", "hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)"],
#::  ["", ""],
#::  ["a DataFrame with the columns id, zip, age, gender, employment, default, and labels such as 750xx, 30-39 or *", "(True) and (sorted(x.columns) == ['age', 'default', 'employment', 'gender', 'id', 'zip'] and all(__import__('re').fullmatch(r'\\*|' + pattern, str(label)) for column, pattern in [('zip', '(?=.{5}$)(\\\\d{0,5})(x{0,5})'), ('age', '(\\\\d{1,3})(?:-(\\\\d{1,3}))?')] for label in set(x[column])) and set(x['gender']) <= {'*', *['F', 'M']} and set(x['employment']) <= {'*', *['employed', 'self-employed', 'retired', 'unemployed']})"],
#::  ["a dictionary with the keys 'employed', 'self-employed', 'retired', 'unemployed', and values from 0 to 1", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {'employed', 'self-employed', 'retired', 'unemployed'} and all(0 <= x[key] <= 1 for key in ['employed', 'self-employed', 'retired', 'unemployed']))"],
#::  ["a dictionary with the keys 1, 10, 25, and values from 0 to 1", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {1, 10, 25} and all(0 <= x[key] <= 1 for key in [1, 10, 25]))"],
#::  ["a list or a set of tuples of labels, such as (\"750xx\", \"30-39\", \"F\")", "(hasattr(x, '__len__') and not isinstance(x, (str, bytes)) and not (isinstance(x, dict) and x) and all(hasattr(i, '__len__') and not isinstance(i, str) for i in (x.values.tolist() if hasattr(x, 'columns') else x))) and (all(z.endswith('x') and '-' in age and gender in ('F', 'M') for z, age, gender in (x.values if hasattr(x, 'columns') else x)))"],
#::  ["one of 'car', 'home', 'debts', 'education', 'medical', 'business'", "' '.join(str(x).casefold().replace('_', ' ').split()).strip('\"().') in ['business', 'car', 'debts', 'education', 'home', 'medical']"],
#::  ["a formula in l, h, n, in quotes, with * for every multiplication", "(hasattr(x, 'free_symbols') or isinstance(x, str)) and all(name.lower() in ['abs', 'ceil', 'ceiling', 'cos', 'e', 'exp', 'floor', 'h', 'inf', 'infinity', 'l', 'ln', 'log', 'log10', 'log2', 'math', 'max', 'min', 'n', 'np', 'numpy', 'oo', 'pi', 'sin', 'sqrt', 'tan'] and not __import__('re').search('[^\\\\w\\\\s.,+*/()|-]|//|(\\\\)|\\\\b[\\\\d.]+|\\\\b(l|h|n))\\\\s*\\\\(', t) for x in [str(x)] for t in [x.split('=', 1)[-1].translate(str.maketrans({'^': '**', '\u00d7': '*', '\u00b7': '*', '\u00f7': '/', '\u2212': '-', '\u00b2': '**2', '\u00b3': '**3'})).replace('lambda', 'e')] for name in ('e', *compile(t.replace('|', '').strip(), '', 'eval').co_names))"],
#::  ["a dictionary with the keys 0.1, 5, and numbers as values", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {0.1, 5} and all(hasattr(x[key], '__float__') for key in [0.1, 5]))"],
#::  ["a dictionary with the keys 0.1, 0.25, 1, 4, and numbers as values", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {0.1, 0.25, 1, 4} and all(hasattr(x[key], '__float__') for key in [0.1, 0.25, 1, 4]))"],
#::  ["a dictionary with the keys 0.1, 0.25, 1, 4, and values from 0 to 1", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {0.1, 0.25, 1, 4} and all(0 <= x[key] <= 1 for key in [0.1, 0.25, 1, 4]))"],
#::  ["a dictionary with the keys 'regularised', 'dp', 'rounded', 'labels', and values from 0 to 1", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {'regularised', 'dp', 'rounded', 'labels'} and all(0 <= x[key] <= 1 for key in ['regularised', 'dp', 'rounded', 'labels']))"],
#::  ["a list of some of 'regularised', 'dp', 'rounded', 'labels'", "all(' '.join(str(item).casefold().replace('_', ' ').split()).strip('\"().') in ['dp', 'labels', 'regularised', 'rounded'] for item in ([x] if isinstance(x, str) else x)) and not (isinstance(x, dict) and x)"],
#::  ["a dictionary with the keys 'unique_share', 'named_from_roll', 'l', 't', 'source', where 'source' is 'real' or 'synthetic'", "(hasattr(x, 'keys')) and (set(x.keys()) == {'unique_share', 'named_from_roll', 'l', 't', 'source'} and all(hasattr(x[key], '__float__') for key in ['unique_share', 'named_from_roll', 'l', 't']) and x['source'].lower() in ('real', 'synthetic'))"],
#::  ["a dictionary with the keys 'epsilon', 'delta', 'noise_multiplier', 'neighbours', where 'neighbours' is 'replace' or 'add or remove'", "(hasattr(x, 'keys')) and (set(x.keys()) == {'epsilon', 'delta', 'noise_multiplier', 'neighbours'} and all(hasattr(x[key], '__float__') for key in ['epsilon', 'delta', 'noise_multiplier']) and x['neighbours'].lower() in ('replace', 'add or remove'))"],
#::  ["a dictionary with the keys 'points_lost', 'undefended_accuracy', 'dp_advantage', and numbers as values", "(hasattr(x, 'keys') and all(hasattr(i, '__float__') for i in dict(x).values())) and (set(x.keys()) == {'points_lost', 'undefended_accuracy', 'dp_advantage'} and all(hasattr(x[key], '__float__') for key in ['points_lost', 'undefended_accuracy', 'dp_advantage']))"],
#::  ["a list of some of 'extract', 'statistics', 'dp scorer', 'regularised scorer'", "all(' '.join(str(item).casefold().replace('_', ' ').split()).strip('\"().') in ['dp scorer', 'extract', 'regularised scorer', 'statistics'] for item in ([x] if isinstance(x, str) else x)) and not (isinstance(x, dict) and x)"]],
#::  {"linkage": [
#::   ["unique_share", 0, ["close(unique_share(CLINIC, [\"town\", \"year\"]), 0.6)"]],
#::   ["unique_on_birth", 1, []],
#::   ["link", 0, ["link(CLINIC, CLUB, [\"town\", \"year\"]) == {\"Ana\": 3}"]],
#::   ["voters_linked", 2, []],
#::   ["neighbour_income", 2, []],
#::   ["unique_on_work", 1, []],
#::   ["profiles_linked", 2, []],
#::   ["linkage_finding", 3, []]],
#::  "anonymous-extract": [
#::   ["generalise", 0, ["list(generalise(TOY, 3, 10)[\"zip\"])[0] == \"750xx\"", "list(generalise(TOY, 3, 10)[\"age\"])[0] == \"30-39\""]],
#::   ["suppress", 0, ["sorted(suppress(CLINIC, [\"town\"], 3)[\"id\"]) == [1, 2, 3]", "sorted(suppress(CLINIC, [\"town\", \"year\"], 2)[\"id\"]) == [1, 2]"]],
#::   ["release", 4, ["information_loss(release) <= LOSS_LIMIT"]],
#::   ["kept_by_employment", 5, []],
#::   ["auc_by_k", 6, []],
#::   ["extract_finding", 3, []]],
#::  "diversity": [
#::   ["l_diversity", 0, ["l_diversity(WARD, [\"town\"], \"illness\") == 2"]],
#::   ["t_closeness", 0, ["close(t_closeness(WARD, [\"town\"], \"illness\"), 0.35)"]],
#::   ["bank_l", 2, []],
#::   ["bank_t", 1, []],
#::   ["undiverse_classes", 7, []],
#::   ["skewed_classes", 7, []],
#::   ["exposed_purpose", 8, []],
#::   ["diversity_finding", 3, []]],
#::  "query-budget": [
#::   ["private_count", 0, ["abs(private_count(np.array([True, False, True]), 1e9, np.random.default_rng(0)) - 2) < 1e-3", "1.6 < np.mean(np.abs(draws_of(private_count, np.array([False]), 0.5, times=600))) < 2.4"]],
#::   ["mean_sensitivity", 9, []],
#::   ["private_mean", 0, ["abs(private_mean(np.array([5.0, 30.0, 40.0, 90.0]), 20, 60, 1e9, np.random.default_rng(0)) - 37.5) < 1e-3", "7.5 < np.std(draws_of(private_mean, np.full(4, 30.0), 20, 60, 1.5, times=800)) < 11.5"]],
#::   ["private_summary", 0, ["close(list(private_summary(np.array([True, False]), np.array([5.0, 30.0]), 20, 60, 1e15, 0.5, np.random.default_rng(0))), [1, 25])", "np.allclose(np.std(draws_of(private_summary, np.zeros(4, bool), np.full(4, 30.0), 20, 60, 2, 0.25), axis=0), [2.83, 9.43], rtol=0.15)"]],
#::   ["income_sensitivity", 2, []],
#::   ["count_rmse", 10, []],
#::   ["mean_rmse", 10, []],
#::   ["budget_finding", 3, []]],
#::  "dp-sgd": [
#::   ["poisson_batch", 0, ["0.37 < np.mean([len(rows) == 1 for rows in draws_of(poisson_batch, 4, 0.25)]) < 0.47"]],
#::   ["sample_gradients", 0, ["close(sample_gradients(np.zeros(2), np.array([[1.0, 4.0], [1.0, -2.0]]), np.array([1, 0])).tolist(), [[-0.5, -2], [0.5, -1]])"]],
#::   ["private_gradient", 0, ["close(list(private_gradient(np.array([[3.0, 4.0], [0.6, -0.8]]), 2, 1.5, 4, np.array([1.0, -1.0]))), [1.2, -0.55])"]],
#::   ["dp_sgd", 0, ["close(list(dp_sgd(np.array([[6.0, 8.0], [1.2, -1.6]]), np.array([0, 0]), [(np.array([0, 1]), np.array([1.0, -1.0]))], 2, 1.5, 4, 0.5)), [-0.6, 0.275])"]],
#::   ["rdp_step", 0, ["abs(rdp_step(0.1, 1.0, 2) - 0.017037) < 1e-6", "abs(rdp_step(0.1, 1.0, 128) - 61.679) < 1e-3"]],
#::   ["epsilon_spent", 0, ["abs(epsilon_spent(0.1, 1.0, 100, 1e-5) - 7.973) < 1e-3"]],
#::   ["noise_multipliers", 11, []],
#::   ["private_accuracy", 12, []],
#::   ["accuracy_lost", 2, []],
#::   ["training_finding", 3, []]],
#::  "shadow-attack": [
#::   ["attack_features", 0, ["np.allclose(attack_features(np.array([0.2, 0.2]), np.array([0, 1])), [[1, 0.8, 1.6045], [1, 0.2, 0.2219]], atol=1e-4)"]],
#::   ["attack_accuracy", 0, ["close(attack_accuracy(EXAMPLE_SCORES, EXAMPLE_LABELS), 0.875)", "close(attack_accuracy(dict(EXAMPLE_SCORES, shadow_in=np.full(4, 0.6), shadow_out=np.ones(4)), EXAMPLE_LABELS), 0.125)"]],
#::   ["memorising_attack", 1, []],
#::   ["attack_advantage", 2, []],
#::   ["ruled_out_below", 2, []],
#::   ["defended_attack", 13, []],
#::   ["defences_that_work", 14, []],
#::   ["attack_finding", 3, []]],
#::  "model-card": [
#::   ["card_data", 15, []],
#::   ["card_training", 16, []],
#::   ["card_results", 17, []],
#::   ["guaranteed_outputs", 18, []],
#::   ["combined_epsilon", 2, []],
#::   ["recommendation", 3, []]]}]
#:: ''')
#:: def _save_data_files():
#::     import base64, os, zlib
#::     packed = {
#::         'bank_release.csv': """
#::         eF6dVltqw0AM/O9Z1mDipJAL5M+HcGKTGpoHcQKlp2+Cq0qrGdmmv8OuHjMj7X7319Qcu3Tszm13S9fH7XoZ\
#:: ureqev/6Spuy2GzTLp26tj80n090/UTXZbHepjp17ePQ3PvLeQZflcXqFWX/GPpzNwy/wUe4Tm23vws2hthB\
#:: CCnk0NxcaSOi6Xfp43KS+gXK68euotSKa5kaoXYRpCEWtzaFym2fqSqLKuTpry9lNKduvG2zv05KTJ9LqnK5\
#:: SAlLlPU4Ox9k1SKFIquuK49pwVkXjokZfJbsECHAauAbksqtEOysJcXoyHiyqtk+8/Ktj0z5AmmPObdkTmw+\
#:: 5mcwgxDuc4Sk6UHW70QAAmvf/xwI0pStddJF1quE9Gkb2csuuTSEciNVDLcMUK5yYqb3X1AyBphrOIDRy1Ys\
#:: et96jZTJe7LFL9n/Qalhr/kWktu4mXBpuIWuEKhHYNussSWBovTBEsaxRpUkS2Q+XTKCsJ8D3heSPS6sYk18\
#:: UzGT0kGH7tmc+KWiHcRjyftFV5Cdgn8ZJETKnN1psQaSzHdAJlAzMhPMWM1epjHxvc+mLBCK0MfnmYR0kLJB\
#:: /wkkA7rDZxXh8OTMD4XZJTiGW81mIQfZq0j2Gd388ys1iOo5s5fxDxNaQXnBH4e3tlDgrU2sIM3Rh4nJFx71\
#:: yRhuxdUmQsWo9zxnbCTdrstTWgEWzC5xhU2Fq54u2lz/oE4+wCRuEMPCC4cM9ZF0uO2pHDijuFL5oyA1Ub6Y\
#:: 9di80FmNphLnHyRwndrkbP7xrcLuGSvzAoCw08cRJyM0GZlNpP9vWESCvZAf+Z3V8A==
#::         """,
#::         'broker_release.csv': """
#::         eF6Nls1uIkEMhO/7LDMSgplDXiC3PASBURZpAwiChPbpd8m0lW7XV5NcLbf/qlzuv4dzt32burfpuJ8u3fl2\
#:: OZ+u06/N5n6/d+tVvx66l+71dj0cp+u1mDerfvMw/z69h2eY9tPrR7iNYz8+dc/dtL/tth+H0zF8x37zsKeo\
#:: s3sbYlj1w/Dfdbe9NBYpKR5Lrs+6JFc09hV3tjw3PX3W+dK9T/vDbvsnHMd+ncuMxz/MHoNpA0e6OnCMKgeO\
#:: KVTVjqt+bEc1W+omo57KUhI0uJV3eWal8RxOHB0Ww9gPD3tyj16avjkyVUtkLG6VKYpPIy9vq5mV2tXS4K2j\
#:: YE4DqwA6s2ZzlrbbsFXEBT7Ok05zInoVPhD6gp7WHYBSyGpjDeylxgwxr4wubPAdySdmU4QJErB9Nz8HnKJO\
#:: JqRkVNRao/y8e7QKyLY8ZWgGcoCXWxCZIeylk8mI+fO6c3ala0ADsmDQ+nbiRotN2AggEq21xpVDcvJBzCFC\
#:: F3JvbNYljcHCuJRhAoutygDO1A+rMAZ+GkmzFn8a0JVLXclqyUzDz9rGxdCpUSSYPIFbbkhPOp0nspE2gHzz\
#:: MpAeAr/9caqXQJfdsIruHw3cqTAdxmVZoYGhKyBjZ04VNN+0wpfMPc3hNAmG2QC9rDvEHc0NsC2dKvq15KXT\
#:: xklyzD/BgE6aCXn0NhkOBlxwmjSceVtBbYCIvkX58nD1kw9wg4naAJzMrEkooufMY23O7Jw5eguy0qQ3a2gO\
#:: 3rKeqp2vBE1RyBDEVNQbTprEjiGkwOGbJ1hKAqzpJGml2U9lh+MRTcwH26qM3Df98Tl1pIttVEKDEkZmG+BP\
#:: 0ojjP7zkC+I=
#::         """,
#::         'profiles.csv': """
#::         eF5tW8luXTcS3fsr8gEPweV8uYxlDdDUgiVA6FWgxAJitIeGEyCd/vpmsc6p4nXHCy/uEcliVfHUQL4vL59f\
#:: T6+f//3p61+v304fv/z69fPrz7+8fPlw+uXjtz9++/nz1y9//Pbmp0+v//nhpx9/ePvx26+/nc5zbKe8jX+n\
#:: ZtDZ64eXb6fzsIV2KhOrhv3z9c/T+d7TaZ/ArsBbm69vHfMlgzBfBeBjzj99Hsvkkk7jP4GiQbcvc7qwJ4wC\
#:: dGZQ7JywG/T+658vX8ZKNSZIHgybkodeMKgo8M4kD3XMtM73DgLuG+by7/94+dcYEON+UrnDptD5jz/89OnD\
#:: 0P55DlgnQPBzztbyUXcDuHr57+un03na4tEW566H0vupfjdsSlFL6ZDPEd1rbeVUVD6o4cLkCzmd6sRg2wvM\
#:: l7YaTu2wq0uInkI5hTSXgnEvTfYhRD8sdUlfiS1APuzqyoRosVNALHVl3pJ7oyfBVFemjbKVU5zjsOVrG9Z2\
#:: agNyXFNPuZ1Udoy5MdnDOAOqW1j4hrpIAevQijfmY6mNQ6D+gpVuqPdcy6lNBKNuFxMnnilu+RaL5bRBGRDw\
#:: zl1za33HlJTkzra8Zy4HBd+ZonIKHWZ2DM67RyyHTd+Z2+xDtjkfBLkfBvt9zJbg7Rhwb/LFsg/PCBOEse4x\
#:: WwyNxweCP2C22LglONMD3Ky2PUPtmOwBk+Utxe8M8h6z9UTpIPSjS5fGfGFuiaI/mkE6vQJLPZruat7DKc0p\
#:: s2JPpvJeS+DRN0z324cZVeNi4G8fhTSnhEM/mWe4EqHXDhAbi4QgRhvmUCl00FtOV/vCcQrQn8fx0CGNCCbb\
#:: ZTNHBO4cNiMzXeeMZtqNlXSdM1unhc7z2wlNJdQ9Bne7AbyznQ7WrhiTCE2r5x5hCdXA+ULMEWoToytEktg5\
#:: SIV2Lo255MNWyYp10NG+yLxQYhrUrB65E7IDWBp3pGJfmLOmDhGE+RShDHEYVSEievYaNapSX5p9Uty4VXWe\
#:: y4VvGgRQuZ1Fxdw6SEUTRB0uwg0g2bVNtldyDaAbWrv07CykAK09DrKFYkUYiTNFU1U7SY4oqLFOZb718Bg7\
#:: z7jOdrt4SB5i4QipdLceB8d51eCke72zGWMqPJE6o0CTtRoZt/C75h2ljT9dNnTvLJ24VVWCkVkfGZEx0wDI\
#:: ZSNWkUdUBQ/mOkVoREOjLvPgR7tsTL50OiEz3U2pW2KszcToVuOkgM6gn/d+wC1MGIJIRt607zipcB1d5HE5\
#:: DEy81Ecfnfsyhdb9PDLA1kRvV+DJJM6SbYBDdH3S5YgBiKH6/dk9pO88wDgLz34cc94PXvrsTJoKMzyV4pnm\
#:: 7gLMMbqjZ1eozLNK/kzt1MzT0N6cvfz++tdkc5hot/TTIIuH4zNDh4EqRqPGoyN2+jnl2LGCTuop2cjgII9F\
#:: 2zLORQF45nn8XkgEyUFmCBstQHnOyFJ95BzqNMswTRG2asmjIk7wSWak5yjorNwSWZSreYobCxnBdn9uRBKb\
#:: h3fFSMAjkenweW7ds9L8fwq9coXWoTMVhgOvsPXIEEVNe34ZQufebU6mmDlRkrAMRFKVdpwO7vzmEMVkRvcW\
#:: Z9AotRYzFAOVjXY6GRHhV6GjRnemhLdQVpFz+P0Qs01lIKOIC+9G5pEc6MzbeK5oGssxN2ERBi3F7p3nPUUw\
#:: iGY7nH1D1TZ9Z8Clth4AWcFAfyX75bGWEiZ3tqR5a62oIMkp5JAssirk/BSY5nHXz7aYl6yG0JpWT797+fKy\
#:: HP0wDg0PBiE1MgN10e+S/iHgRca15JBYPztRbIbwdO47iWI3jDRYbU9YTHJAxiMnXIOQMFgiTMCIToGsgFfa\
#:: Iw1m6CeipfFIWNRxoZ93pp8idcxhT6zCU7ZUHKJ5Ed5YhC/ITAm2zAwZK3m26dUPNsTCPe6sY7sCF36Aw8j0\
#:: MArgJZYqrCChUtbSI9VU0aAdlsvmcZjH07y41WyVFDGYrgSmgA5Bc90yMAJICGIkj2Gj
#::         V+amww7qI5jt2rSTEhXHUdfLShpI4I6SUiKUcwxkWIroglwck5GnRv6lc0FrrJGlaD3sk8mcRP3DObnzMzfS\
#:: KOPJiUk9q5L1uhlXYsZ79zkhhu/GTSlKHBkqqNIQZtbUN8ZIhgjCqDxdUJDniHFjjQdHfTDL1lKPnurpI8dA\
#:: q2vyWBFrMN17b8/xsEJwMmTYZcxqCmaIg8IzfRu+6tVznc2dVbwnW6q1wlwdUy4JYRqJNCaFop6oXDo5Fjsy\
#:: 7kQovKV2GyNCfXP+4fXLkqTtm1UtyTAyf9kb4nU2TPdslX9XwFm3RG44GMTUoAxGVneGHGxxph68UCYCVXRJ\
#:: myfUFHLSlfbrRCCep3TFGhrYlfc+w2CQoBNiLavKWYxhzDtQVEjRCJQAHbMnUsE4HwSpP0lpFNsMU/2NAsXS\
#:: /Yk4J+eUGeogh3PvyE4O+mPNHkdCxlp+Ak69yYI35FvKb0sTJnBpy0jDjL5OiGQxKla2AAhpoSIlh2oCwl1x\
#:: s9L6mkMg3LVT9lKSEiJPZHozpvNyOm8MNBzmSVqIpAOIfuuGb422giCeogXrPEEZ3j0cjL5BStjDCuQtlWSN\
#:: TEIUJGdrLsP6zpyD6qrVKsQ07BQGKjgnS+siZSWGYDGnziIFOSsYYoy9ldcAyzjKwVIQo5wiQ9qpfwjCRmId\
#:: CQCTEAI8DYG7KgZhpeYZ/EQ8v5SyBtaELh7dZGnkzmwbTMzaiJG5LPzQK9xRyJKdqHmmnrslfljKCtlk5ej1\
#:: V6E5HhHLsxsASt0LK4UoiHUdY2AISfjOQ1VZ/HQANIIMYRxVRE9ULZ7Ij+/OeylR3DmV016txZvnimCRskce\
#:: 97kIOU/Y1QqJ8X2hNr9tCXOLzEJldfb19TOZOlnpNwV+txy9zmi2C8I8s9TIlshc3VLJXNlDmTtcCuQoUs01\
#:: KhDskNcac3vStJx9J+l6IYubm7hwdm6NpKmLX5i4LTD5nKtfYjJJAZR+5xqXHsljiUbMimARc235fPV3WYZ+\
#:: p7vlyk7EnEiYchYRqVsTFd/tyGVocIp6zexZ+m3KdfzOg5hHBoa23vRQp9wgWmfNNhBWy6MaqNYD0e/m08yx\
#:: plh+U2MOOr87mUp+qmtPD1no0q4L5hLsGxaxn6pwCuspocW1KSqvRlJgjT71t+SCO7c253/v9D4CnfHZQB6p\
#:: QbtwUCN53jZK0Tzi93YEybaRPqIbeTLt7tUTowEszbogxePqic5lOVkDcu7/2d19t0IDwDzPw0fZketvbl70\
#:: dkVZo5rMmyGTssYIMj2+6yEcNtHvbX73HC+kXrwqIDZdhdlB4WeaqxXvIgCyPofVhpDsLf2ojyOqg/IElp6d\
#:: VKjkX0Ck5i0y2EA669gFZiL2nWlN2s1jDZsKzVIdMQQIwLo61iGcXulhCLO7wcK0pw7x5C6ELhf2sBswi1vM\
#:: JA1RO/S4wRX3CSw3MqV6+Uxo2qHnbLEDAMlKIgFvXQDhEO6V7TkC5Eo2t7DTC6t9IisEFU2oEqld8gs7IpPK\
#:: YqSDYp/OoymnZvQHSA238btu85Lrbxa4FfBuQI7MotUGTr4t8o4C7ua9gECSAEL+TXzOkfjZuCDj7kL3v/RB\
#:: d+kEzEG6F1Jz8bstfIb2x96NAgXx/kDo1uN0aCqzZpbguv6NSVbtWlm1fIPlheLnZ1WLX1+NMtZSZ929tyH6\
#:: Nnh11YBfVCW541TGUxHYoshy36E71aU8267SqbFEjNjkohC8s0kEO5JnMOy+AWHwMFUrg93BPTwfwY68sRGq\
#:: P+8AMj1NaFW/61R2gRWsFobInmH3wt4flnkwImCGoYt4er3kmwBI66O+0lCr2mT/YVjaSnH5zkulUWZwI6rl\
#:: JXkulcylyz/aqfVcSb4/uVaSXYnqkCXqtcziHbu0LvA4afA09c4lFc/B+4iA1Dlat6pQPYop+shn2Nm6+fh5\
#:: eQIQpDfP6gKQlmF28SuCKWDn+SC0YpbkLVsdyNLCSJ19UYfUOxmOVAIPbzGSISIRHit/
#::         HAAAsslNzwT2CSytZLv01CHsJIcq9lzE8vAlxRorCEH8tkluY1TkNpElFAl3fwfxuFtWpxJYm6E277AKwHAj\
#:: rTuPXQrwcEildpjNw0qSTjwLUEDge6meNbiqejywSMfFkiVA9NG++eFVhAoKnecKUjCEFEmYDvJdmezHS2Zg\
#:: YNHlCQ4AVZFcwLP+E8CbHalKFWR5gWKMfM55+t3yZbnDWjTkiby4nMqtGnImL5U9WxWa92HStFMVqPWcxIcO\
#:: GK11O/7aoG2DkcJBQdZsHhKwDY7viMo89CozyX0sYKrWEcLHE9ns2SHW8GuwUJaXXYBYLtXkWT0gnvyl6SQI\
#:: eXzYx9tUADBbrvK0Y45RJTyw41ql6XUcg/hycLele1LS0qICBlMPyCKcYUpkx7RaEdbW3Z7rqFKXkCFvF+Yo\
#:: dQR/iTD4iiSj83ljemSheI5oCI4KAz1Ol5c2u9wRzjGq0ifWXM0A9TeveWLtNJCqdAkN44g32kjV+uxVvkl9\
#:: +/pqhUrMywMKANwO04mNAHcjD+ImtE/EqLzW5VkSENJIaSKZqocY/So1vrBTGVirhC2xI2VjqAWJkKQ5gbyM\
#:: 2WvnocyEdDq7tG/zO5svYtGDaEv7pbBM0CGsH+RqkBUhvvP88PlVJaDnt9h7JejmwnI6JpWF35VZxhllfirf\
#:: meyP0kkXUIkuWdHkQpLUeTxtXwpIAMzal8t3QZxXw25tdpWWWXv1OK56d76VvMCCCCAVLTGXs2Vo+eVlFRAm\
#:: WsOJWfApxmQ7yZsB4zUgNJc8clMRdKkbawFbqDIAdmEVpL7M/sw+fO+4Chk6VKs21AJsXZdUqRp1irslL7HH\
#:: 6wbN5bu8tGDtIIBx6m5vryGxt2ly3ZkDq4N72hx4ANXU3qtJ8438ah1nVnkUMQfpQmxKR5NZRXO6lRBu2SEg\
#:: rlPsrl/V5q+7ujcAAWjE2+0+1kbACWanRs2mp8mybSvRdC7JtkVkuYS0sAqAYeBozSevw7cRO1QA3b9f/qVa\
#:: yI66vkDTOzZ7RK4COM1We/mnWvPu0iisl1sDYNjOOIl243X/9eu3Jd8u8mTI4gpBVd1mvdDNEBIk7/GaItb/\
#:: sRYmPzOdywyvSSHmyMPd6CDBEPibdQyzIWzNSdV3mI90G7P8RGAiuyGaFIya+BQs6hDTvEDuVabkVQFv5bhl\
#:: CdC0VWL1QXWekC+pf1GMmbK3wyGfJ8rZGkoOgRUiCQaCe6IsbU92KSfkDDyy/+X6hCDEl2YhU1tCqou0lAYT\
#:: ceaOcmulE2LLztCZqTKH3XhSvHbJiUGO7D0+YJ7lxibPbXVSbNxb2XHbvSNADAtW2dycE2LeLvkAux/YN5Pg\
#:: aH2x+dmbH0le8ahLYWfW/EjUIRze++Yh+AMzB/WQ7H6rBfHI2IeSeSKeVssPJiAFxLinkzbjsfldaB5lAqMc\
#:: RHhwB/VoMpH37lDF3n9DFe8hXU5kBBw6p9+8dYZ7DHKijZZrAFp6FPLuEg4FA6+deUZ27It8G+f1xkTADE64\
#:: aVtyi4k544ZRDPszbAOnJbtFPQjp7f5kN26wifNxaJLkT/njm8eXtfsRq3Xn8oS8XZHJnmPPRGbyFf2SORDh\
#:: SrNiX1Zybg2D2SwHA6TeFDbmqvsESLrNoqXOdcZAtpGLK7//TaoqCF9aWKTSiezGsRQYqPO7lbrcu47wbnrZ\
#:: 29K0Bjb30ba2/F5CEG+o+1Wsaszb5sd2PzB6Sd79CT0gBEt76KEquFwsELwoAMQoaiWqCuENiZDyQt3A5kol\
#:: 8s2gLrS0HSQFXRxnyWjXGx6BnGKD9OeYOAJi0uA1GIC/C1ICMT/NsbIhoI7D9LRu8hR0MbgTXtucqYEordob\
#:: Vvg0WwjV+4b4DDKzuxgIzE5vkB/UkFEBYAmrTlRjToChRcqlkzEFHqm5LDAFUHN6Otv9FTUAKkzaIcsQJrPZ\
#:: 2owqGPsDKXcO0KnYHN7lGoDteQGevMTrVhqoIp+8Xt2OvOFle9tHZciXMgKR1+TpOviV
#::         342f5Aceq549mRxm9t/J/g90I2oG
#::         """,
#::         'roll.csv': """
#::         eF51XcmuHElyvOsr+gPIQS2vtmMvXMBNBB8BQieBUhOahnq6hZ4BRpqvV7lt7pFPAnizyIxID1/MLaIef/v6\
#:: l2/P/vHLfz37t1/++Nuf//Xnr3/79uw/vv3287c//un7X7/993ff/+m7F7/+5dntcj7tnu1vp8vz3cPzw+3Z\
#:: +8Cvv/7j26/PzpfLw+U+4Hp+vjs/3x+evcyAd1//+Pc/3wfsTg/PDrvd8fnu8Hy/G2/456//WRNcz/fnb7vn\
#:: +33Bev6HP333/a/31dSA4+k+4HKf4HofMwf8Fa+/PBR8rAXubwP+4RfOfzlc9fzl+f5hDPiXb3/P66/7Wt4u\
#:: 6//Rz98uu/tb7wMutcDD3uu/D/jx289fsUB+4P0Np/sixoCY6P7Y/nY+3u1z/4gxxaff//71t5riVt9we3h+\
#:: f8lhvoFLFLwr+BgL/mQLXPb1+tuhFtiv/8k74C84l/meH45jAOcvGx7rDdfnu9vzw3lMIBNdCy4TncYOvOD8\
#:: tbxDvZ4eEAO9aAvSh27YgcNhDNj40LU+cH8eE8RAR2zyffrd2KQXbaBawe2EFVwMv/QCuf67ge6f10+/9A6W\
#:: Bev5ywN28OIFvnQMlP3vG3yo1x/ioi/nBpeLXR9qee2DL+3iXB5ff8gGvRz231cMXE8YcPT8rxwDMdClYmAX\
#:: A71qA52PZeJy0kNFYb+hDOQF3j3wboF9ovh1DHR/+v6BcLDe/9cjBmD/6xEeFAO/joG4/ivWHwO9bg+sEIGL\
#:: 1P6dxgSxAAaUi51rBf0Grp8TXK4wcFzsDeevpzH/HuuPg76h/ct6eBrwLtvzNv6Lj7t7T9ku0fe2A3x3vJZ5\
#:: Hsp/O8Df5vX0nkp/w73e9sdx/usOGezkAe86fvDtl8pAh4T3u5FgsLmXC6yX3XvX/kfznHcwz5zAC6wEQeu1\
#:: cd/N/IMIxgJ3SZHvOwdrAHNgLFAD6D/YvcsORWLCqiFxr0qBA+bytHvIX4c5e5wb+eNayafyRw+Qc9O8ByT4\
#:: hNeHJxXkigH5/g8zg8PAR+SPrP9D1o/8cUH87+L9H2x/b9D5VvY7xME+dPzDPBc8P+dfvf+2h4Nl/z509CLB\
#:: s8Bk/z92/mL+vjK8M8HHOQGKbBXg4cEfO8EjQLC9/YGfRv7BCi4o0p0gawArEPMfavAuBebTSLDYIvlPEsyn\
#:: UaKOSFDYouUN04IV4LdRQT5tK9j1hhIVCzyOGgQfOCOGO4M9Dh+ADWoPT8OHH5sHdQXqEvO4SfEocW3gxxiY\
#:: DnYFyYiLfu4KflCAHEaB/jw4DO13gwfHwT6PFBUGUU44BihB7mHeC+yX/fs8SRocBDmsc9Dnzfp3SM/5vC/D\
#:: QZgDb3g+G1wDBkXZZqAv4wMxoArMYeSALzPFgcVdK4f0/n3pHFAF8lYUUv7zxy/FMSdDKX7woM27oz9M62H1\
#:: JDj4POJOX+U6J7Cjidp2IpgHsBdUnzv+Y9uGSy92cFB1Ir5ubkXPXvmLOLeOX3Z2bePsPz0hV0X9yvODN7eB\
#:: Za/I7XAd4nYM7PsRjmW7ifhl5bAbveKOFu9zWeDTSGyMOuKxzHBbJi7iZv6gZUgKe5ACopOXV04uw+rdRelC\
#:: iTy3WbfwRFQID0oG0WaceHqHmm+rvpyUWRmxHB4BQzwlPYzxKkp+x19NPuSClx1/NeoFC9q51n4ceEcj6BKT\
#:: zVVvF1uzR1zL2drqg6x1w3Qry+XpfFuS6YMaIuK2u8l6uYzQN6OYshiSrXj2wofdFabe0zdbb6xINNMlvhRa\
#:: Eh3v2pu2m+L4qLXl6fAYtmoPqENee/G84a/cl2vngeaBYbG1AL190sDgVegaX1dXPudOlLi83SWgsgBq/B0d\
#:: JE9vBwfPrr5by0+Vr4flab2bxY3Z2zs++R35IYrf3t78ftsikwEfwd+JN7850W71ftv9/azeqD4ob1n7IHCq\
#:: TtWadIYTf/Pqmf+SJYq+aVewp8h/effkbuQuzI8DdyTW06RO8ccwtzQW7Nyc/yYzY9k5
#::         YW3+8iZmrDqMBXvER8eCeho0PWSFRFtYgDeiqUqUh9Wtdsmefxy7wvyJtWXXPm5req392HEeUujni1aX0zU+\
#:: d6UYxVmU646GEtaeg1IUnxEpJ76RTc6IBn9dKKHzTKkGVRgbXzIoW3Z7zKcndAA9QzzqcWQp98MhXMTX1VUm\
#:: OYpxE581t9CHzu6Po3qQzpBPeGcfZ91Dhq5uTWyI+EJmL/Ape2xxwTRb5nLVUOvphQxKDCgy7bUPLsiIkJpi\
#:: nw7Xcza4R0xFo7PBl5Gj2W6ACSceJxW7WNAb9eXLturf4NfhYl9m7RQjKbz88sevf/32P2Br8S1FDunmHMHI\
#:: 4u6fs7vB0xFZcKj6v4yYisVQjIJvGMItjDIj1u8shgJK+r5HzIxfPUmFcN4Q5VLM7pj4C96yC2LsDE+pGMuI\
#:: TdXAXsKPM2LVpqpe38iyMsL+wHVW71Wpao6YvQ2bR+QR4oPhNgN+YP3JiMkyGS/IJcGTq6Dicg3oQDmiNM6F\
#:: axbjWt4RJquoqAaU1Tl412d7VRGIOWJmPGYkVBLik+/iDaWTXKZfDiXUX4EucOAdW11PkDUzQn65jf3g2gt4\
#:: RNUEaR3Ew4sdO7UXEDv8hidqJRX38Z1hv96vUlQeNu9Ya8eFvtvvKMlyRGj1PHsqgsGfVL+ydsfXYMGRzSuP\
#:: ta0kaibPUbXtNRRPTo+ACCMvaWtGdyzfd55Y8sCGz6qvrFwYfHZvEbeWEeqhUIWre1TrTPxtYoNV2nx64OIY\
#:: XAGqOHow4qUeLv1lVWJUWn/DuyfyLbwKrDsjVgYn/aJz2bsWAOCXR3xFVTziUgBtaSqAI7ai8THn1zHSmTWJ\
#:: eFie9hI8DV1q8JWjVh9cpCAzFNtyzWcnDJa7GTHmUDZtO00djTnmAjt1HvuYHGOdvzyyrTSFMna8FEp6DZMX\
#:: UWtgh9SrmMyIJ2KV0Gf0RS0Ls8SIkesklyV+wddHVfjk3VRGB0MYPjf5E8+08B1gQD2CtmSurCQ1LTEZFnMh\
#:: +OPIZFHcbKvqNMEwvcqFZ1lVEw/LiLVukMft27PFtWKJInmzrizKGy0paTj4qq+Ix3aVnnzrBHn7kC4gI2ZX\
#:: W3wKOz7w5hrgm/DMseOfZ55yVy69giMksHkO+vbYj7C6yrc4BARTgCbx09ffvk6JDAmAzUAtwfAaG9QsYEkP\
#:: SLomKUY6Roh7wHIIcU5lM+w0JwGQrxc8j4HxhSdqSXm9yJQdUs3OhJ0/VJGwC9hpD+gPRFmkK1XQeIDZHDyN\
#:: fWb5ouHQ2gNOiYrzkpZjQLEkehpzRx2RkjsAHgSnTynk7B5gZgBP5SHyfF7EgO0WAhbtFuAwjzALnBEh5j2g\
#:: 20kkv4MIlCaYh7CcAgvsL+hDWIoAO+xgHGwwE+V4eADiPQPU6GN+eACKteF1g2rAlfnbA5ZW/4K2Zr5+ZfT1\
#:: geopPUCpgqmELWWVIMMbze9UCwRv8gDTEYtXpcx5/WJEhnWEm9lDiGayExHwgLVjvtzQVVau8wARCR6BwP6Q\
#:: qQ23CoMJwKd6ghwC00EqwJToDE/zVoW/DvO0bBhZELuvl4cnpeZUyzteP6TBIkIsOQ8jgqMNir2TwxT/NzxF\
#:: Km6PxD0PmPlHXXPME/Ew9j/APMlAUgcNs2Ps/Bd50EW5KPGcQDyPGdxVopfXNI+kvFyHxAFwOFzyxwN2P8uT\
#:: QJjnecKS1+eM2PnrhPwNRo4B84yX8UtZIm9YDnEZvepFDaeNJL2q7Lw+L/tz/SgwPf/TU9qKTbaZHpAM7gCt\
#:: BBv/l9SX9IAGsA08tD71XuwGkiI/zEYYLobmrEvU5hi3WNWOVdrwPISkBxfP9Qqaf9KCKDBdIBZBEAmWTVU8\
#:: aCqCrEEP4MAx0TjGlaBXGSA+tGhyCLHaX2puHpAiAR8oGnEYSSq8smNoR8XR8LQAW7bDCNLwTjEh+DBYCuCQ\
#:: RqfocajjAUuvRE0mH/g45s8HziT7uOlimAMCNxnMRQIc4+v1T45hi8np5MQD1hJVpFcS
#::         gweIQ/j7y4OSA3XKaoql443AUdZS4niRaw7w9nSr2Bk0yptzcHngmSX2xc/ffmtRTCSTBbK+33AChB5MBlD2\
#:: 84CF4sG8sL7hVg3MAJBiNMEgabpnwGPkMrAHPK2BKLI9YBpY8kiFmGFRFBoYKQ6nAYCnkEUHp2RfVcwDupNG\
#:: FnMO0QS5DDjyOElSvyF7yF6cvVmFiAfYB/z8hT4IODQxWRAh0kucB7500gogJloPWLsNqquIYg8wkxdVRi2B\
#:: H3rADDNukxIlBrQMRqrAZr8SpeGuRdjFMzJhtnkeHDNVsy2Lo0gFyycyD8aGoar+ghMWiGroATMPnUtqYJgC\
#:: DlV1JCnVF9nxgGbT7qCLEIw3bIwMstaeKLIZP2axDfwq1TwfuCeXM7xmgrKg2IgHhM1QkMH8vcnjDBk7CF3r\
#:: GC96PcRSZlKwyXazeYpsum667AEu94gktmvxIelq9gDdmMoGT1mNuQSB3jsYulgWxPkUzzwr2XlA80FNUXs4\
#:: p3AuQLEFXexkNY972RGzn5sDNk7Klrn4iAcsTkq6neeHbid9E6EOypwBMhESBQhju8hQ9US5ucCkihwpZ5OR\
#:: DdEye8DiZMjm0P0Ntw/46HVm46EaKt1yD5IHxsFzbk0t27xRFcuLp4lyMG03KdI7021Oph2o1JDaSGGlyWU4\
#:: el4GTC8oL9qPkjdYaUuCdf7h56VbmvRTYUZPaHgtWBUHKDk9IEb27dNSTrNJYaXTjyT9YMBGkzz7bF1wjkrj\
#:: xzi+6UwQNTE1DbwaGpoHzJpae4i2s5/XHjKTsS+LBRYhcCN4esCGNF3gpnGSJn3k9VfMP5+PF9KLeGskbjpZ\
#:: oW8/svXRBOPEVWonTNRFOwKeaAN6syYdT/Q76bGxwZd+fiOcGF47k/Ki8nTPvxA/ECeKV+Wmb34vXtW89JKb\
#:: BFBWCMcHvYPkZX566atBOrH7BFfRp9yzVpdXO37FB1lm8ewTyU7Xgstugkc3VOlZeiTBRD5hpBa0m4TXqOHt\
#:: MCQGwjPzsrzD3ncwJC8hzZAsdxA8ZDoeAdhWoXcJZ6hwoDaEOxR9FAQ3ILjlHBfKe3dwHD3itQDR99zBPhNk\
#:: KUbfiAAmuDqfrp/LFINKiS+eYCkZI8eJWhQ9s7ITwQ3POyJwyi8Ji6kmaEAAALaYd/RvYnTqTLBLl3MaxCTD\
#:: MmOEMJ37Eex8VnBRBxyIAX41qirTJXQqf9KrthbNUZbWNSzCXbDQApm2YGGSwGph4DRQuO0boUzeiHFrhLDE\
#:: AyRZEkZvosQzr7leDOEAT4YqKfb7uJbgKhrUPQX9OIhwkiu/F87j7ZemVg6Lmx7g4ZBMCK6Vp2JBx92E9UHh\
#:: f9IiCCZvuFGq8FZqCPd6cmJyB3NNLz0Q02nDclnfqrAKcwdFaZIWSMnkOoOO6AwEpNgvDhnpMFNzeAd1vlkB\
#:: qhtwxTOK7d7BkADZiS6nFBrdis7ugwHc9iS87lAd34LC+Gm35PggmlEfNMkD2xA0g/aqRdAqW/Hmsr1ZclYC\
#:: pfoP9hgEZQy8+MRWXpE/jlq7HtXUnHdzzsqqgM6AYItY2HxeDWi4e0NzwuKtgVMJxwUJPx0BKyGKSu7EMg5O\
#:: 1Z2jEjqhjVNTpH4K6Aq0oW2JapZjxaOHsmWKcEgVHcepatdK1qHwJngSfXZS2uOpiXHN9A/l96GIwRzkv0XO\
#:: CG4YPDr5MW/XBuhRdnk//VSuUYtEeH5xkRrMjFcPSqVIfEBzofQgoc1fXDIhpHo/uyGE6DucZ/s0NV9cbh1w\
#:: QwxO+CS5/OdJpHyKsbxaaRg7nIv+WHN+o5AvpuMqjgfHK5C/cEGfQNCehSdryuzSlOUoCRU5SxR/mWX2vii2\
#:: UJXf337lLxuWLpLn03Bp4WsjPU7dhLexsfAHiDUVb8JNvn0Psypmvz0ZhsSFW1XZWPjkhzrz9bsHyXtyIiV8\
#:: TY3lnyd2uMITzpRpYHQYTviqd1ZnAUGc+GSCNPwlIo1wfTt/WQyNBKlG6Np71rfrPEJ4
#::         bEP6y6o+3i6fyL2fK9saoS3gAK+GgnVdeBcrErcb802hpRKyK2XRx3chroWu0kbJ/Nf+7tykU7tUBIgdpdBQ\
#:: KM/NIht8lhUKX/E3Ed1C0Sm1alSohMOgsCgSjtCs21So/MH+Eq5b3ohbKTfgFWfCO6GB7u6wI15bCG3Td/0C\
#:: rNAwWkZ/JYcx90Jpze/rX+MLhydZ9pe93MoUdT+qSn3jtqn6OxLPoLNW11dLASg0jDi+skeGsK+8mt4APyZp\
#:: qmwsPBWZfnwoqyG1CTcfc0HetyeGUTN/kf2gbPLpzaEzW2PIhELXHR8yoPD4ImfnjnrPhkopnRH5CySncFFr\
#:: W50/rEfCF7rKT1V6RwQPch2RtTiwv10sNxF+RW50nPR5MuMb0la+bJwWI/dUO0DmJjSZj+StpmUdE740G+gJ\
#:: cBAkdJY5nsLEF4eumHPOsrm/qik2vQXtZt79RDTkzbDYLJrhyJpuV4XL01mtim8s6CprV266tq+Lwvvd+fUR\
#:: n+4TbLKOM/zYK28lD1yonhWTEtqdP46nsSPJx+Hp6sIQoVlXU22uq5qOzkvz5iK7iz3Y9sDX3FK7PWw2KTWq\
#:: MGePp0khTFakxmlf+rjWIb3beW2cGYv13MAPnJkm407zA9ac56ddeOsl+X6Ik8oeJ7F9Pj3FQxPYerstM7TD\
#:: sqz7slRRsWN/OS+VhRsN5VDNBOoFBBvhqRdkNxdll+BmwPAYnybz7aHA8fQdvs1xtBEVqxahN+O7Pw9PZyTg\
#:: yyZuZoWVs1J6V+o2oHM+awLiCKKx8HhM7tviF4rBp90kOXvXhl6pvgHMKF8WxvqUAfzyl2as2RXkdK6d+Kbh\
#:: wdrBs4XPHo+c1FmZeHf5mB89M5qewqcsSVaKFoEeT7yzvivaQbtOnOyoWR+yetD2aLyd19DgsXe85UXYpur8\
#:: WFs4ZeaGuAWpWfiqYFCrhxgkfLLCymHmlHd0Hg3Tp8Ap6RXEV8ZauUA3yYW3OiZGXNEGvyDe2ZeV/sSurtAX\
#:: M5aRaSC9sVYTX1dXf8WiOiG9vVXQ3P/S9Tiha+NX/EyygvDEOm3DWm/LSgi1z5HjxGebGY4vI7e7o/O4+ACP\
#:: xJk+a7lwsQxnWPxaLE+v/s4+A9qS8JUDqbaAfxGfVa36Qx22C13ZG3MY+zvizSTAuVmvbXUxT+cR3bl0LIh5\
#:: 2psrC5nh3NFXnUUQCeCd8abBK9WqV1FqfxCv9LurL3UGu6Ovt70jf/WQleX4WZchr9hPx8nrySO8crT6efvs\
#:: WxllrAt3tFjjqjGDC2RHFk0Wa0cUs2cnvuGNrCuoHMQXhsW+0zsWedQ7XlFcN8UGzgzDg3PU88z9dutt/NVo\
#:: suu4xqi1+Twvz889pS/HMu9WDiW7OE4Ge3vyi9TClyuIWNsZu+JIGRqsWc6RApzQrmmYnd3feHtXLef1SiL9\
#:: /JpbeVxFhnfHxQ+Tf+jr/rah8vbvHS5izcQ3POmkLir4ZAPsFViPia49tyRm70qUXmYo7qoOWYWv4iV/czrf\
#:: P3nzfe3Fye1x0nOTn8Dh4lFhp+7B9MdF/O4+n+bMvPfpPR2CrvIT1WLb9eO25vCPh0HvK/xTx6Lk86KPnSfC\
#:: T/M8vIbslzhXp0u7zH72mSEY65c24Cq4JyM8Hk2l5YYs5TwyVGF45AN2xT4RWbgsi3o8GKRwqaTwd+xZ6ukT\
#:: cbfsfmjLDP4pGZWX2fxtn7fcuuLl0FmodVZ2DVA7Y5nP6fqZ22GXVNPBL+Wv7DG9q2GQyd6safbn5cAbayM7\
#:: tkdKT02eQBZCrX/37dvURPsA6cxYFb7wdnLfsluhT1VJ+vPA/y+mAf4p3EwC+Rd7Dn8rVPwvWaRSCGNJ6Npl\
#:: 8nd28Cfhm5qJ7A1vL3zcDuwzSFSu4PJ2Mgl2U/6yeTOQfWqFAiNZeHaFlanchRVduHyCWguV6NozoclByCPs\
#:: Oebss6Opd1cwCS1lMHtaax+/SRXuLGOVW4d3QrNy3rKB7hiPEPuLR1CprTgtNPzOu8bK
#::         AW8WPvtzdqEl8OnLxdCSIxCHqJlCVwY2fqUqfEaafvfgPXk5mQy0QXqz117qH/2NTIT9ta0a7S8eASUYZ5PC\
#:: Ow5dl/SrAeEzDou5Fonrtyc7mvEXbo8o7W9hMnV1QVlEeLgKdlU3/u1vUfdsWformJDwtepFgSMe9a8jFYen\
#:: XP1U/6j4do4TnopO1k+P9dflbF1/1Q49dNb+ZttD14ERricGX2OtIhkafla3VBaw/lh+sjhajnnAb+8zdGdA\
#:: 96hCn2oPVRwal67JlfP0wP5cHNDRwkh9wNOOVHHExDlrop8OB6TdoHW7ezdOhkmrggeBQQpN3WFleEAeGHjX\
#:: TPv7iRVX+Fp3Krfrtozwbb9TNE5PF0McaydeC9DTQ0PM7FXvXTnEAW1X3svOnoXjeW28sQo+IHxm31z0CKo9\
#:: m0q3s8TCRBDJ3FM/LSZif9BdD2funEFL7znBZt7vyVP4wzKsO189VLiodGSfeb77QJ6cjNw6NLp6+8F/nNO+\
#:: Go1ONqOne+WDAymOoDmAlQtPfpy37Qc+uS33EzqZ0JW1l9XPHWeLSldvZ3ZOjgiLcoaqSMPfCePsrdLxB1fk\
#:: CvbleazMqlVydmcYqXTJvahZOO368PvvfxRJMo3xr1lVGAw7/+DLeHuv9gxwRDY7FIUuFD0PSCz41KreUJHm\
#:: AREu8ntYuE1P4RyGr69Wjl5j2A4PmGQjr1/Ofpsj4uw4A0aaGj/3NdwqIeKN/WD5nQdsGo/STbj5HrB0fORa\
#:: FRWGn36/fvDnAY53v15n24bTOI0LGm3g4oqKafluGSgfKKpYs4Pg85C3XM/w9G2faEK98YC5PTomKuczvNYY\
#:: /cWX8n0P0P5RKkAq7a+PGsi45WksOJPhLM9lxMXdA1ZGWDrJlZwPAyTaeQLe5+jvn5yPdawEcOZ6D+j9V/u2\
#:: 108sPGBy8fE3nw03teL6IdXq9eNUVzoz5u/nQ/x0f5aJL+49Tn25/tLPwMZ7wGqgGxIvSqUHaIHMLvX2Yb+Q\
#:: P1uQ0iGaNAwI+0vNQe/cHqSj4dAztBMdYAs7BLvDgDbRODxWiOBXPL3EqHyqDVRsqjYAbnqYYq+fRxiWB+Zs\
#:: GCdPDc9yTOKM5Gy4uyF8HjYIzBoDhoxnEVDXOg3PTpEOchkREKFOjSaFiQmvHTjPrnv/RRFNRmpzqjoNeN1e\
#:: Jtj2P5FEf7/+AFeRAsBhid79UqSgDo8BJHqk9qTumX+cUjePxO71gJRuZhAkqN6gzTk2f4va3peDbG7QQu89\
#:: ILyFn8gUOSdoUY3EZGawoXYqxbJrnANWcsLGcRmwphjtYSLgieTJnxi1kcVnHQHjtyeAQ0j7MuWe7b5hZwB4\
#:: EM9rYqAhKuJpFuiEV26J6u4V82/WPg61e4MkpHiAFmc1obY3Dvb0IillyzjIVB6tcFWIxgN0MB4HwwK7fkd5\
#:: zAJh3A7RebhNYnsA6U6Jj3pYGwySghyCTgoDBi1XQ4EM1hyoeTlyiP6yTCZ43JIUXXiuZsoDZhbZ68c9vcSm\
#:: 9iT+cNEu0oPb9xVR+EBPYPGiXl8ttK5UGW51V+rGEkODgIsmMAZi5GbgPL1CFW0W1zLlOOZuDy4GPlI8k0x/\
#:: fWTItGRIshBfPMC9iWavCCgXf/w6Trrto7zDh+mNT4rZfZPQTYar9MRbI8Kzd/Qe3ISH3ia8CTzrU10DatT0\
#:: Cu8GuQY5KbTo+yAPvD+E3C50Da3xtySET2agkw6vK8w7cx9QWsophCcu8V1UleA0wjfE0LSkULFa+xP/slXm\
#:: /mm6k1UV/FceedoduHrJ8sbyZqGhRFTc2RSNp+3sNXe1PDqJEBo1jPt9RLb1dy0Kp7yl0m15o/H/f0+W03P1\
#:: U7Xf3pPWR+kNe9jcnjrosnCqVbabzr/93fVzalHZQqc+yl7GVC/42sdSzZ94Zs9tNqVa4WulLTJyZhgKn1SL\
#:: vpw4eTnLMNdWZVLPbvTRE9IL8ofQrJynoSQB3hOdcDs98DfIUJWFbtZV3jRmbnUUFYz3
#::         yatAFT7V0ZxT4Owp+HqSqx84V4MnvBsINwBZ26JeOj9IKRPu9s/Np256CJ0xOLTNQt9ORRu4ywbnjn6orIuZ\
#:: EweTGdLmVo0bHxHOv6eYrw4vzNOVkMvTgzsONjc1hK76YP5qXXDZFHHAkyGIGkJXTq+bk97xyfiYncBZE6Mh\
#:: fFkd6dp4fi2G+iNftsz7DaNlR2irR9u0ZXS/xhnk/Vg9NWOsPhUjXFFKGTOrq1W0z5EDKnv56cIVZ74HqJv8\
#:: QtczN915cGYd59vqlg/oFuzNGyZKxXlfraLQKGGcnTxrrG0qYfUL6l35I9HczqTd6DMVipq7T8d5TwWntPGJ\
#:: sExT8FT54Ova9Ac/vKcfk3lZS6mGO9KenH7rZqnXVjibKFaUa3pEoUv2usFbB5qVk3ySH3vPPm2oFRRjUEOh\
#:: 8SZGOeh7qrhOxrky2JQZhGhop5pP3BlInZ2KMvfzvH06NkVvof8PyTaXJhz+gbdDWCi0GSX7cqDx82i6yQFr\
#:: btO9TH+1zhe8H1PxpR9X4uu8OhVfxmCrQsI3ccC7jZ49mm8ycx0gsGb8Lx8xdt4=
#::         """,
#::     }
#::     for name, text in packed.items():
#::         with open(name, "wb") as file:
#::             file.write(zlib.decompress(base64.b64decode(text)))
#::     for name in ['applicants.csv']:
#::         if not os.path.exists(name):
#::             print("Put %a, which came with this worksheet, in the same folder." % name)
#:: _save_data_files()
