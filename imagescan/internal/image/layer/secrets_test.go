package layer

import "testing"

func TestLoginsAreBlankedAndSettingsKept(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"/root/.npmrc", "cache=/tmp/npm\n//host/:_authToken=Hush\r\n//host/:_auth=Hush\n", "cache=/tmp/npm\n//host/:_authToken=xxxx\r\n//host/:_auth=xxxx\n"},
		{"/app/.env.production", "export DB_PASS='Hush'\nDIR=/srv\nPAY=0123456789abcdef0123\n", "export DB_PASS='xxxx'\nDIR=/srv\nPAY=xxxxxxxxxxxxxxxxxxxx\n"},
		{"/app/.env", "# TOKEN=Hush\nURL=db://a:Hush@b", "            \nURL=xxxxxxxxxxxxx"},
		{"/root/.m2/settings.xml", " <password>Hush</password>\n <id>a</id>", " <password>xxxx</password>\n <id>a</id>"},
		{"/start.sh", "TOKEN=Hush", "TOKEN=Hush"}, // a fix may copy it
	} {
		text := []byte(c.text)
		if blankLogins(c.name, text); string(text) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, text, c.want)
		}
	}
}
