# From the repository's root: docker build --file ops/Dockerfile --tag shotbase .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/shotbase \
    && /opt/shotbase/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.11-slim
COPY --from=build /opt/shotbase /opt/shotbase
RUN useradd --create-home --uid 10001 shotbase \
    && install -d -o shotbase -g shotbase -m 700 /data /models
ENV PATH=/opt/shotbase/bin:$PATH \
    SHOTBASE_DATA=/data \
    SHOTBASE_MODELS=/models \
    SHOTBASE_LOG_FORMAT=json
USER shotbase
VOLUME ["/data", "/models"]
EXPOSE 8080 50051
ENTRYPOINT ["shotbase"]
CMD ["--help"]
