# Two replicas on one PostgreSQL, behind one port. docs/server.md says what goes in .env.
services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: confiqure
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=confiqure]
      interval: 2s
      retries: 30
    restart: unless-stopped

  server:
    build: .
    env_file: .env
    environment:
      CONFIQURE_DATABASE: postgresql://confiqure:${POSTGRES_PASSWORD}@database/confiqure
      CONFIQURE_SECRET_KEY: ${CONFIQURE_SECRET_KEY:?Set it in .env}
      CONFIQURE_PUBLIC_URL: ${CONFIQURE_PUBLIC_URL:-http://127.0.0.1:8400}
      FORWARDED_ALLOW_IPS: "*" # only the proxy reaches a replica
    depends_on:
      database: { condition: service_healthy }
    deploy: { replicas: 2 }
    stop_grace_period: 20s
    restart: unless-stopped

  proxy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, ":8400", --to, "server:8400"]
    ports: ["127.0.0.1:8400:8400"]
    depends_on: [server]
    restart: unless-stopped

volumes:
  database:
