# %% [markdown]
# # Python basics
#
# The printed worksheet's numbers. 13 points.
#
# Short exercises for a first programming course. Some ask for a whole program and some for a function. A few have rules on how you write them, which stand under the question's heading.
#
# **How to work on it**
#
# 1. Run the set-up cell below, then work from top to bottom.
# 2. Replace each `...` with your answer, and keep the names as they are. Add cells as you like.
# 3. Run the self-check at the end of each question. It tests the form of your answers and a worked example; it cannot tell you that an answer is right.
#
# Before you submit, restart, run everything once more and save. Hand in this one file, under any name.

# %%
# Set-up: run this cell first. It loads the lines that end this file. Leave both as they are.
# grader-stamp: assignment=python-basics for=original revision=10681230
def _worksheet_tools(names, heading='The tools of python-basics for original'):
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
# ## Question 1: The ticket desk (2 points)
#
# **Rule:** `admission` is a program: all the code from here to the self-check, run from the top. It is tested on other input than yours.

# %% [markdown]
# At a museum, a child under 13 pays 9 dollars. Everyone else pays 15.
#
# **Task.** Write a program that reads how many people are in a group, and then each one's age, one
# number to a line. It prints how many are children and what the group pays, like this:
#
# ```text
# How many people? 3
# Age? 40
# Age? 6
# Age? 38
# Children: 1
# Total: $39
# ```
#
# Word the prompts of `input()` as you like. The lines that you print must match exactly.

# %% otter={"tests": ["admission"]}
...

# %% tags=["otter_ignore"]
self_check("ticket-desk")

# %% [markdown]
# ## Question 2: A report from a file (2 points)
#
# **Rule:** `report` is a program: all the code from here to the self-check, run from the top. It is tested on other input than yours.

# %% [markdown]
# Each line of `marks.txt` holds a name, a comma and a whole mark. A mark of 56 or more is
# a pass. The file has at least one line.
#
# **Task.** Write a program that reads the file. For each line it prints the name and `pass` or
# `fail`. Then it prints the mean mark, to at least one decimal place. For your file that is:
#
# ```text
# Ada: pass
# Bo: fail
# Cy: pass
# Mean: 62.0
# ```

# %% otter={"tests": ["report"]}
...

# %% tags=["otter_ignore"]
self_check("mark-report")

# %% [markdown]
# ## Question 3: The top scores (1 point)
#
# **Rule:** `top_scores` must use a `for` or `while` loop.
#
# **Rule:** `top_scores` must not use `sorted`.
#
# **Rule:** `top_scores` must not use `sort`.

# %% [markdown]
# **Task.** Write `top_scores(scores)`. It returns a new list of the 5 highest numbers in the
# list `scores`, highest first, or all of them if there are fewer. A score that occurs twice counts
# twice. Leave `scores` itself as it was.
#
# **Example.** `top_scores([2, 5])` is `[5, 2]`.

# %% otter={"tests": ["top_scores"]}
def top_scores(scores):
    ...

# %% tags=["otter_ignore"]
self_check("top-scores")

# %% [markdown]
# ## Question 4: Digits, by recursion (1 point)
#
# **Rule:** `digit_sum` must use recursion.
#
# **Rule:** `digit_sum` must not use a `for` or `while` loop.

# %% [markdown]
# In base 9, the last digit of a whole number `n` is `n % 9`. The digits before it
# make the number `n // 9`.
#
# **Task.** Write `digit_sum(n)`, which returns the sum of the digits of `n` in base 9.
# `n` is 0 or more.
#
# **Example.** 19 is written 21 in base 9, so its digits add up to three.

# %% otter={"tests": ["digit_sum"]}
def digit_sum(n):
    ...

# %% tags=["otter_ignore"]
self_check("digit-sum")

# %% [markdown]
# ## Question 5: Pairs, quickly (1 point)
#
# **Rule:** The steps that `count_pairs` takes on an input of size n must grow no faster than O(n). Steps inside built-ins, such as `in` on a list, count too.

# %% [markdown]
# **Task.** Write `count_pairs(numbers)`. It takes a list of whole numbers, all different and in any
# order, and returns how many pairs of them differ by exactly `GAP`, which is
# 16.
#
# **Example.** In `[17, 100, 1]` there is one such pair.
#
# Trying every pair gives the right count, and earns half of the mark. `x in items` looks through
# a whole list, but takes one step on a set.

# %%
GAP = 16

# %% otter={"tests": ["count_pairs"]}
def count_pairs(numbers):
    ...

# %% tags=["otter_ignore"]
self_check("count-pairs")

# %% [markdown]
# ## Question 6: Dials (2 points)

# %% [markdown]
# A dial shows the hours from 0 up to, but not including, 56. Then it starts again at 0.
#
# **Task.** Finish the class `Dial`.
#
# - `Dial(n).hour` is where the hand stands `n` hours after 0, for any whole number `n`.
# - `a + b` is a new `Dial`, with the hand of `a` moved on by `b.hour`. It changes neither.
# - `a == b` is `True` when both show the same hour, and otherwise `False`.

# %% otter={"tests": ["Dial"]}
class Dial:
    def __init__(self, n):
        self.hour = ...

    def __add__(self, other):
        ...

    def __eq__(self, other):
        ...

# %% tags=["otter_ignore"]
self_check("clock-arithmetic")

# %% [markdown]
# ## Question 7: Tickets (1 point)

# %% [markdown]
# A ticket machine counts upwards for ever, but leaves out every multiple of 13.
#
# **Task.** Write the generator `tickets(start)`, which yields the machine's numbers in order,
# from `start` on. If `start` is a multiple of 13, it is left out too. Several machines may
# run at once, each with its own count.

