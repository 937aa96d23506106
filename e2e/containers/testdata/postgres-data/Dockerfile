FROM localhost/debian:bookworm
RUN apt-get update \
 && apt-get install -y --no-install-recommends postgresql gosu libnss-wrapper \
 && rm -rf /var/lib/apt/lists/*

RUN groupmod -g 999 postgres && usermod -u 999 postgres \
 && install -d -o postgres -g postgres -m 1777 /var/lib/postgresql/data /run/postgresql
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data
COPY --chmod=755 entrypoint.sh /usr/local/bin/
ENTRYPOINT ["entrypoint.sh"]
CMD ["postgres"]
