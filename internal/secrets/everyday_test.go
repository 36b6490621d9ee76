package secrets_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/secrets/secrettest"
)

// wantMasked checks that the value is masked in each shape and that nothing else is, with either line ending.
func wantMasked(t *testing.T, value string, shapes []shape) {
	t.Helper()
	for _, s := range shapes {
		for _, text := range []string{s.text, strings.ReplaceAll(s.text, "\n", "\r\n")} {
			got, _ := secrets.Masker{}.File(s.path, strings.ReplaceAll(text, "§", value))
			if got != strings.ReplaceAll(text, "§", secrets.Mask) {
				t.Errorf("%s: got %q", s.path, got)
			}
		}
	}
}

func TestATupleBindsByPlace(t *testing.T) {
	shapes := []shape{
		{"a.py", `user, password = 'admin', '§'`},
		{"a.py", `password, user = "§", "admin"  # for now`},
		{"a.py", "self.host, self.password, port = (\n    pick(1, 2),\n    '§',\n    5432,\n)"},
		{"a.go", `user, password := "admin, first", "§"`},
		{"a.go", `var user, password string = "admin", "§"`},
		{"a.js", `const [user, password] = ["admin", "§"];`},
		{"a.rs", `let (user, password) = ("admin", "§");`},
		{"a.php", `list($user, $password) = ['admin', '§'];`},
		// These only look like tuples.
		{"a.py", "connect(\n    host, password='§', port=1\n)"},
		{"a.js", `let user, password = "§", port;`},
	}
	wantMasked(t, "marmalade", shapes)
	for _, s := range shapes {
		found := secrets.Find(s.path, strings.ReplaceAll(s.text, "§", "Summer"+"2024x"))
		if len(found) != 1 || found[0].Certainty != secrets.Likely {
			t.Errorf("%q: found %v", s.text, found)
		}
	}
}

func TestEmbeddedSettingsAreMasked(t *testing.T) {
	shapes := []shape{
		{"a.py", "# Don't use ''' here.\nCONF = \"\"\"\n[db]\npassword = §\n\"\"\"\npassword = typed"},
		{"a.go", "var tick = '`'\nconst conf = `\ndb:\n  password: §\n`"},
		{"a.js", "const env = `\nUSER=app\nDB_PASSWORD=§`;"},
		{"a.rb", "conf = <<~CONF\n  password: § # rotated\nCONF"},
		{"a.rs", "let conf = r#\"\npassword = §\n\"#;"},
		{"a.tf", "user_data = <<-EOT\n  export DB_PASSWORD=§\nEOT"},
		{"A.java", `load("user=app\npassword=§\n");`},
		{"a.yml", "data:\n  app.ini: |\n    [db]\n    password = §"},
		{"a.yml", "data:\n  redis.conf: |\n    requirepass §\nrun: |\n  passwd deploy"},
		{"a.sh", "cat > /etc/redis.conf <<EOF\nrequirepass §\nEOF\npasswd deploy"},
	}
	wantMasked(t, "marmalade", shapes)
	wantMasked(t, "Summer"+"2024x", shapes)
}

func TestAKeyAsAnAddressesUserIsMasked(t *testing.T) {
	wantMasked(t, "k7m2"+"xv9r", []shape{
		{"a.sh", "git clone https://§@git.corp.io/shop.git"},
		{"a.py", `url = "redis://§@cache.corp.io"`},
		{"a.sh", "git clone https://§:x-oauth-basic@git.corp.io/shop.git"},
		{"a.sh", "curl -u §: https://api.corp.io"},
	})
	wantMasked(t, "winter"+"2024", []shape{{"a.py", `url = "https://§:@api.corp.io"`}})
}

func TestEverydayShapesAreMasked(t *testing.T) {
	shapes := []shape{
		{"db.py", `conn = psycopg2.connect("host=db.corp.io user=app password=§ dbname=shop")`},
		{"mail.py", `server.login("ops@corp.io", "§")`},
		{"ftp.py", `ftp = FTP("ftp.corp.io", "deploy", "§")`},
		{"crypt.py", `cipher = Fernet(b"§")`},
		{"app.py", `app.config["SECRET_KEY"] = "§"`},
		{"mail.go", `auth := smtp.PlainAuth("", "ops@corp.io", "§", "smtp.corp.io")`},
		{"url.go", `u.User = url.UserPassword("app", "§")`},
		{"store.go", `var store = sessions.NewCookieStore([]byte("§"))`},
		{"db.js", `const db = new Sequelize('shop', 'app', '§', { host: 'db' });`},
		{"sign.js", `const mac = crypto.createHmac('sha256', '§');`},
		{"app.js", `app.use(cookieParser('§'));`},
		{"api.js", `headers.set('X-Api-Key', '§');`},
		{"basic.js", `const header = 'Basic ' + btoa('admin:§');`},
		{"Store.java", `keyStore.load(in, "§".toCharArray());`},
		{"Db.java", `@Value("${db.password:§}")`},
		{"Db.kt", `private const val DB_PASSWORD: String = "§"`},
		{"Db.cs", `var cs = "Server=db;User Id=sa;Password=§;";`},
		{"Db.m", `NSString *const kApiKey = @"§";`},
		{"wifi.ino", `WiFi.begin("HomeNet", "§");`},
		{"prod.exs", `config :app, Repo, password: "§"`},
		{"config.clj", `{:user "app" :password "§"}`},
		{"app.rb", `http_basic_authenticate_with name: "admin", password: "§"`},
		{"init.sql", `CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '§';`},
		{"cert.sh", `openssl pkcs12 -export -in a.pem -passout pass:§`},
		{"keys.sh", `keytool -list -keystore a.jks -storepass §`},
		{"ldap.sh", `ldapsearch -x -D cn=admin -w § -b dc=corp`},
		{"zip.sh", `zip -r -P § backup.zip data`},
		{"mq.sh", `rabbitmqctl add_user app §`},
		{"aws.sh", `aws configure set aws_secret_access_key §`},
		{"gh.sh", `gh secret set DB_PASSWORD --body "§"`},
		{"smb.sh", `smbclient //nas/share -U backup%§`},
		{"fstab", `//nas/share /mnt cifs username=backup,password=§,uid=1000 0 0`},
		{"compose.yml", `    command: redis-server --requirepass §`},
		{"compose.yml", `      NEO4J_AUTH: §`},
		{"nginx.conf", `    proxy_set_header X-Api-Key §;`},
		{"hosts.ini", `web1 ansible_user=root ansible_become_pass=§`},
		{"kafka.properties", `sasl.jaas.config=PlainLoginModule required username="app" password="§";`},
		{"AndroidManifest.xml", `<meta-data android:name="com.google.android.geo.API_KEY" android:value="§"/>`},
		{"README.md", "| Password | `§` |"},
		{"a.py", `MySQLdb.connect("localhost", "root", "§", "shop")`},
		{"a.py", `conn.simple_bind_s("cn=admin,dc=corp", "§")`},
		{"a.py", `User.objects.create_superuser("admin", "a@corp.io", "§")`},
		{"A.java", `new SecretKeySpec("§".getBytes(), "AES");`},
		{"A.cs", `new SymmetricSecurityKey(Encoding.UTF8.GetBytes("§"));`},
		{"a.js", `await bcrypt.hash("§", 10);`},
		{"a.js", `CryptoJS.AES.encrypt(text, "§")`},
		{"a.js", `await page.fill("#password", "§");`},
		{"a.go", `mac := hmac.New(sha256.New, []byte("§"))`},
		{"a.sh", `gpg --batch --passphrase § -d a.gpg`},
		{"a.sh", `openssl enc -aes-256-cbc -k § -in a`},
		{"a.sh", `mosquitto_pub -u app -P § -t a`}, //nolint:misspell // the program is so called
	}
	wantMasked(t, "Wint3r"+"Garden", shapes)
	wantMasked(t, secrettest.Random(32), shapes)
	// This one has the form of an identifier such as argon2Digest.
	wantMasked(t, "Blue7"+"Harbor", []shape{{"a.py", `connect(host, "root", "§")`}, {"a.sh", "gpg --passphrase § -d a.gpg"}})
	wantMasked(t, "x]7;Lm 2|Xv9<Rt4>"+"Kp8(Zw3)Nc6 -Hb1", []shape{{"wp-config.php", `define( 'NONCE_SALT', '§' );`}})
}

func TestEverydayLookalikesAreNotFound(t *testing.T) {
	for _, s := range []shape{
		{"form.py", `password = forms.CharField(widget=forms.PasswordInput, label="Password")`},
		{"settings.py", `PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]`},
		{"auth.py", `oauth2_scheme = OAuth2PasswordBearer(tokenUrl="api/v1/token")`},
		{"nlp.py", `pad_token = "<|endoftext|>"`},
		{"urls.py", `path("reset-password/<uidb64>/", views.reset, name="password_reset_confirm")`},
		{"cli.py", `password = getpass("Password for db1: ")`},
		{"cli.py", `parser.add_argument("--password", "-p", help="the password")`},
		{"user.go", "Password string `json:\"password\" validate:\"required,min=8\"`"},
		{"errs.go", `var ErrBadPassword = errors.New("password must have 8 characters")`},
		{"cols.go", `const columnPassword = "password_hash_v2"`},
		{"hdr.go", `const csrfToken = "X-CSRF-Token"`},
		{"gen.go", `const passwordChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"`},
		{"Login.tsx", `<input type={showPassword ? "text" : "password"} autoComplete="new-password" />`},
		{"routes.ts", `resetPassword: "/api/v2/auth/reset-password",`},
		{"types.ts", `export const RESET_PASSWORD = "auth/resetPassword";`},
		{"keys.ts", `const STORAGE_KEY = "myapp.settings.v2";`},
		{"page.ts", `const password = page.locator("#password1");`},
		{"sel.js", `const selectors = { password: "input#password1" };`},
		{"sel.py", `PASSWORD = "//input[@id='pw1']"`},
		{"labels.js", `const labels = { confirmPassword: "Repeat password" };`},
		{"schema.js", `password: { type: String, required: true, minlength: 8 },`},
		{"package.json", `"jsonwebtoken": "^9.0.2",`},
		{"package.json", `"next-auth": "5.0.0-beta.4",`},
		{"User.java", `@Column(name = "password", columnDefinition = "varchar(255)")`},
		{"Alg.java", `static final String SECRET_KEY_ALGORITHM = "PBKDF2WithHmacSHA256";`},
		{"Enc.java", `String key = "AES/GCM/NoPadding";`},
		{"model.rb", `validates :password, length: { minimum: 12 }`},
		{"schema.sql", `password VARCHAR(255) NOT NULL,`},
		{"ci.yml", `      password: ${{ secrets.REGISTRY_PASSWORD }}`},
		{"ci.yml", `      id-token: write`},
		{"ci.yml", `      key: v1-deps-linux-x64`},
		{"deploy.yaml", `  secretName: tls-cert-2024`},
		{"deploy.yaml", `  automountServiceAccountToken: false`},
		{"compose.yml", `      POSTGRES_PASSWORD_FILE: /run/secrets/db_password`},
		{"main.tf", `  password = random_password.db1.result`},
		{"sshd.conf", `PasswordAuthentication no`},
		{"nsswitch.conf", `passwd: files systemd`},
		{"run.sh", `read -rsp "Password: " PASSWORD`},
		{"run.sh", `git clone ssh://git@github.com/corp/app2.git`},
		{".env.example", `ACCESS_TOKEN_EXPIRES=15minutes`},
		{"a.py", `user, password = "Admin2024x", getpass()`},
		{"a.py", "def f():\n    \"\"\"\n    password: the one to check\n    token: Optional[str]\n    \"\"\"\n    password = typed"},
		{"a.js", "gql`\n  password: String!\n`"},
		{"a.go", "const q = `UPDATE users SET\n  password = :fresh\n`"},
		{"a.py", `connect("db", "db1.corp.io", "ops1@corp.io", "utf8mb4_bin")`},
		{"a.js", `auth.track("login", "Step2024x"); createHmac("sha256", key)`},
		{"a.sh", "git clone https://deploy2024@git.corp.io/a.git ssh://ec2-user@host/b.git"},
		{"a.md", "| password | string |"},
		{"A.java", `new SecretKeySpec(key, "HmacSHA256")`},
		{"a.md", "Set the api-key header2 before you call."},
		{"a.py", `pyodbc.connect(dsn, "UTF-16LE")`},
	} {
		if found := secrets.Find(s.path, s.text); len(found) > 0 {
			t.Errorf("%s: found %v in %q", s.path, found, s.text)
		}
	}
}
