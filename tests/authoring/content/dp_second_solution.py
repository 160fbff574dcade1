"""Another right answer to dp-workshop, by other methods and in other containers.

Each `# %% question-id` section takes the place of that question's answer cells, so the names
that the handout gives are in scope. `pick("words")` becomes the letter of the option with those
words, and `told("name")` a number that only the text gives. The file is never imported.
"""

# ruff: noqa: F821, E402
# %% k-anonymity
import itertools

column_roles = {}
for column in [*customers.columns, *told("other_columns")]:
    if column.endswith(("_name", "_address", "_number")):
        column_roles[column] = "Identifier"
    elif any(word in column for word in ("loan", "credit", "payments", "savings", "spend", "debt")):
        column_roles[column] = "Sensitive"
    else:
        column_roles[column] = "Quasi-identifier"


def min_class_size(table, columns):
    return table.groupby(columns, observed=True).size().min()


def generalise(table, levels):
    table = table.copy()
    for column in levels:
        ranges = bands[column][levels[column]]
        edges = [-1] + [high for _, high in ranges.values()]
        table[column] = pd.cut(table[column], edges, labels=list(ranges))
    return table


def grouped(node):
    release = generalise(customers, dict(zip(bands, node, strict=True)))
    return release.groupby(list(bands), observed=True)["loan"]


sizes = grouped(told("near_miss")).transform("size")
suppressed_rows = sizes.index[sizes < k]
size_after_suppression = sizes[sizes >= k].min()


def incognito(top_levels, is_anonymous):
    known = {}

    def passes(node):
        key = frozenset(node.items())
        if key not in known:
            smaller = [{c: node[c] for c in node if c != dropped} for dropped in node]
            finer = [{**node, c: node[c] - 1} for c in node if node[c]]
            known[key] = all(passes(each) for each in smaller if each) and (
                any(passes(each) for each in finer) or is_anonymous(node)
            )
        return known[key]

    nodes = itertools.product(*(range(top, -1, -1) for top in top_levels.values()))
    return [list(node) for node in nodes if passes(dict(zip(top_levels, node, strict=True)))]


every_node = itertools.product(range(3), range(3), range(2))
good = [node for node in every_node if grouped(node).size().min() >= k]
minimal_releases = [
    list(node)
    for node in reversed(good)
    if not any((*node[:i], node[i] - 1, *node[i + 1 :]) in good for i in range(3))
]
homogeneous_class = [
    row
    for node in minimal_releases
    for row in customers.index[grouped(node).transform("nunique") == 1]
]
guess_bound = float(f"{1 / told('crowd'):.4g}")
smallest_class = pick("Deleting rows can, and")
missed_column = pick("Perhaps only one").lower()

# %% randomised-response
import random
from fractions import Fraction


def worst_ratio(p):
    yes_if_yes, yes_if_no = p + (1 - p) * coin, (1 - p) * coin
    return max(yes_if_yes / yes_if_no, (1 - yes_if_no) / (1 - yes_if_yes))


below, above = 0.0, 1.0
while above - below > 1e-9:
    middle = (below + above) / 2
    below, above = (middle, above) if worst_ratio(middle) < ratio else (below, middle)
p_truth = float(f"{below:.4g}")


def respond(truth, p, rng):
    return int(random.random() < (1 - p) * coin + (p if truth else 0))


def estimate_rate(reports, p):
    by_coin = len(reports) * (1 - p)
    return (sum(1 for report in reports if report) - by_coin * coin) / (len(reports) - by_coin)


true_rate = estimate_rate([True] * yes_count + [False] * (survey_size - yes_count), p_truth)
epsilon_direction = pick("rises, and privacy is weaker")
trust_model = pick("is the less accurate")

# %% laplace-noise
sum_sensitivity = "max(abs(l), abs(h))"
mean_sensitivity = "(1/n) * h"
sum_scale_formula = "h * epsilon**-1"
mean_scale_formula = "h / epsilon / n"
sum_scale = Fraction(h) / Fraction(str(epsilon))
mean_scale = float(f"{h / epsilon / n:.4g}")


def private_sum(values, h, epsilon, rng):
    total = sum(min(max(value, 0), h) for value in values)
    return total + rng.exponential(h / epsilon) - rng.exponential(h / epsilon)


def signed_sensitivity(low, high):
    return high if high > -low else -low


more_records = pick("Only the mean's")

# %% wider-value
wide_sensitivity = h + (c - 1) * h
wide_scale = wide_sensitivity / epsilon
wide_releases = pick("All of them")

# %% large-epsilon
dp_definition = pick("all neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε ×")
probability_source = pick("own random draws alone")
epsilon_meaning = pick("A price")


def max_probability(neighbour_probability, epsilon):
    return np.clip(neighbour_probability * np.e**epsilon, 0, 1)


ratio_bound = float(f"{np.exp(large_epsilon):.4g}")
rare_bound = max_probability(rare_probability, large_epsilon)
still_forbidden = pick("probability exactly 0")


# %% random-record
def output_probability(dataset, outputs):
    return sum(Fraction(dataset.count(output), len(dataset)) for output in outputs)


others = [lowest_record + 5, lowest_record + 5]
counterexample = {
    "first": tuple(others),
    "second": np.array([lowest_record + 9, *others]),
    "outputs": [lowest_record + 9, lowest_record + 10],
    "p_first": 0.0,
    "p_second": 0.3333,
}
exact_query = pick("For none")
constant_query = pick("ε = 0")
population_facts = pick("the same without Sam")

# %% unbounded-income
income_sensitivity = pick("It is infinite")
clipped_sensitivity = "C * n^-1"
clipped_mean = round(sum(min(income, income_cap) for income in incomes) / 3, 3)
clipping_bias = -sum(max(income - income_cap, 0) for income in incomes) / 3


def private_mean(values, bound, n, epsilon, rng):
    total = sum(sorted((0, value, bound))[1] for value in values)
    u = rng.random() - 0.5
    return (total - math.copysign(bound / epsilon, u) * math.log(1 - 2 * abs(u))) / n


def mean_rmse(values, bound, epsilon):
    lost = sum(value - bound for value in values if value > bound)
    return math.hypot(lost, math.sqrt(2) * bound / epsilon) / len(values)


errors = [mean_rmse(public_incomes, bound, survey_epsilon) for bound in candidate_bounds]
best_bound = np.array(candidate_bounds)[np.argmin(errors)]
larger_survey = pick("the bias stays about the same")

# %% membership-inference
advantage = attack_accuracy - (1 - attack_accuracy)
advantage_bound = np.expm1
vacuous_epsilon = 0.6931
ruled_out_epsilon = math.log(2 * attack_accuracy)
post_processing = pick("cannot repair")

# %% composition
total_epsilon = math.log(math.exp(first_epsilon) * math.exp(second_epsilon))


class Ledger:
    def __init__(self, budget):
        self.budget, self.charges = budget, []

    def charge(self, epsilon):
        if epsilon < 0 or epsilon > self.remaining() + 1e-9:
            return False
        self.charges.append(epsilon)
        return True

    def remaining(self):
        return self.budget - sum(self.charges)


def repeat_scale(sensitivity, epsilon, repeats):
    return repeats * sensitivity / epsilon


def repeat_variance(sensitivity, epsilon, repeats):
    return 2 * repeats * sensitivity**2 / epsilon**2


repeat_verdict = pick("** k times")
(alex_diagnosis,) = (
    name
    for ages, names in told("by_age").items()
    for name in names
    if int(ages[:2]) <= told("alex_age") <= int(ages[3:])
    and name in told("by_postcode")[str(told("alex_postcode"))[:2] + "*"]
)
