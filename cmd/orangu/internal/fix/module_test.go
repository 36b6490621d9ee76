package fix

import (
	"testing"

	"github.com/orangu/orangu/internal/testpath"
)

func TestWhichLinesLoadAModule(t *testing.T) {
	for _, test := range []struct {
		file, line string
		loads      bool
	}{
		{"test/db.js", `const db = require('../test/db')`, true},
		{"test/index.js", `} from "./test";`, true},
		{"src/db.test.ts", `export * from './db.test'`, true},
		{"internal/testing/db.go", `	db "example.com/app/internal/testing"`, true},
		{"src/mocks/db.rs", `use crate::mocks::find;`, true},
		{"src/app/QueryTest.java", `return QueryTest.find(name);`, true},
		{"tests/db.h", `#include <tests/db.h>`, true},
		{"tests/db.sh", `. ./tests/db.sh`, true},
		{"tests/db.py", `../tests/db.py`, true},
		{"tests/caf\xe9.py", `import tests`, true},

		{"test/db.js", `if (/\.\./.test(path)) throw new Error('bad path')`, false},
		{"test/db.js", `if (process.env.NODE_ENV === 'test') {`, false},
		{"test/db.js", `import { latest } from './latest.js'`, false},
		{"test/db.js", `// import './test/db.js'`, false},
		{"tests/db.rs", `mod tests {`, false},
		{"tests/db.py", `    """See tests/db.py for the cases."""`, false},
	} {
		if got := newModule(test.file, "", "", testpath.IsTest).loadsIn(test.line+"\n") > 0; got != test.loads {
			t.Errorf("%s loads %s: %v", test.line, test.file, got)
		}
	}
}
