package testpath_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testpath"
)

type kind struct{ test, fixture, example bool }

func expect(t *testing.T, want kind, paths string) {
	t.Helper()
	for path := range strings.FieldsSeq(paths) {
		got := kind{test: testpath.IsTest(path), fixture: testpath.IsFixture(path), example: testpath.IsExample(path)}
		if got != want {
			t.Errorf("%s is %+v, want %+v", path, got, want)
		}
	}
}

func TestProductCodeIsNotTakenForATest(t *testing.T) {
	expect(t, kind{}, `
		api/product_specs.py api/product_spec.py api/spec.py specs/views.py catalog/specs/list.ts src/product-spec.ts
		league/fixtures/schedule.py league/fixtures/list.tsx src/fixtures.go storage/snapshots/restore.go
		nlp/corpus/load.py golden_hour/sun.py
		ab_testing/assign.py ab_tests/assign.py ab-test/assign.ts growth/ab_test.py src/ab-test.ts src/useAbTest.ts
		lab/test_results/views.py cars/test-drive/book.js src/test-drive.ts mock_exams/grade.py exams/mock_exam.py
		latest/attestation.pem contest/entry.go e2e_encryption/keys.py stats/regress.py i18n/t.ts web/t/link.go
		src/main/java/com/example/shop/Pay.java src/main/java/acme/test/Exam.java src/main/kotlin/acme/SpeedTest.kt
		app/models/driving_test.rb app/models/product_spec.rb app/views/tests/show.html.erb
		app/Models/DrivingTest.php Clinic/Models/EyeTest.cs
		app/api/tests/route.ts src/app/tests/[id]/page.tsx pages/api/test.ts src/routes/test/+server.ts
		lab/samples/views.py net/speed_tests.go`)
}

func TestConventionsOfTestRunners(t *testing.T) {
	expect(t, kind{test: true}, `
		pay/pay_test.go pay/ab_test.go pay/testutil/db.go pay/mocks/store.go
		shop/tests.py shop/test_pay.py shop/pay_test.py conftest.py shop/tests/helpers.py integration_tests/db.py
		src/__tests__/a.js src/__mocks__/fs.js src/pay.test.tsx src/pay.spec.ts src/app.e2e-spec.ts e2e/login.ts
		cypress/support/commands.js pages/api/__tests__/pay.ts pages/api/pay.test.ts spec/helpers/a.js src/test-utils.tsx
		pay/RefundTest.java src/test/java/acme/Helper.java app/src/androidTest/java/Login.kt
		src/test/resources/app/src/main/java/A.java
		spec/support/login.rb spec/certs/key.pem engines/pay/spec/support/a.rb test/dummy/app/models/user.rb
		Shop.Tests/Models/Builder.cs Shop.UnitTests/Builder.cs tests/Feature/PayTest.php
		t/t0001-init.sh base/pay_unittest.cc src/pay/tests.rs
		scripts/setup.test.sh crates/shop_test_utils/src/lib.rs crates/shop/src/test_keys.rs web/.test/app.ts`)
}

func TestFixtures(t *testing.T) {
	expect(t, kind{test: true, fixture: true}, `
		pay/testdata/a.go src/__fixtures__/a.js src/__snapshots__/a.snap crates/test_data/a.rs fixtures/app/a.js
		tests/fixtures/a.py spec/fixtures/a.rb pay/fixtures/key.pem parser/golden/a.json src/testFixtures/java/A.java`)
}

func TestExamples(t *testing.T) {
	expect(t, kind{example: true}, `
		examples/a.go pay/_examples/a.go samples/a.py docs/samples/a.py examples/shop/src/main/java/com/example/A.java`)
}
