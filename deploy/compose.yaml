# docker compose -f deploy/compose.yaml up --build
name: quern

services:
  quern:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --addr, "0.0.0.0:8080", --demo]
    ports: ["127.0.0.1:8080:8080"]
    # Passed on from the shell or from deploy/.env, where they are set.
    environment:
      - OPENAI_BASE_URL
      - OPENAI_API_KEY
      - QUERN_MODEL
      - QUERN_MODEL_CONTEXT
      - QUERN_ADMIN_KEY
      - QUERN_SECRET_KEY
      - QUERN_DATABASE_URL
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
