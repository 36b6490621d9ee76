package requirements_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/internal/requirements"
)

func TestEachManifestGivesItsPackagesAndNotTheProjectsOwn(t *testing.T) {
	for _, test := range []struct{ file, text string }{
		{"requirements/base.txt", "# for shop\nsix==1.16\n-e git+https://example.org/y.git#egg=PyYAML\n"},
		{"api/dev-requirements.in", "six\npyyaml >= 6\n"},
		{"pyproject.toml", "[project]\nname = 'shop'\ndependencies = ['six>=1']\n[dependency-groups]\ndev = ['PyYAML']\n"},
		{"pyproject.toml", "[tool.poetry]\npackages = ['shop']\n[tool.poetry.dependencies]\nsix = '*'\nPyYAML = { version = '6' }\n"},
		{"Pipfile", "[packages]\nsix = '*'\npyyaml = '*'\n"},
		{"setup.py", "setup(name='shop', install_requires=['six', \"PyYAML\"])\n"},
		{"setup.cfg", "[metadata]\nname = shop\n[options]\ninstall_requires = six\n  PyYAML\n"},
		{"environment.yml", "name: shop\ndependencies:\n  - six\n  - pyyaml=6\n"},
		{"uv.lock", "name = \"six\"\n\nname = \"pyyaml\"\n\nname = \"shop\"\nversion = \"1\"\nsource = { editable = \".\" }\n"},
		{"Pipfile.lock", "{\n  \"six\": {\n  },\n  \"pyyaml\": {\n  }\n}\n"},
	} {
		for _, text := range []string{test.text, strings.ReplaceAll(test.text, "\n", "\r\n")} {
			names := requirements.Names{}
			names.Add(test.file, text)
			if !requirements.IsManifest(test.file) || !names.Provide("six") || !names.Provide("yaml") || names.Provide("shop") {
				t.Errorf("%s gives %v", test.file, names)
			}
		}
	}
}
