# From the repository's root: docker build -f deploy/Dockerfile -t quern .
# compose.yaml has the options that the jail needs at run time.
FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install PREFIX=/out && CGO_ENABLED=0 go build -o /envdir ./internal/local/cmd/envdir

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libstdc++6 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/cache/quern --shell /usr/sbin/nologin quern \
    && install -d -o quern -g quern /var/lib/quern /var/cache/quern /var/cache/quern/models
COPY --from=build /out /usr/local
USER quern
ENV QUERN_DATA_DIR=/var/lib/quern QUERN_CACHE_DIR=/var/cache/quern
# The runtimes and the model's servers are part of the image. The local model is downloaded at first start, into its volume.
RUN --mount=from=build,source=/envdir,target=/usr/local/bin/envdir \
    quern setup && envdir llama ollama \
    && rm -rf /var/cache/quern/mamba /var/cache/quern/.npm /var/cache/quern/.cache
VOLUME ["/var/lib/quern", "/var/cache/quern/models"]
EXPOSE 8080
ENTRYPOINT ["tini", "--", "quern"]
CMD ["serve", "--addr", "0.0.0.0:8080"]
