"""The name that stands for an owner in a practice variant's stamp."""

import re
import secrets


def new_practice_label() -> str:
    return f"practice-{secrets.token_hex(6)}"


def is_practice(owner: str) -> bool:
    return re.fullmatch("practice-[0-9a-f]{12}", owner) is not None
