# %% [markdown]
# # Workshop: differential privacy in two hours
#
# The printed worksheet's numbers. 41 points.
#
# How can you publish something useful about a group of people without exposing any one of them? You
# will build two methods that are safe by differential privacy, and find out what they cost and what
# they promise. You need basic probability and Python. Everything else is taught here.
#
# Allow about 30 minutes for question 1, 35 for question 2, 5 for question 3 and 25 for question 4.
# That leaves time for the labs.
#
# **Conventions for the whole worksheet**
#
# - A **number** must be within 0.1% of the right value. Write the expression and let Python work it
#   out, or round to at least four significant figures. Three, where they are too few, earn three
#   quarters of the points. `e` is the base of every logarithm.
# - A **formula** is a string of Python arithmetic, such as `"2 * h / (n + 1)"`.
# - For a **choice**, give the letter printed beside the option, as a string such as `"Z"`.
# - A **function** is tested on inputs that you have not seen. It returns its result without
#   rounding, and may use numpy or plain Python. `rng` is a numpy `Generator`: take your
#   randomness from it.
# - Two datasets are **neighbours** when one is the other with one record added or removed.
#   Randomised response is the exception, and says so.
# - **Labs** are not graded. They plot what your own code does, so a strange plot is a useful warning.
#
# The questions follow the week 4 workshop of COMP90073, Trustworthy Machine Learning. No record here
# is a real person's.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
# 4. For a written part, edit the text cell that begins "Your answer".
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.
# It needs Python with numpy, matplotlib.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=dp-workshop-core for=original revision=f669f1a8
def _worksheet_tools(names, heading='The tools of dp-workshop-core for original'):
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
# ## Question 1: Randomised response (11 points)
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
# ## Question 2: Laplace noise for a sum and a mean (15 points)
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
# ## Question 3: One wider value (4 points)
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
# ## Question 4: A large ε (11 points)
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

# %%
#:: # The tools of dp-workshop-core for original. There is nothing here to edit.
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
#::  [[["a number from 0 to 1, not a percentage", "(hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)) and (0 <= x <= 1)"],
#::  ["a function", "callable(x)"],
#::  ["one of 'A', 'B', 'C', 'D'", "str(x).strip(' \"().').casefold() in [*'abcd']"],
#::  ["one of 'A', 'B', 'C'", "str(x).strip(' \"().').casefold() in [*'abc']"],
#::  ["a formula in l, h, n, epsilon, in quotes, with * for every multiplication", "(hasattr(x, 'free_symbols') or isinstance(x, str)) and all(name.lower() in ['abs', 'ceil', 'ceiling', 'cos', 'e', 'eps', 'epsilon', 'exp', 'floor', 'h', 'inf', 'infinity', 'l', 'ln', 'log', 'log10', 'log2', 'math', 'max', 'min', 'n', 'np', 'numpy', 'oo', 'pi', 'sin', 'sqrt', 'tan', 'varepsilon'] and not __import__('re').search('[^\\\\w\\\\s.,+*/()|-]|//|(\\\\)|\\\\b[\\\\d.]+|\\\\b(l|h|n|epsilon))\\\\s*\\\\(', t) for x in [str(x)] for t in [x.split('=', 1)[-1].translate(str.maketrans({'^': '**', '\u00d7': '*', '\u00b7': '*', '\u00f7': '/', '\u2212': '-', '\u00b2': '**2', '\u00b3': '**3', '\u03b5': 'epsilon'})).replace('lambda', 'e')] for name in ('e', *compile(t.replace('|', '').strip(), '', 'eval').co_names))"],
#::  ["a number", "hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)"],
#::  ["", ""]],
#::  {"randomised-response": [
#::   ["p_truth", 0, []],
#::   ["respond", 1, ["abs(np.mean(draws_of(respond, False, 0.2)) - 0.8 * coin) < 0.05", "all(draws_of(respond, True, 1.0, times=20))"]],
#::   ["estimate_rate", 1, ["close(estimate_rate(np.array([True, False, False, False]), 0.2), 1.25 - 4 * coin)"]],
#::   ["true_rate", 0, []],
#::   ["epsilon_direction", 2, []],
#::   ["trust_model", 3, []]],
#::  "laplace-noise": [
#::   ["sum_sensitivity", 4, []],
#::   ["mean_sensitivity", 4, []],
#::   ["sum_scale_formula", 4, []],
#::   ["mean_scale_formula", 4, []],
#::   ["sum_scale", 5, []],
#::   ["mean_scale", 5, []],
#::   ["private_sum", 1, ["close(private_sum(np.array([3.0, 12.0, -4.0]), 10, 1e9, np.random.default_rng(1)), 13)", "20 < np.mean(np.abs(draws_of(private_sum, np.zeros(3), 6, 1 / 4, times=800))) < 28"]],
#::   ["signed_sensitivity", 1, ["close(signed_sensitivity(0, 24), 24)"]],
#::   ["more_records", 2, []]],
#::  "wider-value": [
#::   ["wide_sensitivity", 5, []],
#::   ["wide_scale", 5, []],
#::   ["wide_releases", 3, []]],
#::  "large-epsilon": [
#::   ["dp_definition", 2, []],
#::   ["probability_source", 3, []],
#::   ["epsilon_meaning", 3, []],
#::   ["ratio_bound", 5, []],
#::   ["max_probability", 1, ["close(max_probability(1 / 50, math.log(3)), 3 / 50)", "max_probability(0.4, math.log(3)) <= 1"]],
#::   ["rare_bound", 5, []],
#::   ["still_forbidden", 3, []],
#::   ["epsilon_reading", 6, []]]}]
#:: ''')
