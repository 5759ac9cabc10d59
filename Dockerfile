# Steward for a household at home, on SQLite. docs/home.md says how to run it.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --no-default-features --bin steward && mkdir /data

# It has no shell, and needs none: time zones and certificate authorities are compiled in.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/steward /usr/local/bin/steward
COPY --from=build --chown=65532:65532 /data /data
ENV STEWARD_DATA=/data
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["/usr/local/bin/steward"]
CMD ["serve", "--bind", "0.0.0.0"]
