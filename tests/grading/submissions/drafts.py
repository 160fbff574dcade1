"""A worksheet that a test can edit as a student would, and save in the forms they hand in."""

import copy
import io
import json
import zipfile

from grader.documents.handouts.notebook import notebook_text
from grader.formats.percent import commented

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Draft:
    """Cells are named by their ids. Every edit returns the draft."""

    def __init__(self, worksheet, solved=True):
        self.worksheet = worksheet
        self.json = json.loads(notebook_text(worksheet, solved))
        self.cells = self.json["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def at(self, cell_id):
        return next(i for i, cell in enumerate(self.cells) if cell["id"] == cell_id)

    def cell(self, cell_id):
        return self.cells[self.at(cell_id)]

    def text(self, cell_id):
        return self.cell(cell_id)["source"]

    def put(self, cell_id, source):
        self.cell(cell_id)["source"] = source
        return self

    def append(self, cell_id, source):
        return self.put(cell_id, f"{self.text(cell_id)}\n{source}")

    def prepend(self, cell_id, source):
        return self.put(cell_id, f"{source}\n{self.text(cell_id)}")

    def swap(self, cell_id, old, new):
        assert old in self.text(cell_id)
        return self.put(cell_id, self.text(cell_id).replace(old, new))

    def stub(self, cell_id):
        return self.put(cell_id, next(c.source for c in self.worksheet.cells if c.id == cell_id))

    def after(self, cell_id, source, kind="code", **more):
        cell = {"cell_type": kind, "id": f"new{len(self.cells)}", "metadata": {}, "source": source}
        self.cells.insert(self.at(cell_id) + 1, cell | more)
        return self

    def last(self, source, kind="code"):
        return self.after(self.cells[-1]["id"], source, kind)

    def duplicate(self, cell_id):
        """The copy, below the cell, has the id "copy"."""
        self.cells.insert(self.at(cell_id) + 1, copy.deepcopy(self.cell(cell_id)) | {"id": "copy"})
        return self

    def move_to_end(self, cell_id):
        self.cells.append(self.cells.pop(self.at(cell_id)))
        return self

    def delete(self, *endings):
        self.cells[:] = [cell for cell in self.cells if not cell["id"].endswith(endings)]
        return self

    def keep(self, word):
        self.cells[:] = [cell for cell in self.cells if word in cell["id"]]
        return self

    def retype(self, cell_id, kind):
        self.cell(cell_id)["cell_type"] = kind
        return self

    def notebook(self):
        return json.dumps(self.json, indent=1, ensure_ascii=False)

    def bare_notebook(self):
        cells = [{k: v for k, v in c.items() if k not in ("id", "metadata")} for c in self.cells]
        return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 2})

    def _script(self, code, prose):
        forms = (code if c["cell_type"] == "code" else prose for c in self.cells)
        return "\n\n".join(f(c["source"]) for f, c in zip(forms, self.cells, strict=True)) + "\n"

    def percent(self):
        return self._script("# %%\n{}".format, lambda text: f"# %% [markdown]\n{commented(text)}")

    def unmarked(self):
        return self._script(str, commented)

    def jupyter_export(self):
        from IPython.core.inputtransformer2 import TransformerManager

        python = TransformerManager().transform_cell
        script = self._script(lambda code: f"# In[ ]:\n\n\n{python(code)}", commented)
        return f"#!/usr/bin/env python\n# coding: utf-8\n\n{script}"

    def colab_export(self):
        def code(source):
            note = "# Commented out IPython magic to ensure Python compatibility.\n"
            if source.startswith("%%"):
                return note + "\n".join(f"# {line}" for line in source.split("\n"))
            return note + source.replace("%", "# %", 1) if source.startswith("%") else source

        script = self._script(code, '"""{}\n"""'.format).replace('\n"""\n\n"""', "\n\n")
        return (
            f'# -*- coding: utf-8 -*-\n"""work.ipynb\n\nAutomatically generated.\n"""\n\n{script}'
        )

    def files(self, form):
        return {"work.ipynb" if "notebook" in form else "work.py": getattr(self, form)().encode()}


FORMS = ("notebook", "percent", "bare_notebook", "unmarked", "jupyter_export", "colab_export")
