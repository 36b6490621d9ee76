package secrets_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/secrets/secrettest"
)

// shape is a file in which § stands for a secret.
type shape struct{ path, text string }

// anyValue are the shapes in which even a plain word is a secret.
var anyValue = []shape{
	{"a.go", `var password string = "§"`},
	{"a.go", "cfg := Config{User: \"app\", Password: `§`}"},
	{"a.go", `var jwtSecret = []byte("§")`},
	{"a.go", `pw := getEnv("DB_PASSWORD", "§")`},
	{"a.go", `sql.Open("mysql", "app:§@tcp(db:3306)/shop")`},
	{"a.py", `password: str = "§"`},
	{"a.py", `SECRET_KEY = '§'`},
	{"a.py", "SECRET_KEY = (\n    '§'\n)"},
	{"a.py", `x = os.getenv("DB_PASSWORD", "§")`},
	{"a.py", "x = os.environ.get(\n    'DB_PASSWORD',\n    '§',\n)"},
	{"a.py", `x = env("SECRET_KEY", default="§")`},
	{"a.py", `password = os.getenv("DB", "§")`},
	{"a.py", `x = os.getenv("DB_PASSWORD") or "§"`},
	{"a.py", `app.config["SECRET_KEY"] = "§"`},
	{"a.py", `os.system("PGPASSWORD=§ psql")`},
	{"a.py", `if password == "§":`},
	{"a.js", `const p = process.env.DB_PASSWORD || "§";`},
	{"a.ts", `const p = process.env["DB_PASSWORD"] ?? '§';`},
	{"a.js", `auth: { user: "app", pass: "§" }`},
	{"a.rb", `ENV.fetch("DB_PASSWORD") { "§" }`},
	{"a.rb", `ENV.fetch("DB_PASSWORD", "§")`},
	{"a.php", `'password' => env('DB_PASSWORD', '§'),`},
	{"a.php", `define('DB_PASSWORD', '§');`},
	{"a.php", `$p = getenv('DB_PASSWORD') ?: '§';`},
	{"a.rs", `const PASSWORD: &'static str = "§";`},
	{"a.rs", `env::var("DB_PASSWORD").unwrap_or_else(|_| "§".into())`},
	{"a.kt", `val p = System.getenv("DB_PASSWORD") ?: "§"`},
	{"A.java", `source.setPassword("§");`},
	{"A.java", `System.getenv().getOrDefault("DB_PASSWORD", "§")`},
	{"A.java", `@Value("${db.password:§}")`},
	{"A.cs", `public string ApiKey { get; set; } = "§";`},
	{"A.cs", `var p = Environment.GetEnvironmentVariable("DB_PASSWORD") ?? "§";`},
	{"a.c", `#define PASSWORD "§"`},
	{"a.sql", `CREATE USER app WITH PASSWORD '§';`},
	{"a.sql", `CREATE USER app IDENTIFIED BY '§';`},
	{"a.ipynb", `    "password = \"§\"\n",`},
	{"appsettings.json", `{"ConnectionStrings": {"Default": "Server=db;User Id=sa;Password=§;Encrypt=true"}}`},
	{"appsettings.json", `{"Smtp": {"Password": "§"}}`},
	{"task.json", `[{"name": "DB_PASSWORD", "value": "§"}]`},
	{"secret.json", "{\n \"kind\": \"Secret\",\n \"data\": {\n  \"a\": \"§\",\n  \"b\": \"§\"\n }\n}"},
	{"a.toml", "[db]\npassword = '§'"},
	{"terraform.tfvars", `db_password = "§"`},
	{"a.tf", "variable \"db_password\" {\n  type    = string\n  default = \"§\"\n}"},
	{"a.xml", `<password>§</password>`},
	{"web.config", `<add key="SmtpPassword" value="§" />`},
	{"beans.xml", "<property name=\"password\">\n  <value>§</value>\n</property>"},
	{"Info.plist", "<key>ApiKey</key>\n<string>§</string>"},
	{"a.yml", "db:\n  password: § # ours\n  port: 1"},
	{"a.yml", "db: {user: app, password: §}"},
	{"a.yml", "password: >-\n  §\nport: 1"},
	{"a.yml", "password:\n  §\nport: 1"},
	{"a.yml", "password: &shared §"},
	{"a.yml", "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: MODE\n    value: fast"},
	{"a.yml", "env:\n  - name: DB_PASSWORD\n    value: \"§\""},
	{"a.yml", "env:\n  - value: §\n    name: DB_PASSWORD"},
	{"a.yml", "env: [{name: DB_PASSWORD, value: §}]"},
	{"application.yml", "password: ${DB:§}"},
	{"values.yaml", "auth:\n  postgresPassword: \"§\"\n  existingSecret: shop-db"},
	{"compose.yaml", "environment:\n  - POSTGRES_PASSWORD=§\n  - \"REDIS_PASS=§\"\n  - X=${DB_PASSWORD:-§}"},
	{"k8s.yaml", "kind: Secret\ndata:\n  a: §\n  # note\n  b: '§'\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  a: shown"},
	{"k8s.yaml", "stringData:\n  a: §\n  b: |\n    §\nkind: Secret"},
	{"k8s.yaml", "data: {a: §, b: §}\nkind: Secret"},
	{".env", "DB_PASS=§\nPORT=80"},
	{".env.production", "export JWT_SECRET=\"§\""},
	{"a.properties", "spring.datasource.password=§"},
	{"a.ini", "[db]\npassword = §"},
	{"redis.conf", "requirepass §"},
	{".npmrc", "//registry.npmjs.org/:_authToken=§"},
	{".netrc", "machine h.test login app password §"},
	{".netrc", "machine h.test\n  login app\n  password §"},
	{".pgpass", "db:5432:shop:app:§"},
	{"Dockerfile", "ENV DB_PASSWORD §\nARG API_KEY=§"},
	{"a.sh", "export PGPASSWORD=§"},
	{"a.sh", "PGPASSWORD=§ psql -h db"},
	{"a.sh", "curl -sS -u app:§ https://h.test"},
	{"a.sh", "mysql -u root -p§ shop"},
	{"a.sh", "docker run -e DB_PASSWORD=§ shop --password=§"},
	{"a.sh", "sshpass -p '§' ssh h"},
	{"a.txt", "postgres://shop:§@db.internal/shop redis://:§@cache"},
	{"a.txt", "jdbc:mysql://db/shop?user=app&password=§&ssl=true"},
	{"a.rb", `login :user => "app", :password => "§"`},
	{"a.py", "SECRET_KEY = \\\n  '§'"},
	{"a.js", `jwt.sign({ id }, "§")`},
	{"a.php", `new PDO($dsn, 'root', '§');`},
	{"a.ps1", `ConvertTo-SecureString "§" -AsPlainText`},
	{"appsettings.json", `{"Jwt": {"Key": "§"}}`},
	{"secret.json", `{"kind":"Secret","data":{"a":"§","b":"§"}}`},
	{"a.yml", "- key: SECRET_KEY\n  # ours\n  scope: RUN_TIME\n  value: §"},
	{"a.yml", "DBPassword:\n  Type: String\n  Default: §"},
	{"a.yml", "args:\n  - --password\n  - §"},
	{".env", "MAILPASS=§"},
	{"a.sh", "echo '§' | docker login -u app --password-stdin"},
	{"a.sh", "echo 'root:§' | chpasswd"},
	{"a.sh", "htpasswd -bc users app §"},
	{"a.diff", "-password = §\n+port = 1"},
	{"users.csv", "User name,Password,Console\napp,§,https://h.test"},
}

