package checkout

import (
	"os"
	"testing"
)

// Generated checks that a file of the checkout holds what the code gives for it. With update, it writes the file.
func Generated(t *testing.T, file, want string, update bool) {
	t.Helper()
	if update {
		if err := os.WriteFile(Path(file), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(Path(file)); string(got) != want {
		t.Errorf("%s is out of date; run make docs", file)
	}
}
