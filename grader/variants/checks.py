"""What must hold of a question's variant before it is handed out."""

from dataclasses import dataclass

from grader.variants.paper import Paper


@dataclass(frozen=True)
class Fault:
    kind: str
    question: str
    part: str
    message: str

    def __str__(self) -> str:
        return f"{self.part or self.question}: {self.message}"


def faults(paper: Paper, question_id: str) -> list[Fault]:
    """Raises `AuthorError` for what no other draw would mend. Later questions may be undrawn."""
    key = paper.key(question_id)
    verdicts = {name: key.own_verdict(name) for name in key.parts}
    return [
        Fault("solution", question_id, name, f"The solution is {v.status}. {v.feedback}")
        for name, v in verdicts.items()
        if v.status != "correct"
    ]
