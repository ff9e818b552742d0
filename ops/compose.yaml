# One server, any number of workers, and PostgreSQL. See docs/operations.md.
name: shotbase

x-shotbase: &shotbase
  build:
    context: ..
    dockerfile: ops/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    database:
      condition: service_healthy
  env_file:
    - {path: shotbase.env, required: false}  # further settings, such as a bucket or sign-on
  environment:
    SHOTBASE_DATABASE_URL: postgresql://shotbase@database/shotbase
    PGPASSWORD: &password ${DATABASE_PASSWORD:?set DATABASE_PASSWORD}
    SHOTBASE_METRICS_TOKEN: ${METRICS_TOKEN:-}
  volumes:
    - data:/data
    - models:/models
    - ${VIDEOS:?set VIDEOS to the folder to watch}:/videos:ro

services:
  server:
    <<: *shotbase
    command:
      - serve
      - /videos
      - --no-worker
      - --host=0.0.0.0
      - --tls-cert=/run/secrets/certificate
      - --tls-key=/run/secrets/key
    secrets: [certificate, key]
    ports: ["8080:8080", "50051:50051"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        # The certificate is not for this name, and the probe sends nothing.
        - import ssl, urllib.request as web; web.urlopen("https://localhost:8080/readyz", context=ssl._create_unverified_context())
      interval: 15s
      timeout: 5s
      start_period: 5m

  worker:
    <<: *shotbase
    command: [worker]

  database:
    image: pgvector/pgvector:pg17
    command:
      - postgres
      - --max_connections=400  # 40 for each process of the server, and the workers'
      - --log_min_error_statement=panic  # a statement may hold a search or a password's hash
    restart: unless-stopped
    shm_size: 1g
    environment:
      POSTGRES_USER: shotbase
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=localhost, --username=shotbase]
      interval: 5s
      retries: 12

secrets:
  certificate:
    file: ${TLS_CERT:?set TLS_CERT to a PEM certificate chain}
  key:
    file: ${TLS_KEY:?set TLS_KEY to its PEM key}

volumes:
  data:
  models:
  database:
