"""The files beside a notebook that it reads or imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.importing.outline import Code, Outline, Test, unused
from grader.authoring.importing.python_code import imported_by, texts_in
from grader.errors import GraderError

MAX_MB = 40
MAX_FILES = 500


def sources_of(outline: Outline) -> list[str]:
    code = [p for p in outline.pieces if isinstance(p, Code | Test)]
    return [piece.solved if isinstance(piece, Code) else piece.code for piece in code]


def files_beside(folder: Path, outline: Outline) -> dict[str, bytes]:
    """By their paths from `folder`. They are all handed out."""
    for name in outline.listed_files:
        if not any(under(folder, name)):
            raise GraderError(f"`files` lists {name}, which is not in the notebook's folder.")
    private = {file for name in outline.private_files for file in under(folder, name)}
    found = {file for name in outline.listed_files for file in under(folder, name)}
    private -= found
    code = sources_of(outline)
    while code:
        source = code.pop()
        # Where otter is told which data to hand out, any other may be an answer.
        names = [] if outline.listed_files else list(texts_in(source))
        names += re.findall(r"(?m)^\s*%run +(?:-\w+ +)*(\S+)", source)
        tops = [module.partition(".")[0] for module in imported_by(source)]
        names += [f"{top}.py" for top in tops]
        names += [top for top in tops if any((folder / top).glob("*.py"))]
        for file in {file for name in names for file in under(folder, name)} - found - private:
            found.add(file)
            code += [file.read_text("utf-8", "replace")] if file.suffix == ".py" else []
    if len(found) > MAX_FILES or sum(file.stat().st_size for file in found) > MAX_MB * 2**20:
        raise GraderError(f"its data is over {MAX_FILES} files or {MAX_MB} MB. Use a sample of it.")
    if private:
        listed = ", ".join(sorted(file.name for file in private))
        outline.notes.append(f"Not copied, as every data file is handed out: {listed}.")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(found)}


def under(folder: Path, name: str) -> Iterator[Path]:
    """The files that `name` stands for, unless it leads out of `folder`."""
    path = Path(os.path.normpath(folder / name))
    if not name.isprintable() or len(name.encode()) > 200 or folder not in path.parents:
        return
    is_pattern = re.search(r"\*.*\.\w+$", name) and "**" not in name
    matches = folder.glob(path.relative_to(folder).as_posix()) if is_pattern else [path]
    for match in matches:
        for file in match.rglob("*") if match.is_dir() else [match]:
            hidden = any(p.startswith((".", "__pycache__")) for p in file.relative_to(folder).parts)
            is_inside = file.is_file() and folder in file.resolve().parents
            if is_inside and not hidden and file.suffix != ".ipynb":
                yield file


def flattened(files: dict[str, bytes]) -> tuple[dict[str, bytes], str]:
    """A question's data has no folders. The code puts each file where the notebook looks."""
    taken = {path.lower() for path in files if "/" not in path}
    moved = {path: unused(path.replace("/", "-"), taken) for path in files if "/" in path}
    flat = {moved.get(path, path): content for path, content in files.items()}
    rows = "".join(f"    ({name!r}, {path!r}),\n" for path, name in moved.items())
    code = (
        "# Puts the data files in their folders.\nimport os, shutil\n\n"
        f"for _file, _place in [\n{rows}]:\n"
        "    os.makedirs(os.path.dirname(_place), exist_ok=True)\n"
        "    shutil.copyfile(_file, _place)"
    )
    return flat, code if moved else ""
