package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown marks a part of a word whose value is known only when the line runs, such as a variable or a glob.
const unknown = "\x00"

func pattern(text string) *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:` + text + `)`) }

// hazards match dangerous commands, written as the program's name and arguments, each followed by a space.
var hazards = []*regexp.Regexp{
	pattern(`(rm|rmdir|unlink|shred|srm|truncate|dd|mv|wipefs|mkfs\S*|fdisk|parted|chown|chgrp|` +
		`mount|umount|rsync|scp|ssh|sftp) `),
	pattern(`(sudo|su|doas|kill|pkill|killall|reboot|shutdown|halt|poweroff|` +
		`systemctl|service|launchctl|crontab|iptables|passwd|user(add|del|mod)|dropdb) `),
	pattern(`(eval|source|\.|alias|trap|setsid|parallel) `),
	pattern(`(apt|apt-get|dnf|yum|pacman|apk|brew) .*\b(install|remove|purge|uninstall|upgrade|add|del) `),
	pattern(`(unzip|gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|cpio|7z|patch|nc|ncat|socat) `),
	pattern(`tar (-?[a-zA-Z]*[xcru][a-zA-Z]* |.*(--extract|--create|--delete|--remove-files| -[a-zA-Z]*[xc]))`),
	pattern(`sort (.* )?(-[a-zA-Z]*o|--output)`),
	pattern(`(cp|install|ln) (.* )?(-[a-zA-Z]*t|--target)`),
	pattern(`curl (.* )?(-[a-zA-Z]*[dFToOK]|--(data|form|json|upload|output|remote-name|config))`),
	pattern(`wget `),
	pattern(`chmod .*(-\w*R|--recursive)`),
	pattern(`find .*-(delete|exec|execdir|ok|okdir|fprint\w*) `),
	pattern(`(sed|perl|ruby|gawk) (.* )?(-\w*i|--in-place)`),
	pattern(`(python[\d.]*|perl|ruby|node|php|lua|deno|bun) ((.* )?(-[a-zA-Z]?[cerpE]|--eval|eval|-) .*|$)`),
	pattern(`[gm]?awk .*(system|>|\|)`),
	pattern(`(npm|pnpm|yarn|cargo|twine|gem|mvn) .*\b(publish|unpublish|yank|upload|push|deploy) `),
	pattern(`(docker|podman|kubectl|helm|terraform|aws|gcloud|az|gh|glab) .*` +
		`\b(rm|rmi|prune|delete\S*|destroy|apply|uninstall|down|kill|merge|terminate\S*|DELETE) `),
	pattern(`curl .*(-X ?|--request[ =]|--method[ =])(?i:delete|put|post|patch)`),
	pattern(`(psql|mysql|sqlite3|mongosh|redis-cli) .*(?i:drop|delete|truncate|flush)`),
}

var (
	// Only these git commands are known to lose nothing. Any other, including an alias, counts as destructive.
	harmlessGit = pattern(`git (--no-pager |-C \S+ )*((status|log|show|diff|blame|grep|ls-files|ls-tree|` +
		`rev-parse|rev-list|describe|shortlog|cat-file|merge-base|add|commit|--version) .*|` +
		`(branch|tag|remote|stash list)( -[avrl]+| --list| --show-current)* $|(switch -c|checkout -b) \S+ $)`)
	harmfulGitOption = regexp.MustCompile(` (--amend|--output|--ext-diff|-O|--open-files)`)
	controlFile      = regexp.MustCompile(`(?i)(^|[/=])\.(git|orangu|agents|ssh)(/|$)|` +
		`\.git(attributes|modules)|orangu\.(conf|baseline)`)
	shells   = []string{"sh", "bash", "zsh", "dash", "ksh", "fish"}
	wrappers = strings.Fields("env command builtin exec nice nohup time timeout xargs stdbuf " +
		"watch busybox flock ionice npx")
)

// Destructive reports whether a command line, run in dir, may delete, overwrite or publish something, change the
// system, or use one of the private paths. A line that cannot be analysed counts as destructive. Scripts are not
// inspected, so this guards against mistakes and is not a sandbox.
func Destructive(line, dir string, private ...string) bool {
	for _, path := range append(private, "ORANGU_HOME") {
		if strings.Contains(line, strings.TrimPrefix(path, dir+"/")) {
			return true
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return true
	}
	found := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			found = found || destructiveRedirect(node, dir)
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, word := range node.Args {
				words[i] = spelled(word)
			}
			found = found || len(words) > 0 && destructiveCall(words, dir)
			if len(words) > 0 && (words[0] == "cd" || words[0] == "pushd") {
				// After cd, we no longer know what a relative path refers to.
				dir = unknown
			}
		}
		return !found
	})
	return found
}

func destructiveRedirect(redirect *syntax.Redirect, dir string) bool {
	target := spelled(redirect.Word)
	if controlFile.MatchString(target) {
		return true
	}
	switch redirect.Op.String() {
	case ">", ">|", "&>", "<>":
		return mayOverwrite(target, dir)
	case ">&":
		isDescriptor := strings.Trim(target, "0123456789-") == ""
		return !isDescriptor && mayOverwrite(target, dir)
	case ">>", "&>>":
		return mayBeOutside(target, dir)
	}
	return false
}

func destructiveCall(words []string, dir string) bool {
	name, args := strings.ToLower(filepath.Base(words[0])), words[1:]
	call := strings.Join(slices.Concat([]string{name}, args), " ") + " "
	// spelled marks "[" as the start of a glob, but by itself it is the test command.
	unknownProgram := strings.Contains(words[0], unknown) && words[0] != "["+unknown
	switch {
	case unknownProgram || slices.ContainsFunc(args, controlFile.MatchString):
		return true
	case name == "git":
		return !harmlessGit.MatchString(call) || harmfulGitOption.MatchString(call)
	case slices.Contains(shells, name):
		return destructiveShell(args, dir)
	case slices.Contains(wrappers, name):
		return destructiveWrapped(args, dir)
	case slices.ContainsFunc(targets(name, args), func(target string) bool { return mayOverwrite(target, dir) }):
		return true
	}
	return slices.ContainsFunc(hazards, func(hazard *regexp.Regexp) bool { return hazard.MatchString(call) })
}

// destructiveShell analyses the LINE of "sh -c LINE", and allows running a named script. Any other use of a shell
// counts as destructive, since its commands come from somewhere that we cannot see, such as standard input.
func destructiveShell(args []string, dir string) bool {
	if len(args) == 0 {
		return true
	}
	first := args[0]
	if len(args) == 2 && strings.HasPrefix(first, "-") && strings.HasSuffix(first, "c") {
		return strings.Contains(args[1], unknown) || Destructive(args[1], dir)
	}
	return strings.HasPrefix(first, "-") || strings.Contains(first, unknown) || strings.HasPrefix(first, "/dev/")
}

// destructiveWrapped checks a command run through a wrapper such as env or xargs. The wrapper's options are not known
// here, so each of its words is tried as the program.
func destructiveWrapped(args []string, dir string) bool {
	for i, word := range args {
		inner := append(strings.Fields(word), args[i+1:]...)
		// Skip ".", which is a folder here and not the source command. Skip a nested wrapper too, since this loop
		// reaches its words anyway.
		if word == "." || len(inner) == 0 || slices.Contains(wrappers, inner[0]) {
			continue
		}
		if destructiveCall(inner, dir) {
			return true
		}
	}
	return false
}

// targets are the files that a program writes, where its operands say so.
func targets(name string, args []string) []string {
	operands := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch name {
	case "tee":
		return operands
	case "cp", "install", "ln":
		return operands[max(len(operands)-1, 0):]
	}
	return nil
}

// mayBeOutside reports whether a path may lie outside dir, or is not known.
func mayBeOutside(path, dir string) bool {
	local := filepath.IsLocal(strings.TrimPrefix(path, dir+"/")) && !strings.Contains(dir+path, unknown)
	return !local && !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, path)
}

func mayOverwrite(path, dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, strings.TrimPrefix(path, dir+"/")))
	return mayBeOutside(path, dir) || !os.IsNotExist(err)
}

// spelled returns a word without its quotes, with unknown marking each part that the shell would expand.
func spelled(word *syntax.Word) string { return spelledParts(word.Parts, false) }

func spelledParts(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
			expands := strings.ContainsAny(part.Value, "*?[{") || strings.HasPrefix(part.Value, "~")
			if expands && !quoted {
				text.WriteString(unknown)
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
			if part.Dollar {
				text.WriteString(unknown)
			}
		case *syntax.DblQuoted:
			text.WriteString(spelledParts(part.Parts, true))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}
