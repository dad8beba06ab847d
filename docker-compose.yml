# The two secrets have no default. docs/how-to/run-in-containers.md shows how to put them into .env.
name: memoryproject

x-server: &server
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgresql://memoryproject:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/memoryproject
    REDIS_URL: redis://redis/0
    MEMORY_SECRET_KEY: ${MEMORY_SECRET_KEY:?set MEMORY_SECRET_KEY in .env}
  env_file: # any other MEMORY_* variable
    - path: .env
      required: false
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb # parallel index builds use shared memory
    command:
      - postgres
      - --jit=off
      - --random_page_cost=1.1
      - --default_toast_compression=lz4
      - --work_mem=16MB
      - --maintenance_work_mem=256MB
      # Statements and their errors quote users' text, which no log may hold.
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: memoryproject
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8 --locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # By TCP, because the image's first, temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, memoryproject]
      interval: 5s
      retries: 24

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"] # it holds only hints
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *server
    command: [serve, migrate]
    restart: "no"
    volumes:
      - data:/data
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  web:
    <<: *server
    command: [serve, web, --host, 0.0.0.0, --port, "8765"]
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - data:/data:ro
    healthcheck:
      <<: *health
      test: [CMD, memoryproject, serve, web, --port, "8765", --check]

  worker:
    <<: *server
    command: [serve, worker]
    volumes:
      - data:/data # it deletes the backups from before upgrades when they expire
    healthcheck:
      <<: *health
      test: [CMD, memoryproject, serve, worker, --check]

  beat:
    <<: *server
    command: [serve, beat]
    healthcheck:
      <<: *health
      test: [CMD, memoryproject, serve, beat, --check]

volumes:
  postgres:
  data: # the first key and the operator's password
