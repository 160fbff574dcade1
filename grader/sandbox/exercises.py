"""An everyday use of a library, for `doctor`: many load a part, or read a file, only in use."""

_FIT = ".fit([[0], [1], [8], [9]] * 5, [0, 0, 1, 1] * 5)"
_KNOWN = {
    "PIL": "from PIL import Image; Image.new('L', (2, 2)).save('a.png'); Image.open('a.png')",
    "datascience": "datascience.Table().with_columns('a', [1, 1, 2]).group('a').barh('a')",
    "duckdb": "duckdb.connect('a.duckdb').sql('select sum(range) from range(9)').fetchall()",
    "joblib": "joblib.Parallel(-1)(joblib.delayed(abs)(n) for n in range(3))",
    "lightgbm": "lightgbm.train({}, lightgbm.Dataset(numpy.eye(4), [0, 0, 1, 1]), 1)",
    "matplotlib": "from matplotlib import pyplot; pyplot.title('$x^2$'); pyplot.savefig('a.png')",
    "networkx": "networkx.pagerank(networkx.karate_club_graph())",
    "nltk": "nltk.FreqDist(map(nltk.PorterStemmer().stem, nltk.wordpunct_tokenize('two cats')))",
    "numba": "numba.njit(lambda n: n + 1)(1)",
    "numpy": "numpy.linalg.inv(numpy.eye(2)); numpy.polyfit([1, 2], [1, 2], 1)",
    "openpyxl": "openpyxl.Workbook().save('a.xlsx'); openpyxl.load_workbook('a.xlsx')",
    "pandas": (
        "pandas.DataFrame({'a': [1]}).to_csv('a.csv'); repr(pandas.read_csv('a.csv').describe());"
        "pandas.Timestamp(0, tz='Europe/London')"
    ),
    "plotly": "from plotly import express; express.scatter(x=[1], y=[1]).to_json()",
    "polars": "polars.LazyFrame({'a': [1, 1]}).group_by('a').len().collect().write_csv('a.csv')",
    "scipy": "from scipy import optimize, stats; optimize.brentq(stats.norm.ppf, 0.1, 0.9)",
    "seaborn": "seaborn.histplot([1, 2, 2]).figure.savefig('a.png')",
    "sklearn": (
        f"from sklearn import cluster, ensemble; cluster.KMeans(2, n_init=1){_FIT};"
        f"ensemble.RandomForestClassifier(4, n_jobs=-1){_FIT}"
    ),
    "sqlite3": "sqlite3.connect('a.db').execute('create table t(n)')",
    "statsmodels": "from statsmodels import api; api.OLS([1, 2, 4], [1, 2, 3]).fit().pvalues",
    "sympy": "sympy.lambdify('x', sympy.integrate(sympy.sympify('sin(x)')))(0)",
    "torch": (
        "model = torch.nn.Linear(1, 1); model(torch.ones(1)).sum().backward();"
        "torch.optim.SGD(model.parameters(), 0.1).step()"
    ),
    "xgboost": "xgboost.train({}, xgboost.DMatrix(numpy.eye(4), [0, 0, 1, 1]), 1)",
}
# A part that needs something which is not installed is no fault of the sandbox's.
_ANY = """
for name in getattr(library, "__all__", ()):
    try:
        getattr(library, name)
    except PermissionError:
        raise
    except Exception:
        pass
"""


def exercise(library: str) -> str:
    """Source that imports and uses `library`. Of one not known here, it loads each public name."""
    package = library.partition(".")[0]
    start = f"import importlib, numpy\nlibrary = importlib.import_module({library!r})\n"
    return start + (f"import {package}\n{_KNOWN[package]}" if package in _KNOWN else _ANY)
