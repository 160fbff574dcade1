"""The runs of one variant's solution, each after the questions that it uses."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from grader.checks.judge.hosts import Workspace, new_workspace
from grader.checks.judge.solution import Code, solution_error
from grader.errors import AuthorError

if TYPE_CHECKING:
    from grader.checks.judge.answer_key import AnswerKey

Which = Literal["observed", "again"]


class Runs:
    """The "observed" run gives the expected values. The author's functions read the other."""

    def __init__(self, key: "AnswerKey") -> None:
        self.key = key
        self.observed_after = {used.question_id for used in key.uses}
        """The questions whose code comes before its own in the observed run."""
        self.lent: dict[str, Any] | None = None
        """The namespace of a second run that was given to the questions that use this one."""
        self.state_when_lent: object = None
        self._workspaces: dict[Which, Workspace] = {}
        self._ended: dict[Which, AuthorError | None] = {}
        self._done: dict[Which, int] = {}

    def workspace(self, which: Which) -> Workspace:
        if which not in self._workspaces:
            self._workspaces[which] = new_workspace(f"{self.key.label} {self.key.seed} {which}")
        return self._workspaces[which]

    def has_made(self, which: Which) -> bool:
        return which in self._ended

    def made(self, which: Which) -> Workspace:
        workspace, seed = self.workspace(which), int(which == "again")
        if which not in self._ended:
            self._ended[which] = self.run(workspace, {}, {}, seed, self._done.pop(which, None))
        if error := self._ended[which]:
            raise error
        return workspace

    def resume(self, which: Which, workspace: Workspace, done: int = 0) -> None:
        """Make that run where the used questions and `done` of its own cells have already run."""
        self._workspaces[which], self._done[which] = workspace, done

    def give_away(self, which: Which) -> Workspace:
        """The run, for other code to change. If it is needed here again, it is made afresh."""
        workspace = self.made(which)
        self.key.work_out()
        del self._ended[which], self._workspaces[which]
        return workspace

    def run(
        self,
        workspace: Workspace,
        answers: Mapping[str, Any],
        code: Mapping[str, Sequence[Code]],
        seed: int,
        done: int | None = None,
    ) -> AuthorError | None:
        """`code` replaces that of some questions. With `done`, as for `resume`."""
        own, files = self.key, self.key.all_files()
        keys = (*own.uses, own) if done is None else (own,)
        chosen = {key: code.get(key.question_id, key.code()) for key in keys}
        sources = [each for key, cells in chosen.items() for each in key.runnable(cells)]
        workspace.furnish(files)
        if (failure := workspace.run(sources[done:], answers, seed)) is None:
            return None
        labelled = {
            f"{key.question_id} {number}": cell
            for key, cells in chosen.items()
            for number, cell in enumerate(cells, 1)
        }
        return solution_error(failure, labelled, own.folder / "solution.py.j2", own.label, files)
