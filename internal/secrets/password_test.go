package secrets_test

import (
	"fmt"
	"testing"

	"github.com/orangu/orangu/internal/secrets"
)

func TestAPasswordIsMaskedInEachCommonForm(t *testing.T) {
	const password = "Summer2024x"
	for _, test := range []struct{ path, text string }{
		{"a.go", `var password string = "%s"`},
		{"a.py", `password: str = "%s"`},
		{"a.js", `const password = process.env.DB_PASSWORD || "%s";`},
		{"A.java", `source.setPassword("%s");`},
		{"a.sql", `CREATE USER app WITH PASSWORD '%s';`},
		{"a.xml", `<password>%s</password>`},
		{"a.yml", "db:\n  password: %s # ours\n  port: 1\n"},
		{"Dockerfile", "ENV DB_PASSWORD %s\n"},
		{"k8s.yaml", "kind: Secret\ndata:\n  entry: %s\n"},
	} {
		got, _ := secrets.Masker{}.File(test.path, fmt.Sprintf(test.text, password))
		if want := fmt.Sprintf(test.text, secrets.Mask); got != want {
			t.Errorf("%s: got %q", test.path, got)
		}
	}
}

func TestATypeDoesNotHideThatAPasswordIsAssigned(t *testing.T) {
	for _, text := range []string{`var password string = "Nb82hDw69SvF30"`, `password: str = "Nb82hDw69SvF32"`} {
		if found := secrets.Find("", text); len(found) != 1 || found[0].Kind != secrets.Password {
			t.Errorf("%s: got %+v", text, found)
		}
	}
}

func TestCodeThatOnlyHandlesAPasswordIsNotMasked(t *testing.T) {
	for path, text := range map[string]string{
		"a.py":  "password = argon2Digest\n",
		"a.yml": "password: ${{ secrets.DB_2024 }}\nother_password: *anchor2024\nlast_password: $SECRET_2024\n",
	} {
		if got, _ := (secrets.Masker{}).File(path, text); got != text {
			t.Errorf("%s: got %q", path, got)
		}
	}
}
