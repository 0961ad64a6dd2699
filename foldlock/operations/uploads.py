from django.core.files.uploadhandler import TemporaryFileUploadHandler


class StreamToDisk(TemporaryFileUploadHandler):
    """Every upload goes to a file. Django's own 64 KiB steps spend most of a large upload's time in Python."""

    chunk_size = 2**20
