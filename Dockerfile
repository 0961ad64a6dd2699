FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/foldlock \
    && /opt/foldlock/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres,s3]"

FROM python:3.15-slim
COPY --from=build /opt/foldlock /opt/foldlock
# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home foldlock \
    && install --directory --owner foldlock --mode 700 /data /keys /password
ENV PATH=/opt/foldlock/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    FOLDLOCK_DATA_DIR=/data \
    FOLDLOCK_HOST=0.0.0.0 \
    FOLDLOCK_PORT=8000 \
    FOLDLOCK_LOG_LEVEL=info
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["foldlock", "serve"]
