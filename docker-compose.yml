# See docs/guides/deployment.md. POSTGRES_PASSWORD has no default: put one in a file named .env.
x-counterpoise: &counterpoise
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  volumes: ["data:/data"]

x-with-database: &with-database
  <<: *counterpoise
  environment:
    COUNTERPOISE_DATABASE_URL: postgresql://counterpoise@database/counterpoise
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    COUNTERPOISE_SCHEDULER: ${COUNTERPOISE_SCHEDULER:-}
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: counterpoise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's server does not answer until it has set itself up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, counterpoise]
      interval: 5s
      retries: 12

  service:
    <<: *with-database
    command: [counterpoise, serve, --job-slots, "0"]
    ports: ["${PUBLISH_ON:-127.0.0.1}:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/ready').raise_for_status()"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *with-database
    command: [counterpoise, worker]

  # Whoever reaches Dask can run code on it, so it publishes no port.
  scheduler:
    <<: *counterpoise
    profiles: [dask]
    command: [dask, scheduler, --no-dashboard]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8787/health').raise_for_status()"]
      interval: 10s
      start_period: 30s

  # With the database, it reads its own partitions of a large table.
  dask-worker:
    <<: *with-database
    profiles: [dask]
    command: [dask, worker, "tcp://scheduler:8786", --no-dashboard]
    depends_on:
      scheduler:
        condition: service_healthy

volumes:
  data:
  database:
