# docker compose up --detach --scale worker=2
# Put your own settings in a file called .env beside this one. docs/operating.md lists them.
name: foldlock

x-image: &image
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  DATABASE_URL: postgres://foldlock@postgres/foldlock
  DATABASE_PASSWORD_FILE: /password/postgres
  REDIS_URL: redis://redis:6379/0
  FOLDLOCK_KEYS_DIR: /keys

x-foldlock: &foldlock
  <<: *image
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
    - keys:/keys
    - password:/password:ro
  networks: [outside, inside]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  keys:
    <<: *image
    command: [foldlock, keys, --password-file, /password/postgres]
    environment: *environment
    volumes:
      - keys:/keys
      - password:/password
    network_mode: none

  web:
    <<: *foldlock
    command: [foldlock, serve]
    environment: *environment
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import os, urllib.request as r; r.urlopen(f"http://127.0.0.1:{os.environ['FOLDLOCK_PORT']}/readyz")
      interval: 15s
      timeout: 10s
      start_period: 2m

  worker:
    <<: *foldlock
    command: [foldlock, worker]
    environment:
      <<: *environment
      FOLDLOCK_HEARTBEAT: /tmp/heartbeat
    healthcheck:
      test: [CMD-SHELL, 'find "$$FOLDLOCK_HEARTBEAT" -mmin -1 | grep -q .']
      interval: 15s
      start_period: 2m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foldlock
      POSTGRES_PASSWORD_FILE: /password/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - password:/password:ro
    networks: [inside]
    depends_on:
      keys: {condition: service_completed_successfully}
    healthcheck:
      # Over TCP, because the server that sets the database up on first start listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, foldlock]
      interval: 5s
      start_period: 1m

  # Holds only wake-up messages and rate counters, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]
    networks: [inside]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  outside:
  inside: {internal: true}

volumes:
  data:
  keys:
  password:
  postgres:
