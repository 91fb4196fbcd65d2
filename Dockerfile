# covey and coveyd. BASE may be any recent Debian or Ubuntu image:
#   docker build --tag covey .
# The daemon reads /etc/covey/coveyd.yaml and keeps its data in /var/lib/covey; see docs/deploy.md.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/setup.sh scripts/
RUN scripts/setup.sh build
COPY . .
RUN make --silent --jobs "$(nproc)" CFLAGS=-O2 build/bin/covey build/bin/coveyd
# The libraries' packages are named differently in each release, so the programs are asked.
RUN objdump --private-headers build/bin/covey build/bin/coveyd | \
    awk '$1 == "NEEDED" { print "*/" $2 }' | xargs dpkg --search >owners && \
    cut -d: -f1 owners | sort -u >packages

FROM ${BASE}
COPY --from=build /src/packages /usr/local/share/covey/packages
RUN apt-get update -qq && \
    xargs apt-get install -qq -y --no-install-recommends </usr/local/share/covey/packages \
        >/dev/null && \
    apt-get clean && rm -rf /var/lib/apt/lists/* && \
    groupadd --gid 7100 covey && \
    useradd --uid 7100 --gid covey --no-create-home --shell /usr/sbin/nologin covey && \
    install -d -o covey -g covey -m 0700 /etc/covey /var/lib/covey /home/covey
COPY --from=build /src/build/bin/covey /src/build/bin/coveyd /usr/local/bin/
USER 7100:7100
WORKDIR /home/covey
EXPOSE 7100
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
    CMD ["coveyd", "--config", "/etc/covey/coveyd.yaml", "--health"]
CMD ["coveyd", "--config", "/etc/covey/coveyd.yaml"]
