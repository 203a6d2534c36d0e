FROM python:3.11-slim-bookworm AS base
# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/counterpoise UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock hatch_build.py README.md LICENSE ./
RUN uv sync --frozen --no-dev --extra dask --no-install-project
COPY core core
COPY migrations migrations
COPY service service
RUN uv sync --frozen --no-dev --extra dask --no-editable

FROM base
RUN useradd --uid 10001 --home-dir /data counterpoise \
    && install --directory --owner counterpoise --mode 700 /data
COPY --from=build /opt/counterpoise /opt/counterpoise
# The image has kernels for the processor that built it. Any other caches its own in the volume.
ENV PATH=/opt/counterpoise/bin:$PATH \
    COUNTERPOISE_HOST=0.0.0.0 \
    COUNTERPOISE_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/kernels
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["counterpoise", "serve"]
