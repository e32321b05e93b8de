package artifacttest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	service = "POST /twirp/github.actions.results.api.v1.ArtifactService/"
	jobID   = "job-1"
	// maxPerJob is GitHub's cap on the artifacts of one job.
	maxPerJob = 500
)

func (s *Server) serveUploads() {
	s.mux.HandleFunc(service+"CreateArtifact", s.fromRunner(s.createArtifact))
	s.mux.HandleFunc(service+"FinalizeArtifact", s.fromRunner(s.finalizeArtifact))
	s.mux.HandleFunc("PUT /blobs/{id}", s.signed(putBlob))
	s.mux.HandleFunc("GET /blobs/{id}", s.signed(func(w http.ResponseWriter, _ *http.Request, a *artifact) { _, _ = w.Write(a.zipped) }))
}

type serviceRequest struct {
	Run              string `json:"workflow_run_backend_id"`
	Job              string `json:"workflow_job_run_backend_id"`
	Name, Size, Hash string
	Version          int
}

func twirpError(w http.ResponseWriter, status int, code, message string) {
	answer(w, status, object{"code": code, "msg": message})
}

func (s *Server) fromRunner(serve func(http.ResponseWriter, *run, serviceRequest)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request serviceRequest
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		switch from := find(s.runs, func(each *run) bool { return r.Header.Get("Authorization") == "Bearer "+each.token }); {
		case from == nil:
			twirpError(w, http.StatusUnauthorized, "unauthenticated", "invalid token")
		case r.Header.Get("Content-Type") != "application/json" || decoder.Decode(&request) != nil:
			twirpError(w, http.StatusBadRequest, "malformed", "the json request could not be decoded")
		case request.Run != from.backendID() || request.Job != jobID:
			twirpError(w, http.StatusForbidden, "permission_denied", "the token is not that of this job")
		default:
			serve(w, from, request)
		}
	}
}

func (s *Server) createArtifact(w http.ResponseWriter, from *run, request serviceRequest) {
	own := slices.DeleteFunc(slices.Clone(s.artifacts), func(a *artifact) bool { return a.run != from || !a.final })
	switch {
	case request.Version != 4 || request.Name == "" || strings.ContainsAny(request.Name, "\":<>|*?\r\n\\/"):
		twirpError(w, http.StatusBadRequest, "invalid_argument", "the version or the name is not valid")
	case slices.ContainsFunc(own, func(a *artifact) bool { return a.name == request.Name }):
		twirpError(w, http.StatusConflict, "already_exists", "an artifact with this name already exists on the workflow run")
	case len(own) >= maxPerJob:
		twirpError(w, http.StatusTooManyRequests, "resource_exhausted", "the job has too many artifacts")
	default:
		s.artifacts = slices.DeleteFunc(s.artifacts, func(a *artifact) bool { return a.run == from && a.name == request.Name })
		answer(w, http.StatusOK, object{"ok": true, "signed_upload_url": s.blobURL(s.create(from, request.Name))})
	}
}

func (s *Server) finalizeArtifact(w http.ResponseWriter, from *run, request serviceRequest) {
	switch a := find(s.artifacts, func(a *artifact) bool { return a.run == from && a.name == request.Name && !a.final }); {
	case a == nil || a.zipped == nil:
		twirpError(w, http.StatusNotFound, "not_found", "artifact not found")
	case request.Size != strconv.Itoa(len(a.zipped)) || request.Hash != digest(a.zipped):
		twirpError(w, http.StatusBadRequest, "invalid_argument", "the size or the hash is not that of the upload")
	default:
		a.final, a.digest = true, request.Hash
		answer(w, http.StatusOK, object{"ok": true, "artifact_id": strconv.FormatInt(a.id, 10)})
	}
}

func digest(zipped []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(zipped)) }

func (s *Server) blobURL(a *artifact) string {
	return fmt.Sprintf("%s/blobs/%d?sig=%s%%2B", s.url, a.id, a.key)
}

func (s *Server) signed(serve func(http.ResponseWriter, *http.Request, *artifact)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a := s.artifact(r.PathValue("id"))
		if a == nil || r.URL.Query().Get("sig") != a.key+"+" || r.Header.Get("Authorization") != "" {
			http.Error(w, "AuthenticationFailed", http.StatusForbidden)
			return
		}
		serve(w, r, a)
	}
}

// putBlob takes blocks and then the list that commits them. It takes no plain PUT, which act would lose.
func putBlob(w http.ResponseWriter, r *http.Request, a *artifact) {
	body, err := io.ReadAll(r.Body)
	ok := err == nil && !a.final && r.ContentLength == int64(len(body))
	switch query := r.URL.Query(); {
	case ok && query.Get("comp") == "block":
		id, err := base64.StdEncoding.DecodeString(query.Get("blockid"))
		ok = err == nil && len(id) > 0
		a.blocks[query.Get("blockid")] = body
	case ok && query.Get("comp") == "blocklist":
		ok = a.commit(body)
	default:
		ok = false
	}
	if !ok {
		http.Error(w, "InvalidInput", http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusCreated)
}

func (a *artifact) commit(blockList []byte) bool {
	var list struct {
		XMLName xml.Name `xml:"BlockList"`
		Latest  []string
	}
	if xml.Unmarshal(blockList, &list) != nil {
		return false
	}
	var joined []byte
	for _, id := range list.Latest {
		block, staged := a.blocks[id]
		if !staged {
			return false
		}
		joined = append(joined, block...)
	}
	a.zipped = joined
	return true
}
