"""Short fingerprints of content, for caches and versions."""

import hashlib


def digest(*pieces: str | bytes) -> str:
    hasher = hashlib.sha256()
    for piece in pieces:
        data = piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece
        hasher.update(len(data).to_bytes(8, "big") + data)
    return hasher.hexdigest()[:32]
