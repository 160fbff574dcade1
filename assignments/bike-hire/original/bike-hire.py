# %% [markdown]
# # Bike hire: a query, a plot and a model
#
# The printed worksheet's numbers. 10 points.
#
# A town hires out bicycles and logs each ride. You will query the log, draw it, and then predict how long a new ride will take. The rides are synthetic.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.
# It needs Python with pandas, matplotlib.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=bike-hire for=original revision=1a0e1ced
def _worksheet_tools(names, heading='The tools of bike-hire for original'):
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
# ## Question 1: Long rides (3 points)

# %% [markdown]
# Your log, `rides.csv`, has one row for each of 200 rides over two weeks. `climb`
# is in metres.
#
# | day | station | km | climb | minutes |
# | --- | --- | --- | --- | --- |
# | 1 | Bridge | 5.7 | 7 | 36 |
# | 1 | Harbour | 1.7 | 81 | 23 |
# | 1 | Harbour | 1.5 | 27 | 15 |
#
# The cell below copies it into an SQLite table named `rides`. Try a query with
# `pd.read_sql("SELECT day, km FROM rides", db)`.
#
# **Task.** A ride is long if it takes at least 40 minutes. Set `long_rides` to the text
# of one query. It gives a row for each station that has a long ride, with two columns: the station,
# and its number of long rides. The station with the most comes first, and ties may be in any order.
#
# Your query will also be run on another log with the same columns.

# %%
import sqlite3

import pandas as pd

rides = pd.read_csv("rides.csv")
db = sqlite3.connect(":memory:")
rides.to_sql("rides", db, index=False);

# %% otter={"tests": ["long_rides"]}
long_rides = ...

# %% tags=["otter_ignore"]
self_check("long-rides")

# %% [markdown]
# ## Question 2: Distance by day (3 points)
#
# Points: `daily_km` 1, `daily_chart` 2.

# %% [markdown]
# The mechanics service the bicycles by distance, so they want to see how far the fleet goes each day.
#
# **Task.**
#
# 1. Set `daily_km` to a Series of the total `km` of each day's rides, with the day as its index.
# 2. Draw `daily_km` as one line, with the day along the x-axis, and label both axes. Set
#    `daily_chart` to the Axes or the Figure. Use matplotlib or pandas, in any style.

# %%
import matplotlib.pyplot as plt
import pandas as pd

rides = pd.read_csv("rides.csv")

# %%
daily_km = ...

# %% otter={"tests": ["daily_km", "daily_chart"]}
daily_chart = ...

# %% tags=["otter_ignore"]
self_check("daily-chart")

# %% [markdown]
# ## Question 3: Ride time (4 points)

# %% [markdown]
# The hire app should tell a rider how long a route will take.
#
# **Task.** Fit a model of `minutes` to your log. Write `ride_minutes(routes)`, which takes a
# DataFrame with the columns `km` and `climb`, and returns the predicted minutes for each row. A
# fitted model with a `predict` method may take the function's place.
#
# It is scored on 300 rides that you have not seen, by its root mean squared error.
#
# | Error, in minutes | Earns |
# |---|---|
# | at most 1.6 | full marks |
# | at most 7 | half |
#
# `np.linalg.lstsq(A, y, rcond=None)[0]` gives the weights `w` that bring `A @ w` nearest to `y`.
# To estimate your error, fit on most of your log and predict the rest.

# %%
import numpy as np
import pandas as pd

rides = pd.read_csv("rides.csv")

# %% otter={"tests": ["ride_minutes"]}
def ride_minutes(routes):
    ...

# %% tags=["otter_ignore"]
self_check("ride-time")

