# dcltool and its R plugin, from this checkout: docker build -t dcltool .
FROM debian:12-slim

# Nextflow runs ps in the container to trace a task.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates procps python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY scripts/setup-r /opt/source/
RUN /opt/source/setup-r && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /opt/source/
COPY src /opt/source/src
COPY plugins/dcltool-r /opt/source/plugins/dcltool-r
RUN python3 -m venv /opt/dcltool \
    && RPY2_CFFI_MODE=ABI /opt/dcltool/bin/pip install --no-cache-dir \
        /opt/source /opt/source/plugins/dcltool-r

# A task runs as the calling user, who has no home here for these caches.
ENV PATH=/opt/dcltool/bin:$PATH LANG=C.UTF-8 MPLCONFIGDIR=/tmp/matplotlib NUMBA_CACHE_DIR=/tmp/numba

# Compile the solvers now, or every task would, in its new container. Numba reads only a cache that
# it may write to. Apptainer puts the machine's /tmp over this one, and so compiles once on each.
RUN dcltool example iris -o /tmp/iris.h5ad \
    && for recipe in "selector=svm-rfe n_features=2 classifier=svm" classifier=ssvm; do \
        dcltool evaluate /tmp/iris.h5ad --label label --folds 2 --repeats 1 --recipe "$recipe" \
            -o /tmp/iris || exit 1; \
    done \
    && rm -r /tmp/iris /tmp/iris.h5ad \
    && chmod -R a+rwX /tmp/matplotlib /tmp/numba

CMD ["dcltool", "--help"]
