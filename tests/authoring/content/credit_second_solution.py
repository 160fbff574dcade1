"""Another right answer to credit-audit, by other methods and in other containers.

Each `# %% question-id` section takes the place of that question's answer cells, so the names
that the handout gives are in scope. The file is never imported.
"""

# ruff: noqa: F821, E402
# %% linkage
from collections import Counter, defaultdict
from fractions import Fraction


def combinations_of(table, columns):
    return list(zip(*(table[column] for column in columns), strict=True))


def unique_share(table, columns):
    counts = Counter(combinations_of(table, columns))
    return Fraction(list(counts.values()).count(1), len(table))


def link(table, public, columns):
    ids, names = defaultdict(list), defaultdict(list)
    for key, number in zip(combinations_of(table, columns), table.id, strict=True):
        ids[key].append(number)
    for key, name in zip(combinations_of(public, columns), public["name"], strict=True):
        names[key].append(name)
    return {names[key][0]: ids[key][0] for key in names if len(names[key]) == len(ids[key]) == 1}


unique_on_birth = round(float(unique_share(applicants, ["gender", "zip", "birth_date"])), 4)
found = link(applicants, roll, ["gender", "zip", "birth_date"])
voters_linked = len(found)
neighbour_income = applicants.income[applicants.id == found[NEIGHBOUR]].item()
applicants["income_band"] = applicants.income - applicants.income % 5000
applicants["birth_month"] = [int(date.split("-")[1]) for date in applicants.birth_date]
unique_on_work = unique_share(applicants, ["birth_month", "income_band", "employer"])
profiles_linked = len(link(applicants, profiles, ["birth_month", "income_band", "employer"]))


# %% anonymous-extract
def generalise(table, digits, width):
    out = table.copy()
    out["zip"] = [str(code)[:digits].ljust(5, "x") for code in table.zip]
    edges = np.arange(0, 200, width)
    out["age"] = pd.cut(
        table.age, edges, right=False, labels=[f"{a}-{a + width - 1}" for a in edges[:-1]]
    )
    return out


def suppress(table, columns, k):
    keys = combinations_of(table, columns)
    counts = Counter(keys)
    return table[[counts[key] >= k for key in keys]].iloc[::-1].reset_index(drop=True)


# Local recoding: only the rows that do not fit move on to a coarser scheme.
left, pieces = extract, []
for digits, width in [(3, 10), (2, 10), (2, 20), (0, 20)]:
    pieces.append(suppress(generalise(left, digits, width), QUASI, 10))
    left = left[~left.id.isin(pieces[-1].id)]
release = pd.concat([*pieces, suppress(left.assign(zip="*", age="*"), QUASI, 10)])[
    ["default", *QUASI, "id"]
]

before = Counter(extract.employment)
after = Counter(suppress(generalise(extract, 3, 10), QUASI, 10).employment)
kept_by_employment = pd.Series({job: round(after[job] / before[job], 3) for job in before})
auc_by_k = {}
for k in (25, 10, 1):
    training = suppress(generalise(extract, 3, 10), QUASI, k)
    auc_by_k[k] = round(partner_auc(training, generalise(holdout, 3, 10)), 3)


# %% diversity
def classes_of(table, columns, sensitive):
    classes = defaultdict(Counter)
    for key, value in zip(combinations_of(table, columns), table[sensitive], strict=True):
        classes[key][value] += 1
    return classes


def distance(counts, values):
    """One minus the overlap of the two distributions."""
    overall = Counter(values)
    return 1 - sum(min(n / counts.total(), overall[x] / len(values)) for x, n in counts.items())


def l_diversity(table, columns, sensitive):
    return min(map(len, classes_of(table, columns, sensitive).values()))


def t_closeness(table, columns, sensitive):
    classes = classes_of(table, columns, sensitive).values()
    return max(distance(counts, table[sensitive]) for counts in classes)


bank_l = l_diversity(bank_release, RELEASE_QUASI, "purpose")
bank_t = round(t_closeness(bank_release, RELEASE_QUASI, "purpose"), 3)
classes = classes_of(bank_release, RELEASE_QUASI, "purpose")
undiverse_classes = {key for key, counts in classes.items() if len(counts) < 3}
skewed_classes = [
    list(key)
    for key, counts in classes.items()
    if len(counts) > 2 and distance(counts, bank_release.purpose) > 0.5
]


def candidates(table):
    return {
        row.purpose
        for row in table.itertuples()
        if str(COLLEAGUE["zip"]).startswith(row.zip.rstrip("x"))
        and int(row.age[:2]) <= COLLEAGUE["age"] <= int(row.age[-2:])
        and row.gender == COLLEAGUE["gender"]
    }


exposed_purpose = (candidates(bank_release) & candidates(broker_release)).pop().title()


# %% query-budget
def laplace_noise(scale, rng):
    return rng.exponential(scale) - rng.exponential(scale)


def private_count(flags, epsilon, rng):
    return list(flags).count(True) + laplace_noise(1, rng) / epsilon


mean_sensitivity = "h/n - l/n"


