package console

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// handler serves a request, or returns an error before it has written anything.
type handler func(http.ResponseWriter, *http.Request) error

// problem is an error or a notice, under the names that PostgreSQL's clients use.
type problem struct {
	Severity string      `json:"severity,omitempty"`
	Code     sqlerr.Code `json:"code"`
	Message  string      `json:"message"`
	Detail   string      `json:"detail,omitempty"`
	Hint     string      `json:"hint,omitempty"`
	Where    string      `json:"where,omitempty"`
}

func errorProblem(e *sqlerr.Error) *problem {
	return &problem{Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where}
}

func noticeProblem(n sqlerr.Notice) *problem {
	p := &problem{Severity: "NOTICE", Code: n.Code, Message: n.Message, Detail: n.Detail, Hint: n.Hint}
	if n.Warning {
		p.Severity = "WARNING"
	}
	return p
}

// refusal is an error whose HTTP status does not follow from its SQLSTATE.
type refusal struct {
	status int
	cause  *sqlerr.Error
}

func (r refusal) Error() string { return r.cause.Error() }
func (r refusal) Unwrap() error { return r.cause }

// statusOf says whose fault an error is, and so whether to send the request again.
func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	code := sqlerr.From(err).Code
	switch code {
	case sqlerr.UndefinedTable:
		return http.StatusNotFound
	case sqlerr.InsufficientPrivilege:
		return http.StatusForbidden
	case sqlerr.ObjectNotInPrerequisiteState:
		return http.StatusConflict
	}
	switch code[:2] {
	case "28":
		return http.StatusUnauthorized
	case "08", "40", "53", "57", "58":
		return http.StatusServiceUnavailable
	case "XX":
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

func (s *Server) answering(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := h(w, r)
		if err == nil {
			return
		}
		status := statusOf(err)
		if status == http.StatusInternalServerError {
			s.options.Log.Error("request failed", "path", r.URL.Path, "error", err)
		}
		// The challenge would make a browser cover the page's own form with a dialog.
		if status == http.StatusUnauthorized && !strings.HasPrefix(r.URL.Path, "/api/") {
			w.Header().Set("WWW-Authenticate", `Basic realm="Freshet", charset="UTF-8"`)
		}
		writeError(w, status, sqlerr.From(err))
	}
}

func writeError(w http.ResponseWriter, status int, e *sqlerr.Error) {
	writeJSON(w, status, map[string]*problem{"error": errorProblem(e)})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