# %% otter={"tests": ["tickets"]}
def tickets(start):
    ...

# %% tags=["otter_ignore"]
self_check("ticket-numbers")

# %% [markdown]
# ## Question 8: Test the postage (3 points)

# %% [markdown]
# `postage(grams)` gives the price of a letter in cents, from its weight in whole grams. Up to and
# including 140 g, the price is 65. A heavier letter costs twice that. A weight of
# nothing or less raises `ValueError`. Here is one right version.

# %%
def postage(grams):
    if grams <= 0:
        raise ValueError("a letter must weigh something")
    return 65 if grams <= 140 else 2 * 65

# %% [markdown]
# **Task.** Write tests for it with `assert`, in `test_postage` and in any other functions whose
# names start with `test_`. They must all pass on any right version. They are also run on some
# faulty versions, and earn a share of the points for each one on which a test fails.
#
# To check for an error, make the call under `try`, write `except ValueError: pass`, and put
# `assert False` under `else`.

# %% otter={"tests": ["test_postage"]}
def test_postage():
    ...

# %% tags=["otter_ignore"]
self_check("test-postage")

# %%
#:: # The tools of python-basics for original. There is nothing here to edit.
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
#::     def output_of(function, *args, **kwargs):
#::         """The lines that a call prints."""
#::         import contextlib, io
#::         with contextlib.redirect_stdout(io.StringIO()) as printed:
#::             function(*args, **kwargs)
#::         return [line.rstrip() for line in printed.getvalue().rstrip().splitlines()]
#::     helpers["output_of"] = output_of
#::     def program_of(name):
#::         """The program as a function of what is typed and of its arguments; None if it is blank."""
#::         import ast, builtins, contextlib, io, re, sys
#::         found = answers.get(name)
#::         if isinstance(found, tuple) and found[:1] == ("<program>",):
#::             code = "\n".join(source for _, source in found[1])
#::         elif "In" in answers:  # a notebook: the cell that was run last
#::             cells = [re.sub(r"(?m)^self_check\(.*", "", cell) for cell in answers["In"]]
#::             cells = [cell for cell in cells if cell.strip()]
#::             code = "" if "_worksheet_tools" in cells[-1] else cells[-1]
#::         else:  # a script: from the question's heading to its self-check
#::             question = [key for key in checks if name in [part[0] for part in checks[key]]][0]
#::             with builtins.open(answers["__file__"], encoding="utf-8") as file:
#::                 code = file.read().partition('\nself_check("%s")' % question)[0]
#::             code = re.split(r"(?m)^# ## Question .*", code)[-1]
#::         try:
#::             body = ast.parse(code).body
#::             if not body or ast.unparse(body[-1]).endswith("..."):
#::                 return None
#::         except SyntaxError:
#::             pass
#::         def run(typed="", *arguments):
#::             def ask(prompt=""):
#::                 printed.truncate(printed.seek(len(re.sub(r"[^\n]*[:?>] *\Z", "", printed.getvalue()))))
#::                 line = sys.stdin.readline()
#::                 if not line:
#::                     raise EOFError("it asks for more input than there is")
#::                 return line.rstrip("\n")
#::             kept, printed = (sys.stdin, sys.argv, builtins.input), io.StringIO()
#::             sys.stdin, builtins.input = io.StringIO(typed), ask
#::             sys.argv = [name + ".py"] + [str(each) for each in arguments]
#::             names = {k: v for k, v in answers.items() if builtins.callable(v) or not builtins.hasattr(builtins, k)}
#::             try:
#::                 with contextlib.redirect_stdout(printed), contextlib.suppress(SystemExit):
#::                     exec(code, {**names, "exit": sys.exit, "quit": sys.exit})
#::             finally:
#::                 sys.stdin, sys.argv, builtins.input = kept
#::             print(printed.getvalue(), end="")
#::         return run
#::     def answer_to(name):
#::         return program_of(name) if name in ['admission', 'report'] else answers.get(name)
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
#::         x = answer_to(name)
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
#::         names = {**helpers, **answers, name: x, "close": close}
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
#::  [[["a program", "True"],
#::  ["a function", "callable(x)"],
#::  ["set", "True"]],
#::  {"ticket-desk": [
#::   ["admission", 0, ["output_of(admission, \"0\\n\") == [\"Children: 0\", \"Total: $0\"]"]]],
#::  "mark-report": [
#::   ["report", 0, []]],
#::  "top-scores": [
#::   ["top_scores", 1, []]],
#::  "digit-sum": [
#::   ["digit_sum", 1, ["digit_sum(2) == 2"]]],
#::  "count-pairs": [
#::   ["count_pairs", 1, []]],
#::  "clock-arithmetic": [
#::   ["Dial", 2, ["(Dial(1) + Dial(1)).hour == 2"]]],
#::  "ticket-numbers": [
#::   ["tickets", 2, ["next(tickets(1)) == 1"]]],
#::  "test-postage": [
#::   ["test_postage", 1, []]]}]
#:: ''')
#:: def _save_data_files():
#::     import base64, os, zlib
#::     packed = {
#::         'marks.txt': """
#::         eF5zTEnUsTDkcsrXMTblcq7UMTfgAgAukwRO
#::         """,
#::     }
#::     for name, text in packed.items():
#::         with open(name, "wb") as file:
#::             file.write(zlib.decompress(base64.b64decode(text)))
#::     for name in []:
#::         if not os.path.exists(name):
#::             print("Put %a, which came with this worksheet, in the same folder." % name)
#:: _save_data_files()
