# The headless broker. From the top of the checkout:
#   docker build -f packaging/docker/Dockerfile -t laneway .

FROM debian:12-slim AS build
WORKDIR /laneway
# On their own first, so that a change to the sources keeps this layer.
COPY scripts/install-dependencies scripts/
COPY packaging/dependencies packaging/dependencies
RUN scripts/install-dependencies build package
COPY . .
RUN ./dev package --headless

FROM debian:12-slim
RUN --mount=from=build,source=/laneway/build/packages,target=/packages \
    apt-get update \
    && apt-get install -y --no-install-recommends /packages/laneway-server_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o laneway -g laneway /var/lib/laneway
USER laneway
ENV LANG=C.UTF-8 LANEWAY_BIND=0.0.0.0 LANEWAY_DATA_DIR=/var/lib/laneway
VOLUME /var/lib/laneway
EXPOSE 6632
HEALTHCHECK CMD lanectl ping --server "http://127.0.0.1:${PORT:-6632}" || exit 1
ENTRYPOINT ["lanewayd"]
