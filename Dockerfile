# Linlab with its sandbox, for a Mac or Windows. docs/mac-and-windows.md says how to build and run it.
# The base can be any image of Debian 12 or later.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates libseccomp2 python3 python3-venv tini \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv \
    && ln -s /opt/uv/bin/uv /usr/local/bin/uv \
    && useradd --create-home --shell /bin/bash linlab

# The libraries come first, so that a newer Linlab does not download them again.
ARG INSTALL="uv sync --locked --no-dev --no-editable --no-cache --compile-bytecode --python /usr/bin/python3"
WORKDIR /opt/source
COPY pyproject.toml uv.lock ./
RUN UV_PROJECT_ENVIRONMENT=/opt/linlab $INSTALL --no-install-project
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/linlab $INSTALL

ENV PATH=/opt/linlab/bin:$PATH LANG=C.UTF-8 LINLAB_CONTAINER=1
WORKDIR /course
EXPOSE 8642
ENTRYPOINT ["tini", "-g", "--", "python", "-P", "-m", "autograder.cli.container"]
CMD ["--help"]