def private_mean(values, low, high, epsilon, rng):
    total = sum(max(low, min(high, value)) for value in values)
    return (total + laplace_noise((high - low) / epsilon, rng)) / len(values)


def private_summary(flags, values, low, high, total, share, rng):
    mean = private_mean(values, low, high, total - total * share, rng)
    return [private_count(flags, total * share, rng), mean]


income_sensitivity = float(f"{(INCOME_HIGH - INCOME_LOW) / incomes.size:.4g}")
count_rmse = {e: float(f"{(2 / (e * COUNT_SHARE) ** 2) ** 0.5:.3g}") for e in (5.0, 0.1)}
mean_rmse = {
    e: float(f"{2**0.5 * income_sensitivity / (e - e * COUNT_SHARE):.3g}") for e in (5.0, 0.1)
}

# %% dp-sgd
import math


def poisson_batch(n, q, rng):
    return rng.permutation(n)[: rng.binomial(n, q)].tolist()


def sample_gradients(w, X, y):
    return np.einsum("i,ij->ij", (1 + np.tanh(X.dot(w) / 2)) / 2 - y, X)


def private_gradient(gradients, clip, sigma, batch_size, noise):
    # As Opacus does it, with a small constant that keeps a zero row safe.
    factors = np.minimum(clip / (np.sqrt((gradients**2).sum(1)) + 1e-6), 1)
    return factors @ gradients / batch_size + noise * (sigma * clip / batch_size)


def dp_sgd(X, y, plan, clip, sigma, batch_size, rate):
    w = np.zeros_like(X[0])
    for rows, z in plan:
        w -= (
            private_gradient(sample_gradients(w, X[rows], y[rows]), clip, sigma, batch_size, z)
            * rate
        )
    return w


def rdp_step(q, sigma, alpha):
    logs = [
        math.log(math.comb(alpha, k))
        + k * math.log(q / (1 - q))
        + alpha * math.log1p(-q)
        + k * (k - 1) / 2 / sigma / sigma
        for k in range(alpha + 1)
    ]
    top = max(logs)
    return (top + math.log(sum(math.exp(each - top) for each in logs))) / (alpha - 1)


def epsilon_spent(q, sigma, steps, delta):
    orders = np.array(ORDERS)
    total = steps * np.array([rdp_step(q, sigma, order) for order in ORDERS])
    return (total + np.log1p(-1 / orders) - np.log(delta * orders) / (orders - 1)).min()


noise_multipliers = dict(zip(EPSILONS, map(smallest_sigma, EPSILONS), strict=True))
private_accuracy = {}
for epsilon, sigma in noise_multipliers.items():
    right = 0
    for plan in PLANS:
        w = dp_sgd(X_train, y_train, plan, CLIP_NORM, sigma, BATCH_SIZE, LEARNING_RATE)
        right += ((expit(X_test @ w) > 0.5) == y_test).sum()
    private_accuracy[epsilon] = round(right / 3 / len(y_test), 4)
accuracy_lost = round(plain_accuracy * 100 - private_accuracy[4] * 100, 2)


# %% shadow-attack
def attack_features(scores, labels):
    doubts = np.abs(labels - scores)
    return np.array([[1, 1 - doubt, math.log(1 / (doubt + 0.001))] for doubt in doubts])


def attack_accuracy(scores, labels):
    rows = {group: attack_features(scores[group], labels[group]) for group in scores}
    size = len(rows["members"])
    w = fit_logistic([*rows["shadow_out"], *rows["shadow_in"]], [0] * size + [1] * size)
    return 0.5 + ((rows["members"] @ w > 0).mean() - (rows["outsiders"] @ w > 0).mean()) / 2


memorising_attack = round(attack_accuracy(MEMORISING_SCORES, LABELS), 3)
attack_advantage = round(memorising_attack - (1 - memorising_attack), 3)
ruled_out_below = round(-math.log(1 / memorising_attack - 1), 2)
defended_attack = {
    "labels": attack_accuracy(
        {g: np.where(MEMORISING_SCORES[g] > 0.5, 1, 0) for g in GROUPS}, LABELS
    ),
    "rounded": attack_accuracy(
        {g: np.rint(MEMORISING_SCORES[g] * 10) / 10 for g in GROUPS}, LABELS
    ),
    "dp": round(attack_accuracy(DP_SCORES, LABELS), 3),
    "regularised": attack_accuracy(REGULARISED_SCORES, LABELS),
}
defences_that_work = {key for key in defended_attack if not defended_attack[key] > 0.56}

# %% model-card
card_data = {"source": "Synthetic", "t": bank_t, "l": bank_l}
card_data |= {"named_from_roll": voters_linked, "unique_share": unique_on_birth}
card_training = {"epsilon": 4.0, "delta": 0.000001, "neighbours": "add or remove"}
card_training["noise_multiplier"] = smallest_sigma(4)
card_results = {
    "dp_advantage": defended_attack["dp"] * 2 - 1,
    "undefended_accuracy": memorising_attack,
    "points_lost": accuracy_lost,
}
guaranteed_outputs = ("dp scorer", "statistics")
combined_epsilon = QUERY_EPSILON + 4 + 4