# %%
#:: # The tools of bike-hire for original. There is nothing here to edit.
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
#::     return self_check, self_check_results
#:: self_check, self_check_results = _worksheet_tools(globals(), r'''
#::  [[["an SQL query, as text", "isinstance(x, str) and 'select' in x.lower()"],
#::  ["a Series", "hasattr(x, 'keys') and len(getattr(x, 'columns', [0])) == 1"],
#::  ["a matplotlib Axes or Figure", "any(w in str(x) + str(type(x).__mro__) for w in ('matplotlib.', 'Axes', 'Container', 'seaborn.axisgrid')) and not isinstance(x, (str, type(math)))"],
#::  ["a fitted model with a predict method, or a function of the rows", "(hasattr(x, 'predict') or callable(x)) and not isinstance(x, type)"]],
#::  {"long-rides": [
#::   ["long_rides", 0, []]],
#::  "daily-chart": [
#::   ["daily_km", 1, []],
#::   ["daily_chart", 2, []]],
#::  "ride-time": [
#::   ["ride_minutes", 3, []]]}]
#:: ''')
#:: def _save_data_files():
#::     import base64, os, zlib
#::     packed = {
#::         'rides.csv': """
#::         eF5lV81uHjcMvOdZhA+i/vfY9tJLH8JujMJonACxfcjbd4aSSC16HVD8Hc5yvz79Cu8fTx+vP76Hf9/C399e\
#:: 357D2+v3z4+X9y8Sfv/5+vWfl1AfPfSQG5A/n34+//j8GQTQkJDyDash9SDVX/ZHDpJSqAnYX5/vL59vMJNQ\
#:: ANPdgtKjhNqmt/VSAJXpaxnFxxViEAHy2/Pzy69Q4KjFkI94TEESPHXHMsxGSMU99cdAPeXMnSVmCXkcWHk0\
#:: OEOyTH6DCeB1hXS5u4YicwrFM8sIIDkkljiR9kioOJR49uYKHXXLl2TeGzODq3pgCTVlFJCArYgZT2tBUEB/\
#:: PL1/fHvBS/Qmoqp2YmhzRNThmOBpQ/6MsKDOPtZpNbPVsZWBGLfcEpII+QK2SmDQpp3cLyvGJiy0G9QQUTpL\
#:: z0dN4ElIhLYROpHpaSOFJrmyrdmpg/FiTGk4VumehdfDf2W7cwylmD9CQDIjWC9aqOAsIziJW8io4YjQOPLE\
#:: ksryRSoKIiQgXlIJo3Lm26qSeBcLP63AqZKYRtlpVGVLDpWGtnJCb2j29qYvBZAAMiLThDP3CJkT6NwAf3mF\
#:: C4Z0vzPrpJ5695aNMAY7tq0EHUOqaMVGGrJColrRSj6BAqNzvW5ZCdpTiVk9F3e1MPk930rvKKdaPFQYB7lZ\
#:: j7RAVkTtZhbn1IRWxmAOAx3Mjgk43HVt6pkEm18uxyLKZpHNIW4X0k8M6XMbKmSZEVadQ1dOZlQ3xFbn+dj6\
#:: QdpRRiwEySIlcia7LF1WWcntwUFkE9nu/rlNJCOx3TZIFwh0FhBVTs8C+oNLSRKfvY1culy+NBfZuXWQYsO0\
#:: TvSoNmBOKfQbm9NukxqRZTpGCW2D02s+hEIl1KBrVIUBUHpmAFs60FF1ZMekag/dko2QMC1zxPYskaF9Jmai\
#:: IUi/ULI9MXIbfBRilpjS/cw1g6MYgOa6X2qHYmHU7lLODkGTq2NsEfXgAmSLXiH3/MiYFelXI3es73wLiDDF\
#:: 3SBmi3YL3Vuhhf1JfOhFMbVGDbKYFHchxQG5eBX9TB+5UtfZNXfGNDrX/cAy7DCCTLs9lBKajmkcVKMeUJWG\
#:: 19RZAGoaO6agcn5Iq0PaRuSPEQ9TqhguoVK5f2YhMd686VSo+Ycd1apXfhi2N90x1T17qPuqy76NmCs+apmI\
#:: JXZNhT5KouYMXagDont+yM7Kk25A+XIt/0xfV+dy941UwbPL6c+VrmyFmXFKHHkzVyRBIzWAuACR7ir35i3z\
#:: Qhl6j0R7msOl/AF07JwU4UniIAsYy+5YYTJUMeMZVkVvKnupOhov1u52TCXVu7+CuOuQM4w9SXE53Osu4Srs\
#:: 3JkKlb/rjWYxCm/HRH7YW/KoNw7V8+MEE3f+FnaN8GgV5fQaZP3RPTZZVojlj7kkvTBkn320a9xuOc9KdFn0\
#:: K2p21DYpYP7NkvKD5WJgNyy6W4XQKpfcp5b1e5RJ2Wm5H6dZXCVm852XhmK+OgjLPTkwHgh92R26VAdV1GKo\
#:: bleuhUGUJWhc0noPkZM0VogF8suOJvDPYL9l0KTLKLeDXubfwv2HhBKpb12rG9uf3B9p3/TzdmTc9UuDwuzA\
#:: 1qbM8foBrIPjRVoOS6opZsQW2Fks1LFGMfrf675en40uevf6cyYE5YV+yr6h2Wjygxt8ukzhmnvjxzY/pSq+\
#:: cpzIg33lD8q+hnlJ88xVM4vLoyTr+ttbFfO6/O2ZdL1EJ+YDSHt4ftRzgZXo5m+esUNba9chf/Z4SSUFzZJ6\
#:: flHIHNR0Zr+O151nzHx8fiQw1dtjfnIYmz9vdsDqP0XUw138Nu3aCUrD6TLrHV0Ol/x+8y68B+dRvOThPytHyrY=
#::         """,
#::     }
#::     for name, text in packed.items():
#::         with open(name, "wb") as file:
#::             file.write(zlib.decompress(base64.b64decode(text)))
#::     for name in []:
#::         if not os.path.exists(name):
#::             print("Put %a, which came with this worksheet, in the same folder." % name)
#:: _save_data_files()
