package secret_test

import (
	"strings"
	"testing"

	"github.com/sccfit/sccfit/internal/redact/secret"
)

func TestSecretsAreMasked(t *testing.T) {
	for _, text := range []string{
		`app --password=Hush1 --port 80`, `app --db-pass Hush1`, `app -token Hush1`, `["app", "--api-key", "Hush1"]`,
		`PGPASSWORD=Hush1 psql`, `MYSQL_PWD='two Hush1 words' mysql`, `export SECRET_KEY_BASE="a Hush1"`, `java -Ddb.password=Hush1`,
		`: ${DB_PASSWORD:-Hush1}`, `--set 'db.password=a Hush1'`, `--set a=b,auth.rootPassword=Hush1`, `sh -c "TOKEN=\"a Hush1\" run"`,
		`password = Hush1`, `password: Hush1`, `{"clientSecret":"Hush1"}`, `{"token": "a Hush1"}`, `Server=db;Password=Hush1;`,
		`git clone https://bot:Hush1@git.example/a`, `redis://:Hush1@cache`, `amqp://u:a@Hush1@mq/`, `https://Hush1Hush1Hush1@git.example`,
		`wget https://bot:Hush1...`, `curl https://x.example/?a=1&access_token=Hush1`, `bot:Hush1@registry.example/app`, `u:Hush1@tcp(db)/x`,
		`curl -H "Authorization: Basic Hush1"`, `curl -H 'X-Api-Key: Hush1'`, `curl -fsS -u bot:Hush1 x`,
		`mysql -uroot -pHush1 shop`, `sshpass -p Hush1 ssh`, `useradd -m -p Hush1 app`, `redis-cli -h x -a Hush1`, `redis-server --requirepass Hush1`,
		`requirepass Hush1`, `ldapadd -x -w Hush1`, `htpasswd -bc /etc/users admin Hush1`, `rabbitmqctl add_user app Hush1`,
		`openssl rsa -passin pass:Hush1`, `keytool -storepass Hush1`, `psql -c "CREATE USER a PASSWORD 'Hush1'"`, `CREATE USER a IDENTIFIED BY 'Hush1'`,
		`echo "root:Hush1" | chpasswd`, `chpasswd <<< root:Hush1`, `echo Hush1 > /etc/app/password`, `app --secret "cut Hush1...`,
		`echo "<password>Hush1</password>" > /opt/f`, `sed -i 's/__DB_PASSWORD__/Hush1/' a`, `sed "s|@API_TOKEN@|a/Hush1|"`, `redis-server --user app on >Hush1`,
		`app --licenseKey=Hush1`, `Server=db;Pwd=Hush1;`, `AccountName=a;AccountKey=Hush1`, `--set adminPass=Hush1`, `GH_PAT=Hush1`,
		`amqp://u:a/Hush1@mq:5672`, `amqp://u:12/Hush1@mq`, `app Hush1x9Kp2Lm4 serve`, `app --licence=Hush1x9Kp/2Lm4+a`,
		"-----BEGIN RSA PRIVATE KEY-----\nHush1\n-----END", `run ghp_Hush1Hush1Hush1Hush1Hush1`, `oc login sha256~Hush1Hush1Hush1Hush1Hush1`,
	} {
		masked := secret.Mask(text)
		if strings.Contains(masked, "Hush1") || !strings.Contains(masked, secret.Masked) {
			t.Errorf("%s\nbecame %s", text, masked)
		}
		if again := secret.Mask(masked); again != masked {
			t.Errorf("%s\nbecame %s\nand then %s", text, masked, again)
		}
	}
}

func TestOtherTextIsKept(t *testing.T) {
	for _, text := range []string{
		`useradd: cannot lock /etc/passwd; try again later.`, `/run/secrets/token: Permission denied`, `chpasswd: cannot open /etc/shadow`,
		`open /etc/ssl/server.key: permission denied`, `app --password-file /run/secrets/db`, `DB_PASSWORD_FILE=/run/db`, `app --tls-key /etc/tls/tls.key`,
		`app --password "$DB_PASSWORD"`, `PGPASSWORD=${PASSWORD} psql`, `app --token=$(TOKEN)`, `app --no-auth --port 80`, `USE_AUTH=true`,
		`registry.example:5000/vault-token:1.2@sha256:abc`, `mkdir -p /var/lib/mysql`, `mysqld --port=3306`, `https://registry.example:5000/v2/...`,
		`ssh://git@git.example/a`, `Deployment/refresh-token: spec.replicas must be a number`, `proxy_pass http://app;`,
		`sed -i "s/__DB_PASSWORD__/$DB_PASSWORD/" a`, `sed -i 's/^#PasswordAuthentication yes/PasswordAuthentication no/' a`,
		`java -XX:+UseG1GC -Dselector=Log4j2ContextSelector X509Certificate`, `topologyKey: kubernetes.io/hostname`, `/tmp/tmp.Zq7Xv9Kp2Lm4`,
		`https://registry.example:5000/team/app@sha256:abc`, `https://registry.example:4873/@shop/ui`, `--config_path=conf MONKEY=1234`,
		`echo "app:x:$(id -u):0::/:/bin/sh" >> /etc/passwd`, `no matching entries in passwd file`, `PWD=/app`, `a is a duplicate key, and only this last value counts`,
	} {
		if masked := secret.Mask(text); masked != text {
			t.Errorf("%s\nbecame %s", text, masked)
		}
	}
}

func TestKnownValuesAreMaskedWhereverTheyStand(t *testing.T) {
	var known secret.Known
	for name, value := range map[string]string{
		"DB_PASSWORD": "tiger", "apiToken": "a-b-c-1", "SECRET_SAUCE": "Hush1", "POSTGRES_PASSWORD": "postgres", "SECRET_NAME": "shop-db", "MODE": "demo",
	} {
		known.Add(name, value)
	}
	got := known.Mask("run tiger tiger /srv/tiger xa-b-c-1x Hush1 postgres shop-db demo")
	if want := "run *** *** /srv/tiger x***x *** postgres shop-db demo"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShorteningLeavesNoHalfOfASecret(t *testing.T) {
	const line = "app --port 80 amqp://u:a/Hush1@mq Hush1x9Kp2Lm4 --password 'a Hush1' tiger-Hush1 serve"
	for most := 4; most <= len(line); most++ {
		if short := secret.Shorten(line, most); len(short) > most || strings.Contains(secret.Mask(short, "tiger-Hush1"), "Hu") {
			t.Errorf("%d: %s", most, short)
		}
	}
}
