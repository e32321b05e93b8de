package artifacttest

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
)

const repositoryID, forkID = 1, 2

func (s *Server) serveREST() {
	for path, serve := range map[string]http.HandlerFunc{
		"artifacts":            s.list,
		"artifacts/{id}/zip":   s.locate,
		"runs/{run}":           s.describeRun,
		"runs/{run}/artifacts": s.list,
	} {
		guarded := func(w http.ResponseWriter, r *http.Request) {
			switch from := s.run(r.PathValue("run")); {
			case r.Header.Get("Authorization") == "":
				answer(w, http.StatusUnauthorized, object{"message": "Requires authentication"})
			case from != nil && from.gone:
				answer(w, http.StatusNotFound, object{"message": "Not Found"})
			default:
				serve(w, r)
			}
		}
		s.mux.HandleFunc("GET /repos/{owner}/{name}/actions/"+path, guarded)
		s.mux.HandleFunc("GET /api/v3/repos/{owner}/{name}/actions/"+path, guarded)
	}
}

func (s *Server) describeRun(w http.ResponseWriter, r *http.Request) {
	from := s.run(r.PathValue("run"))
	answer(w, http.StatusOK, object{"id": from.id, "path": from.Workflow, "event": from.Event, "head_branch": from.Branch, "status": "in_progress"})
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	query, from := r.URL.Query(), s.run(r.PathValue("run"))
	var matches []*artifact
	for _, a := range s.artifacts {
		if a.final && (from == nil || a.run == from) && (!query.Has("name") || a.name == query.Get("name")) {
			matches = append(matches, a)
		}
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(max(size, 0), 30), 100), max(page, 1)
	listed := []object{}
	for _, a := range matches[min((page-1)*size, len(matches)):min(page*size, len(matches))] {
		listed = append(listed, a.describe())
	}
	if page*size < len(matches) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.url, r.URL.Path, query.Encode()))
	}
	answer(w, http.StatusOK, object{"total_count": len(matches), "artifacts": listed})
}

func (a *artifact) describe() object {
	head := repositoryID
	if a.run.Fork {
		head = forkID
	}
	return object{
		"id": a.id, "name": a.name, "size_in_bytes": len(a.zipped), "digest": a.digest, "expired": a.expired, "created_at": a.created,
		"workflow_run": object{"id": a.run.id, "repository_id": repositoryID, "head_repository_id": head, "head_branch": a.run.Branch},
	}
}

func (s *Server) locate(w http.ResponseWriter, r *http.Request) {
	switch a := s.artifact(r.PathValue("id")); {
	case a == nil || !a.final:
		answer(w, http.StatusNotFound, object{"message": "Not Found"})
	case a.expired:
		answer(w, http.StatusGone, object{"message": "Artifact has expired"})
	default:
		http.Redirect(w, r, s.blobURL(a), http.StatusFound)
	}
}
