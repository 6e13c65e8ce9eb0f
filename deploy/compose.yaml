# docker compose -f deploy/compose.yaml up --build
name: quern

services:
  quern:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --addr, "0.0.0.0:8080", --demo]
    ports: ["127.0.0.1:8080:8080"]
    # Every variable in deploy/.env is passed on, and those below from the shell too.
    env_file:
      - path: .env
        required: false
    environment:
      - OPENAI_BASE_URL
      - OPENAI_API_KEY
      - QUERN_MODEL
      - QUERN_MODEL_CONTEXT
      - QUERN_MODEL_REPLY
      - QUERN_MODEL_SMALL
      - QUERN_MODEL_INPUT_PRICE
      - QUERN_MODEL_OUTPUT_PRICE
      - QUERN_MODEL_VISION
      - QUERN_MODEL_TIMEOUT
      - QUERN_MODEL_FILE
      - QUERN_MODEL_TEMPLATE
      - QUERN_LLAMA_SERVER
      - QUERN_LOCAL_MODEL
      - QUERN_ADMIN_KEY
      - QUERN_SECRET_KEY
      - QUERN_DATABASE_URL
      - QUERN_MEMORY_MB
      - QUERN_CORS_ORIGINS
      - QUERN_TRUSTED_PROXIES
      - QUERN_ALLOWED_FUNCTIONS
      - QUERN_PUBLIC_URL
      - QUERN_SMTP_URL
      - QUERN_MAIL_FROM
      - QUERN_OIDC_ISSUER
      - QUERN_OIDC_CLIENT_ID
      - QUERN_OIDC_CLIENT_SECRET
      - QUERN_OIDC_SCOPES
      - QUERN_OIDC_GROUPS_CLAIM
      - HF_ENDPOINT
    # In the container, 127.0.0.1 is the container. A model or a database on the host has this name.
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes:
      - data:/var/lib/quern
      - models:/var/cache/quern/models
    # A jail is made of user namespaces and mounts, which Docker's own profiles forbid. It needs no
    # capability, and puts a far stricter seccomp filter on the code that it runs.
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # The container's cgroup is read-only, so jails fall back on rlimits. These bound them all together.
    mem_limit: 12g
    pids_limit: 4096
    shm_size: 256m
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
  models:
