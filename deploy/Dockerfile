# From the top of the source tree:
#   docker build -f deploy/Dockerfile -t pprof-diff .                     collects and serves
#   docker build -f deploy/Dockerfile -t pprof-diff:ci --target static .  only compares
FROM debian:12-slim AS source
WORKDIR /source
COPY deploy/install-packages.sh deploy/packages.txt deploy/
RUN deploy/install-packages.sh build package
COPY . .

FROM source AS static-build
RUN cmake -S . -B build -DPPROF_DIFF_STATIC=ON \
    && cmake --build build --parallel "$(nproc)" --target pprof-diff \
    && strip build/pprof-diff

FROM scratch AS static
COPY --from=static-build /source/build/pprof-diff /pprof-diff
ENTRYPOINT ["/pprof-diff"]

FROM source AS package-build
RUN cmake -S . -B build \
    && cmake --build build --parallel "$(nproc)" \
    && cpack --config build/CPackConfig.cmake -B /packages

FROM debian:12-slim
COPY --from=package-build /packages/pprof-diff_*.deb /tmp/
# A fixed number lets Kubernetes see that the user is not root.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/pprof-diff pprof-diff \
    && apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates graphviz /tmp/pprof-diff_*.deb \
    && rm -rf /tmp/pprof-diff_*.deb /var/lib/apt/lists/*
USER 10001:10001
ENV PPROF_DIFF_DB=/var/lib/pprof-diff/history.db
VOLUME /var/lib/pprof-diff
EXPOSE 4040
ENTRYPOINT ["pprof-diff"]
CMD ["--help"]
