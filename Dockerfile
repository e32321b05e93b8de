ARG GO_IMAGE=docker.io/library/golang:1.26-alpine
ARG RUNTIME_IMAGE=docker.io/library/alpine:3.23

# A release puts the binary from its archive in the place of this stage.
FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags "-s -w" -o /reviewloop .

FROM ${RUNTIME_IMAGE}
# git-daemon has git-http-backend, with which the demo serves its repository.
RUN command -v git || apk add --no-cache git git-daemon ca-certificates
COPY --from=build /reviewloop /usr/local/bin/reviewloop
ENV REVIEWLOOP_IN_IMAGE=true
# No USER, because the runner's files belong to root. No shell, because some drop INPUT_GITHUB-TOKEN for its hyphen.
ENTRYPOINT ["/usr/local/bin/reviewloop"]
