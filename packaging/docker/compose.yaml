# A cell to try: PostgreSQL and two brokers, on 127.0.0.1:6632 and 127.0.0.1:6633.
#   docker compose -f packaging/docker/compose.yaml up --build
# Before publishing a port on another address, replace LANEWAY_ALLOW_ANONYMOUS with JWT_ENABLED and
# a key.

name: laneway

x-broker: &broker
  build:
    context: ../..
    dockerfile: packaging/docker/Dockerfile
  environment:
    PG_HOST: postgres
    PG_USER: laneway
    PG_PASSWORD: ${POSTGRES_PASSWORD:-laneway}
    PG_DATABASE: laneway
    LANEWAY_ALLOW_ANONYMOUS: "true"
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 1m

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: laneway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-laneway}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that sets up the data listens only on its socket.
      test: pg_isready --host 127.0.0.1 --username laneway
      interval: 2s
      retries: 30
    restart: unless-stopped
  broker-1:
    <<: *broker
    hostname: broker-1
    ports: ["127.0.0.1:6632:6632"]
    volumes: ["spool-1:/var/lib/laneway"]
  broker-2:
    <<: *broker
    hostname: broker-2
    ports: ["127.0.0.1:6633:6632"]
    volumes: ["spool-2:/var/lib/laneway"]

volumes:
  postgres:
  spool-1:
  spool-2:
