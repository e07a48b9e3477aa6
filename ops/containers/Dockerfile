# From the repository's root: docker build -f ops/containers/Dockerfile -t formgrove .
ARG BASE=python:3.11.13-slim-bookworm

FROM $BASE AS build
# The compiler is optional, and makes parsing faster.
RUN apt-get update && apt-get install -y --no-install-recommends g++
COPY . /source
RUN python -m venv /opt/formgrove \
    && /opt/formgrove/bin/pip install --no-cache-dir -c /source/constraints.txt /source
# The model is fetched here, since the image's user has no home to keep it in.
RUN /opt/formgrove/bin/formgrove fetch-model --to /opt/formgrove-model

FROM $BASE
COPY --from=build /opt/formgrove /opt/formgrove
COPY --from=build /opt/formgrove-model /opt/formgrove-model
RUN useradd --uid 10001 --no-create-home formgrove && install -d -o formgrove /data
USER 10001
ENV PATH=/opt/formgrove/bin:$PATH FORMGROVE_PORT=8420 FORMGROVE_MODEL=/opt/formgrove-model
# Only another --model is fetched, and it is kept here.
ENV HF_HOME=/data/models
VOLUME /data
EXPOSE 8420
# Not /readyz: a restart cures neither a full disk nor a broker that is down.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['FORMGROVE_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["formgrove"]
CMD ["serve", "--data=/data", "--host=0.0.0.0"]
