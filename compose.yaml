# Satchel on PostgreSQL. Untested: no container engine has run this file. See docs/hosting.md.
services:
  satchel:
    build: .
    environment:
      SATCHEL_DATABASE: postgresql://satchel@database/satchel
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
    ports:
      - 127.0.0.1:8765:8765 # For a proxy on this host, which adds TLS.
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: pgvector/pgvector:pg18
    command: postgres -c shared_buffers=1GB -c maintenance_work_mem=512MB
    shm_size: 1gb
    environment:
      POSTGRES_USER: satchel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to a long random string}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server that first sets up the folder answers on a socket only.
      test: pg_isready --host 127.0.0.1 --username satchel
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
