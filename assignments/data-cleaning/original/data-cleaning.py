# %% [markdown]
# # Cleaning a weather log with pandas
#
# The printed worksheet's numbers. 14 points.
#
# Five weather stations send their noon temperature to one log, and the log is a mess. You will measure the damage, repair it, and only then compare the stations. The readings are synthetic.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
# 4. For a written part, edit the text cell that begins "Your answer".
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.
# It needs Python with pandas.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=data-cleaning for=original revision=595c328e
def _worksheet_tools(names, heading='The tools of data-cleaning for original'):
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
# ## Question 1: Measure the damage (3 points)
#
# Points: `repeated_rows` 1, `missing_share` 2.

# %% [markdown]
# Count what is wrong before you change anything. The counts tell you whether a repair is safe,
# and afterwards whether it worked.
#
# Your log, `readings.csv`, has 218 rows and begins like this:
#
# | station | day | temperature | unit |
# | --- | --- | --- | --- |
# |  Birch | 38 | 20.0 | C |
# | Cedar | 11 | 14.3 | C |
# | BIRCH | 24 | 18.6 | C |
# | Alder  | 27 | 65.0 | F |
#
# It has two faults that change how many rows are real.
#
# - **Repeats.** After a lost connection, a station sends the same row again.
#   `log.duplicated()` is true for each row that equals an *earlier* one.
# - **Gaps.** A missing temperature is an empty cell, which pandas reads as `NaN`. A failed sensor
#   writes `-999` instead, which looks like a number and would wreck any mean.
#
# **Example.** Among the temperatures `12.0, NaN, -999, 15.5, 14.0`, two of five are missing: a
# share of 0.4. `.isna()` is true for each `NaN`, and `(a) | (b)` is true where either test is. The
# mean of a column of `True` and `False` is the share that is true.
#
# **Task.** Use the whole log as it is, repeats included.
#
# 1. Set `repeated_rows` to the number of rows that repeat an earlier row.
# 2. Set `missing_share` to the share of rows with a missing temperature of either kind, as a
#    number between 0 and 1, to at least four decimal places.

# %%
import pandas as pd

log = pd.read_csv("readings.csv")

# %% otter={"tests": ["repeated_rows", "missing_share"]}
repeated_rows = ...
missing_share = ...

# %% tags=["otter_ignore"]
self_check("first-look")

# %% [markdown]
# ## Question 2: Repair it (4 points)

# %% [markdown]
# Put a repair in a function. Next month's log will have the same faults, and a function can be
# run on it and tested.
#
# ![Drop repeats, drop gaps, use one spelling, use one unit](data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAlgAAAA4CAMAAAAW03adAAAAYFBMVEX////x9frq8vvg6vbd5e7V4e/P2OPE1ejAzNuwxd62vsiitMqQsNSPr9OFqdGEqNGboqyOlaB5oMxvmciDi5V2fohYh75mbnldZG9Xh70xbK9RWGNQV2JAR1MtNEAdJDAayV5lAAAFwElEQVR42u2cAXPiLBCG70OKEXpXUChoAvz/f3m7JFHb8ZrEGo39dme8SZO0PLz7Ahu8ya9fFBQUFBQUFBQUFBQUFBQUFDPE+vXusSa6H0+32e+2b3eO7W6/GScN0T0r3Xq7Yg+I1XbUwCO6Z6XbbNmDYjti3BHd09LtV49qfvU+LA7RPSvdesceFrvBCZ3onpbudfu45revQ+IQ3dPSvb49rvk/vwfFIbpnpSNxiI6MRXRkLEodGYvEIToyFtGRsSh1ZCwSh+h+vrE2i04d0d3EWNpX9xbn5bD7b5o4woYF0w0Hijy1C/ejm2nGSvL+o+6wX00TR6Ul0w0GB5FVBoM1S6Q7QsIUw29nrOZqY0V+pTgw7g4vk8SRzf2MNZ1uOEBkDsbi1SLpepEnOH/QWLwYi7dOLf+Ik2vF+X2ffg0ilyN+TQG62h82E8ThxVgtJe8A+BmMqnqQnl58pzweS3dsSlw4zz+P3tyd5N3t0AXD59eOnWvG/3FZdKmUNzIWD9plyUIySXNnXOQ8NsYmXS42jUuSex0M3KFdMoxVzsSKaatgtjLZGmataQbEeb8U+8Phbaw4yuvYMJlcSKzyJhqmk3GhmzCt0Ukr5rVzrErOOpjRq6CiHGes6+m4N8FzUEmHZGG8A2Wbn0YFC7TO48/WeN8bi5duWB8S+D8oX2sxt3YYVTDBMhGdDUnBrGRNXaQLmYnmRGSzFD5ZeQtjeV36LOFPMusYcx6aAd+m0mGZK8GcxkkcDpnIgsNFKEKhFPWmHYKZMz0gzv5iHA57NU4cEdul0EYYWOAmLFgaSFbw5SpQNAYMV3iwQob7oC+yGmes6+k8JKmxRRrVABUrEgIrcCrWAIkPzMApuKGbsbAbcBKBDQILNrN2bckiSiVtMXnA27Zf8tsSIWoDWYQp5lYzFnS5NVY3W8NB+dNZ9g2z6K21or3DgLmtBYTKgqLFWC5eNZ2/TJjOcUosxrIdErSNzevYGyugt5WB3nT3VMmLbyyF4+hQJNv06VGdNFgE17JAwgCFEYDynRsLEeEi9ipzNrN2ZcJCzYJDVvxA6qyVH4zVEt3UWPJkLFhhjsZKJ2NldTxslCq5ZM4WeXI7Puvp4qynFKD2s7FCayzViuCDhhHHYemD3tg2nUy4LK821kg6bMEcjWXiaY20sOIUY8Wi6qnGOjMWT8bqGenOanLUzB6N5f35hZmMhbVBVF3TNe63lD8t4okI50nO8RDWQZFBC4HPN86WAVeVhXLeR2ZcnHG7ATPCsUgAD6EOvstZ677AemPB6oOrupn7gb5xRYYuPRX6rEyTlmMakRCu+lhKZjBW1S+FbRqVvtt2Q6dZZyyd+qcNJMLxMIOxoNh1McqQHXQ/QI0H9VV2pt0zFXAabom1R/WcDvg4mr2rWAzWgx8TDMeoMZfTxFlP3OTzUHYmp2PERTgZNFQTjXOdbK6uTVmJUhDw3GE95NHrhl9prNF0HLA8qqTxAyWMD1XrcQ0HTdRQscJNESyucy19dlUNjxkpVjJFKaOrvWRza1eyDGJBCmOSAj4op2vFgTy6pHWKAolcDqLK4SbF+6fHYt7uGF3YWoBhyT8+SvPL+xCzfC3B2YfNhVJmHdu3UkosRssJa/kIrFvR8X/8yM8J/0GilZQqidm1+5Kbf71bdNPvCi9PhjLfdAvy2+I0x2nS4pJ3XFe+mj7vR/eR8IvdZc8fRHePr3Q+mdld+oqH27aGX4qxqhj6sa6ikrqvp0RdV8sw1hnh5XBBSivZ/8dYsLBcPsuXZCwpj2kTZ8BwvBRjDZJUAzfQf5t5ZnGIjoxFdGQsSh0Zi1JHdGQsoluUsbaPa55eu/GD6ehVPEQ3D937ol8eRnRPS7d5mLF3Y153SHRPS/eoV6DuXpb8glai+z7d5n23/XPn2O7ex75Smuiel279+vvOMe0l+ET3M+koKCgoKCgoKCgoKCgoKCgoxsdfgMRwwgPEYWoAAAAASUVORK5CYII=)
#
# The order matters. Drop gaps *before* converting units, or a `-999` in Fahrenheit turns into an
# innocent-looking number that you can no longer find.
#
# **Example.** The row `" BIRCH", 2, 77.0, "F"` becomes `"Birch", 2, 25.0`, because
# $C = \frac{5}{9}(F - 32)$. For text, `.str.strip()` removes spaces at both ends and
# `.str.title()` gives one capital letter. `log.drop_duplicates()` keeps one copy of each row, and
# `a.where(condition, b)` takes `a` in the rows where the condition holds and `b` in the others.
#
# **Task.** Write `tidy(log)`. It takes any log with the four columns of yours, whose `unit` is
# `"C"` or `"F"`, and returns a DataFrame with exactly the columns `station`, `day` and `celsius`,
# in which:
#
# - each repeated row appears once;
# - rows with a missing temperature, empty or `-999`, are gone, and every other row stays;
# - stations are spelt like `Birch`;
# - `celsius` is the temperature in degrees Celsius, not rounded.
#
# The order of the rows and the index do not matter.

# %%
import pandas as pd

example_log = pd.DataFrame(
    {
        "station": ["birch", " BIRCH", " BIRCH", "Birch"],
        "day": [1, 2, 2, 3],
        "temperature": [10.0, 77.0, 77.0, -999.0],
        "unit": ["C", "F", "F", "C"],
    }
)

# %% otter={"tests": ["tidy"]}
def tidy(log):
    ...

# %% tags=["otter_ignore"]
self_check("tidy-log")

# %% [markdown]
# ## Question 3: Compare the stations (7 points)
#
# Points: `means` 2, `warmest` 1, `at_sea_level` 2, `dropping` 2.

# %% [markdown]
# Now the log can answer a question. `groupby` splits the rows by station, and `merge` brings in
# columns from another table by matching a key. A merge matches text exactly, which is why the
# spelling had to be repaired first.
#
# The stations stand at different heights, listed in metres in the column `height_m` of
# `stations.csv`. Take it that air cools by 6.5 °C for each 1,000 m of height, so that a mean
# $T$ at $z$ metres corresponds to
#
# $$T + 6.5 \times \frac{z}{1000}$$
#
# at sea level.
#
# **Example.** With 4 °C for each 1,000 m, a mean of 2 °C at 1,500 m is $2 + 4 \times 1.5 = 8$ °C.
#
# **Task.** Start from `tidy(log)`, and keep at least two decimal places.
#
# 1. Set `means` to a DataFrame with one row for each station and the two columns `station` and
#    `celsius`, its mean temperature. `groupby(..., as_index=False)` keeps the key as a column.
# 2. Set `warmest` to the name of the station with the highest mean, as measured.
# 3. Set `at_sea_level` to that station's mean, corrected to sea level.

# %%
import pandas as pd

stations = pd.read_csv("stations.csv")
lapse = 6.5

# %% otter={"tests": ["means", "warmest", "at_sea_level"]}
means = ...
warmest = ...
at_sea_level = ...

# %% [markdown]
# **`dropping`.** You dropped the rows with gaps. When is that safe? Suppose that the sensors fail
# mostly in hard frost: what does that do to your means? Answer in two or three sentences.

# %% [markdown]
# **Your answer (`dropping`):**
#
# *Write your answer here, in place of this sentence.*

# %% tags=["otter_ignore"]
self_check("compare-stations")

# %%
#:: # The tools of data-cleaning for original. There is nothing here to edit.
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
#::  [[["a number", "hasattr(x, '__float__') and getattr(x, 'size', 1) == 1 and not type(x).__name__.startswith('bool') and x == x and not getattr(x, 'free_symbols', 0) and not getattr(x, 'imag', 0)"],
#::  ["a function", "callable(x)"],
#::  ["a DataFrame", "hasattr(x, 'columns')"],
#::  ["one of 'Alder', 'Birch', 'Cedar', 'Hazel', 'Rowan'", "' '.join(str(x).casefold().replace('_', ' ').split()).strip('\"().') in ['alder', 'birch', 'cedar', 'hazel', 'rowan']"],
#::  ["", ""]],
#::  {"first-look": [
#::   ["repeated_rows", 0, []],
#::   ["missing_share", 0, []]],
#::  "tidy-log": [
#::   ["tidy", 1, ["close(tidy(example_log.copy()).sort_values(\"day\").to_dict(\"list\"), {\"station\": [\"Birch\", \"Birch\"], \"day\": [1, 2], \"celsius\": [10.0, 25.0]})"]]],
#::  "compare-stations": [
#::   ["means", 2, []],
#::   ["warmest", 3, []],
#::   ["at_sea_level", 0, []],
#::   ["dropping", 4, []]]}]
#:: ''')
#:: def _save_data_files():
#::     import base64, os, zlib
#::     packed = {
#::         'stations.csv': """
#::         eF4rLkksyczP08lIzUzPKInP5XLMSUkt0jEx4HLKLErO0DE2NOByTk1JLNIxMzXl8kisSs3RsTQy4ArKL0/M\
#:: 0zG0MOUCANm7FAc=
#::         """,
#::         'readings.csv': """
#::         eF5tV8uOGzcQvOsr5gPawpAzQ84cZXmFDWAkwF4C5KZ4BXgBe20oMoL4693VXXxYzpHisFldXV1N/XM7316+\
#:: vMrz+T+5XT5/vVzPt2/Xi3x7fbnthrcv1w8fZVoljvtRjrvj5fl8lRAkzPtJ129/ezo+SpwlrPuk68On58t1\
#:: kJglLXrgtHv68u/5VVYJeZ91//H8/fIJ37/Zts0iDnZEphGfhPrJPMpmEQ3BIFOWONkBj6jrkPaxrAcJUdZJ\
#:: fzjtHg9/PbyXKcnsEAYHrZjCYiBsrSEnXFlRy4KIa7kSCGLcLxVRmGWZdb/kFEYgAglcJ6w3XX9wknJLkrQk\
#:: IJhx4o8/D79LBovYJuJNAgPa9oJ4wHN4/+7hSY9KSspQS2jCeYQbHKHGC5bgQETKWegSVIQaIWkEllXCZveR\
#:: kLjIAnyn3dXOx4jzHWMaYAHC0+5sATMCoAZ+v8pk7Uq4Ag7g+e1RD28WveCPIBzhWcIoKdoHJFz3R8P30VWj\
#:: qotNhaBzyYaGcJei0r8tPS2QqrIVaI6SoxPI/AMOGIEseQQBIMgQDDIH0cXx4d3hCZurJcvbdU/zyYVN+0H1\
#:: BMH4gTBJGl2RHi2Ip8tqrGDXWsBvTzgO/Xi9gS56k7EFpiYoFnjWpK3AvGFSEK3Auo6gAKA9JigEZcdSg4B9\
#:: aKxQsqGk1nfe2RNqhJy8BmjTZAFYVPv+//Y9/lq2GR+Ix16j5hyVlAEfJFx4Kojnn7tgWuAsKLoDAOmbia6I\
#:: eCwqoVFE0IgPXLOaIVmsbWDW05EAIXkjkkYtXOiENptuqnBxpZbBsuSdChJ+WKSjZiW1Rir7evUGQ7COMQfQ\
#:: FncF0CZXGEJdDyAreQN42BEGgOoWnAnAjCyymQu9lOQGclBetxgtX8a6eJoZhJHvXJUGIjEZ4QGXDSmLq80N\
#:: T+Em7y+WxpgHfPanCR7t5scTsgMWb1cljdJz6WxIFqf9a+0mkkHlmTkhedbVzM6KYqlpe9FdfulXsrdCSWhP\
#:: wjd22wV6YXR8VJ5dCPapEmOjDTXtV9oRAdp4QboEaHbb+n+FJtjHoZuHFGUCmSCXpxUtvLaYI6bZbNFIz1rc\
#:: ldNCNTp3Wgp19jjb6sYZ7lK/N7PsB7ICgBjLhQuUU/sM0zHArFtnx5+nqa4TBnSRehundJ76BigFAARM7Apx\
#:: QwoGySHAnh1zubMbsRR4vIOJkGgI2lPGSAErFIUpHGtn2cwG0e4nCt0wQCJI2qM3b6EEJhQB/eMa1Jwzrq8j\
#:: TzXCmejrjCdFnTfWAhxIrLJO5LVzw8nssu/4auCcoV42cETPwAjoTAIeE71wzjKmVDSMvr9gaGFJFa84jrKy\
#:: 58dOqrS/uTRGITWVIjiNeD7iaVZLbzGx74XH0PHnJLOe9O1n0jVX3NAoXp9YnpVswWg9ZFx7e+HU/Zu0wEz4\
#:: mBBrYT0ufNF5ZbA6e5nBhu5rhYrmXZ364W1urNTuWEeEB7x73qpyE8baqb7VJvyAurGQCkkjGH4esUc3Eizi\
#:: MNq62dvEbb0QbRrYJHSzrw7J0tqstueoJzmj9Oj4MsaKUghRpxM72hh2hM0wYQlexl/US7WaUFpArXNyR2aG\
#:: GxIA4KLduTyJSsOvkkHKiUqK1TiLT27VZdzkzdSb9CJu6CZ1AOvtRbxi2QEa+aAlfo3WItlr3UJR1Qt6uzPA\
#:: Yj1URC3n/eckI0iGpE7FgN182t+BDc+G4iMLO+QHF15Twg==
#::         """,
#::     }
#::     for name, text in packed.items():
#::         with open(name, "wb") as file:
#::             file.write(zlib.decompress(base64.b64decode(text)))
#::     for name in []:
#::         if not os.path.exists(name):
#::             print("Put %a, which came with this worksheet, in the same folder." % name)
#:: _save_data_files()
