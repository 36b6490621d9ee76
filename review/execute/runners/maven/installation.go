package maven

// This file finds Maven, its JDK and the local repository. The user's settings.xml may contain passwords, so the
// sandbox gets only the names of its mirrors.

import (
	"cmp"
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/execute"
)

const notDownloaded execute.Missing = "Some of Maven's dependencies or plug-ins are not downloaded. " +
	"Run `mvn test` once where there is a network; `dependency:go-offline` leaves out a part of Surefire."

type installation struct {
	home, javaHome, repository string
	tools                      []string
	// settings is the text of a settings.xml with no secret.
	settings []byte
}

var (
	mavenVersion = regexp.MustCompile(`Apache Maven (\S+).*\nMaven home: (/.+)`)
	javaVersion  = regexp.MustCompile(`Java version: ([^,]+),.*(?:runtime: |\nJava home: )(/.+)`)
)

func findInstallation(ctx context.Context, head *execute.Workspace) (installation, error) {
	userHome, _ := os.UserHomeDir() // without a home folder, the lookups just fail
	userHome = filepath.Join(string(filepath.Separator), userHome)
	program := cmp.Or(unpackedByWrapper(head, userHome), head.LookUp("mvn"))
	if program == "" {
		return installation{}, execute.Missing("Maven is not installed. Install it from https://maven.apache.org, or run `./mvnw --version`.")
	}
	settings := []string{"MAVEN_BASEDIR=/", "MAVEN_ARGS=", "MAVEN_OPTS=" + quickStart}
	printed, _ := execute.Ask(ctx, settings, program, "--batch-mode", "--version") // a failure shows up as unmatched output below
	maven, java := mavenVersion.FindSubmatch(printed), javaVersion.FindSubmatch(printed)
	if maven == nil || java == nil {
		return installation{}, cmp.Or[error](ctx.Err(), execute.Missing("Maven does not start. Install a JDK, and try `mvn --version`."))
	}
	found := installation{
		home: string(maven[2]), javaHome: strings.TrimSuffix(string(java[2]), "/jre"),
		tools: []string{"maven " + safe.Unstyled(string(maven[1])), "java " + string(java[1])},
	}
	users, global := readSettings(filepath.Join(userHome, ".m2")), readSettings(filepath.Join(found.home, "conf"))
	named := cmp.Or(repositoryInOptions(), users.text("localRepository"), global.text("localRepository"), "${user.home}/.m2/repository")
	found.repository = trusted(head, strings.NewReplacer("${user.home}", userHome, "${env.HOME}", userHome).Replace(named))
	if found.repository == "" {
		return installation{}, notDownloaded
	}
	var err error
	found.settings, err = settingsWith(slices.Concat(users.child("mirrors").Children, global.child("mirrors").Children))
	return found, err
}

var wrapperVersion = regexp.MustCompile(`(?m)^distributionUrl\s*=.*/(apache-maven-\d[\w.-]*)-bin\.`)

// unpackedByWrapper returns the mvn program that the project's mvnw has already downloaded, or "". The wrapper itself
// is never run.
func unpackedByWrapper(head *execute.Workspace, userHome string) string {
	properties, _ := head.Read(".mvn/wrapper/maven-wrapper.properties") // many projects have no wrapper
	match := wrapperVersion.FindSubmatch(properties)
	if match == nil {
		return ""
	}
	name, unpacked := string(match[1]), filepath.Join(userHome, ".m2", "wrapper", "dists")
	// The wrapper's layout has changed over time.
	for _, pattern := range []string{name + "/*/bin/mvn", name + "-bin/*/" + name + "/bin/mvn"} {
		if programs, _ := filepath.Glob(filepath.Join(unpacked, pattern)); len(programs) > 0 {
			return programs[0]
		}
	}
	return ""
}

func readSettings(folder string) element {
	content, _ := os.ReadFile(filepath.Join(folder, "settings.xml")) // the file is optional
	return parse(content)
}

var repositoryOption = regexp.MustCompile(`-Dmaven\.repo\.local=["']?([^\s"']+)`)

func repositoryInOptions() string {
	if match := repositoryOption.FindStringSubmatch(os.Getenv("MAVEN_ARGS") + " " + os.Getenv("MAVEN_OPTS")); match != nil {
		return match[1]
	}
	return ""
}

// trusted returns a folder's absolute path, or "" if it is missing or the change controls it. CI often keeps Maven's
// repository inside the checkout, where a change could replace it with a link.
func trusted(head *execute.Workspace, folder string) string {
	if head.Checkout != "" {
		folder = strings.TrimPrefix(filepath.Clean(folder), head.Checkout+"/")
	}
	if !filepath.IsAbs(folder) {
		return head.Installed(folder)
	}
	if _, err := os.Stat(folder); err != nil {
		return ""
	}
	return folder
}

// settingsWith returns a settings.xml that has the mirrors' IDs but dummy URLs. The IDs are needed because the local
// repository stores its lists of versions under them.
func settingsWith(mirrors []element) ([]byte, error) {
	type mirror struct {
		ID  string `xml:"id"`
		Of  string `xml:"mirrorOf"`
		URL string `xml:"url"`
	}
	var settings struct {
		XMLName xml.Name `xml:"settings"`
		Mirrors []mirror `xml:"mirrors>mirror"`
	}
	for _, next := range mirrors {
		settings.Mirrors = append(settings.Mirrors, mirror{ID: next.text("id"), Of: next.text("mirrorOf"), URL: "https://offline.invalid/"})
	}
	return xml.Marshal(settings)
}

// folders returns the folders that the sandbox may read. Maven's conf/settings.xml is left out, since it may contain
// passwords.
func (i installation) folders() []string {
	folders := []string{i.javaHome, i.repository}
	for _, name := range []string{"bin", "boot", "lib", "conf/logging"} {
		folders = append(folders, filepath.Join(i.home, name))
	}
	return folders
}
