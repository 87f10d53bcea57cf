# A whole site on one machine. docs/install.md says how to start it.
name: motorlens

x-motorlens: &motorlens
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    MOTORLENS_URL: ${MOTORLENS_URL:?set it in deploy/.env}
    MOTORLENS_SECRET_KEY: ${MOTORLENS_SECRET_KEY:?set it in deploy/.env}
    DATABASE_URL: postgres://motorlens:${POSTGRES_PASSWORD:?set it in deploy/.env}@database/motorlens
    REDIS_URL: redis://broker:6379/0
  volumes:
    - data:/data
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *motorlens
  depends_on:
    web:
      condition: service_healthy # It migrates the database.

services:
  proxy:
    image: nginx:stable
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      web:
        condition: service_started
        restart: true # nginx looks the name up only as it starts.
    restart: unless-stopped

  # It trusts the proxy's headers, so its port is never published.
  web:
    <<: *motorlens
    command: [serve, --host, 0.0.0.0, --no-workers]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/')"]
      start_period: 2m
    depends_on:
      database:
        condition: service_healthy
      broker:
        condition: service_started

  analysis:
    <<: *worker
    command: [worker, analysis]

  media:
    <<: *worker
    command: [worker, media]

  study:
    <<: *worker
    command: [worker, study]

  database:
    image: postgres:17
    # PostgreSQL's own log would quote the rows and statements that fail.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: motorlens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=motorlens]
      interval: 5s
    restart: unless-stopped

  broker:
    image: redis:7
    command: [redis-server, --save, ""] # Its messages only wake workers.
    restart: unless-stopped

volumes:
  data:
  database:
