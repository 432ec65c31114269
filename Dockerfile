FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/freshet /freshet
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
# Beyond loopback the server needs a password: set FRESHET_PASSWORD.
ENV FRESHET_LISTEN=0.0.0.0:5433 FRESHET_HTTP=0.0.0.0:8433 FRESHET_DATA=/data
VOLUME /data
EXPOSE 5433 8433
ENTRYPOINT ["/freshet"]
CMD ["serve"]