// tellingValue are those in which it takes more than a word.
var tellingValue = []shape{
	{"a.js", `headers: { Authorization: "Bearer §" }`},
	{"a.go", `r.Header.Set("X-Api-Key", "§")`},
	{"a.go", `r.SetBasicAuth("app", "§")`},
	{"a.py", `requests.get(url, auth=("app", "§"))`},
	{"a.py", `# the password: §`},
	{"A.java", `DriverManager.getConnection(url, "app", "§");`},
	{"build.gradle", `storePassword "§"`},
	{"a.yml", "Authorization: Bearer §"},
	{"values.yaml", "secrets:\n  stripe: §\n  name: shop2024"},
	{"a.sh", `curl -H "X-Api-Key: §" h.test`},
	{"a.sh", "deploy --token § --fast"},
	{".env", "SLACK_TOKEN=§\nDB_PASSWORD_REPLICA=§"},
	{"a.log", "12:00 connecting user=app password=§ host=db"},
	{"a.py", `API_KEYS = ["§", "§"]`},
	{"a.js", `DB_PASSWORD: z.string().default("§"),`},
	{"a.js", `headers: { Authorization: "Bearer " + "§" }`},
	{"a.jsx", `<Map apiKey={"§"} />`},
	{"a.go", `pw := cmp.Or(os.Getenv("DB_PASSWORD"), "§")`},
	{"a.go", "Password string `env:\"DB_PASSWORD\" envDefault:\"§\"`"},
	{"A.java", `"§".equals(password)`},
	{"a.rb", `set :session_secret, "§"`},
	{"a.tf", "password = <<EOT\n§\nEOT"},
	{"a.sh", "kubectl create secret generic db --from-literal=first=§"},
	{".env", "STRIPE_KEY=§"},
	{"README.md", "**Password:** §"},
}

func TestEachShapeIsMasked(t *testing.T) {
	check := func(s shape, value string) {
		t.Helper()
		for _, save := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text+"\n", "\n", "\r\n") },
		} {
			got, _ := secrets.Masker{}.File(s.path, save(strings.ReplaceAll(s.text, "§", value)))
			if want := save(strings.ReplaceAll(s.text, "§", secrets.Mask)); got != want {
				t.Errorf("%s: got %q", s.path, got)
				return
			}
		}
	}
	for _, s := range anyValue {
		check(s, "marmalade")
	}
	for _, s := range append(tellingValue, anyValue...) {
		check(s, "Summer"+"2024x")
		check(s, secrettest.Random(32))
	}
}

// A command's output has no file's name, and may have a margin.
func TestEachShapeIsMaskedInOutput(t *testing.T) {
	const value = "Summer" + "2024x"
	for _, s := range append(tellingValue, anyValue...) {
		for _, margin := range []string{"", "+", "    12\t", "conf/a.yml:12:"} {
			text := margin + strings.ReplaceAll(strings.ReplaceAll(s.text, "§", value), "\n", "\n"+margin)
			if got := (secrets.Masker{}).Text(text); strings.Contains(got, value) {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestValuesOfEveryLookAreMasked(t *testing.T) {
	for _, value := range []string{
		"django-insecure-k$(9)x!%w#z=" + strings.ToLower(secrettest.Random(20)) + "&*^@+",
		"correct horse battery staple", "correct-horse-battery", "super-secret-key", "p@ssw0rd!", "Tr0ub4dor&3", "48151623",
		"$uper$ecret9", "MyPassword2024", "s3cr3t.Pa55", "пароль2024", "c2VjcmV0" + "cGFzcw==", "/" + secrettest.Random(39),
	} {
		for _, s := range []shape{{"a.py", `SECRET_KEY = '§'`}, {".env", "DB_PASS=§"}, {"a.yml", "password: '§'"}} {
			if got, _ := (secrets.Masker{}).File(s.path, strings.ReplaceAll(s.text, "§", value)); got != strings.ReplaceAll(s.text, "§", secrets.Mask) {
				t.Errorf("%s: got %q", s.path, got)
			}
		}
	}
}

func TestAValueThatHasLostItsContextIsMasked(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte(secrettest.PrivateKey()))
	awsID, awsSecret := "AKIA"+"Q7RZ3MXW5KD2VJ6N", secrettest.Random(19)+"/"+secrettest.Random(20)
	data := base64.StdEncoding.EncodeToString([]byte("marmalade jar"))
	for text, value := range map[string]string{
		"tls: " + encoded: encoded[40:80],
		"tls: |\n  " + encoded[:76] + "\n  " + encoded[76:152] + "\n  " + encoded[152:]: encoded[160:],
		fmt.Sprintf("Access key ID,Secret access key\n%s,%s", awsID, awsSecret):         awsSecret,
		awsID + "," + awsSecret:                                      awsSecret,
		"@@ -9 +9 @@\n+  entry: " + data:                             data,
		secrettest.Armour("BEGIN") + "\n" + secrettest.KeyLines()[0]: secrettest.KeyLines()[0],
	} {
		if got := (secrets.Masker{}).Text(text); strings.Contains(got, value) {
			t.Errorf("got %q", got)
		}
	}
}

func TestWhatIsNoSecretStaysVisible(t *testing.T) {
	for path, lines := range map[string][]string{
		"a.go": {
			"keyLen := argon2IDKeyLen", "password = argon2Digest", "Password: sha256Of(in),", `token := "identifier"`,
			`const passwordEnv, secretHeader = "DB_PASSWORD", "X-Api-Key"`, `url := "?password=" + pw1 + "&user=" + name`,
			`fmt.Sprintf("user=%s password=%s", user, pw)`, `cacheKey = "user_v2_profile_2024"`, "apiKey = cfg.StripeV2Key2024",
			`log.Print("password: ", hidden, "done")`, "twitterClient = newOAuth2ClientForTwitterV2",
		},
		"a.py": {
			"connect(password=pw12345, token=token2024)", `fields = ("password", "first_name")`, "SECRET_KEY=load2024",
			`password = f"{prefix}2024"`, `PASSWORD_FIELD = "password1"`, `password = os.environ["DB_PASSWORD"]`,
			`url = f"postgres://{user}:{password}@db"`, `{"password": digest2024}`, `password = password.encode("latin1")`,
			"nid_key = self._lib.NID_pbe_WithSHA1And3_Key", `user_pass = "%s:%s"`,
			`PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]`,
		},
		"a.php": {
			`'password' => 'required|min:12',`, `'password' => 'required|string|min:8|confirmed',`, `'password' => 'hashed',`,
			`'password' => 'min:8',`, `'password' => ['required', 'min:8'],`, `'password' => 'The password is incorrect.',`,
		},
		"a.tsx": {
			`password: "text-gray-500",`, `password: "mt-2 w-full",`, `type={shown ? "password" : "search"}`, "password: string;",
			`resetPassword: "/auth/reset",`, `password: "auth.password.label",`, "Authorization: `Bearer ${token}`,",
			`password: "^(?=.*[0-9]).{8,}$",`, `credentials: "include",`, `password: "#ff0000",`, `<Form :secret="data" />`, `password: "Contraseña",`,
			`/'/.test(a);f({pass:n1,fail:s}=P(o))`, "const a: List<Token> = b2024x;",
		},
		"a.yml": {
			"password: ${{ secrets.DB_2024 }}", "password: *anchor2024", "password: $SECRET_2024", "password: !Ref DbPassword",
			"password: {{ .Values.db.password | quote }}", "id-token: write", "secretName: shop-tls-2024", "password_min_length: 12",
			"password: <%= ENV['DB'] %>", "password_file: /run/secrets/db", "password:\n  minLength: 12",
			"'@inquirer/password': 4.0.23(@types/node@22.17.0)", "token_ttl: 3600s",
			"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
			"kind: Secret\ndata:\n  a: {{ .Values.a | b64enc }}", "kind: ConfigMap\ndata:\n  mode: fast2024",
		},
		"a.sh": {
			`PASSWORD="$(cat /run/db2024)"`, "PASSWORD=x1$(./fetch)", "TOKEN=`vault read x2024`", `curl -u "ci:$TOKEN" h.test`,
			"docker run -u 1000:1000 shop", "mysql -u root -p shop2024", `: "${DB_PASSWORD:?is not set}"`,
		},
		"a.tf":           {"password = var.db_password2", "password = random_password.db2024.result"},
		"lang/de/a.json": {`"password": "Kennwort",`},
		"":               {"--- PASS: TestLogin2024 (0.00s)", "password = argon2Digest", "password: userInput,", "Basic authentication"},
	} {
		for _, line := range lines {
			got, _ := secrets.Masker{}.File(path, line)
			if got = (secrets.Masker{}).Prompt(got); got != line {
				t.Errorf("%s: got %q", path, got)
			}
		}
	}
}
