# Temporal on PostgreSQL, its UI and admin tools, and mountmedic, on one machine. docs/install.md has the steps.
name: mountmedic

x-admin-tools: &admin-tools
  image: temporalio/admin-tools:1.31.0
  init: true
  entrypoint: [sh, -ec]

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      # The database publishes no port.
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, as the server that sets a new database up listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 3s
      retries: 40

  schema:
    <<: *admin-tools
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    command:
      - |
        migrate() {
          sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$sql create
          $$sql setup-schema -v 0.0
          $$sql update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - { source: temporal, target: /etc/temporal/dynamic.yaml }
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 3s
      retries: 40

  # Creates the namespace, and stays for `docker compose exec admin-tools temporal ...`.
  admin-tools:
    <<: *admin-tools
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default --retention 7d || sleep 2
        done
        exec tail -f /dev/null
    healthcheck:
      test: [CMD, temporal, workflow, count]
      interval: 5s
      retries: 24

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      admin-tools: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # It is served over plain HTTP, and sending a signal needs this cookie.
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8080/']
      interval: 5s
      retries: 24

  mountmedic:
    build: .
    image: mountmedic:0.3.0
    restart: unless-stopped
    depends_on:
      admin-tools: { condition: service_healthy }
    # A kubeconfig is usually readable only by its owner.
    user: ${MOUNTMEDIC_UID:-1000}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      KUBECONFIG: /run/secrets/kubeconfig
      MOUNTMEDIC_MODE: ${MOUNTMEDIC_MODE:-observe}
      MOUNTMEDIC_WEBHOOK_TOKEN: ${MOUNTMEDIC_WEBHOOK_TOKEN:?set it to a long random text}
    secrets: [kubeconfig]
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((it) => process.exit(it.ok ? 0 : 1))"]
      interval: 5s
      retries: 24

configs:
  temporal:
    content: |
      # So that mountmedic can use its search attributes as soon as it has registered them.
      system.forceSearchAttributesCacheRefreshOnRead:
        - value: true

secrets:
  kubeconfig:
    file: ${MOUNTMEDIC_KUBECONFIG:?set it to the path of a kubeconfig that holds its own credentials}

volumes:
  postgres:
