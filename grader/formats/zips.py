"""Writing zips whose bytes depend only on their content."""

import io
import zipfile
from collections.abc import Collection, Mapping


def zip_bytes(
    files: Mapping[str, bytes], executable: Collection[str] = (), level: int = 6
) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, level)
    return output.getvalue()
