"""S3 as the file store. It needs the `s3` extra."""

from typing import Any

import smart_open.s3
from django.core.files import File
from storages.backends.s3 import S3Storage


class Bucket(S3Storage):  # type: ignore[misc]
    """Reads by ranges. django-storages would download a whole video for each seek."""

    file_overwrite = True  # Names are random, so asking whether one is taken is a wasted request.

    def _open(self, name: str, mode: str = "rb") -> Any:
        if not self.exists(name):
            raise FileNotFoundError(name)
        key, client = self._normalize_name(name), self.connection.meta.client
        file: Any = smart_open.s3.open(self.bucket_name, key, "rb", client=client, defer_seek=True)
        return File(file)
