FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo install --locked --path crates/cli --root /out && mkdir -m 700 /out/data

FROM rust:1.95-bookworm AS notices
COPY --from=node:22-bookworm-slim /usr/local /usr/local
WORKDIR /source
COPY scripts/tool scripts/
RUN scripts/tool cargo-about
COPY . .
RUN scripts/notices command >LICENSE-THIRD-PARTY

# The C library and the root certificates, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /out/bin/weft /usr/local/bin/weft
COPY --from=notices /source/LICENSE /source/LICENSE-THIRD-PARTY /usr/share/doc/weft/
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# A container's loopback cannot be reached from outside. The checks of Host, Origin and token are unchanged.
ENV WEFT_HOST=0.0.0.0 WEFT_DATA_DIR=/data WEFT_CACHE_DIR=/data/cache
VOLUME /data
EXPOSE 7878
WORKDIR /app
ENTRYPOINT ["/usr/local/bin/weft"]
CMD ["serve"]
