ARG GO_IMAGE=docker.io/library/golang:1.26-alpine
ARG RUNTIME_IMAGE=docker.io/library/alpine:3.23

# The compiler runs on the builder's own processor, whatever the image is for.
FROM --platform=${BUILDPLATFORM:-linux} ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=${TARGETARCH} go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X reviewloop/internal/cli.version=${VERSION}" -o /reviewloop .

FROM ${RUNTIME_IMAGE}
RUN command -v git || apk add --no-cache git ca-certificates
COPY --from=build /reviewloop /usr/local/bin/reviewloop
ENV REVIEWLOOP_IN_IMAGE=true
# No USER, because the runner's files belong to root. No shell, because some drop INPUT_GITHUB-TOKEN for its hyphen.
ENTRYPOINT ["/usr/local/bin/reviewloop"]
