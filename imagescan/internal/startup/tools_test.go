package startup

import (
	"strings"
	"testing"
)

func tools(names string) string {
	var text strings.Builder
	for name := range strings.FieldsSeq(names) {
		text.WriteString("program /usr/bin/" + name + "\n")
	}
	return text.String()
}

// The answers are those of Debian 12's tools, run as an arbitrary user.
func TestEditors(t *testing.T) {
	const files = "dir /file\nfile /file/a 0664\n| a\ndir /dir 0775\nfile /dir/a\n| a\ndir /none\nfile /none/a\n| a\nfile /t\n| b\n"
	for _, tt := range []struct{ command, file, dir string }{
		{"xmlstarlet ed -L -u /a/@b -v 2 a; app a", "", "write /dir/a"},
		{"crudini --set a s k v", "write /file/a", "write /dir/a"},
		{"crudini --inplace --set a s k v", "", "write /dir/a"},
		{"yq -i .a=2 a", "", ""},
		{"echo b | sponge a", "", ""},
		{"dos2unix a", "write /file/a", "not-owner /dir/a"},
		{"printf -- '--- x/a\\n+++ x/a\\n' | patch -p1", "write /file/a", ""},
		{"printf 's/a/b/\\nw\\n' | ed -s a", "", "write /dir/a"},
		{"awk -i inplace '{print 1}' a", "write /file/a", ""},
		{"j2 /t -o a", "", "write /dir/a"},
		{"gomplate -f /t -o a", "", "write /dir/a"},
		{"dockerize -template /t:a app", "", "write /dir/a"},
		{"rsync /t a", "write /file/a", ""},
		{"augtool -s set /files$PWD/a/s/k 2", "write /file/a", "not-owner /dir/a"},
		{"xsltproc -o a /t /t", "", "write /dir/a"},
	} {
		image := files + tools("xmlstarlet crudini yq sponge dos2unix patch ed j2 gomplate dockerize rsync augtool xsltproc")
		checkScripts(t, image, [][2]string{{"cd /file; " + tt.command, tt.file}, {"cd /dir; " + tt.command, tt.dir}, {"cd /none; " + tt.command, "write /none/a"}})
	}
}

func TestTemplatesAreFilled(t *testing.T) {
	const redis = " > /tmp/r.conf; exec redis-server /tmp/r.conf"
	checkScripts(t, tools("j2 erb gomplate redis-server")+"env PORT=80\n", [][2]string{
		{`printf 'save ""\nport {{ PORT }}' | j2` + redis, "bind 80"},
		{`printf 'save ""\nport {{ OTHER | default("81") }}' | j2` + redis, "bind 81"},
		{`printf 'save ""\nport {{ .Env.PORT }}' | gomplate` + redis, "bind 80"},
		{`echo -e 'save ""\nport <%= ENV.fetch("OTHER", 6000) %>' | erb` + redis, ""},
		{`echo -e 'save ""\n{% if A %}\nport 80\n{% endif %}' | j2` + redis, ""},
	})
}

func TestCopiesAndArchives(t *testing.T) {
	const packages = "file /var/lib/dpkg/status\n| Package: sed\n|\n| Package: tar\n| Essential: yes\n| Version: 1.34+dfsg-1.2\n"
	checkScripts(t, tools("rsync zip cpio 7z zstd csplit")+packages, [][2]string{
		{"cp -a --no-preserve=ownership /etc/app/. /volume", "not-owner /volume"},
		{"cp -r --preserve=mode /etc/app/. /volume", "not-owner /volume"},
		{"cp -a --no-preserve=mode,ownership,timestamps /etc/app/. /volume", ""},
		{"cp -r --preserve=links /etc/app/. /volume", ""},
		{"rsync -a /etc/app/ /volume", "not-owner /volume"},
		{"rsync -aO --exclude x /etc/app/ /volume/", "not-owner /volume"},
		{"rsync -a /etc/app /volume; test -f /volume/app/app.conf || touch /data/a", ""},
		{"rsync -rlt --omit-dir-times /etc/app/ /volume", ""},
		{"rsync -r /etc/app/ /data", "write /data/app.conf"},
		{"tar -C /etc/app -cf - . | tar -C /volume --no-overwrite-dir -xf -", "not-owner /volume"},
		{"zip -r /data/a.zip /etc/app", "write /data/a.zip"},
		{"cd /data; cpio -idm < /etc/passwd", "write /data"},
		{"7z x -o/data /etc/passwd", "write /data"},
		{"zstd -d /etc/passwd -o /tmp/a", ""},
		{"csplit -f /data/part /etc/passwd /x/", "write /data"},
	})
}

func TestAwkOutput(t *testing.T) {
	checkScripts(t, "", [][2]string{
		{`awk '/^-/ { n++; next } { print > "/data/part" n ".txt" }' /etc/passwd`, "write /data/part*.txt"},
		{`awk -v out=/data '{ print $1 >> (out "/a") }' /etc/passwd`, "write /data/a"},
		{`awk '{ f = sprintf("/data/%d.pem", n); print > f }' /etc/passwd`, "write /data/*.pem"},
		{`awk '{ print "<b>" ($3 > 5) > "/dev/stderr" } $3 > 5 { print }' /etc/passwd`, ""},
		{`awk '{ print > $1 }' /etc/passwd`, "unread"},
	})
}

func TestTrustStores(t *testing.T) {
	const java = "program /jdk/bin/keytool\nlink /usr/bin/keytool /jdk/bin/keytool\nfile /jdk/lib/security/cacerts\ndir /etc/ssl/certs\n"
	checkScripts(t, tools("update-ca-certificates certutil openssl")+java, [][2]string{
		{"keytool -importcert -cacerts -file /etc/passwd", "write /jdk/lib/security/cacerts"},
		{"keytool -genkeypair", "write /.keystore"},
		{"keytool -list -cacerts", ""},
		{"update-ca-certificates", "write /etc/ssl/certs"},
		{"update-ca-certificates --etccertsdir /volume", ""},
		{"certutil -N -d sql:/data", "write /data"},
		{"openssl rehash /etc/ssl/certs", "write /etc/ssl/certs"},
		{"openssl x509 -req -CA /etc/app/ca.crt -CAcreateserial -out /tmp/a", "write /etc/app/ca.srl"},
	})
}

func TestCallsForOwnersAndForRoot(t *testing.T) {
	checkScripts(t, tools("chrt ionice unshare sg localedef"), [][2]string{
		{`[ "$(ls -nd /volume | cut -d' ' -f3)" = "$(id -u)" ] || exit 1`, "user-check"},
		{`[ "$(ls -ld /volume | awk '{print $3}')" = root ] || exit 1`, ""},
		{"ls -l /volume | grep -q ready || exit 1", ""},
		{"touch -r /etc/passwd /volume", "not-owner /volume"},
		{"ln /etc/app/app.conf /tmp/a", "write /etc/app/app.conf"},
		{"tar -C /etc -cf - app | tar -C /volume --same-owner -xf -", "chown /volume"},
		{"chrt -f 10 true", "capability"},
		{"ionice -c3 chrt --idle 0 touch /data/a", "write /data/a"},
		{"unshare -m true", "capability"},
		{"sg app -c true", "switch-user"},
		{"localedef -i en_US en_US; helper", "unread"},
	})
}
