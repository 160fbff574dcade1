"""The manual names only what exists."""

import re
import shlex
import shutil
import tomllib

import click
import pytest

from grader.cli.main import cli
from grader.course.config import AssignmentConfig
from tests.authors import read, replace_in
from tests.command_reference import PAGE, commands

ROOT = PAGE.parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OPTIONS = {
    each.command_path: {flag for option in each.command.params for flag in option.opts}
    for each in commands(click.Context(cli, info_name="grader"))
}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_has_every_command_and_option():
    sections = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", read(PAGE), flags=re.MULTILINE))
    assert sections.keys() == OPTIONS.keys(), "Run python -m tests.command_reference"
    for command, flags in OPTIONS.items():
        assert [f for f in flags if f.startswith("-") and f not in sections[command]] == []


def test_examples_use_real_commands_and_options():
    text = "\n".join(map(read, PAGES))
    examples = re.findall(r"^(?:\$ )?(grader [a-z][^#\n]*)", text, flags=re.MULTILINE)
    examples += re.findall(r"`(grader [a-z][^`\n]*)`", text)
    checked = 0
    for example in examples:
        for command in (c for c in OPTIONS if f"{example} ".startswith(f"{c} ")):
            assert set(re.findall(r"(?<= )--?[a-z][\w-]*", example)) <= OPTIONS[command], example
            checked += 1
    assert checked > 40


def test_the_settings_page_is_whole_and_its_example_loads():
    text = read(ROOT / "docs/assignment-toml.md")
    example = tomllib.loads(re.search(r"```toml\n(.*?)```", text, flags=re.DOTALL)[1])
    assert AssignmentConfig.model_validate(example).limits.part_seconds == 20
    assert example.keys() == AssignmentConfig.model_fields.keys()


def follow(command, cli, folder):
    """Do what one line of the tutorial says, and return what it prints."""
    match shlex.split(command):
        case ["grader", *args]:
            result = cli(*args, cwd=folder)
            assert result.exit_code == 0, result.output
            progress = r"(?m)^[\w ]+: \d+/\d+(, about .* left)?\n"
            return re.sub(progress, "", result.output)
        case ["cat", name]:
            return (folder / name).read_text(encoding="utf-8-sig")
        case ["mkdir", name]:
            (folder / name).mkdir()
        case ["cp", source, target]:
            shutil.copy(folder / source, folder / target)
        case _:
            pytest.fail(f"This test cannot follow: {command}")
    return ""


def test_the_tutorial_prints_what_it_shows(cli, tmp_path):
    text = read(ROOT / "docs/tutorial.md")
    console = "".join(re.findall(r"```console\n(.*?)```", text, flags=re.DOTALL))
    folder = tmp_path
    for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            roster = re.search(r"```csv\n(.*?)```", text, flags=re.DOTALL)[1]
            (folder / "class.csv").write_text(roster, encoding="utf-8")
            continue
        if command.startswith("grader merge"):
            sheet = folder / command.split()[-1] / "marks-tutor.csv"
            for student, items in re.findall(r"^\| (s\d) \| (.*) \|$", text, flags=re.MULTILINE):
                replace_in(sheet, f"{student},dropping,,", f"{student},dropping,{items},")
        lines = (r"(?:.*\n)*" if line == "..." else rf"{re.escape(line)} *\n" for line in shown)
        printed = follow(command, cli, folder)
        pattern = re.sub(r"\d+\\\.\d+\\ MB", r"[0-9.]+ MB", "".join(lines))  # sizes vary
        assert re.fullmatch(pattern, printed), f"{command}\n{printed}"
    assert (folder / "marks.csv").exists()
