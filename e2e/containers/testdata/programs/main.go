// Command programs stands for applications whose insides no scan can read. It
// is whichever of them it is named after.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"
)

func main() {
	programs := map[string]func() error{
		"ledger": ledger, "reader": reader, "orders": orders, "witness": witness, "idler": idler, "glutton": glutton,
		"uploads": uploads, "vault": vault, "supervisor": supervisor, "stamper": stamper,
	}
	if err := programs[filepath.Base(os.Args[0])](); err != nil {
		log.Fatal(err)
	}
}

// ledger writes to three places. Its log names the first, gives the second
// relative to another directory, and hides the third.
func ledger() error {
	if err := os.WriteFile("/var/lib/books/journal", []byte("opened\n"), 0o644); err != nil {
		return err
	}
	if err := os.Chdir("/srv/ledger"); err != nil {
		return err
	}
	if err := os.MkdirAll("spool/new", 0o755); err != nil {
		return err
	}
	if os.WriteFile("/opt/ledger/index/terms", nil, 0o644) != nil {
		return fmt.Errorf("the search engine did not start")
	}
	if len(os.Args) > 1 && os.Args[1] == "--check" {
		return nil
	}
	return serve()
}

// reader stops at the first file that it cannot read. Reading leaves no trace in a control run.
func reader() error {
	for _, name := range []string{"/opt/first/licence", "/opt/second/licence"} {
		if _, err := os.ReadFile(name); err != nil {
			return err
		}
	}
	return nil
}

func serve() error {
	listener, err := net.Listen("tcp", ":8080")
	for err == nil {
		var client net.Conn
		if client, err = listener.Accept(); err == nil {
			client.Close()
		}
	}
	return err
}

// orders needs a database, which nothing provides.
func orders() error {
	if _, err := net.Dial("tcp", "127.0.0.1:5432"); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	return serve()
}

func idler() error {
	time.Sleep(time.Hour)
	return nil
}

func glutton() error {
	var kept [][]byte
	for range 256 {
		block := make([]byte, 1<<20)
		for i := 0; i < len(block); i += 4096 {
			block[i] = 1
		}
		kept = append(kept, block)
	}
	log.Print(len(kept), " MiB")
	return nil
}
