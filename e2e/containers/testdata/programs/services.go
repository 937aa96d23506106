package main

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path"
)

// uploads starts well, and logs nothing of what goes wrong later.
func uploads() error {
	if len(os.Args) > 1 { // "rotate", or "check"
		if os.Args[1] == "rotate" && os.WriteFile("/srv/archive/old", nil, 0o644) != nil {
			os.Exit(1)
		}
		return nil
	}
	if err := os.WriteFile("/dev/shm/heartbeat", nil, 0o644); err != nil {
		return err
	}
	_ = os.WriteFile("/var/cache/uploads/index", nil, 0o644)
	_ = os.WriteFile("/scratch/started", nil, 0o644)
	save := func(dir string, request *http.Request) error {
		body, _ := io.ReadAll(request.Body)
		return os.WriteFile(path.Join(dir, path.Base(request.URL.Path)), body, 0o644)
	}
	http.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("PUT /files/", func(answer http.ResponseWriter, request *http.Request) {
		if save("/srv/files", request) != nil {
			http.Error(answer, "try again later", http.StatusInternalServerError)
		}
	})
	http.HandleFunc("POST /notes/", func(_ http.ResponseWriter, request *http.Request) { _ = save("/srv/notes", request) })
	return http.ListenAndServe(":8080", nil)
}

// vault makes a private key at its first start, and refuses one that others can read.
func vault() error {
	key, err := os.Stat("/data/key")
	if err != nil {
		return os.WriteFile("/data/key", nil, 0o600)
	}
	if key.Mode()&0o077 != 0 {
		return errors.New("the key is not private")
	}
	return nil
}

// supervisor insists on being the first process, as s6-overlay does.
func supervisor() error {
	if os.Getpid() != 1 {
		return errors.New("can only run as PID 1")
	}
	return nil
}

// stamper is setuid, and does not say if it cannot write.
func stamper() error {
	_ = os.WriteFile("/srv/stamp", nil, 0o644)
	return nil
}
