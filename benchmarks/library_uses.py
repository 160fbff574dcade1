"""An everyday use of each library, as a course would set it. Each leaves plain data in `found`."""

_POINTS = """
import numpy as np
rng = np.random.default_rng(1)
X = rng.normal(size=(120, 3)); y = (X[:, 0] + X[:, 1] > 0).astype(int)
"""
_TABLE = """
import pandas as pd
table = pd.DataFrame({"kind": list("abab"), "x": [1, 2, 3, 4], "y": [2.0, 3.5, 7.0, 8.5]})
"""

USES = {
    "numpy": f"""{_POINTS}
np.save("x.npy", X)
found = [np.linalg.svd(np.load("x.npy", mmap_mode="r"))[1].tolist(), np.fft.fft(y)[0].real.item()]
""",
    "scipy": f"""{_POINTS}
from scipy import fft, optimize, spatial, stats
found = [
    float(stats.ttest_1samp(X[:, 0], 0).pvalue), float(fft.fft2(X, workers=-1)[0, 0].real),
    spatial.KDTree(X).query(X[:3], 2, workers=-1)[1].tolist(),
    optimize.linprog([1, 2], [[-1, -1]], [-3]).fun,
]
""",
    "pandas": f"""{_TABLE}
table.to_excel("t.xlsx"); table.to_parquet("t.parquet"); table.plot("x", "y")
found = [
    pd.read_excel("t.xlsx").y.sum().item(), pd.read_parquet("t.parquet").x.tolist(),
    str(pd.Timestamp("2024-07-01", tz="UTC").tz_convert("Europe/London")),
    len(table.style.to_html()) > 0,
]
""",
    "matplotlib": """
import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
figure, axes = plt.subplots()
axes.hist([1, 2, 2, 3]); axes.set_title(r"$\\sqrt{x}$")
for name in ("a.png", "a.pdf", "a.svg"): figure.savefig(name)
FuncAnimation(figure, print, frames=2).save("a.gif", writer="pillow")
found = list(plt.imread("a.png").shape)
""",
    "sklearn": f"""{_POINTS}
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
search = GridSearchCV(KMeans(random_state=0), dict(n_clusters=[2, 3]), n_jobs=2, cv=2)
found = [
    KMeans(3, random_state=0).fit(load_iris().data).inertia_,
    RandomForestClassifier(20, random_state=0, n_jobs=-1).fit(X, y).score(X, y),
    cross_val_score(KNeighborsClassifier(), X, y, n_jobs=-1).tolist(),
    HistGradientBoostingClassifier(max_iter=5).fit(X, y).score(X, y),
]
found.append(float(search.fit(X).best_score_))
""",
    "joblib": """
import joblib, numpy as np
def total(values, n): return float(values.sum() + n)
large = np.ones(300_000)
found = [
    joblib.Parallel(jobs, backend)(joblib.delayed(total)(large, n) for n in range(3))
    for jobs, backend in [(-1, "loky"), (2, "loky"), (2, "threading"), (2, "multiprocessing")]
]
found.append(joblib.Memory("cache", verbose=0).cache(total)(large, 1))
""",
    "statsmodels": f"""{_TABLE}
import statsmodels.api as sm, statsmodels.formula.api as smf
fit = smf.ols("y ~ x", table).fit()
found = [fit.params.tolist(), "OLS" in str(fit.summary()), len(sm.datasets.longley.load().data)]
""",
    "seaborn": f"""{_TABLE}
import seaborn as sns
sns.set_theme()
axes = sns.barplot(table, x="kind", y="y", seed=0); sns.pairplot(table).savefig("a.png")
found = [float(bar.get_height()) for bar in axes.patches]
""",
    "datascience": """
import numpy as np
from datascience import *
table = Table().with_columns("kind", make_array("a", "b", "a"), "n", np.arange(3))
table.hist("n"); Marker(37.8, -122.2).as_html()
found = table.where("n", are.above(0)).group("kind", sum).column(1).tolist()
""",
    "polars": """
import polars as pl
pl.DataFrame({"kind": list("aba"), "n": [1, 2, 3]}).write_csv("t.csv")
sums = pl.scan_csv("t.csv").group_by("kind").agg(pl.col("n").sum()).sort("kind").collect()
sums.write_parquet("t.parquet")
found = pl.read_parquet("t.parquet").to_dicts()
""",
    "pyarrow": """
import pyarrow as pa, pyarrow.csv, pyarrow.parquet as pq
pq.write_table(pa.table({"n": [1, 2, 3]}), "t.parquet")
pa.csv.write_csv(pq.read_table("t.parquet"), "t.csv")
found = pa.csv.read_csv("t.csv").to_pydict()
""",
    "duckdb": f"""{_TABLE}
import duckdb
table.to_csv("t.csv")
book = duckdb.connect("a.duckdb"); book.sql("create table t as select * from 't.csv'")
query = "select sum(x) from {{}} group by kind order by kind"
found = [duckdb.sql(query.format("'t.csv'")).fetchall(), book.sql(query.format("t")).fetchall()]
""",
    "sqlite3": f"""{_TABLE}
import sqlite3
book = sqlite3.connect("a.db"); table.to_sql("t", book)
found = book.execute("select kind, avg(y) from t group by 1 order by 1").fetchall()
""",
    "sqlalchemy": """
from sqlalchemy import create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
class Base(DeclarativeBase): pass
class Book(Base):
    __tablename__ = "book"
    id: Mapped[int] = mapped_column(primary_key=True)
engine = create_engine("sqlite:///a.db"); Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add(Book(id=7)); found = list(session.scalars(select(Book.id)))
""",
    "networkx": """
import networkx as nx
club = nx.karate_club_graph(); nx.draw(club)
found = [nx.pagerank(club)[0], nx.shortest_path_length(club, 0, 33), len(nx.graph_atlas(50))]
""",
    "torch": """
import torch
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
data, model = TensorDataset(torch.randn(32, 3), torch.randn(32, 1)), torch.nn.Linear(3, 1)
optimiser = torch.optim.Adam(model.parameters(), 0.1)
for x, y in DataLoader(data, 8):
    optimiser.zero_grad(); loss = ((model(x) - y) ** 2).mean(); loss.backward(); optimiser.step()
torch.save(model.state_dict(), "m.pt")
@torch.jit.script
def double(x): return 2 * x
found = [loss.item(), list(torch.load("m.pt")), double(torch.ones(1)).item()]
found.append([x.sum().item() for x, _ in DataLoader(data, 16, num_workers=2)])
""",
    "xgboost": f"""{_POINTS}
import xgboost
found = xgboost.XGBClassifier(n_estimators=5, n_jobs=-1).fit(X, y).predict_proba(X[:2]).tolist()
""",
    "lightgbm": f"""{_POINTS}
import lightgbm
found = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, y).predict_proba(X[:2]).tolist()
""",
    "numba": """
import numba, numpy as np
@numba.njit(parallel=True)
def total(values):
    result = 0.0
    for n in numba.prange(len(values)): result += values[n]
    return result
found = total(np.arange(100.0))
""",
    "sympy": """
import sympy
x = sympy.Symbol("x")
found = [str(sympy.integrate(x * sympy.sin(x))), float(sympy.lambdify(x, sympy.exp(x))(1))]
""",
    "nltk": """
import nltk
words = nltk.wordpunct_tokenize("The cats were running, and the dogs were barking.")
found = [nltk.FreqDist(map(nltk.PorterStemmer().stem, words)).most_common(2)]
""",
    "PIL": """
from PIL import Image, ImageDraw, ImageFilter
image = Image.new("RGB", (40, 20), "white"); ImageDraw.Draw(image).text((2, 2), "hi", "black")
image.filter(ImageFilter.BLUR).save("a.jpg")
found = sum(Image.open("a.jpg").convert("L").tobytes())
""",
    "skimage": """
from skimage import data, filters, measure
coins = data.coins()
found = int(measure.label(coins > filters.threshold_otsu(coins)).max())
""",
    "openpyxl": """
import openpyxl
book = openpyxl.Workbook(); book.active.append(["a", 1.5]); book.save("a.xlsx")
found = list(openpyxl.load_workbook("a.xlsx").active.values)
""",
    "plotly": f"""{_TABLE}
import plotly.express as px
figure = px.scatter(table, x="x", y="y", color="kind"); figure.write_html("a.html")
figure.show()
found = [[trace.y.tolist() for trace in figure.data], len(px.data.iris())]
""",
    "altair": f"""{_TABLE}
import altair
found = altair.Chart(table).mark_bar().encode(x="kind", y="sum(y)").to_dict()["encoding"]
""",
    "geopandas": """
import geopandas, shapely
towns = geopandas.GeoDataFrame(geometry=[shapely.Point(-0.1, 51.5)], crs=4326)
towns.to_file("a.gpkg")
found = geopandas.read_file("a.gpkg").to_crs(3857).geometry.x.tolist()
""",
    "bs4": """
import bs4
found = [a["href"] for a in bs4.BeautifulSoup("<p><a href='x'>y</a>", "lxml").select("p a")]
""",
    "pulp": """
import pulp
problem, x = pulp.LpProblem("p", pulp.LpMaximize), pulp.LpVariable("x", 0, cat="Integer")
problem += x
problem += 2 * x <= 7
found = [problem.solve(), x.value()]
""",
    "pint": """
import pint
found = (3 * pint.UnitRegistry().mile).to("km").magnitude
""",
    "simpy": """
import simpy
world, found = simpy.Environment(), []
def clock():
    while True:
        yield world.timeout(2)
        found.append(world.now)
world.process(clock()); world.run(7)
""",
    "tqdm": """
from tqdm.auto import tqdm
from tqdm.contrib.concurrent import process_map
found = [sum(tqdm(range(5))), process_map(abs, [-1, -2])]
""",
}
# A script would open a browser here. A notebook shows the figure in its page.
OUTSIDE = {"plotly": "import plotly.io; plotly.io.renderers.default = 'json'"}
